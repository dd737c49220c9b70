#include <boresight/sim.h>

#include "calib/imu/noise.h"
#include "calib/imu/start.h"
#include "math/pose.h"
#include "support/check.h"
#include "support/derivatives.h"

// Short and slow, to keep the tests quick.
static bore_inertial_setup setup_of(bool gives_poses) {
  bore_inertial_setup setup = bore_inertial_setup_defaults();
  setup.duration_s = 8;
  setup.imu_hz = 60;
  setup.gives_poses = gives_poses;
  return setup;
}

static bore_inertial_run record(bore_inertial_setup setup, uint64_t seed) {
  bore_inertial_run run;
  assert_int_equal(bore_sim_inertial(&setup, seed, &run), BORE_OK);
  return run;
}

static void calibrate(const bore_inertial_run *run, bore_status status,
                      bore_imu_calibration *results) {
  const bore_status actual =
      bore_calibrate_imu(&run->imu, run->sensors, run->sensor_count, NULL, results);
  if (actual != status) fail_msg("%s: %s\n", bore_status_name(actual), results->reason.text);
}

// Frees the run.
static void assert_found(bore_inertial_run *run, double metres, double radians) {
  bore_imu_calibration result;
  calibrate(run, BORE_OK, &result);
  assert_pose_near(result.imu_from_sensor, run->imu_from_sensor[0], metres, radians);
  assert_near(result.time_offset_s, run->time_offset_s[0], 1e-3);
  bore_inertial_run_free(run);
}

static void assert_refused(bore_inertial_run *run, bore_status status, const char *words) {
  bore_imu_calibration result;
  calibrate(run, status, &result);
  assert_contains(result.reason.text, words);
  bore_inertial_run_free(run);
}

// The fit leaves out how the knots change the motion within one band of a rolling shutter, which
// is why this holds to only a thousandth.
static void the_gradient_is_that_of_the_cost(void **state) {
  bore_random random = {1};
  for (int gives_poses = 0; gives_poses < 2; gives_poses++) {
    bore_inertial_setup setup = setup_of(gives_poses);
    setup.duration_s = 1;
    setup.imu_hz = 20;
    bore_inertial_run run = record(setup, 1);
    bore_work work;
    bore_imu_row rows[10];
    bore_imu_data data = {.duration_s = 0.5, .interval_s = 0.05, rows, 10, .track_count = 1};
    assert_int_equal(bore_work_begin(&work, NULL, NULL), BORE_OK);
    assert_int_equal(bore_find_fixes(&work, run.sensors, data.tracks, NULL), BORE_OK);
    data.tracks[0].count = 4;
    assert_true(bore_take_corners(work.arena, (bore_vec3){0}, data.tracks));
    for (size_t i = 0; i < 4; i++) data.tracks[0].fixes[i].time_s = 0.1 + 0.11 * (double)i;
    for (size_t i = 0; i < 10; i++) {
      const bore_imu_reading reading = {run.imu.gyro_rad_s[i], run.imu.accel_m_s2[i]};
      rows[i] = (bore_imu_row){0.05 * (double)i, reading, random_vec3(&random, 10), i == 5};
    }
    bore_motion_model model;
    bore_motion_state *at = bore_motion_model_init(work.arena, &data, &model);
    bore_guess_noise(&(bore_imu_noise){0.1, 0.1, 1, 0.1}, &model);
    model.sensors[0].rolls = !gives_poses;
    model.sensors[0].pixel_sigma = 30;
    const bore_pose mount = random_pose(&random, 0.1);
    *at = (bore_motion_state){.gravity_m_s2 = {1, -9.7, 1},
                              bore_mat3_identity(),
                              bore_mat3_identity(),
                              0.002,
                              1.05,
                              {{mount, 0, 0}}};
    for (size_t i = 0; i < model.spline.count; i++) {
      at->knots[i] =
          bore_pose_compose(data.tracks[0].fixes[0].world_from_sensor, bore_pose_inverse(mount));
    }
    const bore_problem problem = bore_motion_problem(&model, work.simd);
    double *step = BORE_NEW(work.arena, double, problem.size);
    for (size_t i = 0; i < problem.size; i++) step[i] = 0.02 * bore_random_normal(&random);
    step[problem.size - 1] = gives_poses ? 0 : 2e-5;
    bore_motion_state *moved = bore_arena_take(work.arena, 1, problem.state_bytes);
    problem.retract(&model, at, step, moved);
    assert_gradient_matches(&problem, moved, 1e-7, gives_poses ? 1e-6 : 1e-3);
    bore_work_end(&work, BORE_OK, NULL);
    bore_inertial_run_free(&run);
  }
}

