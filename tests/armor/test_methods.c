#include "armor/frame.h"
#include "support/allocations.h"
#include "support/check.h"
#include "support/plates.h"

static bore_sighting sighting_at(const plate_trial *trial, size_t row) {
  bore_sighting sighting;
  assert_null(bore_sighting_from(&trial->run.camera, &trial->options, trial->poses[row],
                                 &trial->detections[row], &sighting));
  return sighting;
}

// A plate 2 m ahead, turned by 30 degrees, as cv2.projectPoints sees it with f = 1000 and a level
// camera.
static void every_method_finds_a_known_plate(void **state) {
  bore_camera camera = {.fx = 1000, .fy = 1000, .cx = 640, .cy = 512};
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  const bore_plate_detection plate = {.corners = {{560.97390, 627.58827},
                                                  {557.85929, 599.93136},
                                                  {617.89022, 597.02174},
                                                  {621.26613, 623.74024}}};
  for (bore_track_method method = 0; bore_track_method_name(method); method++) {
    bore_track_options options = bore_track_defaults();
    options.method = method;
    const bore_track_table table = {1, (int64_t[]){0}, &plate, NULL, NULL};
    bore_track_row row;
    bore_track_result result;
    assert_int_equal(bore_track(&camera, &table, &options, NULL, &row, &result), BORE_OK);
    assert_near(row.yaw_rad, 30 * DEGREE, 0.02 * DEGREE);
    assert_between(bore_distance(row.position_m, (bore_vec3){2, 0.1, -0.2}), 0, 1e-4);
    assert_between(row.rmse_px, 0, 0.01);
  }
}

static double window_cost(const plate_trial *trial, size_t last, double yaw_rad) {
  double cost = 0;
  for (size_t row = last - 4; row <= last; row++) {
    const bore_sighting sighting = sighting_at(trial, row);
    const bore_pose pose = {bore_plate_attitude(yaw_rad, 15 * DEGREE), trial->rows[row].position_m};
    bore_vec2 errors[4];
    bore_sighting_residuals(&sighting, pose, errors);
    for (size_t c = 0; c < 4; c++) {
      cost += log1p((errors[c].x * errors[c].x + errors[c].y * errors[c].y) / (0.05 * 0.05));
    }
  }
  return cost;
}

static void the_window_finds_the_global_minimum(void **state) {
  bore_plate_scene scene = scene_of(BORE_DRIVE_STAND);
  scene.duration_s = 0.3;
  scene.range_m = 1.5;
  plate_trial trial = begin_trial(scene, 2);
  assert_int_equal(trial.run.table.count, 30);
  trial.options.method = BORE_TRACK_WINDOW;
  for (size_t row = 4; row < 30; row += 5) {
    assert_int_equal(track_trial(&trial), BORE_OK);
    const double heading_rad = bore_azimuth(bore_mat3_column(trial.poses[row].rotation, 2));
    double least = INFINITY;
    for (int step = -1500; step <= 1500; step++) {
      least = fmin(least, window_cost(&trial, row, heading_rad + 0.03 * DEGREE * step));
    }
    FOR_EACH_SIMD(simd) {
      trial.options.simd = simd;
      assert_int_equal(track_trial(&trial), BORE_OK);
      assert_between(window_cost(&trial, row, trial.rows[row].yaw_rad), 0, least + 0.01);
    }
  }
  end_trial(&trial);
}

static void the_window_lags_keeps_its_bounds_and_empties_at_a_jump(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 3);
  trial.options.method = BORE_TRACK_WINDOW;
  trial.options.window.yaw_limit_rad = 40 * DEGREE;
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_in_range(trial.result.tracks, 10, 12);  // A new plate at each quarter turn.
  const double lagging_rad = errors_of(&trial).yaw_rmse_rad;
  for (size_t i = 0; i < trial.run.table.count; i++) {
    const double heading_rad = bore_azimuth(bore_mat3_column(trial.poses[i].rotation, 2));
    assert_near(trial.rows[i].yaw_rad, heading_rad, 40.001 * DEGREE);
    assert_between(trial.rows[i].frames_seen, 1, 5);
  }
  trial.options.window.frames = 1;
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_between(errors_of(&trial).yaw_rmse_rad, 0, 0.7 * lagging_rad);
  end_trial(&trial);
}

static void the_windows_translation_is_refined_within_its_limit(void **state) {
  plate_trial plain = begin_trial(scene_of(BORE_DRIVE_STAND), 4);
  plate_trial refined = begin_trial(scene_of(BORE_DRIVE_STAND), 4);
  plain.options.method = refined.options.method = BORE_TRACK_WINDOW;
  refined.options.window.refine_translation = true;
  refined.options.window.translation_limit_m = 0.02;
  assert_int_equal(track_trial(&plain), BORE_OK);
  assert_int_equal(track_trial(&refined), BORE_OK);
  assert_true(refined.result.rmse_px < plain.result.rmse_px);
  for (size_t i = 0; i < plain.run.table.count; i++) {
    const bore_vec3 shift = bore_subtract(refined.rows[i].position_m, plain.rows[i].position_m);
    for (int axis = 0; axis < 3; axis++) {
      assert_near(bore_dot(bore_mat3_column(plain.poses[i].rotation, axis), shift), 0, 0.020001);
    }
  }
  end_trial(&plain);
  end_trial(&refined);
}

