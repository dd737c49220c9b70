#include "imu/rest.h"
#include "math/vec3.h"
#include "support/check.h"

enum { RATE_HZ = 100, COUNT = 20 * RATE_HZ };
static const bore_vec3 BIAS_RAD_S = {0.01, -0.02, 0.005};

static int64_t stamps_ns[COUNT];
static bore_vec3 gyro_rad_s[COUNT], accel_m_s2[COUNT];
static const bore_imu_samples IMU = {
    .stamps_ns = stamps_ns, .gyro_rad_s = gyro_rad_s, .accel_m_s2 = accel_m_s2, .count = COUNT};

// After the rest, the rate and the force grow steadily.
static void record(double rest_s, double turn_rad_s2, double jerk_m_s3, double shaking_rad_s,
                   uint64_t seed) {
  bore_random random = {seed};
  for (size_t i = 0; i < COUNT; i++) {
    const double moved_s = fmax(0, (double)i / RATE_HZ - rest_s);
    const bore_vec3 rate = bore_add(BIAS_RAD_S, (bore_vec3){0, 0, turn_rad_s2 * moved_s});
    const bore_vec3 force = {jerk_m_s3 * moved_s, 0, 9.8};
    stamps_ns[i] = (int64_t)i * (1000000000 / RATE_HZ);
    gyro_rad_s[i] = bore_add(rate, random_vec3(&random, shaking_rad_s));
    accel_m_s2[i] = bore_add(force, random_vec3(&random, 10 * shaking_rad_s));
  }
}

static void a_rest_ends_before_a_turn_or_a_push(void **state) {
  for (uint64_t seed = 0; seed < 20; seed++) {
    record(8, seed % 2 ? 0.02 : 0, seed % 2 ? 0 : 0.2, 0.002, seed);
    bore_imu_rest rest;
    assert_true(bore_find_imu_rest(&IMU, &rest));
    assert_between((double)rest.end / RATE_HZ, 6.5, 8);
    assert_between(bore_distance(rest.rate_rad_s, BIAS_RAD_S), 0, 2 * rest.sigma_rad_s);
  }
}

static void running_motors_make_the_mean_less_sure(void **state) {
  record(20, 0, 0, 0.1, 0);
  bore_imu_rest rest;
  assert_true(bore_find_imu_rest(&IMU, &rest));
  assert_between(rest.sigma_rad_s, 0.002, 0.006);
  assert_between(bore_distance(rest.rate_rad_s, BIAS_RAD_S), 0, 2 * rest.sigma_rad_s);
}

static void a_moment_is_no_rest(void **state) {
  record(1, 0.02, 0, 0.002, 0);
  bore_imu_rest rest;
  assert_false(bore_find_imu_rest(&IMU, &rest));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_rest_ends_before_a_turn_or_a_push),
      cmocka_unit_test(running_motors_make_the_mean_less_sure),
      cmocka_unit_test(a_moment_is_no_rest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
