#include <boresight/sim_lidar.h>

#include "base/nanoseconds.h"
#include "calib/lidar/surfaces.h"
#include "math/pose.h"
#include "sim/inertial.h"
#include "support/check.h"

enum { SCANS = 40, RINGS = 8, COLUMNS = 60, KNOTS = 100 * SCANS / 10 + 20 };
static const double OFFSET_S = 0.05;
static const bore_pose ROOM_FROM_BOARD = {{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}}, {-0.7, -0.33, 1}};

typedef struct {
  bore_pose poses[KNOTS], body_from_lidar;
  int64_t stamps_ns[KNOTS];
  bore_trajectory path;
  bore_timed_point points[SCANS * RINGS * COLUMNS];
  size_t count;
} recording;

static void add_scan(recording *made, uint64_t seed, int scan) {
  bore_pose poses[COLUMNS];
  int64_t stamps_ns[COLUMNS];
  for (int column = 0; column < COLUMNS; column++) {
    stamps_ns[column] = bore_stamp_after(0, 0.1 * (scan + (double)column / COLUMNS));
    bore_trajectory_at(&made->path, bore_stamp_after(stamps_ns[column], OFFSET_S), poses + column,
                       NULL);
    poses[column] = bore_pose_compose(poses[column], made->body_from_lidar);
  }
  float xyz[RINGS * COLUMNS][3];
  uint32_t columns[RINGS * COLUMNS];
  const bore_stage stage = {.scene = {BORE_SCENE_ROOM, seed}};
  const bore_spinning_lidar lidar = {RINGS, COLUMNS, -0.4, 0.4, 0.01};
  const size_t count = bore_sim_moving_sweep(&stage, lidar, poses, 100 * seed + (uint64_t)scan,
                                             xyz[0], NULL, columns);
  for (size_t i = 0; i < count; i++) {
    made->points[made->count++] =
        (bore_timed_point){stamps_ns[columns[i]], {xyz[i][0], xyz[i][1], xyz[i][2]}};
  }
}

static const recording *record(uint64_t seed) {
  static recording made;
  bore_inertial_setup setup = bore_inertial_setup_defaults();
  setup.duration_s = 0.1;
  setup.gives_poses = true;
  bore_inertial_run run;
  assert_int_equal(bore_sim_inertial(&setup, seed, &run), BORE_OK);
  for (int i = 0; i < KNOTS; i++) {
    made.stamps_ns[i] = bore_stamp_after(0, 0.01 * i);
    made.poses[i] = bore_pose_compose(
        ROOM_FROM_BOARD,
        bore_pose_compose(bore_inertial_pose_at(&run, 0.01 * i), run.imu_from_sensor[0]));
  }
  bore_inertial_run_free(&run);
  made.path = (bore_trajectory){made.poses, made.stamps_ns, KNOTS, 20000000};
  made.body_from_lidar = bore_sim_lidar_mount(seed);
  made.count = 0;
  for (int scan = 0; scan < SCANS; scan++) add_scan(&made, seed, scan);
  // The path's metre is a little off, as a misprinted board's is.
  for (int i = 0; i < KNOTS; i++)
    made.poses[i].translation = bore_scale(1.02, made.poses[i].translation);
  return &made;
}

// Starts a degree, three centimetres and five milliseconds off.
static bore_status fit_to(const recording *made, size_t count, bore_surface_fit *fit,
                          bore_reason *reason) {
  const double error[6] = {0.02, -0.02, 0.01, 0.01, 0.01, -0.01};
  const bore_pose truth = made->body_from_lidar;
  *fit = (bore_surface_fit){bore_pose_moved(truth, error, truth.translation),
                            .time_offset_s = OFFSET_S + 0.005};
  bore_work work;
  bore_work_begin(&work, NULL, reason);
  return bore_work_end(
      &work, bore_fit_to_surfaces(&work, &made->path, made->points, count, fit, reason), reason);
}

static void the_truth_lies_within_the_stated_uncertainty(void **state) {
  const size_t count = trials(10);
  size_t misses = 0;
  for (uint64_t seed = 1; seed <= count; seed++) {
    const recording *made = record(seed);
    bore_surface_fit fit;
    assert_int_equal(fit_to(made, made->count, &fit, NULL), BORE_OK);
    assert_near(translation_error_m(fit.body_from_lidar, made->body_from_lidar), 0, 0.015);
    assert_near(rotation_error_rad(fit.body_from_lidar, made->body_from_lidar), 0, 0.005);
    assert_near(fit.time_offset_s, OFFSET_S, 3 * fit.time_offset_sigma_s);
    assert_near(fit.time_offset_sigma_s, 0, 0.002);
    misses += !region_holds_truth(fit.body_from_lidar, &fit.covariance, made->body_from_lidar);
  }
  assert_true(misses <= 2);
}

static void too_few_points_are_refused(void **state) {
  const recording *made = record(1);
  bore_surface_fit fit;
  bore_reason reason;
  for (size_t count = 0; count <= 500; count += 500) {
    assert_int_equal(fit_to(made, count, &fit, &reason), BORE_UNDERDETERMINED);
    assert_contains(reason.text, "too few flat surfaces");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_truth_lies_within_the_stated_uncertainty),
      cmocka_unit_test(too_few_points_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
