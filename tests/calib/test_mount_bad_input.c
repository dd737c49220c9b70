#include <stdio.h>

#include "math/pose.h"
#include "support/mounts.h"

static void assert_refused(mount_case kind, bore_mount_recording *recording, bore_status expected,
                           const char *part) {
  bore_mount_result result;
  const bore_status status = calibrate(kind, recording, NULL, &result);
  assert_contains(result.reason.text, part);
  assert_int_equal(status, expected);
  bore_mount_recording_free(recording);
}

// Both sides are noisy, so that no direction is without information.
static bore_mount_recording record_on(mount_case kind, bore_path_kind path, uint64_t seed) {
  bore_mount_scene scene = rows_of(kind == ODOMETRY ? 600 : 6 + 20 * seed, seed);
  scene.path = path;
  bore_mount_recording recording = record(kind, scene);
  shake_poses(&recording.first, 5e-4, 0.1 * DEGREE, seed);
  return recording;
}

static void one_axis_leaves_the_height_free_until_it_is_measured(void **state) {
  for (int run = 0; run < 18; run++) {
    const mount_case kind = (mount_case)(run % 3);
    const bore_path_kind path = run % 2 ? BORE_PATH_SCARA : BORE_PATH_GROUND;
    bore_mount_recording truth = record_on(kind, path, (uint64_t)run / 6);
    bore_mount_options options = bore_mount_defaults();
    bore_mount_result result;
    assert_int_equal(calibrate(kind, &truth, &options, &result), BORE_UNDERDETERMINED);
    assert_contains(result.reason.text, "--measured z=");
    assert_int_equal(result.uncertainty.unobservable_count, 1);
    assert_int_equal(result.uncertainty.unobservable[0].kind, BORE_FREE_TRANSLATION);
    assert_near(result.uncertainty.unobservable[0].axis.z, 1, 1e-4);
    bore_pose flattened = truth.parent_from_sensor;
    flattened.translation.z = 0;
    assert_pose_near(result.parent_from_sensor, flattened, 0.015, 0.6 * DEGREE);

    options.measured_m.z = truth.parent_from_sensor.translation.z;
    assert_int_equal(calibrate(kind, &truth, &options, &result), BORE_OK);
    assert_near(result.parent_from_sensor.translation.z, options.measured_m.z, 1e-12);
    assert_near(sqrt(result.uncertainty.covariance.m[2][2]), options.measured_sigma_m, 1e-9);
    assert_pose_near(result.parent_from_sensor, truth.parent_from_sensor, 0.015, 0.6 * DEGREE);
    bore_mount_recording_free(&truth);
  }
}

static void pure_translation_gives_only_the_rotation(void **state) {
  for (mount_case kind = ON_HAND; kind <= ODOMETRY; kind++) {
    bore_mount_recording truth = record_on(kind, BORE_PATH_GANTRY, 1);
    bore_mount_options options = bore_mount_defaults();
    if (kind == ODOMETRY) options.time_offset_s = 0;
    bore_mount_result result;
    assert_int_equal(calibrate(kind, &truth, &options, &result), BORE_UNDERDETERMINED);
    assert_int_equal(result.uncertainty.unobservable_count, 3);
    assert_between(rotation_error_rad(result.parent_from_sensor, truth.parent_from_sensor), 0,
                   DEGREE);

    options.measured_m.y = truth.parent_from_sensor.translation.y;
    assert_int_equal(calibrate(kind, &truth, &options, &result), BORE_UNDERDETERMINED);
    assert_int_equal(result.uncertainty.unobservable_count, 2);
    options.measured_m = truth.parent_from_sensor.translation;
    assert_int_equal(calibrate(kind, &truth, &options, &result), BORE_OK);
    assert_pose_near(result.parent_from_sensor, truth.parent_from_sensor, 1e-9, DEGREE);
    bore_mount_recording_free(&truth);
  }
}

