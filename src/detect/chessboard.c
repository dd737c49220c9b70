#include <stdlib.h>

#include "base/status.h"
#include "detect/identify.h"
#include "math/vec2.h"

// Fewer corners than this are no evidence of a board.
enum { FEWEST_CORNERS = 9 };

static float sample_near(const bore_sight *sight, const bore_perspective *perspective,
                         bore_vec2 offset) {
  const double area = bore_vec2_cross(perspective->by_column, perspective->by_row);
  const bore_plane *plane = bore_sight_plane(sight, sqrt(area), 16);
  return bore_plane_sample(
      plane, bore_plane_from_image(plane, bore_perspective_apply(perspective, offset)));
}

// The step in brightness across the grid's line that leaves a corner along `out`, so many units
// from it, as a share of what the pattern would give there if it had no further corner.
static float step_at(const bore_sight *sight, const bore_perspective *perspective,
                     const bore_corner *corner, bore_vec2 out, double units) {
  const bore_vec2 at = bore_vec2_scale(units, out), aside = bore_vec2_turn(out);
  const float step = sample_near(sight, perspective, bore_vec2_add(at, -0.35, aside)) -
                     sample_near(sight, perspective, bore_vec2_add(at, 0.35, aside));
  const bool is_black_clockwise = bore_grid_cell_is_black(corner->place) == (out.y == 0);
  return (is_black_clockwise ? step : -step) / corner->contrast;
}

// Whether the pattern ends so many units beyond the last line of corners in the direction `out`:
// its squares are seen almost that far, and just past them all is white. What hides a part of the
// board would have to be white, and to lie along that very line.
static bool ends_at(const bore_sight *sight, const bore_grid *grid, int last, bore_vec2 out,
                    double units) {
  int for_it = 0;
  for (const bore_corner *corner = grid->corners; corner < grid->corners + grid->count; corner++) {
    const int line = out.x != 0 ? corner->place.column : corner->place.row;
    if ((line - last) * (out.x + out.y) > 0) return false;
    bore_perspective around;
    if (line != last || !bore_grid_corner_perspective(grid, corner->place, &around)) continue;
    const float inside = step_at(sight, &around, corner, out, units - 0.13);
    const float outside = step_at(sight, &around, corner, out, units + 0.13);
    const float margin = sample_near(sight, &around, bore_vec2_scale(units + 0.13, out)) -
                         sample_near(sight, &around, (bore_vec2){0, 0});
    if (fabsf(outside) > 0.3F || inside < 0.6F || margin < 0) return false;
    for_it += !isnan(inside + outside + margin);
  }
  return for_it >= 3;
}

// Whether most of the next line of corners would lie beyond the image, or at its very rim.
static bool runs_out(const bore_sight *sight, const bore_grid *grid, int last, bore_vec2 out) {
  const bore_plane *image = sight->pyramid.levels;
  int balance = 0;
  for (const bore_corner *corner = grid->corners; corner < grid->corners + grid->count; corner++) {
    bore_perspective around;
    if ((out.x != 0 ? corner->place.column : corner->place.row) != last ||
        !bore_grid_corner_perspective(grid, corner->place, &around)) {
      continue;
    }
    const bore_vec2 beyond = bore_perspective_apply(&around, bore_vec2_scale(1.3, out));
    balance += isnan(bore_plane_sample(image, beyond)) ? 1 : -1;
  }
  return balance >= 0;
}

// What lies beyond one side of a grid.
typedef enum { UNKNOWN, BOARD_ENDS, IMAGE_ENDS } side;

// Outer squares are printed whole, or cut to half.
static side side_beyond(const bore_sight *sight, const bore_grid *grid, int last, bore_vec2 out) {
  if (ends_at(sight, grid, last, out, 1) || ends_at(sight, grid, last, out, 0.5)) return BOARD_ENDS;
  return runs_out(sight, grid, last, out) ? IMAGE_ENDS : UNKNOWN;
}

// Where a thin margin meets a dark background, the outer squares' own corners look much like inner
// ones. They are lopsided, though, and along a true line of corners most are not.
static bool is_true_line(const bore_grid *grid, bore_place from, bore_place to, float bar) {
  int count = 0, lopsided = 0;
  for (int row = from.row; row <= to.row; row++) {
    for (int column = from.column; column <= to.column; column++) {
      const bore_corner *corner = bore_grid_at(grid, column, row);
      count += corner != NULL;
      lopsided += corner && corner->asymmetry > bar;
    }
  }
  return 3 * lopsided <= 2 * count;
}

static bore_extent true_extent(const bore_grid *grid) {
  float sum = 0;
  for (size_t i = 0; i < grid->count; i++) sum += grid->corners[i].asymmetry;
  const float bar = fmaxf(0.2F, 2 * sum / (float)grid->count);
  const bore_extent all = bore_grid_extent(grid);
  const bore_place top_right = {all.high.column, all.low.row},
                   bottom_left = {all.low.column, all.high.row};
  return (bore_extent){{all.low.column + !is_true_line(grid, all.low, bottom_left, bar),
                        all.low.row + !is_true_line(grid, all.low, top_right, bar)},
                       {all.high.column - !is_true_line(grid, top_right, all.high, bar),
                        all.high.row - !is_true_line(grid, bottom_left, all.high, bar)}};
}

// One direction of the grid.
typedef struct {
  int low, high;
  side before, after;
} span;

