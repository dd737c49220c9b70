// Vehicles are followed and foretold, through gaps and poor detections.
#include "armor/plate.h"
#include "math/pose.h"
#include "support/check.h"
#include "support/plates.h"

static void every_motion_is_followed_within_its_sigmas(void **state) {
  plate_errors mean = {0};
  const size_t runs = 30;
  for (size_t seed = 0; seed < runs; seed++) {
    bore_plate_scene scene = scene_of((bore_drive)(seed % 5));
    scene.type = (bore_plate_type)(seed % BORE_PLATE_TYPES);
    scene.camera_sway_m = 0.5 * (double)(seed % 2);
    plate_trial trial = begin_trial(scene, seed);
    assert_int_equal(track_trial(&trial), BORE_OK);
    const plate_errors errors = errors_of(&trial);
    assert_int_equal(trial.result.tracks, 1);
    assert_between(errors.yaw_rmse_rad, 0, 3 * DEGREE);
    mean.yaw_rmse_rad += errors.yaw_rmse_rad / (double)runs;
    mean.position_rmse_m += errors.position_rmse_m / (double)runs;
    mean.yaw_coverage += errors.yaw_coverage / (double)runs;
    mean.position_coverage += errors.position_coverage / (double)runs;
    mean.centre_coverage += errors.centre_coverage / (double)runs;
    end_trial(&trial);
  }
  assert_between(mean.yaw_rmse_rad, 0, 0.7 * DEGREE);
  assert_between(mean.position_rmse_m, 0, 0.012);
  assert_between(mean.yaw_coverage, 0.9, 0.995);
  assert_between(mean.position_coverage, 0.9, 1);
  assert_between(mean.centre_coverage, 0.9, 1);
}

static void a_spin_gives_the_centre_and_the_rate_on_every_target(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 3);
  FOR_EACH_SIMD(simd) {
    trial.options.simd = simd;
    assert_int_equal(track_trial(&trial), BORE_OK);
    assert_between(errors_of(&trial).centre_rmse_m, 0, 0.015);
    assert_between(errors_of(&trial).yaw_rate_rmse_rad_s, 0, 0.2);
    assert_near(trial.result.bar_length_m, 0.055, 0.002);
  }
  end_trial(&trial);
}

static void the_world_may_lie_anywhere_and_the_clock_start_at_any_time(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_DODGE), 7);
  assert_int_equal(track_trial(&trial), BORE_OK);
  const bore_track_row *last = &trial.rows[trial.run.table.count - 1], before = *last;
  const bore_pose moved = {bore_turn_about(2, 2.5), {4e5, 5e6, 100}};
  for (size_t i = 0; i < trial.run.table.count; i++) {
    trial.poses[i] = bore_pose_compose(moved, trial.poses[i]);
    trial.stamps_ns[i] += 1800000000000000000;
  }
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_near(remainder(last->yaw_rad - before.yaw_rad - 2.5, 2 * M_PI), 0, 1e-3);
  assert_near(bore_distance(last->position_m, bore_pose_apply(moved, before.position_m)), 0, 1e-4);
  end_trial(&trial);
}

static void stamps_may_stray_by_milliseconds(void **state) {
  bore_random random = {5};
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 5);
  for (size_t first = 0, end = 0; first < trial.run.table.count; first = end) {
    end = first + frame_at(&trial, first).count;
    const int64_t stray_ns = llround(bore_random_between(&random, 0, 9e6));
    for (size_t i = first; i < end; i++) trial.stamps_ns[i] += stray_ns;
  }
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_int_equal(trial.result.tracks, 1);
  assert_between(errors_of(&trial).yaw_rmse_rad, 0, 0.5 * DEGREE);
  assert_between(errors_of(&trial).yaw_coverage, 0.9, 1);
  end_trial(&trial);
}

