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

enum { OBJECTS = 400, SENSORS = 2, ROWS = OBJECTS * SENSORS };

typedef struct {
  double shift_m, turn_rad, scatter;  // Of the first sensor.
} fault;

// Returns how often the 95% region holds the truth.
static double combine_with(fault first, bore_status expected, bore_combine_result *result) {
  static bore_position estimates[ROWS];
  static int64_t objects[ROWS], sensors[ROWS];
  static bool rejected[ROWS];
  static bore_combined combined[OBJECTS];
  static bore_sensor_verdict verdicts[SENSORS];
  bore_vec3 truth_m[OBJECTS];
  bore_random random = {1};
  for (size_t row = 0; row < ROWS; row++) {
    const size_t object = row / SENSORS;
    const bool is_first = row % SENSORS == 0;
    if (is_first) truth_m[object] = random_vec3(&random, 10);
    const bore_vec3 place = truth_m[object];
    const bore_vec3 drift = {first.shift_m - first.turn_rad * place.y, first.turn_rad * place.x, 0};
    const bore_vec3 noise = random_vec3(&random, is_first ? 0.1 * first.scatter : 0.1);
    const bore_vec3 error = is_first ? bore_add(noise, drift) : noise;
    estimates[row].position_m = bore_add(bore_add(place, error), (bore_vec3){5e5, 5e6, 0});
    for (int i = 0; i < 3; i++) estimates[row].covariance.m[i][i] = 0.01;
    objects[row] = (int64_t)object;
    sensors[row] = !is_first;
  }
  const bore_estimates rows = {ROWS,    OBJECTS,  SENSORS,  estimates, objects,
                               sensors, rejected, combined, verdicts};
  assert_int_equal(bore_combine(&rows, &(bore_combine_options){.independent = true}, result),
                   expected);
  double held = 0;
  for (size_t i = 0; i < OBJECTS; i++) {
    const bore_position found = combined[i].estimate;
    const bore_vec3 error =
        bore_subtract(found.position_m, bore_add(truth_m[i], (bore_vec3){5e5, 5e6, 0}));
    held += bore_dot(error, bore_mat3_apply(bore_mat3_symmetric_inverse(found.covariance), error)) <
            7.815;
  }
  return held / OBJECTS;
}

static void errors_that_many_objects_show_widen_the_covariance(void **state) {
  bore_combine_result result;
  assert_near(combine_with((fault){0, 0, 1}, BORE_OK, &result), 0.95, 0.03);
  assert_true(result.offset_m == 0 && result.scatter_ratio == 1);
  assert_between(combine_with((fault){0.3, 0, 1}, BORE_OK, &result), 0.92, 1);
  assert_near(result.offset_m, 0.3, 0.03);
  assert_between(combine_with((fault){0, 0.02, 1}, BORE_OK, &result), 0.92, 1);
  assert_near(result.offset_m, 0.28, 0.04);
  assert_between(combine_with((fault){0, 0, 2.5}, BORE_OK, &result), 0.9, 0.99);
  assert_near(result.scatter_ratio, 1.9, 0.2);
  assert_near(combine_with((fault){0.7, 0, 1}, BORE_INCONSISTENT, &result), 0, 0);
  assert_int_equal(result.combined, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(both_rules_match_their_closed_forms),
      cmocka_unit_test(only_the_intersection_holds_for_shared_errors),
      cmocka_unit_test(errors_that_many_objects_show_widen_the_covariance),
      cmocka_unit_test(a_sure_estimate_does_not_outvote_two_and_a_tie_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
