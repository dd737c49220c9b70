#include "rig/tie.h"

#include "math/mat3.h"
#include "math/mat6.h"

bore_tie bore_tie_from(bore_pose a_from_b, const bore_mat6 *covariance) {
  bore_tie link = {.a_from_b = a_from_b, .is_unmeasured = true};
  if (covariance) link.covariance = *covariance;
  for (int i = 0; i < 6; i++) link.is_unmeasured &= link.covariance.m[i][i] == 0;
  return link;
}

// The covariance of (turn (e_t + lever x e_r), turn e_r).
static bore_mat6 carried(const bore_mat6 *covariance, bore_mat3 turn, bore_vec3 lever) {
  const bore_mat3 coupling = bore_mat3_multiply(turn, bore_mat3_cross(lever));
  bore_mat6 jacobian = {0};
  for (int i = 0; i < 3; i++) {
    bore_vec3_to(bore_mat3_row(turn, i), jacobian.m[i]);
    bore_vec3_to(bore_mat3_row(coupling, i), jacobian.m[i] + 3);
    bore_vec3_to(bore_mat3_row(turn, i), jacobian.m[3 + i] + 3);
  }
  return bore_mat6_sandwich(&jacobian, covariance);
}

bore_tie bore_tie_reversed(bore_tie link) {
  const bore_pose b_from_a = bore_pose_inverse(link.a_from_b);
  return (bore_tie){b_from_a,
                    carried(&link.covariance, b_from_a.rotation, link.a_from_b.translation),
                    link.is_unmeasured};
}

bore_tie bore_tie_chained(bore_tie first, bore_tie second) {
  const bore_mat3 a_from_b = first.a_from_b.rotation;
  const bore_vec3 arm_a = bore_mat3_apply(a_from_b, second.a_from_b.translation);
  const bore_mat6 of_second = carried(&second.covariance, a_from_b, (bore_vec3){0});
  bore_tie chain = {bore_pose_compose(first.a_from_b, second.a_from_b),
                    carried(&first.covariance, bore_mat3_identity(), bore_scale(-1, arm_a)),
                    first.is_unmeasured || second.is_unmeasured};
  bore_mat6_add(&chain.covariance, 1, &of_second);
  return chain;
}