static void wrong_bars_on_a_standing_vehicle_are_refused_or_allowed_for(void **state) {
  double coverage = 0, accepted = 0;
  for (uint64_t seed = 0; seed < 24; seed++) {
    bore_plate_scene scene = scene_of(BORE_DRIVE_STAND);
    scene.range_m = 5;
    plate_trial trial = begin_trial(scene, seed);
    trial.options.shapes[BORE_PLATE_SMALL].height_m *= seed % 2 ? 1.2 : 0.8;
    if (track_trial(&trial) == BORE_OK) {
      coverage += errors_of(&trial).yaw_coverage;
      accepted++;
    }
    end_trial(&trial);
  }
  assert_between(coverage / accepted, 0.85, 1);
}

// Two frames alone often favour the next plate, and so a quicker spin the other way.
static void a_spin_that_is_seen_in_few_frames_keeps_its_sense(void **state) {
  for (uint64_t seed = 0; seed < 12; seed++) {
    plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), seed);
    const double rate_rad_s = trial.run.truth[0].yaw_rate_rad_s;
    const int64_t frame_ns = 10000000 * llround(60 / fabs(rate_rad_s));
    bore_tracker *tracker = NULL;
    assert_int_equal(bore_tracker_create(&trial.run.camera, NULL, &tracker, NULL), BORE_OK);
    bore_plate_estimate estimates[BORE_MOST_PLATES] = {0};
    bore_track_frame frame = {0};
    for (size_t first = 0; first < trial.run.table.count; first += frame.count) {
      frame = frame_at(&trial, first);
      if (frame.stamp_ns % frame_ns == 0) bore_tracker_update(tracker, &frame, estimates, NULL);
    }
    assert_near(estimates[0].vehicle.yaw_rate_rad_s, rate_rad_s, 1);
    bore_tracker_destroy(tracker);
    end_trial(&trial);
  }
}

// Each plate that is seen 0.2 s later must lie at one of the four places that were foretold.
static void plates_are_foretold_before_they_come_into_view(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 4);
  trial.options.ahead_s = 0.2;
  assert_int_equal(track_trial(&trial), BORE_OK);
  size_t then = 0, checked = 0;
  for (size_t i = 0; i < trial.run.table.count; i++) {
    if (trial.stamps_ns[i] < 1000000000) continue;
    while (trial.stamps_ns[then] < trial.stamps_ns[i] - 200000000) then++;
    const bore_track_row *row = &trial.rows[then];
    double least_m = INFINITY;
    for (size_t p = 0; p < 4; p++) {
      least_m = fmin(least_m, bore_distance(row->plates_m[p],
                                            trial.run.truth[i].world_from_plate.translation));
    }
    assert_between(least_m, 0, 0.04);
    assert_between(bore_distance(row->position_m, row->plates_m[(size_t)row->plate]), 0, 1e-12);
    checked++;
  }
  assert_true(checked > 100);
  end_trial(&trial);
}

static void vehicles_are_kept_apart_with_ids_and_without(void **state) {
  bore_plate_scene scene = scene_of(BORE_DRIVE_SPIN);
  scene.vehicles = 3;
  plate_trial trial = begin_trial(scene, 5);
  for (size_t pass = 0; pass < 2; pass++) {
    assert_int_equal(track_trial(&trial), BORE_OK);
    assert_int_equal(trial.result.tracks, 3);
    assert_between(errors_of(&trial).yaw_rmse_rad, 0, 0.6 * DEGREE);
    for (size_t i = 0; i < trial.run.table.count; i++) trial.detections[i].id = 0;
  }
  end_trial(&trial);
}

static void false_and_missed_detections_do_little_harm(void **state) {
  double mean_rad = 0;
  for (size_t seed = 0; seed < 10; seed++) {
    bore_plate_scene scene = scene_of((bore_drive)(seed % 5));
    scene.false_share = scene.missed_share = 0.25;
    plate_trial trial = begin_trial(scene, seed);
    assert_int_equal(track_trial(&trial), BORE_OK);
    mean_rad += errors_of(&trial).yaw_rmse_rad / 10;
    double mirages = 0, believed = 0;
    for (size_t i = 0; i < trial.run.table.count; i++) {
      if (!isnan(trial.run.truth[i].plate)) continue;
      mirages++;
      believed += trial.rows[i].frames_seen >= BORE_CONFIRMING_FRAMES;
    }
    assert_between(believed / mirages, 0, 0.1);
    end_trial(&trial);
  }
  assert_between(mean_rad, 0, 1.5 * DEGREE);
}

