#include <boresight/sim_fuse.h>
#include <stdlib.h>

#include "fuse/kinds.h"
#include "math/cholesky.h"
#include "math/pose.h"
#include "support/allocations.h"
#include "support/check.h"

enum { SAMPLES = 1201, MS = 1000000 };  // Of six seconds.
enum { POSES = 2, ODOMETRY = 4, RANGES = 8, PIXELS = 16 };

static bore_fuse_scene scene;
static bore_fuse_result result;
static bore_fused_state states[SAMPLES];

// Keeps the kinds whose bits are set.
static void simulate(uint64_t seed, unsigned kinds, double outlier_share) {
  bore_fuse_scene_free(&scene);
  assert_int_equal(bore_sim_fuse(6, outlier_share, seed, &scene, NULL), BORE_OK);
  size_t kept = 0;
  for (size_t i = 0; i < scene.count; i++) {
    if (kinds >> scene.observations[i].kind & 1) scene.observations[kept++] = scene.observations[i];
  }
  scene.count = kept;
}

static bore_status fuse(bool keeps_noise) {
  bore_fuse_options options = {.filter.timeline.rig = &scene.rig, .keeps_noise = keeps_noise};
  if (keeps_noise) options.filter.noise = scene.noise;
  return bore_fuse(&scene.imu, scene.observations, scene.count, &options, states, &result);
}

static size_t sample_of(const bore_fused_state *state) {
  return (size_t)((state->stamp_ns - scene.imu.stamps_ns[0]) / (5 * (int64_t)MS));
}

static double chi_square_of(size_t size, const void *covariance, double *error) {
  double factor[36], sum = 0;
  memcpy(factor, covariance, size * size * sizeof *factor);
  assert_true(bore_cholesky_factor(size, factor));
  bore_cholesky_forward(size, factor, error);
  for (size_t i = 0; i < size; i++) sum += error[i] * error[i];
  return sum;
}

// The mean chi-square of the poses from a row on, for each degree of freedom.
static double pose_score(size_t from) {
  double sum = 0, count = 0, error[6];
  for (const bore_fused_state *state = states + from; state < states + result.rows; state += 37) {
    const bore_pose found = state->world_from_imu;
    bore_pose_motion(found, scene.truth[sample_of(state)].world_from_imu, found.translation, error);
    sum += chi_square_of(6, &state->covariance, error);
    count += 6;
    if (states + result.rows - state <= 37) break;
  }
  return sum / count;
}

static const bore_stream_health *health_of(bore_observation_kind kind) {
  size_t i = 0;
  while (result.streams[i].kind != kind) i++;
  return result.streams + i;
}

static bore_mat3 random_skew(bore_random *random, double sigma) {
  bore_mat3 skew = bore_mat3_identity();
  for (size_t i = 0; i < 9; i++) skew.m[i / 3][i % 3] += sigma * bore_random_normal(random);
  return skew;
}

// Adds to the errors of the scales and axes, and turns the whole IMU.
static void skew_imu(uint64_t seed, double sigma, double turn_rad) {
  bore_random random = {seed};
  const bore_mat3 turn = bore_rotation_from_vector(random_vec3(&random, turn_rad));
  const bore_mat3 of_accel = random_skew(&random, sigma);
  bore_mat3 of_gyro = random_skew(&random, sigma);
  for (size_t i = 0; i < 3; i++) of_gyro.m[i][(i + 1) % 3] = of_gyro.m[(i + 1) % 3][i];
  bore_vec3 *gyro = (bore_vec3 *)scene.imu.gyro_rad_s, *accel = (bore_vec3 *)scene.imu.accel_m_s2;
  for (size_t i = 0; i < SAMPLES; i++) {
    gyro[i] = bore_mat3_apply(of_gyro, bore_mat3_apply(turn, gyro[i]));
    accel[i] = bore_mat3_apply(of_accel, bore_mat3_apply(turn, accel[i]));
  }
}

