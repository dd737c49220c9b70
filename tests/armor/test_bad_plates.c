#include "math/pose.h"
#include "support/check.h"
#include "support/plates.h"

static void reorder(bore_plate_detection *detection, const size_t order[4]) {
  const bore_plate_detection given = *detection;
  for (size_t c = 0; c < 4; c++) detection->corners[c] = given.corners[order[c]];
}

static void reorder_all(plate_trial *trial, const size_t order[4]) {
  for (size_t i = 0; i < trial->run.table.count; i++) reorder(&trial->detections[i], order);
}

// Also turns the world, so that the camera has some other heading.
static plate_trial trial_facing(bore_drive drive, bore_plate_type type, double heading_rad) {
  bore_plate_scene scene = scene_of(drive);
  scene.type = type;
  plate_trial trial = begin_trial(scene, 11);
  const bore_pose turn = {.rotation = bore_rotation_from_vector((bore_vec3){0, 0, heading_rad})};
  for (size_t i = 0; i < trial.run.table.count; i++) {
    trial.poses[i] = bore_pose_compose(turn, trial.poses[i]);
  }
  return trial;
}

static void assert_named(plate_trial *trial, bore_status status, const char *cause) {
  assert_int_equal(track_trial(trial), status);
  assert_contains(trial->result.reason.text, cause);
  for (size_t i = 0; status == BORE_INCONSISTENT && i < trial->run.table.count; i++) {
    assert_false(isfinite(trial->rows[i].yaw_sigma_rad));
  }
  end_trial(trial);
}

static void any_corner_may_come_first(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 1);
  assert_int_equal(track_trial(&trial), BORE_OK);
  const bore_track_row expected = trial.rows[100];
  for (size_t turn = 1; turn < 4; turn++) {
    reorder_all(&trial, (size_t[]){1, 2, 3, 0});
    assert_int_equal(track_trial(&trial), BORE_OK);
    assert_near(trial.rows[100].yaw_rad, expected.yaw_rad, 1e-9);
    assert_near(trial.rows[100].residuals_px[0].x, expected.residuals_px[turn].x, 1e-6);
  }
  reorder_all(&trial, (size_t[]){0, 3, 2, 1});
  trial.options.anticlockwise = true;
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_near(trial.rows[100].yaw_rad, expected.yaw_rad, 1e-9);
  end_trial(&trial);
}

static void a_camera_may_be_upside_down_on_its_gimbal(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_TURN), 2);
  const bore_pose over = {.rotation = {{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}}};
  trial.options.gimbal_from_camera = bore_pose_compose(bore_forward_mount(), over);
  for (size_t i = 0; i < trial.run.table.count; i++) {
    trial.poses[i] = bore_pose_compose(trial.poses[i], bore_pose_inverse(bore_forward_mount()));
    for (bore_vec2 *pixel = trial.detections[i].corners; pixel < trial.detections[i].corners + 4;
         pixel++) {
      *pixel = (bore_vec2){2 * trial.run.camera.cx - pixel->x, 2 * trial.run.camera.cy - pixel->y};
    }
  }
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_between(errors_of(&trial).yaw_rmse_rad, 0, DEGREE);
  end_trial(&trial);
}

static void bad_rows_are_skipped_and_named_by_every_method(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_STAND), 2);
  assert_int_equal(trial.run.table.count, 200);
  bore_plate_detection *rows = trial.detections;
  rows[60].corners[2].y = NAN;
  reorder(&rows[61], (size_t[]){0, 2, 1, 3});
  reorder(&rows[62], (size_t[]){3, 2, 1, 0});
  reorder(&rows[63], (size_t[]){0, 0, 2, 3});
  rows[64].type = BORE_PLATE_TYPES;
  trial.poses[65].rotation.m[0][0] = NAN;
  trial.stamps_ns[66] = trial.stamps_ns[50];
  rows[67].corners[0].x = 1e300;
  const char *const causes[] = {"corner 2", "crossed",  "anticlockwise", "collinear",
                                "type",     "attitude", "stamp",         "corner 0"};
  for (bore_track_method method = 0; bore_track_method_name(method); method++) {
    trial.options.method = method;
    assert_int_equal(track_trial(&trial), BORE_OK);
    assert_int_equal(trial.result.skipped, BORE_COUNT_OF(causes));
    for (size_t i = 0; i < BORE_COUNT_OF(causes); i++) {
      assert_contains(trial.rows[60 + i].skipped, causes[i]);
      assert_true(isnan(trial.rows[60 + i].yaw_rad));
    }
    assert_between(errors_of(&trial).position_rmse_m, 0, 0.1);
  }
  end_trial(&trial);
}

