#include <boresight/calibrate_lidar.h>
#include <boresight/sim_lidar.h>
#include <stdlib.h>

#include "calib/lidar/board_fit.h"
#include "math/pose.h"
#include "support/check.h"

enum { MOST_SCENES = 8, RINGS = 16, COLUMNS = 1800, CORNERS = 48 };

static const bore_board BOARD = {
    .kind = BORE_BOARD_CHESSBOARD, .columns = 8, .rows = 6, .square_m = 0.09};

typedef struct {
  bore_pose camera_from_lidar;
  bore_board_scene scenes[MOST_SCENES];
  size_t count;
} session;

static float scans[MOST_SCENES][3 * RINGS * COLUMNS];

static void see_board(bore_pose camera_from_board, const bore_board *described, bore_random *random,
                      bore_board_scene *scene) {
  bore_camera camera = {.fx = 900, .fy = 900, .cx = 640, .cy = 480};
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  uint32_t ids[CORNERS];
  bore_vec2 pixels[CORNERS];
  for (uint32_t id = 0; id < CORNERS; id++) {
    ids[id] = id;
    const bore_vec3 corner_m = bore_pose_apply(camera_from_board, bore_board_corner(&BOARD, id));
    assert_true(bore_camera_project(&camera, corner_m, &pixels[id], NULL));
    pixels[id].x += 0.2 * bore_random_normal(random);
    pixels[id].y += 0.2 * bore_random_normal(random);
  }
  const bore_view view = {.count = CORNERS, .ids = ids, .pixels = pixels};
  assert_int_equal(bore_board_scene_locate(&camera, described, &view, scene, NULL), BORE_OK);
}

static session record(size_t count, double tilt_rad, size_t columns, const bore_board *described,
                      uint64_t seed) {
  session taken = {.camera_from_lidar = bore_sim_lidar_mount(seed), .count = count};
  const bore_pose world_from_lidar = bore_pose_from_translation((bore_vec3){-1.2, 0, 1.2});
  bore_spinning_lidar lidar = bore_sim_lidar(RINGS);
  lidar.columns = columns;
  bore_random random = {seed};
  for (size_t i = 0; i < count; i++) {
    const bore_pose lidar_from_board = bore_sim_held_board(&BOARD, tilt_rad, i, seed);
    const bore_stage stage = {{BORE_SCENE_ROOM, seed},
                              &BOARD,
                              bore_pose_compose(world_from_lidar, lidar_from_board),
                              true};
    const size_t points =
        bore_sim_sweep(&stage, lidar, world_from_lidar, bore_random_bits(&random), scans[i], NULL);
    taken.scenes[i].points = bore_points_from_floats(scans[i], points);
    see_board(bore_pose_compose(taken.camera_from_lidar, lidar_from_board), described, &random,
              &taken.scenes[i]);
  }
  return taken;
}

static bore_status calibrate(const session *taken, bool *used, bore_lidar_result *result) {
  return bore_calibrate_lidar_board(taken->scenes, taken->count, &BOARD, NULL, used, result);
}

static void sixteen_rings_find_the_mount_with_no_guess(void **state) {
  for (uint64_t seed = 0; seed < 2; seed++) {
    const session taken = record(8, 0.5, COLUMNS, &BOARD, seed);
    bore_lidar_result result;
    assert_int_equal(calibrate(&taken, NULL, &result), BORE_OK);
    assert_pose_near(result.camera_from_lidar, taken.camera_from_lidar, 0.01, 0.2 * DEGREE);
    assert_near(result.rmse_m, 0.015, 0.002);
  }
}

static void the_region_holds_the_truth(void **state) {
  const size_t count = trials(50);
  size_t held = 0;
  for (uint64_t seed = 0; seed < count; seed++) {
    const session taken = record(5, 0.5, 360, &BOARD, seed);
    bore_lidar_result result;
    assert_int_equal(calibrate(&taken, NULL, &result), BORE_OK);
    held += region_holds_truth(result.camera_from_lidar, &result.uncertainty.covariance,
                               taken.camera_from_lidar);
  }
  assert_share(held, count, 0.9, 0.98);
}

static void parallel_boards_leave_three_directions_free(void **state) {
  const session taken = record(5, 0, 900, &BOARD, 1);
  bore_lidar_result result;
  assert_int_equal(calibrate(&taken, NULL, &result), BORE_UNDERDETERMINED);
  assert_int_equal(result.uncertainty.unobservable_count, 3);
  assert_near(result.uncertainty.unobservable[2].axis.z, 1, 0.01);
}

