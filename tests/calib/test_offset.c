#include <boresight/sim.h>

#include "base/nanoseconds.h"
#include "math/mat3.h"
#include "support/allocations.h"
#include "support/check.h"

static const bore_stream_sensor robot = {BORE_STREAM_POSES, 50, 1e-4};
static const bore_stream_sensor camera = {BORE_STREAM_POSES, 30, 5e-3};
static const bore_stream_sensor odometry = {BORE_STREAM_ODOMETRY, 30, 1e-3};
static const bore_stream_sensor gyro = {BORE_STREAM_GYRO, 100, 5e-3};

static bore_stream_pair pair;
static bore_offset_result result;

static void simulate(bore_turning_kind turning, double duration_s, bore_stream_sensor first,
                     bore_stream_sensor second, uint64_t seed) {
  bore_stream_pair_free(&pair);
  const bore_stream_setup setup = {turning, duration_s, {first, second}};
  assert_int_equal(bore_sim_streams(&setup, seed, &pair), BORE_OK);
}

static bore_status find(void) {
  return bore_sync_offset(&pair.streams[0], &pair.streams[1], NULL, &result);
}

static double error_s(void) {
  return bore_seconds_between(pair.time_offset_ns, result.time_offset_ns);
}

static void assert_found(double tolerance_s) {
  assert_int_equal(find(), BORE_OK);
  assert_near(error_s(), 0, fmin(tolerance_s, 5 * result.sigma_s));
}

static bore_pose *poses_of(size_t stream) {
  return (bore_pose *)pair.streams[stream].trajectory.poses;
}

static int64_t *stamps_of(size_t stream) {
  return (int64_t *)pair.streams[stream].trajectory.stamps_ns;
}

static void the_sigma_holds_the_truth_for_every_kind_of_stream(void **state) {
  const bore_stream_sensor key_frames = {BORE_STREAM_POSES, 3, 3e-3};
  const bore_stream_sensor sensors[][2] = {{robot, camera}, {camera, camera},
                                           {gyro, camera},  {odometry, odometry},
                                           {gyro, gyro},    {key_frames, robot}};
  size_t held = 0;
  for (uint64_t seed = 0; seed < trials(300); seed++) {
    const bore_stream_sensor *both = sensors[seed % BORE_COUNT_OF(sensors)];
    simulate(seed % 5 ? BORE_TURNING_FREELY : BORE_TURNING_ONE_AXIS, 25, both[0], both[1], seed);
    if (find() != BORE_OK) continue;
    assert_near(error_s(), 0, 0.01);
    held += fabs(error_s()) < 1.96 * result.sigma_s;
  }
  assert_share(held, trials(300), 0.9, 0.98);
}

static void exact_streams_give_the_offset_and_the_mount(void **state) {
  simulate(BORE_TURNING_FREELY, 20, (bore_stream_sensor){BORE_STREAM_GYRO, 200, 0},
           (bore_stream_sensor){BORE_STREAM_POSES, 60, 0}, 1);
  assert_found(1e-5);
  assert_near(bore_mat3_dot(result.rotation, pair.first_from_second), 3, 1e-6);
  assert_false(result.inverted);
  assert_int_equal(bore_sync_offset(&pair.streams[1], &pair.streams[0], NULL, &result), BORE_OK);
  assert_near(result.time_offset_s, -1e-9 * (double)pair.time_offset_ns, 1e-5);
}

static void inverted_poses_need_no_option(void **state) {
  for (size_t c = 0; c < 3; c++) {
    const size_t odd = c > 0;
    simulate(BORE_TURNING_FREELY, 20, c < 2 ? robot : gyro, camera, c);
    for (size_t i = 0; i < pair.streams[odd].trajectory.count; i++) {
      poses_of(odd)[i] = bore_pose_inverse(poses_of(odd)[i]);
    }
    assert_found(2e-3);
    assert_true(result.inverted);
  }
}

static void flips_dropouts_and_a_jump_are_ridden_out(void **state) {
  for (uint64_t seed = 0; seed < trials(20); seed++) {
    simulate(BORE_TURNING_FREELY, 40, robot, camera, seed);
    bore_random random = {seed};
    const bore_pose jump = random_pose(&random, 0);
    for (size_t i = 0; i < pair.streams[1].trajectory.count; i++) {
      if (i > 700) poses_of(1)[i] = bore_pose_compose(jump, poses_of(1)[i]);
      if (bore_random_between(&random, 0, 1) < 0.1) poses_of(1)[i] = random_pose(&random, 0);
      if (i % 400 > 370) poses_of(1)[i].rotation.m[0][0] = NAN;
    }
    assert_found(3e-3);
  }
}

static void a_short_part_is_placed_in_a_long_stream(void **state) {
  simulate(BORE_TURNING_FREELY, 300, odometry, camera, 3);
  bore_motion_stream part = {.trajectory = {poses_of(1) + 6000, stamps_of(1) + 6000, .count = 300}};
  assert_int_equal(bore_sync_offset(&pair.streams[0], &part, NULL, &result), BORE_OK);
  assert_near(error_s(), 0, 3e-3);
}

static void clocks_that_drift_widen_the_sigma(void **state) {
  simulate(BORE_TURNING_FREELY, 300, robot, camera, 4);
  for (size_t i = pair.streams[0].trajectory.count; i-- > 0;) {
    stamps_of(0)[i] += (stamps_of(0)[i] - stamps_of(0)[0]) / 10000;
  }
  assert_int_equal(find(), BORE_OK);
  assert_near(result.drift_ppm, 100, 5);
  assert_near(error_s(), 0.015, 2e-3);
  assert_between(result.sigma_s, 0.008, 0.012);
}

