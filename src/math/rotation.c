#include "math/eigen.h"
#include "math/turn.h"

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
  const double square = bore_dot(vector, vector);
  if (square < 1e-4) {  // These series are exact to rounding there.
    const double sine = 1 - square * (1. / 6 - square * (1. / 120));
    const double cosine = 1. / 2 - square * (1. / 24 - square * (1. / 720));
    return bore_turn_polynomial(vector, sine, cosine);
  }
  const double angle = sqrt(square);
  const bore_vec3 imaginary = bore_scale(sin(angle / 2) / angle, vector);
  return bore_rotation_from_quat(
      (bore_quat){imaginary.x, imaginary.y, imaginary.z, cos(angle / 2)});
}

// The series of asin(s) / s, which is exact to rounding while s^2 is below SMALL_SQUARE_SINE.
#define SMALL_SQUARE_SINE 0.0025
static double angle_per_sine(double s2) {
  const double tail = 35.0 / 1152 + s2 * (63.0 / 2816 + s2 * (231.0 / 13312));
  return 1 + s2 * (1.0 / 6 + s2 * (3.0 / 40 + s2 * (5.0 / 112 + s2 * tail)));
}

bore_vec3 bore_rotation_to_vector(bore_mat3 rotation) {
  double(*r)[3] = rotation.m;
  const bore_vec3 sine =
      bore_scale(0.5, (bore_vec3){r[2][1] - r[1][2], r[0][2] - r[2][0], r[1][0] - r[0][1]});
  if (bore_dot(sine, sine) < SMALL_SQUARE_SINE && bore_mat3_trace(rotation) > 1) {
    return bore_scale(angle_per_sine(bore_dot(sine, sine)), sine);
  }
  const bore_quat quat = bore_rotation_to_quat(rotation);
  const bore_vec3 imaginary = {quat.x, quat.y, quat.z};
  const double half_sine = bore_norm(imaginary);
  return bore_scale(half_sine > 0 ? 2 * atan2(half_sine, quat.w) / half_sine : 2, imaginary);
}

bore_mat3 bore_rotation_repair(bore_mat3 matrix) {
  const bore_svd3 svd = bore_mat3_svd(matrix);
  return bore_mat3_multiply(svd.u, bore_mat3_transpose(svd.v));
}