static void a_board_that_moved_is_left_out(void **state) {
  session taken = record(7, 0.5, 900, &BOARD, 2);
  taken.scenes[3].camera_from_board.translation.z += 0.05;
  bool used[MOST_SCENES];
  bore_lidar_result result;
  assert_int_equal(calibrate(&taken, used, &result), BORE_OK);
  assert_true(!used[3] && result.scenes_used == 6);
  assert_pose_near(result.camera_from_lidar, taken.camera_from_lidar, 0.01, 0.2 * DEGREE);
}

static void scans_with_the_wrong_images_are_refused(void **state) {
  for (uint64_t seed = 0; seed < 4; seed++) {
    session taken = record(6, 0.5, 450, &BOARD, seed);
    const bore_points first = taken.scenes[0].points;
    for (size_t i = 0; i < 6; i++)
      taken.scenes[i].points = i < 5 ? taken.scenes[i + 1].points : first;
    bore_lidar_result result;
    assert_int_equal(calibrate(&taken, NULL, &result), BORE_INCONSISTENT);
  }
}

static void a_slight_misprint_does_not_move_the_mount(void **state) {
  bore_board described = BOARD;
  described.square_m /= 1.01;
  const session taken = record(8, 0.5, 900, &described, 3);
  bore_lidar_result result;
  assert_int_equal(bore_calibrate_lidar_board(taken.scenes, 8, &described, NULL, NULL, &result),
                   BORE_OK);
  assert_pose_near(result.camera_from_lidar, taken.camera_from_lidar, 0.01, 0.2 * DEGREE);
}

static void a_wrong_square_size_is_named(void **state) {
  bore_board described = BOARD;
  described.square_m /= 1.05;
  const session taken = record(8, 0.5, 900, &described, 3);
  bore_lidar_result result;
  assert_int_equal(bore_calibrate_lidar_board(taken.scenes, 8, &described, NULL, NULL, &result),
                   BORE_INCONSISTENT);
  assert_contains(result.reason.text, "1.05");
}

static void an_empty_scan_has_no_board(void **state) {
  session taken = record(1, 0.5, 10, &BOARD, 0);
  taken.scenes[0].points.count = 0;
  bore_lidar_result result;
  assert_int_equal(calibrate(&taken, NULL, &result), BORE_INCONSISTENT);
  assert_contains(result.reason.text, "no scan shows");
}

static void the_gradient_is_that_of_the_cost(void **state) {
  enum { SIZE = 17 };
  bore_random random = {5};
  bore_panel panel = {.plane = {{0.1, 0.2, 0.4}, {{{3, 1, 0}, {1, 2, 0}, {0, 0, 4}}}, 0.5},
                      .rim_count = 4};
  bore_rim_role roles[1][BORE_MOST_RIMS];
  for (uint8_t i = 0; i < 4; i++) {
    panel.rims[i].middle_m = random_vec3(&random, 1);
    roles[0][i] = (bore_rim_role){i, 0.3};
  }
  static bore_board_sighting sighting;
  sighting.camera_from_board = random_pose(&random, 3);
  sighting.panel = &panel;
  for (int k = 0; k < 6; k++) sighting.information.m[k][k] = 2;
  const bore_board_sighting *list = &sighting;
  bore_board_fit fit = {&list, 1, {0.8, 0.6}, true, roles};
  const bore_problem problem = bore_board_problem(&fit);
  bore_board_state *at = calloc(1, problem.state_bytes), *moved = malloc(problem.state_bytes);
  at->camera_from_lidar = random_pose(&random, 0.3);
  at->camera_from_board[0] = sighting.camera_from_board;
  at->scale = 1.1;

  double gradient[SIZE], unused[SIZE], information[2 * SIZE * SIZE];
  problem.linearize(&fit, at, &(bore_normal_equations){0, gradient, information});
  for (size_t k = 0; k < SIZE; k++) {
    bore_normal_equations ends[2] = {{0, unused, information}, {0, unused, information}};
    for (int end = 0; end < 2; end++) {
      double step[SIZE] = {0};
      step[k] = end ? 1e-6 : -1e-6;
      problem.retract(&fit, at, step, moved);
      problem.linearize(&fit, moved, &ends[end]);
    }
    assert_near((ends[1].cost - ends[0].cost) / 4e-6, gradient[k], 1e-5 * (1 + fabs(gradient[k])));
  }
  free(at);
  free(moved);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sixteen_rings_find_the_mount_with_no_guess),
      cmocka_unit_test(the_region_holds_the_truth),
      cmocka_unit_test(parallel_boards_leave_three_directions_free),
      cmocka_unit_test(a_board_that_moved_is_left_out),
      cmocka_unit_test(scans_with_the_wrong_images_are_refused),
      cmocka_unit_test(a_slight_misprint_does_not_move_the_mount),
      cmocka_unit_test(a_wrong_square_size_is_named),
      cmocka_unit_test(an_empty_scan_has_no_board),
      cmocka_unit_test(the_gradient_is_that_of_the_cost),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
