#include <boresight/shutter.h>
#include <boresight/sim.h>

#include "math/pose.h"
#include "math/vec2.h"
#include "sim/inertial.h"
#include "support/check.h"

static const double LINE_DELAY_S = 30e-6;

static bore_camera wide_camera(void) {
  bore_camera camera = {BORE_LENS_PINHOLE,           460, 460, 370, 245,
                        .distortion = {-0.28, 0.07}, 4,   752, 480};
  bore_camera_prepare(&camera, NULL);
  return camera;
}

// Looks for the row at whose time the turning camera has the ray on that very row.
static bore_vec2 expose(const bore_camera *camera, bore_vec3 rate_rad_s, bore_vec3 ray) {
  bore_vec2 pixel = {0, camera->cy};
  for (int round = 0; round < 20; round++) {
    const double late_s = (pixel.y - camera->cy) * LINE_DELAY_S;
    const bore_mat3 row_from_stamp = bore_rotation_from_vector(bore_scale(-late_s, rate_rad_s));
    bore_camera_project(camera, bore_mat3_apply(row_from_stamp, ray), &pixel, NULL);
  }
  return pixel;
}

static void a_turning_camera_is_undone(void **state) {
  const bore_camera camera = wide_camera();
  bore_random random = {1};
  double most_skew_px = 0;
  for (int trial = 0; trial < 200; trial++) {
    const bore_vec3 rate_rad_s = random_vec3(&random, 1.5);
    const bore_vec3 ray = bore_add(random_vec3(&random, 0.15), (bore_vec3){0, 0, 1});
    bore_vec2 pixel = expose(&camera, rate_rad_s, ray), global;
    bore_camera_project(&camera, ray, &global, NULL);
    most_skew_px = fmax(most_skew_px, bore_vec2_norm(bore_vec2_sub(pixel, global)));
    bore_shutter_correct(&camera, (bore_shutter){LINE_DELAY_S, rate_rad_s}, &pixel, 1, &pixel);
    assert_near(bore_vec2_norm(bore_vec2_sub(pixel, global)), 0, 1e-5);
  }
  assert_true(most_skew_px > 3);
}

static void a_shift_moves_only_what_is_near(void **state) {
  bore_camera camera = {BORE_LENS_PINHOLE, 500, 500, 320, .cy = 240};
  bore_camera_prepare(&camera, NULL);
  const bore_pose shift = bore_pose_from_translation((bore_vec3){0.02, 0, 0});
  assert_near(bore_pixel_after(&camera, (bore_vec2){320, 240}, 2, shift).x, 325, 1e-9);
  assert_near(bore_pixel_after(&camera, (bore_vec2){320, 240}, INFINITY, shift).x, 320, 1e-9);
}

static void the_rate_comes_through_the_mount_and_the_clock(void **state) {
  bore_inertial_setup setup = bore_inertial_setup_defaults();
  setup.duration_s = 2;
  setup.gives_poses = true;
  bore_inertial_run run;
  assert_int_equal(bore_sim_inertial(&setup, 3, &run), BORE_OK);
  const bore_camera camera = wide_camera();
  bore_rig rig = {0};
  bore_reason reason;
  bore_shutter shutter;
  const int64_t stamp_ns = run.imu.stamps_ns[0] + 500000000;
  bore_rig_set_camera(&rig, "eye", &camera, NULL, NULL);
  rig.sensors->line_delay_s = LINE_DELAY_S;
  assert_int_equal(bore_rig_shutter(&rig, NULL, NULL, &run.imu, stamp_ns, &shutter, &reason),
                   BORE_BAD_INPUT);
  assert_contains(reason.text, "0 IMUs");

  bore_rig_add(&rig, "imu", BORE_SENSOR_IMU, NULL);
  bore_rig_set_mount(&rig, "imu", "eye", run.imu_from_sensor[0], NULL, NULL);
  bore_rig_set_time_offset(&rig, "imu", "eye", 0.7, 0, NULL);
  assert_int_equal(bore_rig_shutter(&rig, "eye", NULL, &run.imu, stamp_ns, &shutter, NULL),
                   BORE_OK);
  const bore_pose step = bore_pose_compose(
      bore_pose_inverse(
          bore_pose_compose(bore_inertial_pose_at(&run, 1.199), run.imu_from_sensor[0])),
      bore_pose_compose(bore_inertial_pose_at(&run, 1.201), run.imu_from_sensor[0]));
  const bore_vec3 truth_rad_s = bore_scale(500, bore_rotation_to_vector(step.rotation));
  assert_true(bore_norm(truth_rad_s) > 0.3);
  assert_near(bore_distance(shutter.rate_rad_s, truth_rad_s), 0, 0.04);  // The gyro has a bias.

  assert_int_equal(
      bore_rig_shutter(&rig, "eye", "imu", &run.imu, stamp_ns + 1000000000, &shutter, &reason),
      BORE_BAD_INPUT);
  assert_contains(reason.text, "no samples around");
  bore_rig_free(&rig);
  bore_inertial_run_free(&run);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_turning_camera_is_undone),
      cmocka_unit_test(a_shift_moves_only_what_is_near),
      cmocka_unit_test(the_rate_comes_through_the_mount_and_the_clock),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