static void covariances_hold_the_truth(void **state) {
  static const unsigned SETS[] = {POSES, PIXELS, POSES | ODOMETRY | RANGES | PIXELS};
  const size_t runs = trials(20);
  for (size_t set = 0; set < BORE_COUNT_OF(SETS); set++) {
    double poses = 0, velocities = 0, error[3];
    for (size_t run = 0; run < runs; run++) {
      simulate(run, SETS[set], 0);
      skew_imu(200 + run, 0.009, 0.01);  // In all, as much as the filter presumes.
      assert_int_equal(fuse(true), BORE_OK);
      poses += pose_score(0) / (double)runs;
      // The first velocities rest on a prior that is wide on purpose.
      for (size_t row = 250; row < 1100; row += 85) {
        const bore_vec3 truth = scene.truth[sample_of(states + row)].velocity_m_s;
        bore_vec3_to(bore_subtract(truth, states[row].velocity_m_s), error);
        velocities += chi_square_of(3, &states[row].velocity_covariance, error) / 30 / (double)runs;
      }
    }
    assert_near(poses, 1, 1 / sqrt((double)runs));
    assert_near(velocities, 1, 1.3 / sqrt((double)runs));
  }
}

// Moves each mount of the rig by a random error, and gives it that error's covariance.
static void misplace_mounts(uint64_t seed, double sigma_m, double sigma_rad) {
  bore_random random = {seed};
  for (bore_sensor *one = scene.rig.sensors; one < scene.rig.sensors + scene.rig.count; one++) {
    if (!one->parent[0]) continue;
    double error[6];
    for (size_t i = 0; i < 6; i++) {
      const double sigma = i < 3 ? sigma_m : sigma_rad;
      error[i] = sigma * bore_random_normal(&random);
      one->mount_covariance.m[i][i] = sigma * sigma;
    }
    one->parent_from_sensor =
        bore_pose_moved(one->parent_from_sensor, error, one->parent_from_sensor.translation);
  }
}

static void covariances_hold_the_errors_of_mounts(void **state) {
  static const unsigned SETS[] = {POSES, PIXELS, POSES | ODOMETRY | RANGES | PIXELS};
  const size_t runs = trials(6);
  for (size_t set = 0; set < BORE_COUNT_OF(SETS); set++) {
    double score = 0;
    for (size_t run = 0; run < runs; run++) {
      simulate(run, SETS[set], 0);
      const double size = set < 2 ? 1 : 0.2;  // Sensors that disagree by more are refused.
      misplace_mounts(100 + run, 0.02 * size, 0.01 * size);
      assert_int_equal(fuse(true), BORE_OK);
      score += pose_score(200) / (double)runs;
    }
    assert_between(score, 0.3, 1 + 1.5 / sqrt((double)runs));
  }
}

static void errors_that_the_rig_hides_are_found_and_covered(void **state) {
  static const struct {
    unsigned kinds;
    bore_observation_kind kind;
    double shift_m, turn_rad, clock_s;
  } CASES[] = {{PIXELS, BORE_OBSERVED_PIXEL, 0, 0, 0},
               {PIXELS, BORE_OBSERVED_PIXEL, 0.1, 0, 0},
               {PIXELS, BORE_OBSERVED_PIXEL, 0, 0.05, 0},
               {PIXELS, BORE_OBSERVED_PIXEL, 0, 0, 0.005},
               {POSES | ODOMETRY, BORE_OBSERVED_ODOMETRY, 0, 0, -0.012}};
  for (size_t i = 0; i < BORE_COUNT_OF(CASES); i++) {
    simulate(8, CASES[i].kinds, 0);
    for (bore_observation *seen = scene.observations; seen < scene.observations + scene.count;
         seen++) {
      if (seen->kind == CASES[i].kind) seen->stamp_ns -= (int64_t)(1e9 * CASES[i].clock_s);
    }
    const double error[6] = {0, CASES[i].shift_m, 0, CASES[i].turn_rad, 0, 0};
    for (bore_sensor *one = scene.rig.sensors; one < scene.rig.sensors + scene.rig.count; one++) {
      bore_pose *mount = &one->parent_from_sensor;
      if (one->parent[0]) *mount = bore_pose_moved(*mount, error, mount->translation);
    }
    assert_int_equal(fuse(false), BORE_OK);
    const bore_stream_health *health = health_of(CASES[i].kind);
    assert_near(health->mount_error_m, CASES[i].shift_m, 0.4 * CASES[i].shift_m);
    assert_near(health->mount_error_rad, CASES[i].turn_rad, 0.4 * CASES[i].turn_rad);
    assert_near(health->clock_error_s, CASES[i].clock_s, 0.4 * fabs(CASES[i].clock_s));
    assert_between(pose_score(200), 0.1, 2);
  }
}

// Keeps only the landmarks of the first few pixels.
static void keep_landmarks(size_t count) {
  size_t kept = count;
  for (size_t i = count; i < scene.count; i++) {
    const bore_observation seen = scene.observations[i];
    for (size_t k = 0; k < count; k++) {
      if (bore_distance(seen.landmark_m, scene.observations[k].landmark_m) == 0)
        scene.observations[kept++] = seen;
    }
  }
  scene.count = kept;
}

