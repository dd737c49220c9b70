#include "detect/grid.h"

#include <limits.h>

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/vec2.h"

enum { SPARE_LINES = 12, FITTED_LINES = 3 };

bool bore_grid_create(bore_grid *grid, const bore_board *board, bore_arena *arena) {
  const bore_lattice lattice = bore_board_lattice(board);
  const int reach = (lattice.columns > lattice.rows ? lattice.columns : lattice.rows) + SPARE_LINES;
  const size_t side = 2 * (size_t)reach + 1;
  const int last_line = reach + 2;  // Cells just beyond the room have a perspective too.
  int32_t *slots = BORE_NEW_ZEROS(arena, int32_t, side * side);
  double *lines = BORE_NEW(arena, double, 2 * (size_t)last_line + 1);
  bore_corner *corners = BORE_NEW(arena, bore_corner, side * side);
  if (!slots || !lines || !corners) return false;
  const double unit_m = board->kind == BORE_BOARD_APRILGRID ? fmin(board->square_m, board->marker_m)
                                                            : board->square_m;
  *grid = (bore_grid){board, reach, corners, 0, slots + side * side / 2, lines + last_line, unit_m};
  for (int i = -last_line; i <= last_line; i++)
    grid->lines[i] = bore_board_line_m(board, i) / unit_m;
  return true;
}

void bore_grid_clear(bore_grid *grid) {
  while (grid->count > 0) *bore_grid_slot(grid, grid->corners[--grid->count].place) = 0;
}

void bore_grid_add(bore_grid *grid, bore_corner corner) {
  grid->corners[grid->count++] = corner;
  *bore_grid_slot(grid, corner.place) = (int32_t)grid->count;
}

int bore_grid_cell_corners(const bore_grid *grid, bore_place cell) {
  int count = 0;
  for (int i = 0; i < 4; i++)
    count += bore_grid_at(grid, cell.column + i % 2, cell.row + i / 2) != NULL;
  return count;
}

bore_extent bore_grid_extent(const bore_grid *grid) {
  bore_extent extent = {{INT_MAX, INT_MAX}, {INT_MIN, INT_MIN}};
  for (size_t i = 0; i < grid->count; i++) {
    const bore_place cell = grid->corners[i].place;
    if (bore_grid_cell_corners(grid, cell) < 4) continue;
    if (cell.column < extent.low.column) extent.low.column = cell.column;
    if (cell.row < extent.low.row) extent.low.row = cell.row;
    if (cell.column >= extent.high.column) extent.high.column = cell.column + 1;
    if (cell.row >= extent.high.row) extent.high.row = cell.row + 1;
  }
  return extent;
}

bore_vec2 bore_perspective_apply(const bore_perspective *perspective, bore_vec2 offset) {
  const double depth = 1 + perspective->receding.x * offset.x + perspective->receding.y * offset.y;
  const bore_vec2 across =
      bore_vec2_add(perspective->pixel, offset.x / depth, perspective->by_column);
  return bore_vec2_add(across, offset.y / depth, perspective->by_row);
}

// The weighted sums of q q' for q = (u, v, 1) on the board, times 1, x, y and x x + y y of the
// pixel. They hold the normal equations of a homography.
enum { PLAIN, TIMES_X, TIMES_Y, TIMES_SQUARE, FACTORS };

typedef struct {
  double sums[3][3][FACTORS];  // The lower triangle.
  bore_vec2 origin;            // Of the pixels: the first one's.
  int count;
} moments;

static void add_corner(moments *to, bore_vec2 offset, bore_vec2 pixel) {
  if (to->count++ == 0) to->origin = pixel;
  const bore_vec2 p = bore_vec2_sub(pixel, to->origin);
  const double q[] = {offset.x, offset.y, 1};
  const double farness = 0.25 + offset.x * offset.x + offset.y * offset.y;
  const double weight = 1 / (farness * farness);
  const double factors[] = {weight, weight * p.x, weight * p.y, weight * (p.x * p.x + p.y * p.y)};
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j <= i; j++) {
      for (int f = 0; f < FACTORS; f++) to->sums[i][j][f] += q[i] * q[j] * factors[f];
    }
  }
}

