// A robot on a flat floor, which stands, drives straight and then winds. Such motion shows the
// heading, the tilt and the biases only late or faintly.
#include <boresight/fuse.h>

#include "math/pose.h"
#include "support/check.h"

enum { RATE_HZ = 50, MOST_SAMPLES = 60 * RATE_HZ, TICK = 5 };

typedef struct {
  double duration_s, standing_s;
  bool has_wz, has_beacons;
  bool has_poses;  // In place of the wheels, until it first turns.
  double skew;     // The sigma of each error of the IMU's scales and axes.
  double bias_m;   // The sigma of each beacon's.
  double sway_m;   // Of all ranges, to and fro.
} trip;

static const bore_fusion_noise NOISE = {{3e-4, 1e-5, 3e-3, 1e-4},
                                        {[BORE_OBSERVED_ODOMETRY] = {0.02, 0.005, 0.02},
                                         [BORE_OBSERVED_RANGE] = {0.05},
                                         [BORE_OBSERVED_POSE] = {1e-3, 2e-5}}};
static const bore_vec3 BEACONS_M[] = {{-30, -30, 6}, {60, -30, 6}, {60, 60, 6}, {-30, 60, 6}};

static int64_t stamps_ns[MOST_SAMPLES];
static bore_vec3 gyro_rad_s[MOST_SAMPLES], accel_m_s2[MOST_SAMPLES];
static bore_pose truth[MOST_SAMPLES];
static bore_observation observations[2 * MOST_SAMPLES / TICK];
static bore_fused_state states[MOST_SAMPLES];
static bore_fuse_result result;

static double speed_at(double driven_s) {
  return (1 + tanh(2 * (driven_s - 2))) / 2;
}

static double rate_at(double driven_s) {
  return driven_s < 10 ? 0 : 0.4 * sin((driven_s - 10) / 2);
}

static bore_pose step_on(bore_pose pose, double driven_s) {
  const double step_s = 1.0 / RATE_HZ, middle_s = driven_s + step_s / 2;
  const double turn_rad = rate_at(middle_s) * step_s, way_m = speed_at(middle_s) * step_s;
  return bore_pose_compose(pose, (bore_pose){bore_rotation_from_vector((bore_vec3){0, 0, turn_rad}),
                                             {way_m, way_m * turn_rad / 2, 0}});
}

static bore_mat3 skew_of(bore_random *random, double sigma) {
  bore_mat3 skew = bore_mat3_identity();
  for (size_t i = 0; i < 9; i++) skew.m[i / 3][i % 3] += sigma * bore_random_normal(random);
  return skew;
}

static bore_status drive(trip plan, uint64_t seed) {
  bore_random random = {seed};
  const bore_vec3 gyro_bias = random_vec3(&random, 0.01), accel_bias = random_vec3(&random, 0.1);
  bore_random other = {~seed};
  const bore_mat3 of_gyro = skew_of(&other, plan.skew), of_accel = skew_of(&other, plan.skew);
  double biases_m[4];
  for (size_t i = 0; i < 4; i++) biases_m[i] = plan.bias_m * bore_random_normal(&other);
  const bore_imu_samples imu = {.stamps_ns = stamps_ns,
                                .gyro_rad_s = gyro_rad_s,
                                .accel_m_s2 = accel_m_s2,
                                .count = (size_t)(plan.duration_s * RATE_HZ)};
  bore_pose pose = {.rotation = bore_rotation_from_vector(
                        (bore_vec3){0, 0, plan.has_beacons ? 2 + (double)seed : 0})};
  size_t count = 0;
  for (size_t i = 0; i < imu.count; i++) {
    const double driven_s = (double)i / RATE_HZ - plan.standing_s;
    const double speed = speed_at(driven_s), rate = rate_at(driven_s);
    const bore_vec3 force =
        bore_mat3_apply(of_accel, (bore_vec3){4 * speed * (1 - speed), speed * rate, 9.8});
    const bore_vec3 turning = bore_mat3_apply(of_gyro, (bore_vec3){0, 0, rate});
    stamps_ns[i] = (int64_t)i * (1000000000 / RATE_HZ);
    gyro_rad_s[i] = bore_add(bore_add(turning, gyro_bias), random_vec3(&random, 0.002));
    accel_m_s2[i] = bore_add(bore_add(force, accel_bias), random_vec3(&random, 0.02));
    truth[i] = pose;
    pose = step_on(pose, driven_s);
    if (i % TICK) continue;
    if (plan.has_poses && driven_s < 10) {
      const bore_pose slip = {bore_rotation_from_vector(random_vec3(&random, 2e-5)),
                              random_vec3(&random, 1e-3)};
      observations[count] = (bore_observation){.stamp_ns = stamps_ns[i]};
      bore_observation_set_pose(&observations[count++], bore_pose_compose(truth[i], slip));
      continue;
    }
    const size_t beacon = i / TICK % 4;
    const bore_vec3 error = random_vec3(&random, 1), beacon_m = BEACONS_M[beacon];
    const double lasting_m =
        biases_m[beacon] + plan.sway_m * sin(driven_s / 3 + 2 * (double)beacon);
    observations[count++] = (bore_observation){
        BORE_OBSERVED_ODOMETRY, .stamp_ns = stamps_ns[i],
        .value = {1.02 * speed + 0.02 * error.x, 0, 0, plan.has_wz ? rate + 0.02 * error.y : NAN}};
    if (!plan.has_beacons) continue;
    observations[count++] = (bore_observation){
        BORE_OBSERVED_RANGE, .stamp_ns = stamps_ns[i],
        .value = {bore_distance(truth[i].translation, beacon_m) + lasting_m + 0.05 * error.z},
        .landmark_m = beacon_m};
  }
  const bore_fuse_options options = {.filter.noise = NOISE, .keeps_noise = true};
  return bore_fuse(&imu, observations, count, &options, states, &result);
}

