// The 95% regions hold the truth 90 to 98% of the time.
#include "support/mounts.h"

typedef struct {
  size_t runs, mounts, offsets;
} tally;

static void count_run(tally *sums, const bore_mount_recording *truth, bore_status status,
                      const bore_mount_result *result) {
  assert_true(status == BORE_OK || status == BORE_UNDERDETERMINED);
  sums->runs++;
  sums->mounts += region_holds_truth(result->parent_from_sensor, &result->uncertainty.covariance,
                                     truth->parent_from_sensor);
  sums->offsets += fabs(result->time_offset_s) < 1.96 * result->time_offset_sigma_s;
}

// Half of the runs have a poor arm, and half a fixed camera.
static tally run_rows(size_t count, double wrong_share, size_t runs) {
  tally sums = {0};
  for (uint64_t seed = 0; seed < trials(runs); seed++) {
    const mount_case kind = seed % 2 ? FIXED : ON_HAND;
    bore_mount_scene scene = rows_of(count, seed);
    scene.wrong_share = wrong_share;
    bore_mount_recording truth = record(kind, scene);
    if (seed & 2) shake_poses(&truth.first, 3e-4, 0.05 * DEGREE, seed);
    bore_mount_result result;
    count_run(&sums, &truth, calibrate(kind, &truth, NULL, &result), &result);
    bore_mount_recording_free(&truth);
  }
  return sums;
}

static void with_few_poses(void **state) {
  for (size_t count = 4; count <= 12; count += 4) {
    const tally sums = run_rows(count, 0, 200);
    assert_share(sums.mounts, sums.runs, 0.9, 0.98);
  }
}

static void with_outliers(void **state) {
  const tally sums = run_rows(30, 0.07, 100);
  assert_share(sums.mounts, sums.runs, 0.9, 0.98);
}

static void with_errors_that_last(void **state) {
  tally sums = {0};
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    const mount_case kind = seed % 2 ? ODOMETRY : ON_HAND;
    const bore_mount_scene scene = {.count = 600, .noise = 1, .seed = seed, .as_streams = true};
    bore_mount_recording truth = record(kind, scene);
    bore_mount_result result;
    count_run(&sums, &truth, calibrate(kind, &truth, NULL, &result), &result);
    bore_mount_recording_free(&truth);
  }
  assert_share(sums.mounts, sums.runs, 0.9, 0.98);
  assert_share(sums.offsets, sums.runs, 0.9, 0.99);
}

static void with_a_measured_height(void **state) {
  tally sums = {0};
  bore_random random = {1};
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    bore_mount_scene scene = rows_of(15, seed);
    scene.path = BORE_PATH_SCARA;
    bore_mount_recording truth = record(ON_HAND, scene);
    bore_mount_options options = bore_mount_defaults();
    options.measured_m.z = truth.parent_from_sensor.translation.z +
                           options.measured_sigma_m * bore_random_normal(&random);
    bore_mount_result result;
    assert_int_equal(calibrate(ON_HAND, &truth, &options, &result), BORE_OK);
    count_run(&sums, &truth, BORE_OK, &result);
    bore_mount_recording_free(&truth);
  }
  assert_share(sums.mounts, sums.runs, 0.9, 0.98);
}

static void from_corners(void **state) {
  tally sums = {0};
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    bore_mount_recording truth = record(ON_HAND, rows_of(12, seed));
    if (seed % 2) shake_poses(&truth.first, 3e-4, 0.05 * DEGREE, seed);
    const bore_board_views views = {&truth.camera, &truth.board, truth.views, 12};
    bore_mount_result result;
    const bore_status status =
        bore_calibrate_hand_eye_from_views(&truth.first, &views, BORE_MOUNT_HAND, NULL, &result);
    count_run(&sums, &truth, status, &result);
    bore_mount_recording_free(&truth);
  }
  assert_share(sums.mounts, sums.runs, 0.9, 0.98);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(with_few_poses),        cmocka_unit_test(with_outliers),
      cmocka_unit_test(with_errors_that_last), cmocka_unit_test(with_a_measured_height),
      cmocka_unit_test(from_corners),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
