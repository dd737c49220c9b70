// Tracking from a camera whose attitude is late, or whose mount is off.
#include <stdlib.h>

#include "armor/plate.h"
#include "math/pose.h"
#include "support/check.h"
#include "support/plates.h"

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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_slightly_late_attitude_does_not_shake_a_standing_vehicle),
      cmocka_unit_test(a_late_or_early_attitude_and_a_rolled_camera_are_measured),
      cmocka_unit_test(a_slight_lag_or_roll_widens_the_sigmas),
      cmocka_unit_test(a_late_attitude_that_a_moving_target_hides_is_allowed_for),
      cmocka_unit_test(stated_clocks_narrow_the_sigmas_unless_the_swings_deny_them),
      cmocka_unit_test(a_mount_from_a_drawing_is_taken_to_be_a_degree_off),
      cmocka_unit_test(a_mounts_covariance_enters_the_sigmas),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