// Returns the track of the last row.
static double track_across_gap(bore_drive drive, double gap_s, uint64_t seed) {
  bore_plate_scene scene = scene_of(drive);
  scene.duration_s = 3;
  plate_trial trial = begin_trial(scene, seed);
  for (size_t i = 0; i < trial.run.table.count; i++) {
    const double t = 1e-9 * (double)trial.stamps_ns[i];
    if (t > 1 && t < 1 + gap_s) trial.detections[i].corners[0].x = NAN;
    if (t < 1.3 + gap_s) trial.run.truth[i].view_rad = NAN;
  }
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_between(errors_of(&trial).yaw_rmse_rad, 0, (drive == BORE_DRIVE_SPIN ? 1 : 2.5) * DEGREE);
  const double track = trial.rows[trial.run.table.count - 1].track;
  end_trial(&trial);
  return track;
}

static void a_target_is_held_through_a_short_gap_and_regained_after_a_long_one(void **state) {
  for (uint64_t seed = 0; seed < 3; seed++) {
    assert_near(track_across_gap(BORE_DRIVE_SPIN, 0.4, seed), 1, 0);
    assert_near(track_across_gap(BORE_DRIVE_SPIN, 0.7, seed), 2, 0);
    assert_between(track_across_gap(BORE_DRIVE_DODGE, 0.4, seed), 1, 3);
  }
}

static void a_forecast_grows_less_sure_and_ends_with_its_track(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_TURN), 6);
  bore_tracker *tracker = NULL;
  assert_int_equal(bore_tracker_create(&trial.run.camera, NULL, &tracker, NULL), BORE_OK);
  bore_plate_estimate estimates[BORE_MOST_PLATES] = {0};
  bore_track_frame frame = {0};
  for (size_t first = 0; first < trial.run.table.count; first += frame.count) {
    frame = frame_at(&trial, first);
    assert_int_equal(bore_tracker_update(tracker, &frame, estimates, NULL), BORE_OK);
  }
  bore_vehicle_forecast now, later;
  assert_true(bore_tracker_predict(tracker, 1, frame.stamp_ns, &now));
  assert_true(bore_tracker_predict(tracker, 1, frame.stamp_ns + 300000000, &later));
  assert_near(now.plates[estimates[0].plate_index].yaw_rad, estimates[0].plate.yaw_rad, 1e-4);
  assert_true(later.plates[0].yaw_sigma_rad > 2 * now.plates[0].yaw_sigma_rad);
  assert_false(bore_tracker_predict(tracker, 1, frame.stamp_ns - 1, &later));
  assert_false(bore_tracker_predict(tracker, 1, INT64_MAX, &later));
  assert_false(bore_tracker_predict(tracker, 2, frame.stamp_ns, &later));

  const bore_track_frame empty = {.stamp_ns = frame.stamp_ns + 600000000};
  assert_int_equal(bore_tracker_update(tracker, &empty, NULL, NULL), BORE_OK);
  assert_false(bore_tracker_predict(tracker, 1, empty.stamp_ns, &later));
  bore_tracker_destroy(tracker);
  end_trial(&trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_motion_is_followed_within_its_sigmas),
      cmocka_unit_test(a_spin_gives_the_centre_and_the_rate_on_every_target),
      cmocka_unit_test(the_world_may_lie_anywhere_and_the_clock_start_at_any_time),
      cmocka_unit_test(stamps_may_stray_by_milliseconds),
      cmocka_unit_test(wrong_bars_on_a_standing_vehicle_are_refused_or_allowed_for),
      cmocka_unit_test(a_spin_that_is_seen_in_few_frames_keeps_its_sense),
      cmocka_unit_test(plates_are_foretold_before_they_come_into_view),
      cmocka_unit_test(vehicles_are_kept_apart_with_ids_and_without),
      cmocka_unit_test(false_and_missed_detections_do_little_harm),
      cmocka_unit_test(a_target_is_held_through_a_short_gap_and_regained_after_a_long_one),
      cmocka_unit_test(a_forecast_grows_less_sure_and_ends_with_its_track),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