static double moment(const moments *of, int i, int j, int factor) {
  return i > j ? of->sums[i][j][factor] : of->sums[j][i][factor];
}

// Solves x (1 + g u + h v) = a . q, and y likewise with b, for a, b, g and h.
static bool solve(const moments *of, bore_perspective *found) {
  double normal[8][8] = {{0}}, h[8] = {0};
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j <= i; j++) normal[i][j] = normal[3 + i][3 + j] = moment(of, i, j, PLAIN);
    h[i] = moment(of, i, 2, TIMES_X);
    h[3 + i] = moment(of, i, 2, TIMES_Y);
  }
  for (int i = 0; i < 2; i++) {
    for (int j = 0; j < 3; j++) {
      normal[6 + i][j] = -moment(of, i, j, TIMES_X);
      normal[6 + i][3 + j] = -moment(of, i, j, TIMES_Y);
    }
    for (int j = 0; j <= i; j++) normal[6 + i][6 + j] = moment(of, i, j, TIMES_SQUARE);
    h[6 + i] = -moment(of, i, 2, TIMES_SQUARE);
    normal[6 + i][6 + i] += 4 * moment(of, 2, 2, PLAIN);  // No perspective without evidence.
  }
  if (of->count < 4 || !bore_cholesky_factor(8, &normal[0][0])) return false;
  bore_cholesky_solve(8, &normal[0][0], h);
  const bore_vec2 pixel = {h[2], h[5]};
  *found = (bore_perspective){bore_vec2_add(of->origin, 1, pixel),
                              bore_vec2_add((bore_vec2){h[0], h[3]}, -h[6], pixel),
                              bore_vec2_add((bore_vec2){h[1], h[4]}, -h[7], pixel),
                              {h[6], h[7]}};
  return bore_vec2_cross(found->by_column, found->by_row) > 1;
}

// At the middle between two places, which are the same or a cell's opposite corners.
static bool fit(const bore_grid *grid, bore_place low, bore_place high, bore_perspective *found) {
  const double *lines = grid->lines;
  const bore_vec2 middle = {(lines[low.column] + lines[high.column]) / 2,
                            (lines[low.row] + lines[high.row]) / 2};
  moments sums = {0};
  for (int row = high.row - FITTED_LINES; row <= low.row + FITTED_LINES; row++) {
    for (int column = high.column - FITTED_LINES; column <= low.column + FITTED_LINES; column++) {
      const bore_corner *corner = bore_grid_at(grid, column, row);
      if (!corner) continue;
      add_corner(&sums, bore_vec2_sub((bore_vec2){lines[column], lines[row]}, middle),
                 corner->pixel);
    }
  }
  return solve(&sums, found);
}

bool bore_grid_corner_perspective(const bore_grid *grid, bore_place corner,
                                  bore_perspective *found) {
  return fit(grid, corner, corner, found);
}

bool bore_grid_cell_perspective(const bore_grid *grid, bore_place cell, bore_perspective *found) {
  return fit(grid, cell, (bore_place){cell.column + 1, cell.row + 1}, found);
}

bore_place bore_place_corner(bore_placement placement, bore_place corner) {
  for (int i = 0; i < placement.turns; i++) corner = (bore_place){-corner.row, corner.column};
  return (bore_place){corner.column + placement.shift.column, corner.row + placement.shift.row};
}

bore_place bore_place_cell(bore_placement placement, bore_place cell) {
  for (int i = 0; i < placement.turns; i++) cell = (bore_place){-cell.row - 1, cell.column};
  return (bore_place){cell.column + placement.shift.column, cell.row + placement.shift.row};
}

bool bore_board_has_corner(const bore_board *board, bore_place corner) {
  const bore_lattice lattice = bore_board_lattice(board);
  return corner.column >= 0 && corner.column < lattice.columns && corner.row >= 0 &&
         corner.row < lattice.rows;
}

size_t bore_grid_count_on_board(const bore_grid *grid, bore_placement placement) {
  size_t count = 0;
  for (size_t i = 0; i < grid->count; i++) {
    count +=
        bore_board_has_corner(grid->board, bore_place_corner(placement, grid->corners[i].place));
  }
  return count;
}