// The pose takes up most of the errors of five, so the noise then seems to be the white one.
static void covariances_hold_the_errors_that_landmarks_keep(void **state) {
  const size_t runs = 6;  // An error lasts through a run, so one run says little.
  for (size_t is_few = 0; is_few < 2; is_few++) {
    double score = 0;
    for (size_t run = 0; run < runs; run++) {
      simulate(run, PIXELS, 0);
      if (is_few) keep_landmarks(5);
      for (size_t i = 0; i < scene.count; i++) {
        bore_observation *seen = &scene.observations[i];
        bore_random random = {(uint64_t)fabs(1e9 * seen->landmark_m.x)};
        for (size_t k = 0; k < 2; k++) seen->value[k] += bore_random_normal(&random);
      }
      scene.noise.sigma[BORE_OBSERVED_PIXEL][0] = is_few ? 0.8 : hypot(0.5, 1);
      if (fuse(true) == BORE_OK && result.rows > 400) score += pose_score(400) / (double)runs;
    }
    assert_between(score, 0.2, 1.5);
  }
}

static void the_imu_s_noise_is_learnt_across_its_gaps(void **state) {
  simulate(7, PIXELS, 0);
  bore_vec3 *gyro = (bore_vec3 *)scene.imu.gyro_rad_s;
  bore_random random = {1};
  const double density = 0.01;
  for (size_t i = 0; i < SAMPLES; i++) {
    gyro[i] = bore_add(gyro[i], random_vec3(&random, density * sqrt(200)));
    if (i % 300 >= 280) gyro[i].x = 1e30;
  }
  assert_int_equal(fuse(false), BORE_OK);
  assert_near(result.noise.imu.gyroscope_noise_density / density, 1, 0.3);
}

static void errors_of_scales_and_axes_are_not_taken_for_noise(void **state) {
  simulate(9, PIXELS, 0);
  skew_imu(1, 0.015, 0);
  assert_int_equal(fuse(false), BORE_OK);
  assert_between(result.noise.imu.gyroscope_noise_density, 2e-4, 1e-3);
  assert_between(result.noise.imu.accelerometer_noise_density, 2e-3, 1e-2);
  assert_between(result.noise.sigma[BORE_OBSERVED_IMU][BORE_GYRO_PART], 0.011, 0.025);
  assert_between(result.noise.sigma[BORE_OBSERVED_IMU][BORE_TURN_PART], 0, 0.004);
  assert_between(pose_score(200), 0.3, 2);
}

static void a_wild_first_value_does_not_lead_the_start_astray(void **state) {
  simulate(3, ODOMETRY | RANGES, 0);
  scene.observations[0].value[0] += 1;
  scene.observations[1].value[0] += 2;
  assert_int_equal(fuse(true), BORE_OK);
  assert_int_equal(health_of(BORE_OBSERVED_ODOMETRY)->rejected, 1);
  assert_int_equal(health_of(BORE_OBSERVED_RANGE)->rejected, 1);
  assert_between(pose_score(400), 0.2, 3);
}

static void noise_is_learnt_among_outliers(void **state) {
  simulate(2, ODOMETRY | RANGES | PIXELS, 0.05);
  assert_int_equal(fuse(false), BORE_OK);
  for (size_t kind = BORE_OBSERVED_ODOMETRY; kind <= BORE_OBSERVED_PIXEL; kind++) {
    const bore_stream_health *health = health_of((bore_observation_kind)kind);
    assert_near(result.noise.sigma[kind][0] / scene.noise.sigma[kind][0], 1, 0.3);
    assert_between((double)health->rejected / (double)health->received, 0.01, 0.1);
  }
  assert_between(pose_score(200), 0.3, 2);
}

static void beacons_or_wheels_alone_give_a_start(void **state) {
  simulate(3, ODOMETRY | RANGES, 0);
  assert_int_equal(fuse(true), BORE_OK);
  assert_between(pose_score(400), 0.2, 3);
  assert_pose_near(result.last.world_from_imu, scene.truth[SAMPLES - 1].world_from_imu, 0.1, 0.1);

  simulate(3, ODOMETRY, 0);
  assert_int_equal(fuse(true), BORE_OK);
  const bore_vec3 from = scene.truth[0].world_from_imu.translation;
  const bore_vec3 to = scene.truth[SAMPLES - 1].world_from_imu.translation;
  assert_near(bore_norm(result.last.world_from_imu.translation), bore_distance(from, to), 0.05);
  assert_true(result.last.covariance.m[5][5] > states[600].covariance.m[5][5]);
}

