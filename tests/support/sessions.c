#include "support/sessions.h"

#include "math/pose.h"
#include "support/check.h"

void session_use_board(session *made, bore_board board) {
  made->board = board;
  for (size_t id = 0; id < bore_board_corner_count(&board); id++) {
    made->points_m[id] = bore_board_corner(&board, id);
  }
}

void session_begin(session *made, uint64_t seed) {
  made->random = (bore_random){seed};
  made->camera_count = made->view_count = made->instant_count = 0;
  session_use_board(made, (bore_board){BORE_BOARD_CHESSBOARD, 9, 6, .square_m = 0.03});
}

bore_camera ordinary_lens(void) {
  return (bore_camera){BORE_LENS_PINHOLE,
                       520,
                       523,
                       326,
                       235,
                       .distortion = {-0.26, 0.1, 0.0012, -0.0008, -0.015},
                       .distortion_count = 5,
                       .width = 640,
                       .height = 480};
}

void session_add_camera(session *made, bore_camera lens, double right_m, double yaw_rad) {
  const size_t c = made->camera_count++;
  assert_int_equal(bore_camera_prepare(&lens, NULL), BORE_OK);
  const bore_pose first_from_camera = {bore_rotation_from_vector((bore_vec3){0, yaw_rad, 0}),
                                       {right_m, 0, 0}};
  made->lenses[c] = lens;
  made->camera_from_first[c] = bore_pose_inverse(first_from_camera);
  made->noise_px[c] = 0.2;
  made->setups[c] = (bore_camera_setup){.width = lens.width, .height = lens.height};
}

bore_pose session_random_pose(session *made, size_t camera, double tilt_rad) {
  const bore_camera *lens = made->lenses + camera;
  bore_random *random = &made->random;
  const double width = (double)lens->width, height = (double)lens->height;
  bore_vec3 sight, side;
  while (!bore_camera_unproject(lens,
                                (bore_vec2){width * bore_random_between(random, 0.15, 0.85),
                                            height * bore_random_between(random, 0.15, 0.85)},
                                &sight)) {
  }
  assert_true(bore_camera_unproject(lens, (bore_vec2){lens->cx + width / 4, lens->cy}, &side));
  const bore_vec3 first_m = bore_board_corner(&made->board, 0);
  const bore_vec3 last_m =
      bore_board_corner(&made->board, bore_board_corner_count(&made->board) - 1);
  const double range_m =
      bore_distance(first_m, last_m) * side.z / side.x * bore_random_between(random, 0.45, 0.7);

  const double heading_rad = bore_random_between(random, 0, 2 * M_PI);
  const double angle_rad = tilt_rad * bore_random_between(random, 0.4, 1);
  const bore_mat3 tilt = bore_rotation_from_vector(
      (bore_vec3){angle_rad * cos(heading_rad), angle_rad * sin(heading_rad), 0});
  const bore_mat3 roll =
      bore_rotation_from_vector((bore_vec3){0, 0, bore_random_between(random, -0.6, 0.6)});
  const bore_vec3 axis = bore_unit((bore_vec3){-sight.y, sight.x, 0});
  const bore_mat3 facing = bore_rotation_from_vector(bore_scale(acos(sight.z), axis));
  const bore_mat3 rotation = bore_mat3_multiply(facing, bore_mat3_multiply(tilt, roll));
  const bore_vec3 centre_m = bore_mat3_apply(rotation, bore_scale(0.5, bore_add(first_m, last_m)));
  const bore_pose camera_from_board = {rotation,
                                       bore_subtract(bore_scale(range_m, sight), centre_m)};
  return bore_pose_compose(bore_pose_inverse(made->camera_from_first[camera]), camera_from_board);
}

void session_look(session *made, bore_pose first_from_board) {
  for (size_t c = 0; c < made->camera_count; c++) {
    assert_true(made->view_count < SESSION_VIEWS);
    const bore_camera *lens = made->lenses + c;
    const bore_pose camera_from_board =
        bore_pose_compose(made->camera_from_first[c], first_from_board);
    uint32_t *ids = made->ids[made->view_count];
    bore_vec2 *pixels = made->pixels[made->view_count];
    size_t count = 0;
    for (uint32_t id = 0; id < bore_board_corner_count(&made->board); id++) {
      bore_vec2 at;
      bore_camera_project(lens, bore_transform(&camera_from_board, made->points_m[id]), &at, NULL);
      if (!(at.x > 0 && at.y > 0 && at.x < (double)lens->width && at.y < (double)lens->height))
        continue;
      ids[count] = id;
      pixels[count].x = at.x + made->noise_px[c] * bore_random_normal(&made->random);
      pixels[count++].y = at.y + made->noise_px[c] * bore_random_normal(&made->random);
    }
    if (count < 12) continue;
    made->views[made->view_count++] = (bore_view){c, made->instant_count, count, ids, pixels, NULL};
  }
  made->instant_count++;
}

void session_wave_board(session *made, size_t count) {
  for (size_t i = 0; i < count; i++) {
    session_look(made, session_random_pose(made, i % made->camera_count, 40 * DEGREE));
  }
}

bore_status session_calibrate(const session *made, bore_calibrate_cameras_options options,
                              bore_calibrate_cameras_result *result) {
  const bore_camera_views input = {&made->board, made->setups, made->camera_count, made->views,
                                   made->view_count};
  return bore_calibrate_cameras(&input, &options, result);
}
