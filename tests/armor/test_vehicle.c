#include <stdlib.h>

#include "armor/vehicle/measurement.h"
#include "armor/vehicle/motion.h"
#include "armor/vehicle/sides.h"
#include "support/check.h"
#include "support/plates.h"

static bore_gaussian random_state(bore_random *random, const bore_sighting *sighting) {
  bore_gaussian state;
  const bore_upright plate = {bore_scale(3, sighting->direction), bore_random_normal(random)};
  bore_state_start(sighting, plate, true, &state);
  for (size_t i = BORE_STATE_RATES; i < BORE_STATE_SIZE; i++) {
    state.mean[i] += (i < BORE_STATE_RADII ? 3 : 0.04) * bore_random_normal(random);
  }
  state.mean[BORE_STATE_BLOOM] = 0;  // The turn of its direction is left out as too small.
  return state;
}

static bore_sighting first_sighting(const plate_trial *trial) {
  bore_sighting sighting;
  assert_null(bore_sighting_from(&trial->run.camera, &trial->options, trial->poses[0],
                                 trial->detections, &sighting));
  return sighting;
}

static void the_measurements_jacobian_matches_differences(void **state) {
  bore_random random = {1};
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 1);
  const bore_sighting sighting = first_sighting(&trial);
  for (size_t round = 0; round < 12; round++) {
    bore_measurement exact, sides[2];
    memcpy(exact.at, random_state(&random, &sighting).mean, sizeof exact.at);
    bore_measure_plate(&sighting, round % 4, &exact);
    for (size_t s = 0; s < BORE_STATE_SIZE; s++) {
      for (size_t k = 0; k < 2; k++) {
        sides[k] = exact;
        sides[k].at[s] += k ? 1e-6 : -1e-6;
        bore_measure_plate(&sighting, round % 4, &sides[k]);
      }
      for (size_t r = 0; r < BORE_CORNER_ROWS; r++) {
        assert_near(exact.jacobian[r][s], (sides[1].residual[r] - sides[0].residual[r]) / 2e-6,
                    1e-5);
      }
    }
  }
  end_trial(&trial);
}

// A covariance d d' is carried to (F d)(F d)', beside the noise that a covariance of zero gains.
static void the_motions_jacobian_matches_differences(void **state) {
  bore_random random = {2};
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 1);
  const bore_sighting sighting = first_sighting(&trial);
  const bore_interval interval = {0.1, 1e-5, {1e-4, 1e-4, 1e-3}};
  for (bore_motion_model model = 0; model < BORE_MOTIONS; model++) {
    bore_gaussian certain = random_state(&random, &sighting);
    memset(certain.covariance, 0, sizeof certain.covariance);
    bore_gaussian unsure = certain, nudged = certain;
    double d[BORE_STATE_SIZE];
    for (size_t i = 0; i < BORE_STATE_SIZE; i++) d[i] = bore_random_normal(&random);
    for (size_t i = 0; i < BORE_STATE_SIZE; i++) {
      nudged.mean[i] += 1e-7 * d[i];
      for (size_t j = 0; j < BORE_STATE_SIZE; j++) unsure.covariance[i][j] = d[i] * d[j];
    }
    bore_motion_predict(model, BORE_PLATE_SMALL, interval, &certain);
    bore_motion_predict(model, BORE_PLATE_SMALL, interval, &unsure);
    bore_motion_predict(model, BORE_PLATE_SMALL, interval, &nudged);
    for (size_t i = 0; i < BORE_STATE_SIZE; i++) d[i] = (nudged.mean[i] - certain.mean[i]) / 1e-7;
    for (size_t i = 0; i < BORE_STATE_SIZE; i++) {
      for (size_t j = 0; j < BORE_STATE_SIZE; j++) {
        assert_near(unsure.covariance[i][j] - certain.covariance[i][j], d[i] * d[j], 1e-5);
      }
    }
  }
  end_trial(&trial);
}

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

// The camera shakes its head at 2 Hz. Its attitude is too old, and its mount lacks a roll.
static plate_trial shaken_trial(bore_drive drive, double lag_s, double roll_rad) {
  bore_plate_scene scene = scene_of(drive);
  scene.duration_s = 3;
  plate_trial trial = begin_trial(scene, 6);
  for (size_t i = 0; i < trial.run.table.count; i++) {
    const double t = 1e-9 * (double)trial.stamps_ns[i];
    const bore_mat3 shake =
        bore_mat3_multiply(bore_turn_about(2, -roll_rad), bore_turn_about(1, 0.2 * sin(12 * t)));
    for (size_t c = 0; c < 4; c++) {
      bore_vec2 *pixel = &trial.detections[i].corners[c];
      bore_vec3 ray;
      assert_true(bore_camera_unproject(&trial.run.camera, *pixel, &ray));
      bore_camera_project(&trial.run.camera, bore_mat3_apply(shake, ray), pixel, NULL);
    }
    const bore_mat3 late = bore_turn_about(1, -0.2 * sin(12 * (t - lag_s)));
    trial.poses[i].rotation = bore_mat3_multiply(trial.poses[i].rotation, late);
  }
  return trial;
}