static void one_stamp_from_the_far_future_does_not_end_the_run(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_STAND), 2);
  trial.stamps_ns[20] = INT64_MAX;
  trial.stamps_ns[30] = INT64_MIN;
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_int_equal(trial.result.skipped, 0);
  assert_near(trial.rows[199].frames_seen, 169, 0);
  end_trial(&trial);
}

static void a_wrong_corner_order_is_named(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 3);
  reorder_all(&trial, (size_t[]){1, 0, 3, 2});
  assert_named(&trial, BORE_BAD_INPUT, "row 0: the corners run anticlockwise");
  trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 3);
  reorder_all(&trial, (size_t[]){1, 2, 0, 3});
  assert_named(&trial, BORE_BAD_INPUT, "crossed");
}

static void a_wrong_plate_size_is_named(void **state) {
  for (bore_drive drive = 0; bore_drive_name(drive); drive++) {
    plate_trial trial = trial_facing(drive, BORE_PLATE_SMALL, 0.4);
    trial.options.method = (bore_track_method)(drive % 4);
    trial.options.shapes[BORE_PLATE_SMALL].width_m = 0.225;
    assert_named(&trial, BORE_INCONSISTENT, "0.6 times as wide");
    trial = trial_facing(drive, BORE_PLATE_LARGE, 0.4);
    trial.options.shapes[BORE_PLATE_LARGE].width_m = 0.135;
    assert_named(&trial, BORE_INCONSISTENT, "1.7 times as wide");
  }
  plate_trial trial = trial_facing(BORE_DRIVE_SPIN, BORE_PLATE_SMALL, 0.4);
  trial.options.shapes[BORE_PLATE_SMALL].height_m = 0.07;
  assert_named(&trial, BORE_INCONSISTENT, "light bars");
  trial = trial_facing(BORE_DRIVE_SPIN, BORE_PLATE_SMALL, 0.4);
  trial.options.shapes[BORE_PLATE_SMALL].width_m = 135;
  assert_named(&trial, BORE_BAD_INPUT, "metres");
}

static void a_size_that_is_a_little_off_is_measured(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 4);
  trial.options.shapes[BORE_PLATE_SMALL].height_m = 0.05;
  assert_int_equal(track_trial(&trial), BORE_OK);
  assert_between(errors_of(&trial).yaw_rmse_rad, 0, 0.6 * DEGREE);
  assert_near(trial.result.bar_length_m, 0.055, 0.002);
  end_trial(&trial);
}

static void an_outpost_that_is_called_a_robot_is_named(void **state) {
  plate_trial trial = trial_facing(BORE_DRIVE_SPIN, BORE_PLATE_OUTPOST, 0.4);
  for (size_t i = 0; i < trial.run.table.count; i++) trial.detections[i].type = BORE_PLATE_SMALL;
  assert_named(&trial, BORE_INCONSISTENT, "outpost");
}

static void a_robot_that_is_called_an_outpost_is_named(void **state) {
  for (bore_drive drive = 0; bore_drive_name(drive); drive++) {
    plate_trial trial = trial_facing(drive, BORE_PLATE_SMALL, 0.4);
    for (size_t i = 0; i < trial.run.table.count; i++)
      trial.detections[i].type = BORE_PLATE_OUTPOST;
    assert_named(&trial, BORE_INCONSISTENT, "tilts the other way");
  }
}

static bore_mat3 with_w_first(bore_mat3 rotation) {
  const bore_quat q = bore_rotation_to_quat(rotation);
  return bore_rotation_from_quat((bore_quat){q.w, q.x, q.y, q.z});
}

static bore_mat3 with_gimbal_axes(bore_mat3 rotation) {
  return bore_mat3_multiply(rotation, bore_mat3_transpose(bore_forward_mount().rotation));
}

static bore_mat3 with_z_down(bore_mat3 rotation) {
  return bore_mat3_multiply(bore_rotation_from_vector((bore_vec3){M_PI, 0, 0}), rotation);
}

