#include "calib/lidar/panorama.h"

#include "base/lanes.h"

static const float SAME_RAY_RAD = 3e-4F;  // Nearer than this is a second echo, not a neighbour.

#define UNROLLED _Pragma("GCC unroll 4")

// Each lane has the nearest on each side among the returns that it has seen.
typedef struct {
  float azimuth, elevation;
  bore_floats squares[BORE_SIDES];
  bore_ints next[BORE_SIDES];
} search;

// A side is a narrow wedge, so that a ring which ends does not go on into the one above.
BORE_INLINE void look_at(const bore_panorama *view, uint32_t begin, uint32_t end, float turn_rad,
                         search *best) {
  for (uint32_t first = begin; first < end; first += BORE_LANES) {
    const bore_ints numbers = (int32_t)first + bore_lane_numbers();
    const bore_floats left = bore_load(view->azimuths + first) + turn_rad - best->azimuth;
    const bore_floats up = bore_load(view->elevations + first) - best->elevation;
    const bore_floats square = left * left + up * up;
    const bore_ints counts = (numbers < (int32_t)end) & (square >= SAME_RAY_RAD * SAME_RAY_RAD);
    const bore_ints is_beside = counts & (bore_abs(up) < 0.4F * bore_abs(left));
    const bore_ints is_over = counts & (bore_abs(left) <= bore_abs(up));
    const bore_ints is_on[BORE_SIDES] = {is_beside & (left > 0), is_beside & (left < 0),
                                         is_over & (up > 0), is_over & (up < 0)};
    UNROLLED for (int side = 0; side < BORE_SIDES; side++) {
      const bore_ints is_nearer = is_on[side] & (square < best->squares[side]);
      best->squares[side] = bore_select(is_nearer, square, best->squares[side]);
      best->next[side] = bore_select_ints(is_nearer, numbers, best->next[side]);
    }
  }
}

// The columns from `first` to `last` of a row, which may reach across the seam behind the sensor.
BORE_INLINE void look_along(const bore_panorama *view, int row, int first, int last, search *best) {
  if (row < 0 || row >= view->rows) return;
  const uint32_t *starts = view->starts + (ptrdiff_t)row * view->columns;
  const int columns = view->columns;
  const float turn = (float)(2 * M_PI);
  if (first < 0) look_at(view, starts[first + columns], starts[columns], -turn, best);
  if (last >= columns) look_at(view, starts[0], starts[last + 1 - columns], turn, best);
  look_at(view, starts[first < 0 ? 0 : first], starts[last < columns ? last + 1 : columns], 0,
          best);
}

BORE_INLINE bool is_open(const search *best, bore_side side, float seen_rad) {
  return bore_mask_bits(best->squares[side] <= seen_rad * seen_rad) == 0;
}

// Widens a box of cells, along each axis for as long as a nearer neighbour may lie outside it.
BORE_INLINE void look_around(const bore_panorama *view, search *best) {
  const int row = bore_panorama_row(view, best->elevation);
  const int column = bore_panorama_column(view, best->azimuth);
  for (int up = -1; up <= 1; up++) look_along(view, row + up, column - 1, column + 1, best);
  for (int step = 2;; step++) {
    const float seen_rad = (float)(step - 1) * view->cell_rad;
    const bool above = is_open(best, BORE_ABOVE, seen_rad);
    const bool below = is_open(best, BORE_BELOW, seen_rad);
    const bool beside = is_open(best, BORE_LEFT, seen_rad) || is_open(best, BORE_RIGHT, seen_rad);
    if (!above && !below && !beside) return;
    if (above) look_along(view, row + step, column - 1, column + 1, best);
    if (below) look_along(view, row - step, column - 1, column + 1, best);
    if (!beside || (step & (step - 1)) != 0) continue;
    for (int up = -1; up <= 1; up++) {
      look_along(view, row + up, column - 2 * step, column + 2 * step, best);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_link_returns)(void *panorama, bore_chunk chunk) {
  const bore_panorama *view = panorama;
  for (size_t i = chunk.begin; i < chunk.end; i++) {
    search best;
    best.azimuth = view->azimuths[i];
    best.elevation = view->elevations[i];
    UNROLLED for (int side = 0; side < BORE_SIDES; side++) {
      best.squares[side] = bore_splat((float)(BORE_NEIGHBOUR_REACH_RAD * BORE_NEIGHBOUR_REACH_RAD));
      best.next[side] = (bore_ints){0} + (int32_t)BORE_NO_RETURN;
    }
    look_around(view, &best);
    UNROLLED for (int side = 0; side < BORE_SIDES; side++) {
      int32_t next[BORE_LANES];
      bore_store_ints(next, best.next[side]);
      const bore_ints is_nearest = best.squares[side] == bore_min_of_lanes(best.squares[side]);
      view->returns[i].next[side] = (uint32_t)next[__builtin_ctz(bore_mask_bits(is_nearest))];
    }
  }
}
