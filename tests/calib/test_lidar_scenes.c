#include <boresight/calibrate_lidar.h>
#include <boresight/sim_lidar.h>

#include "calib/lidar/sweep.h"
#include "math/pose.h"
#include "support/check.h"

enum { WIDTH = 480, HEIGHT = 300, RINGS = 24, COLUMNS = 1800, PAIRS = 30 };

static float xyz[3 * RINGS * COLUMNS], intensity[RINGS * COLUMNS];
static uint8_t pixels[WIDTH * HEIGHT];

static bore_camera camera_at(double size) {
  bore_camera camera = {.fx = 360 * size,
                        .fy = 360 * size,
                        .cx = 240 * size,
                        .cy = 150 * size,
                        .distortion = {-0.1, 0.02},
                        .distortion_count = 4,
                        .width = (size_t)(WIDTH * size),
                        .height = (size_t)(HEIGHT * size)};
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  return camera;
}

static bore_lidar_scene street(const bore_camera *camera, size_t view, uint64_t seed) {
  bore_lidar_take take = {xyz, intensity, 0, pixels};
  assert_int_equal(
      bore_sim_lidar_take(camera, bore_sim_lidar(RINGS), NULL, view, seed, &take, NULL), BORE_OK);
  return (bore_lidar_scene){bore_points_from_floats(xyz, take.count), intensity,
                            bore_image_packed(pixels, WIDTH, HEIGHT, 1, 8)};
}

static bore_pose guess_for(uint64_t seed, double angle_rad) {
  bore_random random = {seed};
  bore_pose guess = bore_sim_lidar_mount(seed);
  const bore_vec3 turn = bore_scale(angle_rad, bore_unit(random_vec3(&random, 1)));
  guess.rotation = bore_mat3_multiply(bore_rotation_from_vector(turn), guess.rotation);
  guess.translation = bore_add(guess.translation, random_vec3(&random, 0.03));
  return guess;
}

static void a_street_corrects_the_guess(void **state) {
  const bore_camera camera = camera_at(1);
  for (uint64_t seed = 0; seed < 2; seed++) {
    const bore_lidar_scene scene = street(&camera, 0, seed);
    const bore_pose guess = guess_for(seed, (1 + 2 * (double)seed) * DEGREE),
                    truth = bore_sim_lidar_mount(seed);
    bore_lidar_result result;
    assert_int_equal(bore_calibrate_lidar(&scene, 1, &camera, guess, NULL, &result), BORE_OK);
    assert_pose_near(result.camera_from_lidar, truth, 0.05, 0.2 * DEGREE);
    assert_true(
        region_holds_truth(result.camera_from_lidar, &result.uncertainty.covariance, truth));
  }
}

static void so_does_one_through_a_fisheye(void **state) {
  bore_camera camera = camera_at(1);
  camera.lens = BORE_LENS_KANNALA_BRANDT;
  camera.fx = camera.fy = 200;
  camera.distortion[0] = 0;
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  const bore_lidar_scene scene = street(&camera, 0, 0);
  bore_lidar_result result;
  assert_int_equal(
      bore_calibrate_lidar(&scene, 1, &camera, guess_for(0, 3 * DEGREE), NULL, &result), BORE_OK);
  assert_pose_near(result.camera_from_lidar, bore_sim_lidar_mount(0), 0.05, 0.2 * DEGREE);
}

static void the_order_and_the_frame_of_the_points_do_not_matter(void **state) {
  const bore_camera camera = camera_at(1);
  const bore_lidar_scene scene = street(&camera, 0, 0);
  const bore_pose guess = guess_for(0, DEGREE);
  bore_lidar_result before, after;
  assert_int_equal(bore_calibrate_lidar(&scene, 1, &camera, guess, NULL, &before), BORE_OK);

  // The last point comes first, and the LiDAR is turned half round.
  for (size_t i = 0, j = scene.points.count - 1; i <= j; i++, j--) {
    const float first[] = {-xyz[3 * i], -xyz[3 * i + 1], xyz[3 * i + 2], intensity[i]};
    const float last[] = {-xyz[3 * j], -xyz[3 * j + 1], xyz[3 * j + 2], intensity[j]};
    memcpy(xyz + 3 * i, last, sizeof(float[3]));
    memcpy(xyz + 3 * j, first, sizeof(float[3]));
    intensity[i] = last[3];
    intensity[j] = first[3];
  }
  const bore_pose half_round = {.rotation = bore_rotation_from_vector((bore_vec3){.z = M_PI})};
  assert_int_equal(
      bore_calibrate_lidar(&scene, 1, &camera, bore_pose_compose(guess, half_round), NULL, &after),
      BORE_OK);
  assert_pose_near(bore_pose_compose(after.camera_from_lidar, half_round), before.camera_from_lidar,
                   0.01, 0.03 * DEGREE);
}

