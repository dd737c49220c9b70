#include "imu/readings.h"
#include "math/cholesky.h"
#include "math/pose.h"
#include "support/allocations.h"
#include "support/check.h"

enum { SAMPLES = 101 };

static const int64_t START_NS = 1800000000000000000, INTERVAL_NS = 5000000;
static const bore_imu_noise NOISE = {1e-3, 0, 1e-2, 0};

typedef struct {
  int64_t stamps_ns[SAMPLES];
  bore_vec3 gyro[SAMPLES], accel[SAMPLES];
} recording;

static bore_imu_samples record(recording *out, bore_imu_reading first, bore_imu_reading last) {
  for (int i = 0; i < SAMPLES; i++) {
    const bore_imu_reading reading = bore_imu_reading_between(first, last, i / (SAMPLES - 1.0));
    out->stamps_ns[i] = START_NS + i * INTERVAL_NS;
    out->gyro[i] = reading.gyro_rad_s;
    out->accel[i] = reading.accel_m_s2;
  }
  return (bore_imu_samples){out->stamps_ns, out->gyro, out->accel, SAMPLES};
}

static bore_imu_reading random_reading(bore_random *random, double gyro, double accel) {
  const bore_vec3 rate = random_vec3(random, gyro);
  return (bore_imu_reading){rate, random_vec3(random, accel)};
}

static bore_preintegration integrate(const bore_imu_samples *samples, bore_imu_reading bias) {
  bore_preintegration motion = bore_preintegration_start(bias, NOISE);
  assert_int_equal(bore_preintegration_add_span(&motion, samples, START_NS,
                                                samples->stamps_ns[SAMPLES - 1], 0, NULL),
                   BORE_OK);
  return motion;
}

static void errors_between(const bore_preintegration *from, const bore_preintegration *to,
                           double errors[9]) {
  bore_pose_motion(from->start_from_end, to->start_from_end, from->start_from_end.translation,
                   errors);
  bore_vec3_to(bore_subtract(to->velocity_m_s, from->velocity_m_s), errors + 6);
}

// Level, at 4 m/s around a circle of 2 m, an IMU turns at 2 rad/s and feels 8 m/s^2 inward.
static void a_circle_is_followed_between_any_stamps(void **state) {
  const bore_imu_reading steady = {{0, 0, 2}, {0, 8, 9.81}}, unbiased = {0};
  recording memory;
  const bore_imu_samples samples = record(&memory, steady, steady);
  bore_preintegration motion = bore_preintegration_start(unbiased, NOISE);
  const size_t allocations = allocations_made(ALLOCATION_HEAP);
  assert_int_equal(bore_preintegration_add_span(&motion, &samples, START_NS + 1234567,
                                                START_NS + 401234567, 0, NULL),
                   BORE_OK);
  assert_int_equal(allocations_made(ALLOCATION_HEAP), allocations);

  const bore_imu_state end =
      bore_preintegration_predict(&motion, (bore_imu_state){bore_pose_identity(), {4, 0, 0}},
                                  unbiased, (bore_vec3){0, 0, -9.81});
  const bore_pose truth = {bore_rotation_from_vector((bore_vec3){0, 0, 0.8}),
                           {2 * sin(0.8), 2 - 2 * cos(0.8), 0}};
  assert_near(motion.duration_s, 0.4, 1e-12);
  assert_pose_near(end.world_from_imu, truth, 3e-5, 1e-12);
  assert_near(bore_distance(end.velocity_m_s, (bore_vec3){4 * cos(0.8), 4 * sin(0.8), 0}), 0, 3e-5);
}

static void a_new_bias_needs_no_new_integration(void **state) {
  bore_random random = {1};
  for (int trial = 0; trial < 20; trial++) {
    recording memory;
    const bore_imu_reading first = random_reading(&random, 3, 10);
    const bore_imu_samples samples = record(&memory, first, random_reading(&random, 3, 10));
    const bore_imu_reading bias = random_reading(&random, 0.1, 0.5);
    const bore_imu_reading other = bore_imu_reading_less(bias, random_reading(&random, 1e-5, 1e-4));
    const bore_preintegration old = integrate(&samples, bias), anew = integrate(&samples, other);
    const bore_imu_state start = {random_pose(&random, 1), {1, 2, 3}};
    const bore_vec3 gravity = {0, 0, -9.81};
    const bore_imu_state corrected = bore_preintegration_predict(&old, start, other, gravity);
    const bore_imu_state exact = bore_preintegration_predict(&anew, start, other, gravity);
    assert_pose_near(corrected.world_from_imu, exact.world_from_imu, 3e-9, 3e-10);
    assert_near(bore_distance(corrected.velocity_m_s, exact.velocity_m_s), 0, 3e-9);
  }
}

static void regions_hold_the_truth(void **state) {
  const double chi_square_95_of_9 = 16.92, root_rate = sqrt(1e9 / (double)INTERVAL_NS);
  bore_random random = {2};
  size_t held = 0;
  for (size_t trial = 0; trial < trials(500); trial++) {
    recording memory;
    const bore_imu_reading first = random_reading(&random, 3, 10);
    const bore_imu_samples samples = record(&memory, first, random_reading(&random, 3, 10));
    const bore_preintegration truth = integrate(&samples, (bore_imu_reading){0});
    for (int i = 0; i < SAMPLES; i++) {
      memory.gyro[i] =
          bore_add(memory.gyro[i], random_vec3(&random, root_rate * NOISE.gyroscope_noise_density));
      memory.accel[i] = bore_add(
          memory.accel[i], random_vec3(&random, root_rate * NOISE.accelerometer_noise_density));
    }
    bore_preintegration noisy = integrate(&samples, (bore_imu_reading){0});
    double errors[9], square = 0;
    errors_between(&noisy, &truth, errors);
    assert_true(bore_cholesky_factor(9, (double *)noisy.covariance));
    bore_cholesky_forward(9, (double *)noisy.covariance, errors);
    for (int i = 0; i < 9; i++) square += errors[i] * errors[i];
    held += square < chi_square_95_of_9;
  }
  assert_share(held, trials(500), 0.92, 0.98);
}

static void a_span_without_good_samples_adds_nothing(void **state) {
  const bore_imu_reading still = {{0, 0, 0}, {0, 0, 9.81}};
  recording memory;
  const bore_imu_samples samples = record(&memory, still, still);
  for (int i = 50; i < SAMPLES; i++) memory.stamps_ns[i] += 20 * INTERVAL_NS;
  memory.gyro[10].x = NAN;
  const struct {
    int from, to;
    bore_status status;
    const char *words;
  } spans[] = {{-1, 5, BORE_UNDERDETERMINED, "beyond"},
               {40, 80, BORE_UNDERDETERMINED, "gap"},
               {5, 15, BORE_BAD_INPUT, "not finite"},
               {30, 20, BORE_BAD_INPUT, "forward"}};
  for (size_t i = 0; i < BORE_COUNT_OF(spans); i++) {
    bore_preintegration motion = bore_preintegration_start(still, NOISE);
    bore_reason reason;
    assert_int_equal(
        bore_preintegration_add_span(&motion, &samples, START_NS + spans[i].from * INTERVAL_NS,
                                     START_NS + spans[i].to * INTERVAL_NS, 0, &reason),
        spans[i].status);
    assert_contains(reason.text, spans[i].words);
    assert_near(motion.duration_s, 0, 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_circle_is_followed_between_any_stamps),
      cmocka_unit_test(a_new_bias_needs_no_new_integration),
      cmocka_unit_test(regions_hold_the_truth),
      cmocka_unit_test(a_span_without_good_samples_adds_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
