#include "detect/refine.h"

#include "math/quantile.h"
#include "math/vec2.h"

// A finger, a glint or a mark in the window shows as more asymmetry than the image's other corners
// have. A smaller window may be clear of it.
static bool clear_up(const bore_sight *sight, const bore_grid *rough, double usual,
                     bore_corner *corner) {
  if (corner->asymmetry < fmax(0.1, 3 * usual)) return true;
  bore_corner closer = *corner;
  bore_perspective around;
  if (bore_grid_corner_perspective(rough, corner->place, &around) &&
      bore_refine_corner(sight, &around, 0.5, &closer) && closer.asymmetry < corner->asymmetry) {
    *corner = closer;
  }
  return corner->asymmetry < fmax(0.22, 3 * usual);
}

bool bore_refine_grid(bore_work *work, const bore_sight *sight, const bore_grid *rough,
                      bore_placement placement, bore_grid *fine) {
  bore_corner *corners = BORE_NEW(work->arena, bore_corner, rough->count);
  double *asymmetries = BORE_NEW(work->arena, double, rough->count);
  if (!corners || !asymmetries) return false;
  size_t count = 0;
  for (size_t i = 0; i < rough->count; i++) {
    bore_corner corner = rough->corners[i];
    bore_perspective around;
    if (bore_board_has_corner(rough->board, bore_place_corner(placement, corner.place)) &&
        bore_grid_corner_perspective(rough, corner.place, &around) &&
        bore_refine_corner(sight, &around, 1, &corner)) {
      asymmetries[count] = corner.asymmetry;
      corners[count++] = corner;
    }
  }
  const double usual = count > 0 ? bore_quantile(asymmetries, count, 0.5) : 0;
  bore_grid_clear(fine);
  for (size_t i = 0; i < count; i++) {
    if (clear_up(sight, rough, usual, &corners[i])) bore_grid_add(fine, corners[i]);
  }
  return true;
}

// The second derivative by length of the line of corners along `step`, near the corner.
static bore_vec2 bend_at(const bore_grid *grid, bore_place place, bore_place step) {
  static const int middles[] = {0, 1, -1};
  for (int i = 0; i < 3; i++) {
    const int column = place.column + middles[i] * step.column,
              row = place.row + middles[i] * step.row;
    const bore_corner *before = bore_grid_at(grid, column - step.column, row - step.row);
    const bore_corner *middle = bore_grid_at(grid, column, row);
    const bore_corner *after = bore_grid_at(grid, column + step.column, row + step.row);
    if (!before || !middle || !after) continue;
    const bore_vec2 in = bore_vec2_sub(middle->pixel, before->pixel),
                    out = bore_vec2_sub(after->pixel, middle->pixel);
    const double first = bore_vec2_norm(in), second = bore_vec2_norm(out);
    const bore_vec2 turn = bore_vec2_add(bore_vec2_scale(1 / second, out), -1 / first, in);
    return bore_vec2_scale(2 / (first + second), turn);
  }
  return (bore_vec2){0, 0};
}

bore_vec2 bore_unbend_corner(const bore_grid *grid, const bore_corner *corner) {
  bore_vec2 pixel = corner->pixel;
  const bore_vec2 bends[] = {bend_at(grid, corner->place, (bore_place){1, 0}),
                             bend_at(grid, corner->place, (bore_place){0, 1})};
  const bore_vec2 *along = corner->edges;
  for (int k = 0; k < 2; k++) {
    // At a distance s an edge is bend s^2 / 2 aside, and the window's mean of s^2 is a fifth of its
    // reach squared. Moving one edge back slides the corner along the other.
    const double mean_square = 0.2 * (along[k].x * along[k].x + along[k].y * along[k].y);
    const double aside = bore_vec2_cross(along[k], bends[k]) * mean_square / 2;
    pixel = bore_vec2_add(pixel, -aside / bore_vec2_cross(along[k], along[1 - k]), along[1 - k]);
  }
  return pixel;
}