static void two_cameras_are_placed_and_one_is_seen_to_roll(void **state) {
  bore_inertial_setup setup = setup_of(false);
  setup.sensors = 2;
  setup.line_delay_s = 3e-5;
  bore_inertial_run run = record(setup, 2);
  bore_imu_calibration results[2];
  calibrate(&run, BORE_OK, results);
  for (int i = 0; i < 2; i++) {
    assert_pose_near(results[i].imu_from_sensor, run.imu_from_sensor[i], 0.015, 0.15 * DEGREE);
    assert_near(results[i].time_offset_s, run.time_offset_s[i], 5e-4);
    assert_near(results[i].line_delay_s, i * setup.line_delay_s, i * 0.05 * setup.line_delay_s);
    assert_near(results[i].rms_px, sqrt(2) * setup.noise_px, 0.02);
  }
  assert_near(results[0].gravity_m_s2.y, -9.81, 0.05);
  bore_inertial_run_free(&run);
}

static void regions_hold_the_truth(void **state) {
  size_t mounts = 0, offsets = 0;
  const size_t count = trials(50);
  for (size_t trial = 0; trial < count; trial++) {
    bore_inertial_run run = record(setup_of(true), 100 + trial);
    bore_imu_calibration result;
    calibrate(&run, BORE_OK, &result);
    mounts += region_holds_truth(result.imu_from_sensor, &result.uncertainty.covariance,
                                 run.imu_from_sensor[0]);
    offsets +=
        fabs(result.time_offset_s - run.time_offset_s[0]) < 1.96 * result.time_offset_sigma_s;
    bore_inertial_run_free(&run);
  }
  assert_share(mounts + offsets, 2 * count, 0.90, 0.99);
}

static void a_wrong_lens_widens_the_region_or_is_refused(void **state) {
  bore_inertial_setup setup = setup_of(false);
  setup.circles = true;
  bore_inertial_run run = record(setup, 7);
  const bore_camera right = *run.sensors[0].camera;
  bore_camera lens = right;
  run.sensors[0].camera = &lens;
  bore_imu_calibration exact, result;
  calibrate(&run, BORE_OK, &exact);

  lens.fx = lens.fy = 1.015 * right.fx;
  lens.cy += 6;
  calibrate(&run, BORE_OK, &result);
  const bore_pose truth = run.imu_from_sensor[0];
  assert_false(region_holds_truth(result.imu_from_sensor, &exact.uncertainty.covariance, truth));
  assert_true(region_holds_truth(result.imu_from_sensor, &result.uncertainty.covariance, truth));

  // The same error, as a stated one of one sigma.
  const double errors_px[] = {lens.fx - right.fx, lens.fy - right.fy, 0, lens.cy - right.cy};
  bore_intrinsics_covariance stated = {0};
  for (int i = 0; i < 16; i++) stated.m[i / 4][i % 4] = errors_px[i / 4] * errors_px[i % 4];
  const double moved_m =
      bore_distance(result.imu_from_sensor.translation, exact.imu_from_sensor.translation);
  lens = right;
  run.sensors[0].lens_covariance = &stated;
  calibrate(&run, BORE_OK, &result);
  assert_near(result.uncertainty.position_sigma_m, moved_m, 0.2 * moved_m);

  lens.fx = lens.fy = 1.03 * right.fx;
  assert_refused(&run, BORE_INCONSISTENT, "fx = 474 px");
}

static void bursts_of_samples_do_not_move_the_offset(void **state) {
  bore_inertial_run run = record(setup_of(true), 4);
  int64_t *stamps_ns = (int64_t *)run.imu.stamps_ns;
  run.imu.count -= run.imu.count % 5;
  for (size_t i = 0; i < run.imu.count; i++) {
    stamps_ns[i] = stamps_ns[i - i % 5 + 4] - 10000 * (int64_t)(4 - i % 5);
  }
  bore_imu_calibration result;
  assert_int_equal(bore_calibrate_imu(&run.imu, run.sensors, 1, NULL, &result), BORE_OK);
  assert_between(result.time_offset_s - run.time_offset_s[0], -1e-3, 1e-3);
  bore_inertial_run_free(&run);
}

static void a_late_accelerometer_does_not_move_the_offset(void **state) {
  bore_inertial_setup setup = setup_of(true);
  setup.imu_hz = 200;
  bore_inertial_run run = record(setup, 4);
  bore_vec3 *accel = (bore_vec3 *)run.imu.accel_m_s2;
  memmove(accel + 1, accel, (run.imu.count - 1) * sizeof *accel);
  bore_imu_calibration result;
  calibrate(&run, BORE_OK, &result);
  assert_near(result.accel_delay_s, 5e-3, 1e-3);
  assert_near(result.time_offset_s, run.time_offset_s[0], 3 * result.time_offset_sigma_s);
  bore_inertial_run_free(&run);
}

static void gaps_repeats_and_wild_poses_do_no_harm(void **state) {
  bore_inertial_setup setup = setup_of(true);
  setup.duration_s = 20;
  bore_inertial_run run = record(setup, 3);
  bore_random random = {3};
  bore_pose *poses = (bore_pose *)run.sensors[0].trajectory.poses;
  int64_t *stamps_ns = (int64_t *)run.imu.stamps_ns;
  for (size_t i = 0; i < 100; i++) poses[300 + i].translation.x = NAN;
  for (size_t i = 7; i < run.sensors[0].trajectory.count; i += 97) {
    poses[i] = bore_pose_compose(poses[i],
                                 (bore_pose){bore_rotation_from_vector(random_vec3(&random, 0.1)),
                                             random_vec3(&random, 0.2)});
  }
  for (size_t i = 0; i < 30; i++) stamps_ns[800 + i] = stamps_ns[799];
  assert_found(&run, 0.02, 0.2 * DEGREE);
}