static void a_failing_imu_only_widens_the_estimate(void **state) {
  simulate(4, PIXELS, 0);
  bore_vec3 *gyro = (bore_vec3 *)scene.imu.gyro_rad_s, *accel = (bore_vec3 *)scene.imu.accel_m_s2;
  for (size_t i = 400; i < 600; i++) {
    gyro[i] = gyro[i - 1];
    accel[i] = accel[i - 1];
  }
  gyro[800].x = 1e30;
  assert_int_equal(fuse(true), BORE_OK);
  assert_int_equal(health_of(BORE_OBSERVED_IMU)->frozen, 200);
  assert_int_equal(health_of(BORE_OBSERVED_IMU)->invalid, 1);
  assert_between(pose_score(0), 0.2, 2);
  assert_pose_near(result.last.world_from_imu, scene.truth[SAMPLES - 1].world_from_imu, 0.05, 0.02);
}

static void frozen_poses_are_left_out_and_jumped_ones_win_in_the_end(void **state) {
  simulate(5, POSES, 0);
  bore_observation *poses = scene.observations;
  for (size_t i = 5; i < 8; i++) memcpy(poses[i].value, poses[4].value, sizeof poses->value);
  assert_int_equal(fuse(true), BORE_OK);
  assert_int_equal(health_of(BORE_OBSERVED_POSE)->frozen, 3);
  assert_between(pose_score(0), 0.2, 2);

  simulate(5, PIXELS, 0);
  for (bore_observation *seen = scene.observations + 100; seen < scene.observations + 140; seen++) {
    const bore_observation *last = seen - 1;
    while (bore_distance(last->landmark_m, seen->landmark_m) > 0) last--;
    memcpy(seen->value, last->value, sizeof seen->value);
  }
  assert_int_equal(fuse(true), BORE_OK);
  assert_int_equal(health_of(BORE_OBSERVED_PIXEL)->frozen, 40);

  simulate(5, POSES, 0);
  for (size_t i = 6; i < scene.count; i++) scene.observations[i].value[0] += 3;
  assert_int_equal(fuse(true), BORE_OK);
  assert_int_equal(result.last.restarts, 1);
  assert_near(result.last.world_from_imu.translation.x,
              scene.truth[SAMPLES - 1].world_from_imu.translation.x + 3, 0.1);

  // With a camera to vouch for the estimate, they stay rejected.
  simulate(5, POSES | PIXELS, 0);
  for (size_t i = scene.count * 2 / 3; i < scene.count; i++)
    scene.observations[i].value[0] += scene.observations[i].kind == BORE_OBSERVED_POSE ? 3 : 0;
  assert_int_equal(fuse(true), BORE_OK);
  assert_int_equal(result.last.restarts, 0);
  assert_between(pose_score(0), 0.2, 2);
}

static void add_sample(bore_fusion *fusion, size_t i) {
  bore_observation sample = {BORE_OBSERVED_IMU, .stamp_ns = scene.imu.stamps_ns[i]};
  bore_vec3_to(scene.imu.gyro_rad_s[i], sample.value);
  bore_vec3_to(scene.imu.accel_m_s2[i], sample.value + 3);
  assert_int_equal(bore_fusion_add(fusion, &sample, NULL), BORE_OK);
}

// Each observation comes twice and this late, and once more with a wild stamp or value.
static void stream(bore_fusion *fusion, int64_t delay_ns) {
  size_t next = 0;
  for (size_t i = 0; i < SAMPLES; i++) {
    add_sample(fusion, i);
    for (; next < scene.count; next++) {
      bore_observation seen = scene.observations[next];
      if (i + 1 < SAMPLES && seen.stamp_ns + delay_ns > scene.imu.stamps_ns[i]) break;
      bore_fusion_add(fusion, &seen, NULL);
      bore_fusion_add(fusion, &seen, NULL);
      if (next % 2) seen.stamp_ns = next % 4 == 1 ? INT64_MAX : INT64_MIN;
      if (next % 2 == 0) seen.value[0] = NAN;
      bore_fusion_add(fusion, &seen, NULL);
    }
  }
}