static void one_frame_finds_the_global_minimum(void **state) {
  bore_plate_scene scene = scene_of(BORE_DRIVE_SPIN);
  scene.range_m = 6;
  plate_trial trial = begin_trial(scene, 5);
  bore_arena arena = {0};
  for (size_t row = 0; row < trial.run.table.count; row += 3) {
    const bore_sighting sighting = sighting_at(&trial, row);
    bore_frame_fit fit;
    assert_true(bore_fit_frame(&sighting, &arena, &fit));
    for (int degrees = -80; degrees <= 80; degrees++) {
      const bore_upright start = {fit.plate.from_camera_m, degrees * DEGREE};
      const bore_upright other = bore_refit_position(&sighting, start, 0, 10, &arena);
      assert_between(fit.cost_px2, 0,
                     bore_sighting_cost(&sighting, bore_upright_pose(&sighting, other)) + 0.01);
    }
  }
  bore_arena_free(&arena);
  end_trial(&trial);
}

static void the_methods_without_a_filter_own_up_to_their_errors(void **state) {
  for (bore_track_method method = BORE_TRACK_FRAME; bore_track_method_name(method); method++) {
    double yaw_coverage = 0, position_coverage = 0;
    for (size_t seed = 0; seed < 10; seed++) {
      plate_trial trial = begin_trial(scene_of((bore_drive)(seed % 5)), seed);
      trial.options.method = method;
      assert_int_equal(track_trial(&trial), BORE_OK);
      yaw_coverage += errors_of(&trial).yaw_coverage / 10;
      position_coverage += errors_of(&trial).position_coverage / 10;
      end_trial(&trial);
    }
    assert_between(yaw_coverage, 0.9, method == BORE_TRACK_FRAME ? 0.995 : 1);
    assert_between(position_coverage, 0.9, 1);
  }
}

// The camera looks down on the vehicle, so its own frame is not level.
static void gravity_is_better_than_the_cameras_frame(void **state) {
  bore_plate_scene scene = scene_of(BORE_DRIVE_TURN);
  scene.range_m = 1.5;
  plate_trial trial = begin_trial(scene, 6);
  trial.options.method = BORE_TRACK_FRAME;
  assert_int_equal(track_trial(&trial), BORE_OK);
  const plate_errors against_gravity = errors_of(&trial);
  trial.options.tilt_in_camera = true;
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_between(errors_of(&trial).yaw_rmse_rad, 1.5 * against_gravity.yaw_rmse_rad, 15 * DEGREE);
  assert_between(errors_of(&trial).position_rmse_m, 0, 0.1);
  end_trial(&trial);
}

static void no_frame_allocates(void **state) {
  bore_plate_scene scene = scene_of(BORE_DRIVE_DODGE);
  scene.vehicles = 2;
  scene.false_share = 0.3;
  plate_trial trial = begin_trial(scene, 7);
  for (bore_track_method method = 0; bore_track_method_name(method); method++) {
    trial.options.method = method;
    trial.options.ahead_s = method == BORE_TRACK_VEHICLE ? 0.1 : 0;
    trial.options.window.refine_translation = true;
    bore_tracker *tracker = NULL;
    assert_int_equal(bore_tracker_create(&trial.run.camera, &trial.options, &tracker, NULL),
                     BORE_OK);
    const size_t before = allocations_made(ALLOCATION_HEAP);
    bore_plate_estimate estimates[BORE_MOST_DETECTIONS];
    bore_vehicle_forecast forecast;
    bore_track_frame frame = {0};
    for (size_t first = 0; first < trial.run.table.count; first += frame.count) {
      frame = frame_at(&trial, first);
      assert_int_equal(bore_tracker_update(tracker, &frame, estimates, NULL), BORE_OK);
      bore_tracker_predict(tracker, 1, frame.stamp_ns, &forecast);
    }
    assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
    bore_tracker_destroy(tracker);
  }
  end_trial(&trial);
}

static void a_failed_allocation_leaks_nothing(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_STAND), 8);
  const size_t held = allocations_held();
  bore_status status = BORE_NO_MEMORY;
  for (size_t successes = 0; status == BORE_NO_MEMORY; successes++) {
    fail_allocation_after(ALLOCATION_HEAP, successes);
    status = track_trial(&trial);
    assert_int_equal(allocations_held(), held);
  }
  fail_allocation_after(ALLOCATION_HEAP, SIZE_MAX / 2);
  assert_int_equal(status, BORE_OK);
  end_trial(&trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_method_finds_a_known_plate),
      cmocka_unit_test(the_window_finds_the_global_minimum),
      cmocka_unit_test(the_window_lags_keeps_its_bounds_and_empties_at_a_jump),
      cmocka_unit_test(the_windows_translation_is_refined_within_its_limit),
      cmocka_unit_test(one_frame_finds_the_global_minimum),
      cmocka_unit_test(the_methods_without_a_filter_own_up_to_their_errors),
      cmocka_unit_test(gravity_is_better_than_the_cameras_frame),
      cmocka_unit_test(no_frame_allocates),
      cmocka_unit_test(a_failed_allocation_leaks_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