static void a_turntable_leaves_a_turn_free_too(void **state) {
  for (mount_case kind = ON_HAND; kind <= ODOMETRY; kind++) {
    bore_mount_recording truth = record_on(kind, BORE_PATH_TURNTABLE, 1);
    bore_mount_result result;
    assert_int_equal(calibrate(kind, &truth, NULL, &result), BORE_UNDERDETERMINED);
    assert_int_equal(result.uncertainty.unobservable_count, 2);
    assert_int_equal(result.uncertainty.unobservable[1].kind, BORE_FREE_ROTATION);
    assert_near(result.uncertainty.unobservable[1].axis.z, 1, 1e-3);
    bore_mount_recording_free(&truth);
  }
}

static void exact_degenerate_motion_is_refused_too(void **state) {
  for (bore_path_kind path = BORE_PATH_SCARA; bore_path_kind_name(path); path++) {
    bore_mount_recording truth = record(ON_HAND, (bore_mount_scene){path, .count = 20});
    assert_refused(ON_HAND, &truth, BORE_UNDERDETERMINED, "translation along (0.00, 0.00, 1.00)");
  }
}

static void a_measurement_that_the_motion_contradicts_is_refused(void **state) {
  bore_mount_recording truth = record(ON_HAND, rows_of(20, 1));
  bore_mount_options options = bore_mount_defaults();
  options.measured_m = truth.parent_from_sensor.translation;
  bore_mount_result result;
  assert_int_equal(calibrate(ON_HAND, &truth, &options, &result), BORE_OK);
  options.measured_m.y += 0.02;
  assert_int_equal(calibrate(ON_HAND, &truth, &options, &result), BORE_INCONSISTENT);
  assert_contains(result.reason.text, "y was measured as");
  bore_mount_recording_free(&truth);
}

static void inversions_are_named(void **state) {
  for (uint64_t seed = 0; seed < 3; seed++) {
    bore_mount_recording spoilt = record(ON_HAND, rows_of(5 + 10 * seed, seed));
    spoilt.first.invert = true;
    assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, "drop --invert-hand");
    spoilt = record(FIXED, rows_of(5 + 10 * seed, seed));
    assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, "use --mount fixed");
    spoilt = record(ON_HAND, rows_of(5 + 10 * seed, seed));
    spoilt.second.invert = true;
    assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, "inverted: drop --invert-camera");
    spoilt = record(ON_HAND, rows_of(5 + 10 * seed, seed));
    spoilt.first.invert = spoilt.second.invert = true;
    assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, "two mistakes cancel");
  }
  bore_mount_recording spoilt = record(ODOMETRY, rows_of(600, 1));
  spoilt.second.invert = true;
  assert_refused(ODOMETRY, &spoilt, BORE_INCONSISTENT, "drop --invert-b");
}

static void units_are_named(void **state) {
  bore_mount_recording spoilt = record(ON_HAND, rows_of(15, 1));
  scale_poses(&spoilt.first, 1000);
  assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, "the hand's were in millimetres");
  spoilt = record(FIXED, rows_of(15, 2));
  scale_poses(&spoilt.second, 100);
  assert_refused(FIXED, &spoilt, BORE_INCONSISTENT, "the camera's were in centimetres");
  spoilt = record(ON_HAND, rows_of(15, 3));
  scale_poses(&spoilt.first, 1000);
  scale_poses(&spoilt.second, 1000);
  assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, "as if lengths were in millimetres");
  spoilt = record(ON_HAND, rows_of(15, 4));
  scale_poses(&spoilt.second, 30 / 25.0);
  assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, "check the size of the target");
}

static void another_euler_order_is_named(void **state) {
  bore_mount_recording spoilt = record(ON_HAND, rows_of(12, 1));
  bore_pose_convention written, read;
  bore_convention_from_name("kuka,m", &written, NULL);
  bore_convention_from_name("euler-XYZ,deg", &read, NULL);
  bore_pose_row rows[12];
  for (size_t i = 0; i < 12; i++) {
    bore_pose *pose = &poses_of(&spoilt.first)[i];
    rows[i].position = pose->translation;
    bore_rotation_to_euler(pose->rotation, written.euler, rows[i].rotation);
    for (int k = 0; k < 3; k++) rows[i].rotation[k] /= DEGREE;
    assert_int_equal(bore_pose_from_row(&rows[i], read, pose, NULL), BORE_OK);
  }
  spoilt.first.rows = rows;
  spoilt.first.convention = read;
  assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, "--hand-convention euler-ZYX,deg");
}