static void what_cannot_match_is_refused(void **state) {
  const bore_camera camera = camera_at(1);
  static uint8_t other[WIDTH * HEIGHT];
  street(&camera, 1, 0);
  memcpy(other, pixels, sizeof other);
  bore_lidar_scene scene = street(&camera, 0, 0);
  bore_lidar_result result;
  const bore_pose guess = guess_for(0, DEGREE);
  assert_int_equal(
      bore_calibrate_lidar(&scene, 1, &camera, guess_for(0, 20 * DEGREE), NULL, &result),
      BORE_INCONSISTENT);
  scene.image.data = other;
  assert_int_equal(bore_calibrate_lidar(&scene, 1, &camera, guess, NULL, &result),
                   BORE_INCONSISTENT);
  memset(other, 90, sizeof other);
  assert_int_equal(bore_calibrate_lidar(&scene, 1, &camera, guess, NULL, &result),
                   BORE_INCONSISTENT);
  scene.points.count = 0;
  assert_int_equal(bore_calibrate_lidar(&scene, 1, &camera, guess, NULL, &result),
                   BORE_INCONSISTENT);
  assert_contains(result.reason.text, "sees only 0");
  scene.image.width--;
  assert_int_equal(bore_calibrate_lidar(&scene, 1, &camera, guess, NULL, &result), BORE_BAD_INPUT);
  assert_contains(result.reason.text, "479x300");
}

static void neighbours_follow_the_rings_all_the_way_round(void **state) {
  const bore_stage room = {.scene = {BORE_SCENE_ROOM, 1}};
  bore_spinning_lidar lidar = bore_sim_lidar(16);
  lidar.columns = 720;
  const size_t count =
      bore_sim_sweep(&room, lidar, bore_pose_from_translation((bore_vec3){.z = 1.2}), 1, xyz, NULL);
  const bore_points points = bore_points_from_floats(xyz, count);
  bore_work work;
  bore_reason reason;
  bore_sweep sweep;
  assert_int_equal(bore_work_begin(&work, NULL, &reason), BORE_OK);
  assert_true(bore_sweep_build(&work, &points, (bore_cone){.cosine = -1}, &sweep));
  assert_int_equal(sweep.count, lidar.rings * lidar.columns);
  for (const bore_return *hit = sweep.returns; hit < sweep.returns + count; hit++) {
    const bore_return *above = bore_beside(&sweep, hit, BORE_ABOVE);
    assert_int_equal(bore_beside(&sweep, hit, BORE_LEFT)->row, (hit->row + 16) % count);
    assert_true(hit->row % 16 == 15 ? !above : above && above->row == hit->row + 1);
  }
  assert_int_equal(bore_work_end(&work, BORE_OK, &reason), BORE_OK);
}

static void picked_pairs_find_the_mount_and_their_region_holds_it(void **state) {
  const bore_camera camera = camera_at(3);
  const size_t count = trials(200);
  size_t held = 0, near = 0;
  for (uint64_t seed = 0; seed < count; seed++) {
    const bore_pose truth = bore_sim_lidar_mount(seed);
    bore_vec3 points_m[PAIRS];
    bore_vec2 picked[PAIRS];
    bore_sim_picked_pairs(&camera, truth, seed, PAIRS, points_m, picked);
    bore_lidar_result result;
    assert_int_equal(
        bore_calibrate_lidar_pairs(view_of(points_m, PAIRS), picked, &camera, NULL, &result),
        BORE_OK);
    held += region_holds_truth(result.camera_from_lidar, &result.uncertainty.covariance, truth);
    near += translation_error_m(result.camera_from_lidar, truth) < 0.01 &&
            rotation_error_rad(result.camera_from_lidar, truth) < 0.2 * DEGREE;
  }
  assert_share(held, count, 0.9, 0.98);
  assert_share(near, count, 0.9, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_street_corrects_the_guess),
      cmocka_unit_test(so_does_one_through_a_fisheye),
      cmocka_unit_test(the_order_and_the_frame_of_the_points_do_not_matter),
      cmocka_unit_test(what_cannot_match_is_refused),
      cmocka_unit_test(neighbours_follow_the_rings_all_the_way_round),
      cmocka_unit_test(picked_pairs_find_the_mount_and_their_region_holds_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