static void a_wrong_attitude_convention_is_named(void **state) {
  const struct {
    bore_mat3 (*miswrite)(bore_mat3 rotation);
    const char *cause;
  } cases[] = {{bore_mat3_transpose, "inverted"},
               {with_w_first, "w first"},
               {with_gimbal_axes, "gimbal's"},
               {with_z_down, "z points down"}};
  for (size_t c = 0; c < 3 * BORE_COUNT_OF(cases); c++) {
    plate_trial trial =
        trial_facing((bore_drive)(c / 4), BORE_PLATE_SMALL, 0.6 + 2 * (double)(c % 3));
    for (size_t i = 0; i < trial.run.table.count; i++) {
      trial.poses[i].rotation = cases[c % 4].miswrite(trial.poses[i].rotation);
    }
    assert_named(&trial, BORE_INCONSISTENT, cases[c % 4].cause);
  }
}

// Along some headings, an inverted attitude is nearly the right one, with a roll.
static void a_steep_look_at_a_near_plate_is_no_wrong_convention(void **state) {
  for (uint64_t seed = 0; seed < 48; seed++) {
    bore_plate_scene scene = scene_of(BORE_DRIVE_STAND);
    scene.type = BORE_PLATE_OUTPOST;
    scene.range_m = 1.5;
    scene.duration_s = 0.4;
    plate_trial trial = begin_trial(scene, seed);
    const bore_vec3 heading_rad = {0, 0, 2 * M_PI * (double)seed / 48};
    const bore_pose turn = {.rotation = bore_rotation_from_vector(heading_rad)};
    for (size_t i = 0; i < trial.run.table.count; i++)
      trial.poses[i] = bore_pose_compose(turn, trial.poses[i]);
    assert_int_equal(track_trial(&trial), BORE_OK);
    end_trial(&trial);
  }
}

static void stamps_in_the_wrong_unit_are_named(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 5);
  for (size_t i = 0; i < trial.run.table.count; i++) trial.stamps_ns[i] *= 1000;
  assert_named(&trial, BORE_INCONSISTENT, "unit of the stamps");
}

static void a_frame_that_is_too_full_is_refused(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 6);
  for (size_t i = 0; i < trial.run.table.count; i++) trial.stamps_ns[i] = 0;
  assert_named(&trial, BORE_BAD_INPUT, "more than 32");
}

// Whatever the corners, a row is either skipped or finite.
static void random_corners_give_no_nan(void **state) {
  bore_random random = {7};
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 7);
  for (size_t i = 0; i < trial.run.table.count; i++) {
    const double sigma_px = exp(bore_random_between(&random, 0, 6));
    for (size_t c = 0; c < 4; c++) {
      trial.detections[i].corners[c].x += sigma_px * bore_random_normal(&random);
      trial.detections[i].corners[c].y += sigma_px * bore_random_normal(&random);
    }
  }
  for (bore_track_method method = 0; bore_track_method_name(method); method++) {
    trial.options.method = method;
    track_trial(&trial);
    for (const bore_track_row *row = trial.rows; row < trial.rows + trial.run.table.count; row++) {
      assert_true(row->skipped || (bore_is_finite(row->position_m) && row->yaw_sigma_rad > 0));
    }
  }
  end_trial(&trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_corner_may_come_first),
      cmocka_unit_test(a_camera_may_be_upside_down_on_its_gimbal),
      cmocka_unit_test(bad_rows_are_skipped_and_named_by_every_method),
      cmocka_unit_test(one_stamp_from_the_far_future_does_not_end_the_run),
      cmocka_unit_test(a_wrong_corner_order_is_named),
      cmocka_unit_test(a_wrong_plate_size_is_named),
      cmocka_unit_test(a_size_that_is_a_little_off_is_measured),
      cmocka_unit_test(an_outpost_that_is_called_a_robot_is_named),
      cmocka_unit_test(a_robot_that_is_called_an_outpost_is_named),
      cmocka_unit_test(a_wrong_attitude_convention_is_named),
      cmocka_unit_test(a_steep_look_at_a_near_plate_is_no_wrong_convention),
      cmocka_unit_test(stamps_in_the_wrong_unit_are_named),
      cmocka_unit_test(a_frame_that_is_too_full_is_refused),
      cmocka_unit_test(random_corners_give_no_nan),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