static void a_slightly_late_attitude_does_not_shake_a_standing_vehicle(void **state) {
  plate_trial trial = shaken_trial(BORE_DRIVE_STAND, 0.005, 0);
  assert_int_equal(track_trial(&trial), BORE_OK);
  double squares = 0;
  for (size_t i = 100; i < 200; i++) {
    squares +=
        pow(trial.rows[i].position_m.y - trial.run.truth[i].world_from_plate.translation.y, 2);
  }
  assert_between(sqrt(squares / 100), 0, 0.016);  // The lag alone makes 0.024.
  end_trial(&trial);
}

static void a_late_or_early_attitude_and_a_rolled_camera_are_measured(void **state) {
  const struct {
    double lag_s, roll_deg;
    const char *unit;
    double expected;
  } faults[] = {
      {0.02, 0, "ms too old", 20},
      {-0.02, 0, "ms too new", 20},
      {0, 3, "degrees clockwise", 3},
      {0, -3, "degrees anticlockwise", 3},
  };
  for (size_t i = 0; i < 4; i++) {
    plate_trial trial = shaken_trial(BORE_DRIVE_SPIN, faults[i].lag_s, faults[i].roll_deg * DEGREE);
    assert_int_equal(track_trial(&trial), BORE_INCONSISTENT);
    const char *text = trial.result.reason.text;
    char *unit = NULL;
    assert_near(strtod(text + strcspn(text, "0123456789"), &unit) / faults[i].expected, 1, 0.15);
    assert_non_null(strstr(unit, faults[i].unit));
    end_trial(&trial);
  }
}

static void a_slight_lag_or_roll_widens_the_sigmas(void **state) {
  plate_trial exact = shaken_trial(BORE_DRIVE_SPIN, 0, 0);
  plate_trial late = shaken_trial(BORE_DRIVE_SPIN, 0.008, 0);
  plate_trial rolled = shaken_trial(BORE_DRIVE_SPIN, 0, 0.9 * DEGREE);
  assert_int_equal(track_trial(&exact), BORE_OK);
  assert_int_equal(track_trial(&late), BORE_OK);
  assert_int_equal(track_trial(&rolled), BORE_OK);
  assert_between(late.result.position_sigma_m / exact.result.position_sigma_m, 2, 8);
  // A plate's tilt turns about a sixth of a roll into yaw.
  const double added_rad2 =
      pow(rolled.result.yaw_sigma_rad, 2) - pow(exact.result.yaw_sigma_rad, 2);
  assert_between(sqrt(added_rad2), 0.1 * DEGREE, 0.25 * DEGREE);
  end_trial(&exact);
  end_trial(&late);
  end_trial(&rolled);
}

// Gives each row the attitude of five frames before.
static plate_trial late_trial(bore_drive drive, uint64_t seed) {
  plate_trial trial = begin_trial(scene_of(drive), seed);
  for (size_t i = trial.run.table.count, then = i - 1; i-- > 0;) {
    while (then > 0 && trial.stamps_ns[then] > trial.stamps_ns[i] - 50000000) then--;
    trial.poses[i] = trial.poses[then];
  }
  return trial;
}

static void a_late_attitude_that_a_moving_target_hides_is_allowed_for(void **state) {
  double coverage = 0, accepted = 0;
  for (uint64_t seed = 0; seed < 8; seed++) {
    plate_trial trial = late_trial(seed % 2 ? BORE_DRIVE_DODGE : BORE_DRIVE_STRAFE, seed);
    if (track_trial(&trial) == BORE_OK) {
      coverage += errors_of(&trial).position_coverage;
      accepted++;
    }
    end_trial(&trial);
  }
  assert_between(accepted, 4, 8);
  assert_between(coverage / accepted, 0.9, 1);
}

static void stated_clocks_narrow_the_sigmas_unless_the_swings_deny_them(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_DODGE), 1);
  assert_int_equal(track_trial(&trial), BORE_OK);
  const double unstated_m = trial.result.position_sigma_m;
  trial.options.clock_sigma_s = 0.001;
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_between(trial.result.position_sigma_m / unstated_m, 0.1, 0.7);
  end_trial(&trial);
  trial = shaken_trial(BORE_DRIVE_SPIN, 0.03, 0);
  trial.options.clock_sigma_s = 0.001;
  assert_int_equal(track_trial(&trial), BORE_INCONSISTENT);
  end_trial(&trial);
}