static void clocks_may_be_years_apart_and_poses_georeferenced(void **state) {
  bore_inertial_run run = record(setup_of(true), 4);
  const bore_trajectory *poses = &run.sensors[0].trajectory;
  for (size_t i = 0; i < poses->count; i++) {
    ((int64_t *)poses->stamps_ns)[i] -= 1000000000000000000;
    ((bore_pose *)poses->poses)[i].translation.x += 5412345;
  }
  run.time_offset_s[0] += 1e9;
  assert_found(&run, 0.02, 0.3 * DEGREE);
}

static void a_lone_axis_is_named_and_the_rest_is_given(void **state) {
  bore_inertial_setup setup = setup_of(true);
  setup.turning = BORE_TURNING_ONE_AXIS;
  setup.duration_s = 15;
  for (uint64_t seed = 0; seed < 3; seed++) {
    bore_inertial_run run = record(setup, seed);
    bore_imu_calibration result;
    calibrate(&run, BORE_UNDERDETERMINED, &result);
    bore_pose truth = run.imu_from_sensor[0];
    const bore_vec3 axis = bore_mat3_column(truth.rotation, 2);
    assert_int_equal(result.uncertainty.unobservable_count, 1);
    assert_int_equal(result.uncertainty.unobservable[0].kind, BORE_FREE_TRANSLATION);
    assert_near(fabs(bore_dot(result.uncertainty.unobservable[0].axis, axis)), 1, 1e-3);
    truth.translation =
        bore_subtract(truth.translation, bore_scale(bore_dot(truth.translation, axis), axis));
    assert_pose_near(result.imu_from_sensor, truth, 0.02, 1.5 * DEGREE);
    bore_inertial_run_free(&run);
  }
  setup.turning = BORE_TURNING_NONE;
  bore_inertial_run still = record(setup, 0);
  assert_refused(&still, BORE_UNDERDETERMINED, "turn");
}

static void change(const bore_vec3 *values, size_t count, bore_mat3 matrix) {
  for (size_t i = 0; i < count; i++) ((bore_vec3 *)values)[i] = bore_mat3_apply(matrix, values[i]);
}

static void wrong_units_and_axes_are_named(void **state) {
  const bore_mat3 same = bore_mat3_identity(), zero = {0};
  const bore_mat3 swap = {{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}},
                  mirror = {{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};
  const struct {
    bore_mat3 gyro, accel;
    const char *words;
  } faults[] = {
      {bore_mat3_add(zero, 180 / M_PI, same), same, "degrees a second"},
      {same, bore_mat3_add(zero, 1 / 9.81, same), "in g,"},
      {bore_mat3_add(zero, 1.2, same), same, "gyro"},
      {same, swap, "axes"},
      {mirror, mirror, ""},
  };
  for (size_t i = 0; i < BORE_COUNT_OF(faults); i++) {
    bore_inertial_run run = record(setup_of(true), 5);
    change(run.imu.gyro_rad_s, run.imu.count, faults[i].gyro);
    change(run.imu.accel_m_s2, run.imu.count, faults[i].accel);
    assert_refused(&run, BORE_INCONSISTENT, faults[i].words);
  }
}

static void poses_that_are_inverted_or_in_millimetres_are_named(void **state) {
  for (int inverts = 0; inverts < 2; inverts++) {
    bore_inertial_run run = record(setup_of(true), 6);
    bore_pose *poses = (bore_pose *)run.sensors[0].trajectory.poses;
    for (size_t i = 0; i < run.sensors[0].trajectory.count; i++) {
      poses[i] = inverts ? bore_pose_inverse(poses[i])
                         : (bore_pose){poses[i].rotation, bore_scale(1000, poses[i].translation)};
    }
    assert_refused(&run, BORE_INCONSISTENT, inverts ? "inverted" : "millimetres");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_gradient_is_that_of_the_cost),
      cmocka_unit_test(two_cameras_are_placed_and_one_is_seen_to_roll),
      cmocka_unit_test(regions_hold_the_truth),
      cmocka_unit_test(a_wrong_lens_widens_the_region_or_is_refused),
      cmocka_unit_test(bursts_of_samples_do_not_move_the_offset),
      cmocka_unit_test(a_late_accelerometer_does_not_move_the_offset),
      cmocka_unit_test(gaps_repeats_and_wild_poses_do_no_harm),
      cmocka_unit_test(clocks_may_be_years_apart_and_poses_georeferenced),
      cmocka_unit_test(a_lone_axis_is_named_and_the_rest_is_given),
      cmocka_unit_test(wrong_units_and_axes_are_named),
      cmocka_unit_test(poses_that_are_inverted_or_in_millimetres_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
