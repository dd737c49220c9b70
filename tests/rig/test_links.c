#include <boresight/rig.h>

#include "math/mat3.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "support/check.h"

static void add_cameras(bore_rig *rig) {
  const bore_camera camera = {.fx = 500, .fy = 500};
  assert_int_equal(bore_rig_set_camera(rig, "left", &camera, NULL, NULL), BORE_OK);
  assert_int_equal(bore_rig_set_camera(rig, "right", &camera, NULL, NULL), BORE_OK);
}

static void mount(bore_rig *rig, const char *a, const char *b, bore_pose a_from_b,
                  const bore_mat6 *covariance) {
  assert_int_equal(bore_rig_set_mount(rig, a, b, a_from_b, covariance, NULL), BORE_OK);
  assert_int_equal(bore_rig_check(rig, NULL), BORE_OK);
}

static void assert_transform(const bore_rig *rig, const char *a, const char *b, bore_pose truth) {
  bore_pose a_from_b;
  assert_int_equal(bore_rig_transform(rig, a, b, &a_from_b, NULL, NULL), BORE_OK);
  assert_pose_near(a_from_b, truth, 1e-10, 1e-10);
}

static void mounts_in_any_order_give_every_transform(void **state) {
  static const char *const names[] = {"left", "right", "imu", "base", "hand", "lidar"};
  bore_random random = {1};
  bore_rig rig = {0};
  add_cameras(&rig);
  bore_pose world_from[6];
  for (size_t i = 0; i < 6; i++) world_from[i] = random_pose(&random, 1);
  for (size_t step = 0; step < 100; step++) {
    const size_t a = bore_random_index(&random, 6), b = (a + 1 + bore_random_index(&random, 5)) % 6;
    mount(&rig, names[a], names[b],
          bore_pose_compose(bore_pose_inverse(world_from[a]), world_from[b]), NULL);
  }
  for (size_t pair = 0; pair < 36; pair++) {
    const size_t a = pair / 6, b = pair % 6;
    assert_transform(&rig, names[a], names[b],
                     bore_pose_compose(bore_pose_inverse(world_from[a]), world_from[b]));
  }
  bore_rig_free(&rig);
}

static void a_new_mount_keeps_the_rest(void **state) {
  bore_random random = {2};
  bore_rig rig = {0};
  add_cameras(&rig);
  const bore_pose left_from_right = random_pose(&random, 1);
  const bore_pose hand_from_right = random_pose(&random, 1);
  mount(&rig, "left", "right", left_from_right, NULL);
  mount(&rig, "hand", "left", random_pose(&random, 1), NULL);
  mount(&rig, "hand", "right", hand_from_right, NULL);
  assert_transform(&rig, "left", "right", left_from_right);
  assert_transform(&rig, "hand", "right", hand_from_right);

  const bore_pose recalibrated = random_pose(&random, 1);
  mount(&rig, "left", "right", recalibrated, NULL);
  assert_transform(&rig, "left", "right", recalibrated);
  assert_transform(&rig, "hand", "right", hand_from_right);
  assert_true(bore_rig_find(&rig, "hand")->parent[0] == '\0');
  bore_rig_free(&rig);
}

// Each mount has one direction of error, so the chain's covariance is a sum of two squares.
static void covariance_follows_the_errors(void **state) {
  bore_random random = {3};
  bore_rig rig = {0};
  bore_pose base_from[2], moved[2];
  for (int i = 0; i < 2; i++) {
    double error[6];
    bore_vec3_to(random_vec3(&random, 1e-6), error);
    bore_vec3_to(random_vec3(&random, 1e-6), error + 3);
    bore_mat6 covariance = {0};
    bore_mat6_add_outer(&covariance, 1, error);
    base_from[i] = random_pose(&random, 1);
    moved[i] = bore_pose_moved(base_from[i], error, base_from[i].translation);
    mount(&rig, "base", i ? "b" : "a", base_from[i], &covariance);
  }
  bore_pose a_from_b;
  bore_mat6 covariance, expected = {0};
  assert_int_equal(bore_rig_transform(&rig, "a", "b", &a_from_b, &covariance, NULL), BORE_OK);
  for (int i = 0; i < 2; i++) {
    const bore_pose off = bore_pose_compose(bore_pose_inverse(i ? base_from[0] : moved[0]),
                                            i ? moved[1] : base_from[1]);
    double error[6];
    bore_pose_motion(a_from_b, off, a_from_b.translation, error);
    bore_mat6_add_outer(&expected, 1, error);
  }
  for (int i = 0; i < 36; i++) {
    assert_near(covariance.m[i / 6][i % 6], expected.m[i / 6][i % 6], 1e-15);
  }

  mount(&rig, "b", "unmeasured", bore_pose_identity(), NULL);
  bore_rig_transform(&rig, "a", "unmeasured", &a_from_b, &covariance, NULL);
  assert_near(covariance.m[0][0], 0, 0);
  bore_rig_free(&rig);
}

static void time_offsets_add_up(void **state) {
  bore_rig rig = {0};
  assert_int_equal(bore_rig_set_time_offset(&rig, "imu", "a", 0.010, 0.003, NULL), BORE_OK);
  assert_int_equal(bore_rig_set_time_offset(&rig, "b", "a", 0.025, 0.004, NULL), BORE_OK);
  double offset_s, sigma_s;
  assert_int_equal(bore_rig_time_offset(&rig, "imu", "b", &offset_s, &sigma_s, NULL), BORE_OK);
  assert_near(offset_s, -0.015, 1e-15);
  assert_near(sigma_s, 0.005, 1e-15);
  bore_rig_free(&rig);
}

static void what_is_missing_is_named(void **state) {
  bore_rig rig = {0};
  add_cameras(&rig);
  bore_reason reason;
  bore_pose pose;
  const bore_sensor *camera;
  assert_int_equal(bore_rig_camera(&rig, NULL, &camera, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "left, right");
  assert_int_equal(bore_rig_transform(&rig, "left", "top", &pose, NULL, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "'top'");
  assert_int_equal(bore_rig_transform(&rig, "left", "right", &pose, NULL, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "no mounts");
  assert_int_equal(bore_rig_add(&rig, "left", BORE_SENSOR_IMU, &reason), BORE_BAD_INPUT);

  mount(&rig, "left", "right", bore_pose_identity(), NULL);
  memcpy(rig.sensors[0].parent, "right", sizeof "right");
  assert_int_equal(bore_rig_check(&rig, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "loop");
  bore_rig_free(&rig);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(mounts_in_any_order_give_every_transform),
      cmocka_unit_test(a_new_mount_keeps_the_rest),
      cmocka_unit_test(covariance_follows_the_errors),
      cmocka_unit_test(time_offsets_add_up),
      cmocka_unit_test(what_is_missing_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