static void a_mount_from_a_drawing_is_taken_to_be_a_degree_off(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 2);
  const bore_pose askew = {.rotation = bore_rotation_from_vector((bore_vec3){0, DEGREE, -DEGREE})};
  const bore_pose camera_from_gimbal =
      bore_pose_inverse(bore_pose_compose(askew, bore_forward_mount()));
  for (size_t i = 0; i < trial.run.table.count; i++)
    trial.poses[i] = bore_pose_compose(trial.poses[i], camera_from_gimbal);
  trial.options.gimbal_from_camera = bore_forward_mount();
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_between(errors_of(&trial).position_rmse_m / trial.result.position_sigma_m, 0.8, 1.2);
  assert_between(errors_of(&trial).yaw_coverage, 0.9, 1);

  trial.options.gimbal_from_camera = bore_pose_inverse(camera_from_gimbal);
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_between(trial.result.position_sigma_m, 0.015, 0.03);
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

static void a_plate_whose_tilt_faces_the_camera_leaves_a_small_turn_in_doubt(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_STAND), 1);
  bore_sighting sighting = first_sighting(&trial);
  bore_plate_shape shape = *sighting.shape;
  shape.tilt_rad = -asin(sighting.direction.z);
  sighting.shape = &shape;
  bore_sides sides = {0};
  bore_sides_learn(&sides, &sighting, bore_azimuth(sighting.direction), 0, true);
  assert_between(sides.least_yaw_sigma_rad, 4 * DEGREE, 8 * DEGREE);
  end_trial(&trial);
}

// Each mount is drawn from the covariance that is stated, which differs from axis to axis.
static void a_mounts_covariance_enters_the_sigmas(void **state) {
  bore_random random = {8};
  const double sigmas[6] = {0.01, 0.01, 0.01, 0.5 * DEGREE, 2 * DEGREE, 0.1 * DEGREE};
  double squares[2] = {0};
  const size_t runs = 24;
  for (size_t seed = 0; seed < runs; seed++) {
    bore_plate_scene scene = scene_of(BORE_DRIVE_SPIN);
    scene.duration_s = 0.6;
    plate_trial trial = begin_trial(scene, seed);
    double error[6];
    for (size_t i = 0; i < 6; i++) {
      trial.options.mount_covariance.m[i][i] = sigmas[i] * sigmas[i];
      error[i] = sigmas[i] * bore_random_normal(&random);
    }
    trial.options.gimbal_from_camera =
        (bore_pose){bore_rotation_from_vector(bore_vec3_from(error + 3)), bore_vec3_from(error)};
    assert_int_equal(track_trial(&trial), BORE_OK);
    const size_t last = trial.run.table.count - 1;
    const bore_track_row *row = &trial.rows[last];
    const bore_pose truth = trial.run.truth[last].world_from_plate;
    const double yaw_rad = bore_azimuth(bore_mat3_column(truth.rotation, 0));
    squares[0] += pow(bore_distance(row->position_m, truth.translation) / row->position_sigma_m, 2);
    squares[1] += pow(remainder(row->yaw_rad - yaw_rad, 2 * M_PI) / row->yaw_sigma_rad, 2);
    assert_near(row->centre_sigma_m / row->position_sigma_m, 1.07, 0.07);
    end_trial(&trial);
  }
  for (size_t i = 0; i < 2; i++) assert_between(squares[i] / (double)runs, 0.5, 1.7);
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
      cmocka_unit_test(the_measurements_jacobian_matches_differences),
      cmocka_unit_test(the_motions_jacobian_matches_differences),
      cmocka_unit_test(every_motion_is_followed_within_its_sigmas),
      cmocka_unit_test(a_spin_gives_the_centre_and_the_rate_on_every_target),
      cmocka_unit_test(the_world_may_lie_anywhere_and_the_clock_start_at_any_time),
      cmocka_unit_test(stamps_may_stray_by_milliseconds),
      cmocka_unit_test(a_slightly_late_attitude_does_not_shake_a_standing_vehicle),
      cmocka_unit_test(a_late_or_early_attitude_and_a_rolled_camera_are_measured),
      cmocka_unit_test(a_slight_lag_or_roll_widens_the_sigmas),
      cmocka_unit_test(a_late_attitude_that_a_moving_target_hides_is_allowed_for),
      cmocka_unit_test(stated_clocks_narrow_the_sigmas_unless_the_swings_deny_them),
      cmocka_unit_test(a_mount_from_a_drawing_is_taken_to_be_a_degree_off),
      cmocka_unit_test(wrong_bars_on_a_standing_vehicle_are_refused_or_allowed_for),
      cmocka_unit_test(a_spin_that_is_seen_in_few_frames_keeps_its_sense),
      cmocka_unit_test(a_plate_whose_tilt_faces_the_camera_leaves_a_small_turn_in_doubt),
      cmocka_unit_test(a_mounts_covariance_enters_the_sigmas),
      cmocka_unit_test(plates_are_foretold_before_they_come_into_view),
      cmocka_unit_test(vehicles_are_kept_apart_with_ids_and_without),
      cmocka_unit_test(false_and_missed_detections_do_little_harm),
      cmocka_unit_test(a_target_is_held_through_a_short_gap_and_regained_after_a_long_one),
      cmocka_unit_test(a_forecast_grows_less_sure_and_ends_with_its_track),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
