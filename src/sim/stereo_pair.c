// A stereo pair, and the poses at which a careful person would hold a board before it.
#include <boresight/sim_board.h>

#include "base/random.h"
#include "board/pattern.h"
#include "math/mat3.h"
#include "math/vec2.h"

static bore_camera random_camera(bore_random *random) {
  bore_camera camera = {
      .lens = BORE_LENS_PINHOLE, .distortion_count = 4, .width = 640, .height = 480};
  camera.fx = bore_random_between(random, 490, 530);
  camera.fy = camera.fx * bore_random_between(random, 0.998, 1.002);
  camera.cx = bore_random_between(random, 305, 335);
  camera.cy = bore_random_between(random, 225, 255);
  camera.distortion[0] = bore_random_between(random, -0.29, -0.25);
  camera.distortion[1] = bore_random_between(random, 0.08, 0.11);
  camera.distortion[2] = bore_random_between(random, -1e-3, 1e-3);
  camera.distortion[3] = bore_random_between(random, -1e-3, 1e-3);
  bore_camera_prepare(&camera, NULL);
  return camera;
}

static bore_vec3 random_in_cube(bore_random *random, double reach) {
  const double x = bore_random_between(random, -reach, reach);
  const double y = bore_random_between(random, -reach, reach);
  return (bore_vec3){x, y, bore_random_between(random, -reach, reach)};
}

static double width_m(const bore_board *board) {
  const bore_rectangle outline = bore_board_outline(board);
  const bore_vec2 size = bore_vec2_sub(outline.high_m, outline.low_m);
  return fmax(size.x, size.y);
}

bore_stereo_pair bore_sim_stereo_pair(const bore_board *board, uint64_t seed) {
  bore_random random = {seed};
  bore_stereo_pair pair;
  for (int i = 0; i < 2; i++) pair.cameras[i] = random_camera(&random);
  pair.second_from_first.rotation = bore_rotation_from_vector(random_in_cube(&random, 0.02));
  pair.second_from_first.translation =
      bore_scale(width_m(board), bore_add(random_in_cube(&random, 0.01), (bore_vec3){-0.32, 0, 0}));
  return pair;
}

static bool is_in_view(const bore_camera *camera, const bore_board *board,
                       bore_pose camera_from_board) {
  const bore_rectangle outline = bore_board_outline(board);
  const bore_vec2 low = outline.low_m, size = bore_vec2_sub(outline.high_m, low);
  for (int row = 0; row <= 2; row++) {
    for (int column = 0; column <= 2; column++) {
      const bore_vec2 page_m = {low.x + column * size.x / 2, low.y + row * size.y / 2};
      const bore_vec3 point =
          bore_pose_apply(camera_from_board, bore_board_from_page(board, page_m));
      bore_vec2 pixel;
      if (!bore_camera_project(camera, point, &pixel, NULL) || pixel.x < 0 || pixel.y < 0 ||
          pixel.x > (double)camera->width || pixel.y > (double)camera->height) {
        return false;
      }
    }
  }
  return true;
}

bore_pose bore_sim_board_pose(const bore_stereo_pair *pair, const bore_board *board, size_t view,
                              uint64_t seed) {
  bore_random random = {seed ^ (view + 1) << 32};
  const double lean = 2.4 * (double)view, tilt = bore_random_between(&random, 0.3, M_PI / 4);
  const bore_vec3 roll = {0, 0, bore_random_between(&random, -0.3, 0.3)};
  const bore_vec3 facing = {board->kind == BORE_BOARD_APRILGRID ? M_PI : 0, 0, 0};
  const bore_mat3 upright =
      bore_mat3_multiply(bore_rotation_from_vector(roll), bore_rotation_from_vector(facing));
  const bore_mat3 tilted =
      bore_rotation_from_vector((bore_vec3){tilt * cos(lean), tilt * sin(lean), 0});
  bore_pose pose = {.rotation = bore_mat3_multiply(tilted, upright)};

  const bore_rectangle outline = bore_board_outline(board);
  const bore_vec2 middle = bore_vec2_scale(0.5, bore_vec2_add(outline.low_m, 1, outline.high_m));
  const bore_vec3 arm = bore_mat3_apply(pose.rotation, bore_board_from_page(board, middle));
  const bore_vec3 between = bore_scale(0.5, bore_pose_inverse(pair->second_from_first).translation);
  const int column = (int)(view % 3) - 1, row = (int)(view / 3 % 3) - 1;
  const double distance_m = width_m(board) * bore_random_between(&random, 1.3, 1.9);
  for (int step = 0; step < 100; step++) {  // Comes in from the image's rim, and backs away.
    const double outward = pow(0.96, step);
    const bore_vec3 ray = {0.5 * outward * column, 0.4 * outward * row, 1};
    const bore_vec3 centre = bore_add(between, bore_scale(distance_m * (1 + 0.012 * step), ray));
    pose.translation = bore_subtract(centre, arm);
    if (is_in_view(&pair->cameras[0], board, pose) &&
        is_in_view(&pair->cameras[1], board, bore_pose_compose(pair->second_from_first, pose))) {
      break;
    }
  }
  return pose;
}