static int lines_of(span of) {
  return of.high - of.low + 1;
}

// The first of the board's lines as the grid counts them, if the board has so many. Returns how
// many answers there are: 0, 1, or 2 for more.
//
// A sheet of paper on the board can pass for its end. So lines may be missing only where the image
// ends, which explains them.
static int align_span(span seen, int lines, int *first) {
  *first = seen.after == BOARD_ENDS ? seen.high - lines + 1 : seen.low;
  if (lines_of(seen) >= lines) return lines_of(seen) == lines;
  if (seen.before == BOARD_ENDS && seen.after == BOARD_ENDS) return 0;
  const bool is_anchored = seen.before == BOARD_ENDS || seen.after == BOARD_ENDS;
  return is_anchored && (seen.before == IMAGE_ENDS || seen.after == IMAGE_ENDS) ? 1 : 2;
}

// Of the turns that lay the extent on the board, the one that follows the rule in detect.h.
static bore_placement choose_turn(const bore_grid *grid, bore_extent whole) {
  const bore_lattice lattice = bore_board_lattice(grid->board);
  bore_vec2 along = {0, 0};  // The mean direction of the columns' count, in the image.
  for (const bore_corner *corner = grid->corners; corner < grid->corners + grid->count; corner++) {
    const bore_corner *next = bore_grid_at(grid, corner->place.column + 1, corner->place.row);
    if (next) along = bore_vec2_add(along, 1, bore_vec2_sub(next->pixel, corner->pixel));
  }
  along = bore_vec2_scale(1 / bore_vec2_norm(along), along);
  bore_placement best = {0};
  double most = -INFINITY;
  for (int turns = 0; turns < 4; turns++, along = bore_vec2_scale(-1, bore_vec2_turn(along))) {
    bore_placement turned = {.turns = turns};
    const bore_place a = bore_place_corner(turned, whole.low),
                     b = bore_place_corner(turned, whole.high);
    if (abs(a.column - b.column) + 1 != lattice.columns) continue;
    turned.shift = (bore_place){-(a.column < b.column ? a.column : b.column),
                                -(a.row < b.row ? a.row : b.row)};
    const bool keeps_colours =
        bore_board_cell_is_black(grid->board, bore_place_cell(turned, (bore_place){0, 0}));
    const double merit = 3 * keeps_colours + along.x;
    if (merit > most) best = turned;
    most = fmax(most, merit);
  }
  return best;
}

static void explain(const bore_grid *grid, span across, span down, bool could_fit,
                    bore_detect_result *result) {
  const int columns = (int)grid->board->columns, rows = (int)grid->board->rows;
  const bool is_turned = (lines_of(across) > lines_of(down)) != (columns > rows);
  const int seen_columns = lines_of(is_turned ? down : across),
            seen_rows = lines_of(is_turned ? across : down);
  const bool is_full = grid->count >= (size_t)seen_columns * (size_t)seen_rows;
  const bool counts_squares = is_full && seen_columns == columns - 1 && seen_rows == rows - 1;
  result->is_other_board = counts_squares || !could_fit;
  bore_reason_append(&result->miss, "saw a grid of %dx%d inner corners, and the board has %dx%d; ",
                     seen_columns, seen_rows, columns, rows);
  if (counts_squares) {
    bore_reason_append(
        &result->miss,
        "count the corners where four squares meet, and not the squares: chessboard:%dx%d",
        seen_columns, seen_rows);
  } else if (could_fit) {
    bore_reason_append(&result->miss,
                       "uncover it, and keep two edges that meet in view with their white margin");
  } else {
    bore_reason_append(&result->miss,
                       "check its size, counting the corners where four squares meet");
  }
}

bool bore_identify_chessboard(const bore_sight *sight, const bore_grid *grid,
                              bore_placement *placement, bore_detect_result *result) {
  if (grid->count < FEWEST_CORNERS) return false;
  const bore_extent seen = true_extent(grid);
  const int sides[] = {(int)grid->board->columns, (int)grid->board->rows};
  span across = {.low = seen.low.column, .high = seen.high.column};
  span down = {.low = seen.low.row, .high = seen.high.row};
  const bool is_whole = lines_of(across) + lines_of(down) == sides[0] + sides[1] &&
                        (lines_of(across) == sides[0] || lines_of(across) == sides[1]);
  if (!is_whole) {
    across.before = side_beyond(sight, grid, across.low, (bore_vec2){-1, 0});
    across.after = side_beyond(sight, grid, across.high, (bore_vec2){1, 0});
    down.before = side_beyond(sight, grid, down.low, (bore_vec2){0, -1});
    down.after = side_beyond(sight, grid, down.high, (bore_vec2){0, 1});
  }
  int answers = 0;
  bore_extent whole = seen;
  for (int k = 0; k < (sides[0] == sides[1] ? 1 : 2); k++) {
    bore_place low;
    const int ways =
        align_span(across, sides[k], &low.column) * align_span(down, sides[1 - k], &low.row);
    if (ways == 1)
      whole = (bore_extent){low, {low.column + sides[k] - 1, low.row + sides[1 - k] - 1}};
    answers += ways;
  }
  if (answers == 1) {
    *placement = choose_turn(grid, whole);
  } else {
    explain(grid, across, down, answers > 1, result);
  }
  return answers == 1;
}
