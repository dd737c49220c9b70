#include <boresight/sim.h>

#include "math/vec3.h"
#include "support/check.h"

static const bore_imu_noise NOISE = {2e-4, 4e-5, 2e-3, 1e-3};

static bore_inertial_run record(bore_turning_kind turning, double duration_s, uint64_t seed) {
  const bore_inertial_setup setup = {turning, duration_s, 10, .noise = NOISE};
  bore_inertial_run run;
  assert_int_equal(bore_sim_inertial(&setup, seed, &run), BORE_OK);
  return run;
}

// Frees the run.
static bore_imu_noise_result expect(bore_inertial_run *run, bore_status status, const char *words) {
  bore_imu_noise_result result;
  assert_int_equal(bore_imu_noise_of(&run->imu, NULL, &result), status);
  assert_contains(result.reason.text, words);
  bore_inertial_run_free(run);
  return result;
}

static bool holds(double value, double sigma, double truth) {
  assert_near(value / truth, 1, 0.3);
  return fabs(value - truth) < 1.96 * sigma;
}

static void intervals_hold_the_true_figures(void **state) {
  size_t held = 0;
  for (size_t trial = 0; trial < trials(60); trial++) {
    bore_inertial_run run = record(BORE_TURNING_NONE, 1500, trial);
    const bore_imu_noise_result result = expect(&run, BORE_OK, "");
    const bore_imu_noise found = result.noise, sigma = result.noise_sigma;
    held += holds(found.gyroscope_noise_density, sigma.gyroscope_noise_density,
                  NOISE.gyroscope_noise_density);
    held += holds(found.gyroscope_random_walk, sigma.gyroscope_random_walk,
                  NOISE.gyroscope_random_walk);
    held += holds(found.accelerometer_noise_density, sigma.accelerometer_noise_density,
                  NOISE.accelerometer_noise_density);
    held += holds(found.accelerometer_random_walk, sigma.accelerometer_random_walk,
                  NOISE.accelerometer_random_walk);
  }
  assert_share(held, 4 * trials(60), 0.90, 0.985);
}

static void a_low_pass_filter_hides_no_noise(void **state) {
  const bore_inertial_setup setup = {BORE_TURNING_NONE, 1800, 100, .noise = NOISE};
  bore_inertial_run run;
  assert_int_equal(bore_sim_inertial(&setup, 1, &run), BORE_OK);
  bore_vec3 *rates = (bore_vec3 *)run.imu.gyro_rad_s;
  for (size_t i = 1; i < run.imu.count; i++)
    rates[i] = bore_add(bore_scale(0.7, rates[i - 1]), bore_scale(0.3, rates[i]));
  const bore_imu_noise_result result = expect(&run, BORE_OK, "");
  assert_near(result.noise.gyroscope_noise_density, NOISE.gyroscope_noise_density,
              2.5 * result.noise_sigma.gyroscope_noise_density);
}

static void a_short_recording_bounds_the_walk(void **state) {
  bore_inertial_run run = record(BORE_TURNING_NONE, 20, 1);
  const bore_imu_noise found = expect(&run, BORE_UNDERDETERMINED, "upper bound").noise;
  assert_near(found.gyroscope_noise_density / NOISE.gyroscope_noise_density, 1, 0.2);
  assert_between(found.gyroscope_random_walk / NOISE.gyroscope_random_walk, 1, 20);
}

static void motion_and_wrong_units_are_refused(void **state) {
  bore_inertial_run run = record(BORE_TURNING_FREELY, 60, 2);
  expect(&run, BORE_INCONSISTENT, "standing still");

  run = record(BORE_TURNING_NONE, 600, 3);
  for (int i = 0; i < 3; i++) ((bore_vec3 *)run.imu.gyro_rad_s)[2000 + i].x += 0.1;
  expect(&run, BORE_INCONSISTENT, "moved about 200 s");

  run = record(BORE_TURNING_NONE, 60, 4);
  bore_vec3 *accel = (bore_vec3 *)run.imu.accel_m_s2;
  for (size_t i = 0; i < run.imu.count; i++) accel[i] = bore_scale(1 / 9.81, accel[i]);
  expect(&run, BORE_INCONSISTENT, "in g,");

  run = record(BORE_TURNING_NONE, 60, 5);
  memset((void *)run.imu.gyro_rad_s, 0, run.imu.count * sizeof(bore_vec3));
  expect(&run, BORE_INCONSISTENT, "never changes");

  run = record(BORE_TURNING_NONE, 60, 6);
  memset((void *)run.imu.stamps_ns, 0, run.imu.count * sizeof(int64_t));
  expect(&run, BORE_BAD_INPUT, "repeat the stamp");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(intervals_hold_the_true_figures),
      cmocka_unit_test(a_low_pass_filter_hides_no_noise),
      cmocka_unit_test(a_short_recording_bounds_the_walk),
      cmocka_unit_test(motion_and_wrong_units_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
