#include <boresight/sim_pose.h>

#include "math/mat3.h"
#include "support/check.h"

static bore_position at(double x, double variance_x, double variance_y) {
  return (bore_position){{x, 0, 0}, {{{variance_x, 0, 0}, {0, variance_y, 0}, {0, 0, 1}}}};
}

static void both_rules_match_their_closed_forms(void **state) {
  const bore_position crossed[] = {at(0, 1, 4), at(1, 4, 1)};
  bool rejected[2];
  const bore_position summed = bore_combine_object(crossed, 2, true, rejected).estimate;
  const bore_position intersected = bore_combine_object(crossed, 2, false, rejected).estimate;
  assert_near(summed.position_m.x, 0.2, 1e-12);
  assert_near(summed.covariance.m[0][0], 0.8, 1e-12);
  assert_near(intersected.position_m.x, 0.2, 1e-12);
  assert_near(intersected.covariance.m[0][0], 1.6, 1e-12);
  const bore_position nested[] = {at(0, 1, 1), at(1, 4, 4)};
  assert_near(bore_combine_object(nested, 2, false, rejected).estimate.covariance.m[0][0], 1, 0.01);
}

static double coverage(double shared, bool independent) {
  enum { TRIALS = 1000 };
  double held = 0;
  for (uint64_t seed = 0; seed < TRIALS; seed++) {
    bore_position estimates[5];
    bool rejected[5];
    const bore_vec3 truth_m = bore_sim_estimates(shared, seed, 5, estimates);
    estimates[seed % 5].position_m.y += 1;
    const bore_position found = bore_combine_object(estimates, 5, independent, rejected).estimate;
    const bore_vec3 error = bore_subtract(found.position_m, truth_m);
    held += rejected[seed % 5] &&
            bore_dot(error, bore_mat3_apply(bore_mat3_cofactors(found.covariance), error)) <
                7.815 * bore_mat3_determinant(found.covariance);
  }
  return held / TRIALS;
}

static void only_the_intersection_holds_for_shared_errors(void **state) {
  assert_near(coverage(0, true), 0.95, 0.02);
  assert_between(coverage(1, true), 0, 0.7);
  assert_between(coverage(0, false), 0.95, 1);
  assert_between(coverage(1, false), 0.94, 1);
}

static void a_sure_estimate_does_not_outvote_two_and_a_tie_is_refused(void **state) {
  bool rejected[4];
  const bore_position four[] = {at(9, 1e-6, 1), at(0, 1, 1), at(0.5, 1, 1), at(0, -1, 1)};
  assert_near(bore_combine_object(four, 4, true, rejected).estimate.position_m.x, 0.25, 1e-12);
  assert_true(rejected[0] && rejected[3]);
  assert_int_equal(bore_combine_object(four, 2, true, rejected).status, BORE_INCONSISTENT);
  assert_int_equal(bore_combine_object(four + 3, 1, true, rejected).status, BORE_BAD_INPUT);
  const bore_position vague_third[] = {at(0, 1, 1), at(9, 1, 1), at(3, 100, 1)};
  assert_int_equal(bore_combine_object(vague_third, 3, true, rejected).status, BORE_INCONSISTENT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(both_rules_match_their_closed_forms),
      cmocka_unit_test(only_the_intersection_holds_for_shared_errors),
      cmocka_unit_test(a_sure_estimate_does_not_outvote_two_and_a_tie_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
