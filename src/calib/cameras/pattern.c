#include "calib/cameras/pattern.h"

#include "math/pose.h"
#include "pose/shape.h"

// Points that run along the rows of a square grid may be a chessboard's, and so be numbered from
// another corner.
static void find_chessboard(bore_pattern *pattern) {
  const bore_vec3 *points_m = pattern->points_m;
  const bore_vec3 along_m = bore_subtract(points_m[1], points_m[0]);
  const double square_m = bore_norm(along_m);
  size_t columns = 2;
  while (columns < pattern->count && bore_distance(bore_add(points_m[columns - 1], along_m),
                                                   points_m[columns]) < square_m / 2) {
    columns++;
  }
  if (columns >= pattern->count || pattern->count % columns != 0) return;
  const bore_board grid = {BORE_BOARD_CHESSBOARD, columns, pattern->count / columns,
                           .square_m = square_m};
  const bore_vec3 x = bore_unit(along_m),
                  y = bore_unit(bore_subtract(points_m[columns], points_m[0]));
  const bore_mat3 axes = bore_mat3_transpose(bore_mat3_from_rows(x, y, bore_cross(x, y)));
  if (!(fabs(bore_dot(x, y)) < 0.01) || bore_board_check(&grid, NULL) != BORE_OK) return;
  const bore_pose pattern_from_grid = {bore_rotation_repair(axes), points_m[0]};
  for (size_t id = 0; id < pattern->count; id++) {
    const bore_vec3 expected_m = bore_transform(&pattern_from_grid, bore_board_corner(&grid, id));
    if (bore_distance(expected_m, points_m[id]) > 0.01 * square_m) return;
  }
  pattern->numbering = grid;
  pattern->pattern_from_numbering = pattern_from_grid;
}

bool bore_pattern_init(bore_pattern *pattern, const bore_board *board, bore_arena *arena) {
  const size_t count = bore_board_corner_count(board);
  bore_vec3 *points_m = BORE_NEW(arena, bore_vec3, count);
  if (!points_m) return false;
  size_t present = 0;
  for (size_t id = 0; id < count; id++) {
    points_m[present] = bore_board_corner(board, id);
    present += bore_is_finite(points_m[present]);
  }
  const bore_shape shape = bore_shape_of(points_m, present);
  const bore_mat3 axes = bore_mat3_from_rows(shape.along, shape.across, shape.normal);
  *pattern = (bore_pattern){
      .numbering = *board,
      .pattern_from_board = {axes, bore_scale(-1, bore_mat3_apply(axes, shape.centre_m))},
      .count = count,
      .points_m = points_m,
      .radius_m = bore_norm((bore_vec3){shape.length_m, shape.width_m, shape.thickness_m}),
      .is_flat = bore_shape_is_flat(&shape),
  };
  for (size_t id = 0; id < count; id++) {
    const bore_vec3 point_m = bore_board_corner(board, id);
    points_m[id] = bore_is_finite(point_m) ? bore_transform(&pattern->pattern_from_board, point_m)
                                           : (bore_vec3){0, 0, 0};
  }
  pattern->pattern_from_numbering = pattern->pattern_from_board;
  if (board->kind == BORE_BOARD_POINTS && present == count) find_chessboard(pattern);
  return true;
}

bore_pose bore_pattern_symmetry(const bore_pattern *pattern, size_t symmetry) {
  const bore_pose moved = bore_pose_compose(pattern->pattern_from_numbering,
                                            bore_board_symmetry(&pattern->numbering, symmetry));
  return bore_pose_compose(moved, bore_pose_inverse(pattern->pattern_from_numbering));
}

bore_vec3 bore_pattern_bend(const bore_pattern *pattern, const double bends_m[BORE_BENDS],
                            size_t id) {
  const double a = pattern->points_m[id].x / pattern->radius_m;
  const double b = pattern->points_m[id].y / pattern->radius_m;
  const double heights[BORE_BOWS] = BORE_BOW_HEIGHTS(a, b);
  const double stretch_m = bends_m[BORE_BOWS], shear_m = bends_m[BORE_BOWS + 1];
  bore_vec3 move_m = {stretch_m * a + shear_m * b, shear_m * a - stretch_m * b, 0};
  for (size_t i = 0; i < BORE_BOWS; i++) move_m.z += bends_m[i] * heights[i];
  return move_m;
}

// Card bows by some parts in a thousand, and a printer's feed is off by one or two.
double bore_pattern_bend_sigma_m(const bore_pattern *pattern, size_t bend) {
  return (bend < BORE_BOWS ? 0.005 : 0.001) * pattern->radius_m;
}