static void motion_that_repeats_is_refused_unless_the_offset_is_bounded(void **state) {
  for (uint64_t seed = 0; seed < trials(30); seed++) {
    simulate(BORE_TURNING_REPEATING, 7 + (double)seed, robot, camera, seed);
    assert_int_equal(find(), BORE_UNDERDETERMINED);
  }
  simulate(BORE_TURNING_REPEATING, 30, robot, camera, 0);
  assert_int_equal(find(), BORE_UNDERDETERMINED);
  assert_contains(result.reason.text, "repeats");
  assert_near(remainder(result.alternative_s - result.time_offset_s, 4), 0, 0.01);
  for (size_t i = 0; i < pair.streams[1].trajectory.count; i++) {
    stamps_of(1)[i] += pair.time_offset_ns - 300000000;
  }
  const bore_offset_options options = {.max_offset_s = 1};
  assert_int_equal(bore_sync_offset(&pair.streams[0], &pair.streams[1], &options, &result),
                   BORE_OK);
  assert_near(result.time_offset_s, 0.3, 2e-3);
}

// In a coning motion, a shift in time is the same as a turn of the mount.
static void no_turning_a_steady_spin_and_coning_are_refused(void **state) {
  for (uint64_t seed = 0; seed < trials(30); seed++) {
    simulate(BORE_TURNING_NONE, 20, robot, robot, seed);
    for (size_t s = 0; seed % 3 && s < 2; s++) {
      for (size_t i = 0; i < pair.streams[s].trajectory.count; i++) {
        const double angle = 0.05 * (double)i;
        const bore_vec3 turn = seed % 3 == 1 ? (bore_vec3){0, 0, angle}
                                             : (bore_vec3){0.3 * cos(angle), 0.3 * sin(angle), 0};
        poses_of(s)[i].rotation =
            bore_mat3_multiply(bore_rotation_from_vector(turn), poses_of(s)[i].rotation);
      }
    }
    assert_int_equal(find(), BORE_UNDERDETERMINED);
  }
}

static void unrelated_streams_never_match(void **state) {
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    const bore_stream_setup setup = {seed % 2 ? BORE_TURNING_ONE_AXIS : BORE_TURNING_FREELY,
                                     3 + (double)(seed % 20),
                                     {robot, camera}};
    bore_stream_pair other;
    bore_sim_streams(&setup, 1000 + seed, &other);
    simulate(setup.turning, setup.duration_s, robot, camera, seed);
    const bore_status status = bore_sync_offset(&pair.streams[0], &other.streams[1], NULL, &result);
    bore_stream_pair_free(&other);
    assert_true(status == BORE_UNDERDETERMINED || status == BORE_INCONSISTENT);
  }
}

static void a_gyro_in_degrees_is_named(void **state) {
  simulate(BORE_TURNING_FREELY, 20, camera, gyro, 5);
  bore_vec3 *rates = (bore_vec3 *)pair.streams[1].imu.gyro_rad_s;
  for (size_t i = 0; i < pair.streams[1].imu.count; i++)
    rates[i] = bore_scale(1 / DEGREE, rates[i]);
  assert_int_equal(find(), BORE_INCONSISTENT);
  assert_contains(result.reason.text, "second stream turns 57.");
  assert_contains(result.reason.text, "degrees a second");
  assert_near(error_s(), 0, 2e-3);
}

static void streams_that_cannot_be_used_are_refused(void **state) {
  for (size_t count = 0; count < 40; count++) {
    simulate(BORE_TURNING_FREELY, 5, robot, camera, 6);
    pair.streams[1].trajectory.count = count;
    assert_int_equal(find(), count < 2 ? BORE_BAD_INPUT : BORE_UNDERDETERMINED);
  }
  stamps_of(0)[0] = 0;
  assert_int_equal(find(), BORE_BAD_INPUT);
  assert_contains(result.reason.text, "hours");
  stamps_of(0)[0] = INT64_MAX;
  assert_int_equal(find(), BORE_BAD_INPUT);
  assert_contains(result.reason.text, "earlier");
  for (size_t i = 0; i < pair.streams[0].trajectory.count; i++) stamps_of(0)[i] = 7;
  assert_int_equal(find(), BORE_UNDERDETERMINED);
}

static void any_allocation_may_fail(void **state) {
  simulate(BORE_TURNING_FREELY, 8, robot, camera, 7);
  const size_t before = allocations_made(ALLOCATION_ARENA), held = allocations_held();
  assert_int_equal(find(), BORE_OK);
  const size_t count = allocations_made(ALLOCATION_ARENA) - before;
  for (size_t k = 0; k < count; k++) {
    fail_allocation_after(ALLOCATION_ARENA, k);
    assert_int_equal(find(), BORE_NO_MEMORY);
  }
  assert_int_equal(allocations_held(), held);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_sigma_holds_the_truth_for_every_kind_of_stream),
      cmocka_unit_test(exact_streams_give_the_offset_and_the_mount),
      cmocka_unit_test(inverted_poses_need_no_option),
      cmocka_unit_test(flips_dropouts_and_a_jump_are_ridden_out),
      cmocka_unit_test(a_short_part_is_placed_in_a_long_stream),
      cmocka_unit_test(clocks_that_drift_widen_the_sigma),
      cmocka_unit_test(motion_that_repeats_is_refused_unless_the_offset_is_bounded),
      cmocka_unit_test(no_turning_a_steady_spin_and_coning_are_refused),
      cmocka_unit_test(unrelated_streams_never_match),
      cmocka_unit_test(a_gyro_in_degrees_is_named),
      cmocka_unit_test(streams_that_cannot_be_used_are_refused),
      cmocka_unit_test(any_allocation_may_fail),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  bore_stream_pair_free(&pair);
  return failures;
}
