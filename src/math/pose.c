#include "math/pose.h"

#include "base/status.h"
#include "math/eigen.h"
#include "math/mat6.h"

bore_pose bore_pose_from_translation(bore_vec3 translation) {
  return (bore_pose){bore_mat3_identity(), translation};
}

bore_pose bore_pose_identity(void) {
  return bore_pose_from_translation((bore_vec3){0});
}

bore_vec3 bore_pose_apply(bore_pose a_from_b, bore_vec3 point_b) {
  return bore_transform(&a_from_b, point_b);
}

bore_pose bore_pose_compose(bore_pose a_from_b, bore_pose b_from_c) {
  return (bore_pose){bore_mat3_multiply(a_from_b.rotation, b_from_c.rotation),
                     bore_transform(&a_from_b, b_from_c.translation)};
}

bore_pose bore_pose_inverse(bore_pose a_from_b) {
  const bore_mat3 rotation = bore_mat3_transpose(a_from_b.rotation);
  return (bore_pose){rotation, bore_scale(-1, bore_mat3_apply(rotation, a_from_b.translation))};
}

bore_pose bore_pose_rebased(bore_pose a_from_b, bore_vec3 origin_a, bore_vec3 origin_b) {
  return (bore_pose){a_from_b.rotation,
                     bore_subtract(bore_transform(&a_from_b, origin_b), origin_a)};
}

bore_pose bore_pose_moved(bore_pose a_from_b, const double motion[6], bore_vec3 pivot_a) {
  const bore_pose moved_from_pivot = {bore_rotation_from_vector(bore_vec3_from(motion + 3)),
                                      bore_add(pivot_a, bore_vec3_from(motion))};
  const bore_pose pivot_from_b = {a_from_b.rotation, bore_subtract(a_from_b.translation, pivot_a)};
  return bore_pose_compose(moved_from_pivot, pivot_from_b);
}

void bore_pose_motion(bore_pose from, bore_pose to, bore_vec3 pivot_a, double motion[6]) {
  const bore_pose change = bore_pose_compose(to, bore_pose_inverse(from));
  bore_vec3_to(bore_subtract(bore_transform(&change, pivot_a), pivot_a), motion);
  bore_vec3_to(bore_rotation_to_vector(change.rotation), motion + 3);
}

double bore_motion_size(const double motion[6], double radius) {
  return bore_norm(bore_vec3_from(motion)) + radius * bore_norm(bore_vec3_from(motion + 3));
}

bore_mat6 bore_displacement_form(const bore_lever_moments *levers) {
  const bore_mat3 coupling = bore_mat3_cross(levers->first);
  bore_mat6 form = {0};
  for (int i = 0; i < 3; i++) {
    form.m[i][i] = levers->weight;
    form.m[3 + i][3 + i] = bore_mat3_trace(levers->second);
    bore_vec3_to(bore_mat3_row(coupling, i), form.m[3 + i]);
    for (int j = 0; j <= i; j++) form.m[3 + i][3 + j] -= levers->second.m[i][j];
  }
  return bore_mat6_mirrored(form);
}

void bore_pose_to_matrix(bore_pose pose, double rows[16]) {
  double translation[3];
  bore_vec3_to(pose.translation, translation);
  for (size_t i = 0; i < 3; i++) {
    bore_vec3_to(bore_mat3_row(pose.rotation, (int)i), rows + 4 * i);
    rows[4 * i + 3] = translation[i];
    rows[12 + i] = 0;
  }
  rows[15] = 1;
}

bore_status bore_pose_from_matrix(const double rows[16], bore_pose *pose, bore_reason *reason) {
  const double rounding = 0.02;  // Admits a rotation that was typed with two decimals.
  for (int i = 0; i < 16; i++) {
    if (!isfinite(rows[i])) return bore_fail(reason, BORE_BAD_INPUT, "the transform is not finite");
  }
  if (bore_norm(bore_vec3_from(rows + 12)) + fabs(rows[15] - 1) > 1e-6) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the transform's last row is not 0 0 0 1; if it holds the translation, "
                     "transpose the matrix");
  }
  const bore_mat3 linear =
      bore_mat3_from_rows(bore_vec3_from(rows), bore_vec3_from(rows + 4), bore_vec3_from(rows + 8));
  const bore_svd3 svd = bore_mat3_svd(linear);
  if (svd.values[2] < 0) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the transform mirrors; check the sign and the order of its axes");
  }
  if (!(svd.values[0] < 1 + rounding && svd.values[2] > 1 - rounding)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the transform is not rigid: it scales by %.4g to %.4g; give a rotation and a "
                     "translation only",
                     svd.values[2], svd.values[0]);
  }

  // A sound rotation keeps its bits, so that a pose that is written and read again is the same.
  const bool is_sound = svd.values[0] < 1 + 1e-13 && svd.values[2] > 1 - 1e-13;
  *pose =
      (bore_pose){is_sound ? linear : bore_rotation_repair(linear), {rows[3], rows[7], rows[11]}};
  return BORE_OK;
}
