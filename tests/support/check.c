#include "support/check.h"

#include "math/cholesky.h"
#include "math/pose.h"

#ifndef TRIAL_DIVISOR
#define TRIAL_DIVISOR 1
#endif

void check_between(double value, double low, double high, const char *name, const char *file,
                   int line) {
  if (value >= low && value <= high) return;
  print_error("%s is %.12g, not between %.12g and %.12g\n", name, value, low, high);
  _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
  if (strstr(text, part)) return;
  print_error("\"%s\" lacks \"%s\"\n", text, part);
  _fail(file, line);
}

size_t trials(size_t all) {
  return bore_divide_up(all, TRIAL_DIVISOR);
}

double share_slack(double share, size_t count) {
  return TRIAL_DIVISOR > 1 ? 3 * sqrt(share * (1 - share) / (double)count) : 0;
}

double translation_error_m(bore_pose pose, bore_pose truth) {
  return bore_distance(pose.translation, truth.translation);
}

static bore_vec3 rotation_error(bore_pose pose, bore_pose truth) {
  return bore_rotation_to_vector(bore_pose_compose(truth, bore_pose_inverse(pose)).rotation);
}

double rotation_error_rad(bore_pose pose, bore_pose truth) {
  return bore_norm(rotation_error(pose, truth));
}

bool region_holds_truth(bore_pose pose, const bore_mat6 *covariance, bore_pose truth) {
  const double chi_square_95 = 12.592;  // For six degrees of freedom.
  double error[6];
  bore_vec3_to(bore_subtract(truth.translation, pose.translation), error);
  bore_vec3_to(rotation_error(pose, truth), error + 3);
  bore_mat6 factor = *covariance;
  assert_true(bore_cholesky_factor(6, (double *)factor.m));
  bore_cholesky_forward(6, (double *)factor.m, error);
  double chi_square = 0;
  for (int i = 0; i < 6; i++) chi_square += error[i] * error[i];
  return chi_square < chi_square_95;
}

bore_vec3 random_vec3(bore_random *random, double sigma) {
  double values[3];
  for (int i = 0; i < 3; i++) values[i] = sigma * bore_random_normal(random);
  return bore_vec3_from(values);
}

bore_pose random_pose(bore_random *random, double sigma_m) {
  const bore_vec3 axis = random_vec3(random, 1);
  const bore_quat quat = {axis.x, axis.y, axis.z, bore_random_normal(random)};
  return (bore_pose){bore_rotation_from_quat(quat), random_vec3(random, sigma_m)};
}

bore_points view_of(const bore_vec3 *points, size_t count) {
  return bore_points_from_doubles((const double *)points, count);
}