static void w_first_is_named_also_in_a_stream(void **state) {
  for (mount_case kind = ON_HAND; kind <= ODOMETRY; kind++) {
    bore_mount_recording spoilt = record(kind, rows_of(kind == ODOMETRY ? 600 : 10, 3));
    for (size_t i = 0; i < spoilt.second.trajectory.count; i++) {
      bore_mat3 *rotation = &poses_of(&spoilt.second)[i].rotation;
      const bore_quat quat = bore_rotation_to_quat(*rotation);
      *rotation = bore_rotation_from_quat((bore_quat){quat.w, quat.x, quat.y, quat.z});
    }
    assert_refused(kind, &spoilt, BORE_INCONSISTENT, "w first");
  }
}

static void a_missing_row_is_named(void **state) {
  for (size_t row = 0; row < 20; row += 3) {
    char expected[64];
    snprintf(expected, sizeof expected, "the camera's pose %zu (", row + 1);
    bore_mount_recording spoilt = record(ON_HAND, rows_of(22, row));
    remove_pose(&spoilt.first, row);
    assert_refused(ON_HAND, &spoilt, BORE_INCONSISTENT, expected);

    spoilt = record(FIXED, rows_of(22, row));  // And the lists were cut to one length.
    remove_pose(&spoilt.first, row);
    remove_pose(&spoilt.second, 21);
    assert_refused(FIXED, &spoilt, BORE_INCONSISTENT, expected);
  }
}

static void unrelated_sides_are_refused(void **state) {
  for (mount_case kind = ON_HAND; kind <= ODOMETRY; kind++) {
    const size_t count = kind == ODOMETRY ? 600 : 20;
    bore_mount_recording one = record(kind, rows_of(count, 1)),
                         other = record(kind, rows_of(count, 2));
    one.second = other.second;
    assert_refused(kind, &one, BORE_INCONSISTENT, "check that");
    bore_mount_recording_free(&other);
  }
}

static void unusable_input_is_refused(void **state) {
  bore_mount_recording spoilt = record(ON_HAND, rows_of(2, 1));
  assert_refused(ON_HAND, &spoilt, BORE_BAD_INPUT, "at least 3");
  spoilt = record(ON_HAND, rows_of(30, 1));
  spoilt.second.trajectory.count = 12;
  assert_refused(ON_HAND, &spoilt, BORE_BAD_INPUT, "the hand has 30 poses and the camera has 12");
  spoilt = record(ON_HAND, rows_of(5, 1));
  poses_of(&spoilt.second)[3].rotation.m[0][0] += 0.1;
  assert_refused(ON_HAND, &spoilt, BORE_BAD_INPUT, "pose 4 is not a rotation");
  spoilt = record(ON_HAND, rows_of(5, 1));
  scale_poses(&spoilt.first, NAN);
  assert_refused(ON_HAND, &spoilt, BORE_UNDERDETERMINED, "only 0 pairs");
  spoilt = record(ODOMETRY, rows_of(50, 1));
  ((int64_t *)spoilt.second.trajectory.stamps_ns)[20] = 0;
  assert_refused(ODOMETRY, &spoilt, BORE_BAD_INPUT, "B's pose 21 is stamped before");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_axis_leaves_the_height_free_until_it_is_measured),
      cmocka_unit_test(pure_translation_gives_only_the_rotation),
      cmocka_unit_test(a_turntable_leaves_a_turn_free_too),
      cmocka_unit_test(exact_degenerate_motion_is_refused_too),
      cmocka_unit_test(a_measurement_that_the_motion_contradicts_is_refused),
      cmocka_unit_test(inversions_are_named),
      cmocka_unit_test(units_are_named),
      cmocka_unit_test(another_euler_order_is_named),
      cmocka_unit_test(w_first_is_named_also_in_a_stream),
      cmocka_unit_test(a_missing_row_is_named),
      cmocka_unit_test(unrelated_sides_are_refused),
      cmocka_unit_test(unusable_input_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
