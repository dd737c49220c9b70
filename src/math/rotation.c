#include "math/eigen.h"
#include "math/mat3.h"

bore_mat3 bore_rotation_from_quat(bore_quat quat) {
  const double x = quat.x, y = quat.y, z = quat.z, w = quat.w;
  const double s = 2 / (x * x + y * y + z * z + w * w);
  return (bore_mat3){{
      {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)},
      {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)},
      {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)},
  }};
}

// Each row of 4 q q' is linear in the rotation and parallel to q. The row with the largest diagonal
// is the most precise.
bore_quat bore_rotation_to_quat(bore_mat3 rotation) {
  double(*r)[3] = rotation.m;
  const double trace = bore_mat3_trace(rotation);
  const double xy = r[1][0] + r[0][1], xz = r[2][0] + r[0][2], yz = r[2][1] + r[1][2];
  const double xw = r[2][1] - r[1][2], yw = r[0][2] - r[2][0], zw = r[1][0] - r[0][1];
  const double products[4][4] = {
      {1 + 2 * r[0][0] - trace, xy, xz, xw},
      {xy, 1 + 2 * r[1][1] - trace, yz, yw},
      {xz, yz, 1 + 2 * r[2][2] - trace, zw},
      {xw, yw, zw, 1 + trace},
  };
  int best = 3;
  for (int i = 0; i < 3; i++) {
    if (products[i][i] > products[best][best]) best = i;
  }
  const double *q = products[best];
  const double length = copysign(sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]), q[3]);
  return (bore_quat){q[0] / length, q[1] / length, q[2] / length, q[3] / length};
}

bore_mat3 bore_rotation_from_vector(bore_vec3 vector) {
  const double angle = bore_norm(vector);
  const bore_vec3 imaginary = bore_scale(angle > 0 ? sin(angle / 2) / angle : 0.5, vector);
  return bore_rotation_from_quat(
      (bore_quat){imaginary.x, imaginary.y, imaginary.z, cos(angle / 2)});
}

bore_vec3 bore_rotation_to_vector(bore_mat3 rotation) {
  const bore_quat quat = bore_rotation_to_quat(rotation);
  const bore_vec3 imaginary = {quat.x, quat.y, quat.z};
  const double half_sine = bore_norm(imaginary);
  return bore_scale(half_sine > 0 ? 2 * atan2(half_sine, quat.w) / half_sine : 2, imaginary);
}

bore_mat3 bore_rotation_repair(bore_mat3 matrix) {
  const bore_svd3 svd = bore_mat3_svd(matrix);
  return bore_mat3_multiply(svd.u, bore_mat3_transpose(svd.v));
}