static void late_and_bad_arrivals_change_nothing_and_allocate_nothing(void **state) {
  simulate(6, POSES | ODOMETRY | RANGES, 0);
  assert_int_equal(fuse(true), BORE_OK);
  bore_fusion *fusion;
  const bore_fusion_options options = {{&scene.rig, .capacity = 400}, .noise = scene.noise};
  assert_int_equal(bore_fusion_create(&options, &fusion, NULL), BORE_OK);
  const size_t before = allocations_made(ALLOCATION_HEAP);
  bore_fused_state last;
  stream(fusion, 300 * (int64_t)MS);
  assert_true(bore_fusion_state(fusion, &last));
  assert_pose_near(last.world_from_imu, result.last.world_from_imu, 1e-12, 1e-7);
  bore_fusion_health(fusion, result.streams);
  const bore_stream_health *ranges = health_of(BORE_OBSERVED_RANGE);
  assert_int_equal(ranges->reordered, 120);
  assert_int_equal(ranges->repeated, 120);
  assert_int_equal(ranges->mistimed + ranges->invalid, 120);

  stream(fusion, 300 * (int64_t)MS);  // As when a recording loops.
  assert_true(bore_fusion_state(fusion, &last));
  assert_int_equal(last.restarts, 1);
  assert_pose_near(last.world_from_imu, result.last.world_from_imu, 0.01, 0.01);
  assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
  bore_fusion_destroy(fusion);
}

static void a_timeline_orders_groups_and_interpolates(void **state) {
  bore_rig rig = {0};
  bore_rig_set_time_offset(&rig, "imu", "left", 0.1, 0, NULL);
  bore_rig_set_time_offset(&rig, "imu", "right", 0.002, 0, NULL);
  bore_timeline *timeline;
  bore_timeline_create(&(bore_timeline_options){&rig, .capacity = 32}, &timeline, NULL);
  for (int64_t i = 0; i < 40; i++) {
    bore_observation seen = {BORE_OBSERVED_RANGE, "left", i * 10 * MS, .value = {(double)i + 1}};
    if (i < 22 || i > 28) bore_timeline_add(timeline, &seen, NULL);
    seen.sensor = "right";
    bore_timeline_add(timeline, &seen, NULL);
  }
  for (size_t i = 1; i < 32; i++)
    assert_true(bore_timeline_at(timeline, i - 1)->stamp_ns <
                bore_timeline_at(timeline, i)->stamp_ns);
  assert_null(bore_timeline_at(timeline, 32));

  const bore_observation *group[4];
  assert_int_equal(bore_timeline_group(timeline, 390 * (int64_t)MS, 0.015, group, 4), 2);
  assert_near(group[0]->value[0] + group[1]->value[0], 30 + 40, 0);
  bore_observation wanted = {BORE_OBSERVED_RANGE, "left", .stamp_ns = 404 * (int64_t)MS};
  assert_int_equal(bore_timeline_interpolate(timeline, &wanted, NULL), BORE_OK);
  assert_near(wanted.value[0], 31.4, 1e-12);
  bore_reason reason;
  wanted.stamp_ns = 350 * (int64_t)MS;
  assert_int_equal(bore_timeline_interpolate(timeline, &wanted, &reason), BORE_UNDERDETERMINED);
  assert_contains(reason.text, "silent for 0.08 s");
  bore_timeline_health(timeline, result.streams);
  assert_int_equal(result.streams[0].dropouts, 1);
  wanted.sensor = "middle";
  assert_int_equal(bore_timeline_add(timeline, &wanted, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "right");
  bore_timeline_destroy(timeline);
  bore_rig_free(&rig);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(covariances_hold_the_truth),
      cmocka_unit_test(covariances_hold_the_errors_of_mounts),
      cmocka_unit_test(errors_that_the_rig_hides_are_found_and_covered),
      cmocka_unit_test(covariances_hold_the_errors_that_landmarks_keep),
      cmocka_unit_test(the_imu_s_noise_is_learnt_across_its_gaps),
      cmocka_unit_test(errors_of_scales_and_axes_are_not_taken_for_noise),
      cmocka_unit_test(a_wild_first_value_does_not_lead_the_start_astray),
      cmocka_unit_test(noise_is_learnt_among_outliers),
      cmocka_unit_test(beacons_or_wheels_alone_give_a_start),
      cmocka_unit_test(a_failing_imu_only_widens_the_estimate),
      cmocka_unit_test(frozen_poses_are_left_out_and_jumped_ones_win_in_the_end),
      cmocka_unit_test(late_and_bad_arrivals_change_nothing_and_allocate_nothing),
      cmocka_unit_test(a_timeline_orders_groups_and_interpolates),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  bore_fuse_scene_free(&scene);
  return failures;
}
