#include "math/pose.h"
#include "pose/corners.h"
#include "support/check.h"

static const double WIDTH_M = 0.135, HEIGHT_M = 0.055, PIXEL_RAD = 1e-3;

// The face looks at the camera, and is then turned in the camera's frame.
static bore_pose facing(bore_vec3 turn, bore_vec3 position_m) {
  const bore_mat3 upright = {{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
  return (bore_pose){bore_mat3_multiply(bore_rotation_from_vector(turn), upright), position_m};
}

static bore_vec3 ray_to(bore_vec3 point, double noise_px, bore_random *random) {
  return bore_unit(bore_add(bore_unit(point), random_vec3(random, noise_px * PIXEL_RAD)));
}

static void look(bore_pose pose, double noise_px, bore_random *random, bore_vec3 rays[4]) {
  bore_rectangle_corners(WIDTH_M, HEIGHT_M, rays);
  for (int i = 0; i < 4; i++) rays[i] = ray_to(bore_pose_apply(pose, rays[i]), noise_px, random);
}

static void exact_corners_give_the_pose_in_every_direction(void **state) {
  bore_random random = {1};
  for (int trial = 0; trial < 1000; trial++) {
    const bore_pose ahead = facing(random_vec3(&random, 0.3), (bore_vec3){0, 0, 1.5});
    const bore_pose truth = bore_pose_compose(random_pose(&random, 0), ahead);
    bore_vec3 rays[4];
    look(truth, 0, &random, rays);
    bore_ippe_result result;
    assert_int_equal(bore_ippe_rectangle(rays, WIDTH_M, HEIGHT_M, &result), BORE_OK);
    assert_pose_near(result.camera_from_object, truth, 1e-8, 1e-8);
    assert_between(result.ambiguity, 0, 1e-4);
  }
}

static void a_target_that_faces_the_camera_is_right_either_way_up(void **state) {
  bore_random random = {2};
  for (int trial = 0; trial < 400; trial++) {
    const bool is_exact = trial < 200;
    const bore_vec3 roll = {0, 0, (trial % 4) * M_PI / 2};
    const bore_pose truth = facing(roll, (bore_vec3){0, 0, bore_random_between(&random, 0.3, 0.6)});
    bore_vec3 rays[4];
    look(truth, is_exact ? 0 : 0.1, &random, rays);
    bore_ippe_result result;
    assert_int_equal(bore_ippe_rectangle(rays, WIDTH_M, HEIGHT_M, &result), BORE_OK);
    const double metres = is_exact ? 1e-8 : 3e-3, radians = is_exact ? 1e-6 : 6 * DEGREE;
    assert_pose_near(result.camera_from_object, truth, metres, radians);
    assert_pose_near(result.alternative, truth, metres, radians);
  }
}

static void a_far_target_is_ambiguous_and_one_pose_is_right(void **state) {
  bore_random random = {3};
  const bore_pose truth = facing((bore_vec3){0, 0.7, 0}, (bore_vec3){0, 0, 5});
  const bore_pose mirrored = facing((bore_vec3){0, -0.7, 0}, truth.translation);
  double mean_ambiguity = 0;
  for (int trial = 0; trial < 100; trial++) {
    bore_vec3 rays[4];
    look(truth, 0.2, &random, rays);
    bore_ippe_result result;
    assert_int_equal(bore_ippe_rectangle(rays, WIDTH_M, HEIGHT_M, &result), BORE_OK);
    const bool flipped = rotation_error_rad(result.camera_from_object, truth) > 0.7;
    assert_pose_near(result.camera_from_object, flipped ? mirrored : truth, 0.4, 0.2);
    assert_pose_near(result.alternative, flipped ? truth : mirrored, 0.4, 0.2);
    mean_ambiguity += result.ambiguity / 100;
  }
  assert_between(mean_ambiguity, 0.5, 1);
}

static void assert_refused(const bore_vec3 rays[4], const char *cause) {
  bore_ippe_result result;
  assert_int_equal(bore_ippe_rectangle(rays, WIDTH_M, HEIGHT_M, &result), BORE_BAD_INPUT);
  assert_contains(result.reason.text, cause);
  assert_int_equal(bore_check_corners(rays, NULL), BORE_BAD_INPUT);
}

static void bad_corners_are_named(void **state) {
  bore_random random = {4};
  for (int trial = 0; trial < 100; trial++) {
    bore_vec3 r[4];
    look(facing(random_vec3(&random, 0.2), (bore_vec3){0.2, -0.1, 1}), 0.3, &random, r);
    assert_refused((bore_vec3[]){r[0], r[1], r[3], r[2]}, "corners 2 and 3 are crossed");
    assert_refused((bore_vec3[]){r[0], r[2], r[1], r[3]}, "corners 1 and 2 are crossed");
    assert_refused((bore_vec3[]){r[3], r[2], r[1], r[0]}, "seen from behind");
    assert_refused((bore_vec3[]){r[0], r[1], {NAN, 0, 1}, r[3]}, "corner 2 is not a number");
    assert_refused((bore_vec3[]){r[0], r[0], r[0], r[0]}, "repeated");
    const bore_vec3 between = ray_to(bore_add(r[0], r[2]), 0.3, &random);
    assert_refused((bore_vec3[]){r[0], between, r[2], r[3]}, "corners 0, 1 and 2 are collinear");
    const bore_vec3 inside = bore_unit(bore_add(between, r[3]));
    assert_refused((bore_vec3[]){r[0], inside, r[2], r[3]}, "corner 1 lies inside");
  }
}

static void points_in_any_plane_give_the_pose(void **state) {
  bore_random random = {5};
  for (int trial = 0; trial < 200; trial++) {
    const bore_pose object_from_plane = random_pose(&random, 1);
    const bore_pose camera_from_plane = facing(random_vec3(&random, 0.3), (bore_vec3){0.3, 0, 2});
    bore_vec3 points[12], rays[12];
    for (int i = 0; i < 12; i++) {
      const bore_vec3 flat = {0.3 * bore_random_normal(&random), 0.1 * i - 0.5, 0};
      points[i] = bore_pose_apply(object_from_plane, flat);
      rays[i] = bore_unit(bore_pose_apply(camera_from_plane, flat));
    }
    bore_ippe_result result;
    assert_int_equal(bore_ippe(points, rays, 12, &result), BORE_OK);
    assert_pose_near(bore_pose_compose(result.camera_from_object, object_from_plane),
                     camera_from_plane, 1e-8, 1e-8);
  }
}

static void points_that_fix_no_homography_are_refused(void **state) {
  const bore_vec3 tee[4] = {{0, 0, 2}, {0.1, 0, 2}, {0.2, 0, 2}, {0.1, 0.1, 2}};
  const bore_vec3 solid[5] = {{0, 0, 2}, {1, 0, 2}, {0, 1, 2}, {1, 1, 2}, {0.5, 0.5, 2.3}};
  bore_vec3 rays[5];
  for (int i = 0; i < 5; i++) rays[i] = bore_unit(solid[i]);
  bore_ippe_result result;
  assert_int_equal(bore_ippe(tee, rays, 4, &result), BORE_BAD_INPUT);
  assert_contains(result.reason.text, "collinear");
  assert_int_equal(bore_ippe(solid, rays, 5, &result), BORE_BAD_INPUT);
  assert_contains(result.reason.text, "flat");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exact_corners_give_the_pose_in_every_direction),
      cmocka_unit_test(a_target_that_faces_the_camera_is_right_either_way_up),
      cmocka_unit_test(a_far_target_is_ambiguous_and_one_pose_is_right),
      cmocka_unit_test(bad_corners_are_named),
      cmocka_unit_test(points_in_any_plane_give_the_pose),
      cmocka_unit_test(points_that_fix_no_homography_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