// The share of the true poses that lie within their 95% regions.
static double coverage(trip plan, uint64_t runs) {
  double inside = 0, count = 0;
  for (uint64_t seed = 0; seed < runs; seed++) {
    assert_int_equal(drive(plan, seed), BORE_OK);
    for (size_t row = RATE_HZ; row < result.rows; row += 17) {
      inside += region_holds_truth(states[row].world_from_imu, &states[row].covariance, truth[row]);
      count++;
    }
  }
  return inside / count;
}

static void wheels_without_wz_know_that_the_heading_drifts(void **state) {
  assert_between(coverage((trip){40, .standing_s = 5}, 8), 0.85, 1);
  assert_int_equal(drive((trip){60, .standing_s = 60}, 0), BORE_UNDERDETERMINED);
  assert_contains(result.reason.text, "the heading is lost after");
}

static void beacons_wait_for_motion_to_show_the_heading(void **state) {
  assert_between(coverage((trip){25, 5, .has_wz = true, .has_beacons = true}, 3), 0.85, 1);
  assert_between(coverage((trip){30, 18, .has_wz = true, .has_beacons = true}, 4), 0.9, 1);
  assert_int_equal(drive((trip){5, 60, .has_wz = true, .has_beacons = true}, 0),
                   BORE_UNDERDETERMINED);
  for (uint64_t seed = 0; seed < 3; seed++) {
    assert_int_equal(drive((trip){60, 90, .has_wz = true, .has_beacons = true}, seed),
                     BORE_UNDERDETERMINED);
    assert_contains(result.reason.text, "moves too little");
  }
}

static void ranges_that_sway_feign_no_motion(void **state) {
  for (uint64_t seed = 0; seed < 3; seed++) {
    const trip plan = {60, 90, .has_wz = true, .has_beacons = true, .sway_m = 0.15};
    assert_int_equal(drive(plan, seed), BORE_UNDERDETERMINED);
  }
}

// Left in the ranges, they would move the robot by about their own size.
static void the_biases_of_beacons_are_covered_and_taken_off(void **state) {
  const trip plan = {60, 3, .has_wz = true, .has_beacons = true, .bias_m = 0.15};
  assert_between(coverage(plan, 6), 0.9, 1);
  double squares = 0;
  for (uint64_t seed = 0; seed < 6; seed++) {
    assert_int_equal(drive(plan, seed), BORE_OK);
    const bore_vec3 miss_m =
        bore_subtract(result.last.world_from_imu.translation, truth[MOST_SAMPLES - 1].translation);
    squares += miss_m.x * miss_m.x + miss_m.y * miss_m.y;
  }
  assert_between(sqrt(squares / 6), 0, plan.bias_m * 2 / 3);
}

static double tilt_sigma_of(const bore_fused_state *state) {
  return sqrt((state->covariance.m[3][3] + state->covariance.m[4][4]) / 2);
}

// Until it turns, a tilt hides behind the accelerometer's bias, and then behind the IMU's axes.
static void a_flat_floor_shows_no_tilt_that_the_imu_s_errors_hide(void **state) {
  assert_int_equal(drive((trip){60, .standing_s = 10, .has_wz = true, .skew = 0.01}, 0), BORE_OK);
  assert_between(tilt_sigma_of(states + 19 * (size_t)RATE_HZ), 0.022, 0.025);
  assert_between(tilt_sigma_of(&result.last), 0.01, 0.014);
  assert_between(coverage((trip){60, 5, .has_wz = true, .skew = 0.01}, 8), 0.9, 1);
}

// The readings at rest are all noise, which a gyro with no scale at all would explain best.
static void a_long_rest_teaches_nothing_false_about_the_scales(void **state) {
  assert_int_equal(drive((trip){60, .standing_s = 45, .has_poses = true}, 0), BORE_OK);
  assert_pose_near(result.last.world_from_imu, truth[MOST_SAMPLES - 1], 0.5, 0.02);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(wheels_without_wz_know_that_the_heading_drifts),
      cmocka_unit_test(a_flat_floor_shows_no_tilt_that_the_imu_s_errors_hide),
      cmocka_unit_test(a_long_rest_teaches_nothing_false_about_the_scales),
      cmocka_unit_test(beacons_wait_for_motion_to_show_the_heading),
      cmocka_unit_test(ranges_that_sway_feign_no_motion),
      cmocka_unit_test(the_biases_of_beacons_are_covered_and_taken_off),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
