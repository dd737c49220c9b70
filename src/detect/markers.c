// Reads the markers in a grid's cells. Each says where the grid lies, and they must agree.
#include "base/sizes.h"
#include "base/status.h"
#include "detect/identify.h"
#include "math/vec2.h"

enum { MOST_CELLS_A_SIDE = 9 };  // Of bits and one ring of border.

// A cell's bits, as the grid's axes see them. False if it has no black border, or is out of view.
static bool read_bits(const bore_sight *sight, const bore_grid *grid, bore_marker_print print,
                      bore_place cell, uint64_t *code) {
  bore_perspective around;
  if (!bore_grid_cell_perspective(grid, cell, &around)) return false;
  const double bit = print.bit_m / grid->unit_m;
  const double area = bore_vec2_cross(around.by_column, around.by_row);
  const double longer = fmax(bore_vec2_norm(around.by_column), bore_vec2_norm(around.by_row));
  const bore_plane *plane = bore_sight_plane(sight, bit * area / longer, 2.5);
  const int side = print.family->side + 2;
  float bits[MOST_CELLS_A_SIDE * MOST_CELLS_A_SIDE], border[4 * MOST_CELLS_A_SIDE];
  int bit_count = 0, border_count = 0;
  float black = 0, white = 0;
  for (int row = 0; row < side; row++) {
    for (int column = 0; column < side; column++) {
      const bore_vec2 offset = {bit * (column - (side - 1) / 2.0), bit * (row - (side - 1) / 2.0)};
      const bore_vec2 pixel = bore_perspective_apply(&around, offset);
      const float value = bore_plane_sample(plane, bore_plane_from_image(plane, pixel));
      if (isnan(value)) return false;
      if (row == 0 || column == 0 || row == side - 1 || column == side - 1) {
        black += border[border_count++] = value;
      } else {
        white = fmaxf(white, bits[bit_count++] = value);
      }
    }
  }
  black /= (float)border_count;
  const float threshold = black + 0.42F * (white - black);
  int gaps = 0;
  for (int i = 0; i < border_count; i++) gaps += border[i] >= threshold;
  *code = 0;
  for (int i = 0; i < bit_count; i++) *code = *code << 1 | (bits[i] > threshold);
  return white > black && gaps <= border_count / 6;
}

typedef struct {
  bore_place cell;
  size_t index;  // Among the codes that were looked for.
  int turns;     // Clockwise, that make it upright.
} sighting;

typedef struct {
  bore_marker_print print;
  const uint64_t *codes;
  size_t count;
} code_list;

// The one code that is nearest, if few bits differ.
static bool match(uint64_t code, const code_list *list, sighting *found) {
  static const int allowed[] = {[4] = 1, [5] = 2, [6] = 3, [7] = 5};
  const int side = list->print.family->side;
  int least = allowed[side] + 1, ties = 0;
  for (int turns = 0; turns < 4; turns++, code = bore_marker_turn(code, side)) {
    for (size_t i = 0; i < list->count; i++) {
      const int errors = __builtin_popcountll(code ^ list->codes[i]);
      ties += errors == least;
      if (errors >= least) continue;
      least = errors;
      ties = 0;
      found->index = i;
      found->turns = turns;
    }
  }
  return least <= allowed[side] && ties == 0;
}

bool bore_grid_starts_on_tag(const bore_sight *sight, const bore_grid *grid) {
  uint64_t code = 0;
  if (!read_bits(sight, grid, bore_board_marker_print(grid->board), (bore_place){0, 0}, &code)) {
    return false;
  }
  const bore_marker_family *family = bore_marker_family_of(BORE_MARKERS_36H11);
  for (int turns = 0; turns < 4; turns++, code = bore_marker_turn(code, family->side)) {
    for (size_t id = 0; id < family->count; id++) {
      if (__builtin_popcountll(code ^ bore_marker_code(family, id)) <= 2) return true;
    }
  }
  return false;
}

typedef struct {
  sighting *all;
  size_t count;
} sightings;

static bool holds_marker(const bore_grid *grid, bore_place cell) {
  if (grid->board->kind == BORE_BOARD_CHARUCO) return !bore_grid_cell_is_black(cell);
  return cell.column % 2 == 0 && cell.row % 2 == 0;
}

// Looks for the markers of `board` in each cell that touches a corner.
static sightings read_markers(const bore_sight *sight, const bore_grid *grid,
                              const bore_board *board, bore_arena *arena) {
  const size_t count = bore_board_marker_count(board);
  uint64_t *codes = BORE_NEW(arena, uint64_t, count);
  sightings found = {BORE_NEW(arena, sighting, 2 * grid->count), 0};
  if (!codes || !found.all) return found;
  const code_list list = {bore_board_marker_print(board), codes, count};
  for (size_t i = 0; i < count; i++)
    codes[i] = bore_marker_code(list.print.family, board->first_marker + i);

  for (const bore_corner *corner = grid->corners; corner < grid->corners + grid->count; corner++) {
    for (int k = 0; k < 4; k++) {
      const bore_place cell = {corner->place.column - k % 2, corner->place.row - k / 2};
      bool is_first = holds_marker(grid, cell);  // Of the cell's corners.
      for (int j = 0; j < k; j++)
        is_first &= !bore_grid_at(grid, cell.column + j % 2, cell.row + j / 2);
      uint64_t code = 0;
      sighting seen = {.cell = cell};
      if (is_first && read_bits(sight, grid, list.print, cell, &code) &&
          match(code, &list, &seen)) {
        found.all[found.count++] = seen;
      }
    }
  }
  return found;
}

static bore_placement placement_by(const bore_board *board, sighting seen) {
  const bore_place printed = bore_board_marker_cell(board, seen.index);
  const bore_place turned = bore_place_cell((bore_placement){.turns = seen.turns}, seen.cell);
  return (bore_placement){seen.turns, {printed.column - turned.column, printed.row - turned.row}};
}

// The placement that most markers agree on, and how many do.
static size_t vote(const bore_board *board, sightings seen, bore_placement *winner) {
  size_t most = 0;
  for (size_t i = 0; i < seen.count && 2 * most <= seen.count; i++) {
    const bore_placement proposed = placement_by(board, seen.all[i]);
    size_t votes = 0;
    for (size_t j = i; j < seen.count; j++) {
      const bore_placement other = placement_by(board, seen.all[j]);
      votes += other.turns == proposed.turns && other.shift.column == proposed.shift.column &&
               other.shift.row == proposed.shift.row;
    }
    if (votes > most) *winner = proposed;
    most = bore_max_size(most, votes);
  }
  return most;
}

// Markers in one row, or in every second row, can fit both of ChArUco's layouts. They then give no
// answer, as the two would number the corners differently.
static bool agree(const bore_board *described, sightings seen, bore_placement *placement,
                  bool *is_legacy) {
  bore_board board = *described;
  board.is_legacy = false;
  size_t votes = vote(&board, seen, placement), rival_votes = 0;
  *is_legacy = false;
  if (board.kind == BORE_BOARD_CHARUCO && board.rows % 2 == 0) {
    bore_placement other = {0};
    board.is_legacy = true;
    const size_t legacy_votes = vote(&board, seen, &other);
    *is_legacy = legacy_votes > votes;
    if (*is_legacy) *placement = other;
    rival_votes = bore_min_size(votes, legacy_votes);
    votes = bore_max_size(votes, legacy_votes);
  }
  const size_t needed = bore_min_size(2, bore_board_marker_count(&board));
  return votes >= needed && votes > rival_votes && 5 * votes >= 4 * seen.count;
}

static bool fits(const bore_board *board, sightings seen) {
  bore_placement placement;
  bool is_legacy = false;
  return seen.count >= 4 && agree(board, seen, &placement, &is_legacy);
}

// Tries the usual slips: columns for rows, and another dictionary.
static void explain(const bore_sight *sight, const bore_grid *grid, sightings seen,
                    bore_arena *arena, bore_detect_result *result) {
  const bore_extent extent = bore_grid_extent(grid);
  bore_reason *miss = &result->miss;
  bore_reason_append(miss, "saw a grid of %dx%d corners",
                     extent.high.column - extent.low.column + 1,
                     extent.high.row - extent.low.row + 1);
  bore_board other = *grid->board;
  other.columns = grid->board->rows;
  other.rows = grid->board->columns;
  if ((result->is_other_board = fits(&other, seen))) {
    bore_reason_append(miss, ", whose markers fit a board of %zux%zu; give the columns first",
                       other.columns, other.rows);
    return;
  }
  other = *grid->board;
  for (other.markers = 0; other.kind == BORE_BOARD_CHARUCO && bore_markers_name(other.markers);
       other.markers++) {
    if (other.markers == grid->board->markers || bore_board_check(&other, NULL) != BORE_OK)
      continue;
    if ((result->is_other_board = fits(&other, read_markers(sight, grid, &other, arena)))) {
      bore_reason_append(miss, ", whose markers are %s; name that dictionary",
                         bore_markers_name(other.markers));
      return;
    }
  }
  result->is_other_board = seen.count >= 6;
  if (result->is_other_board) {
    bore_reason_append(
        miss,
        ", whose markers lie elsewhere on a board of %zux%zu; count its %s, and check its first id",
        other.columns, other.rows, other.kind == BORE_BOARD_CHARUCO ? "squares" : "tags");
  } else {
    bore_reason_append(
        miss, ", but too few of the board's markers; check their size and ids, or come closer");
  }
}

bool bore_identify_markers(const bore_sight *sight, const bore_grid *grid, bore_arena *arena,
                           bore_placement *placement, bore_detect_result *result) {
  const bore_arena_mark scratch = arena->top;
  const sightings seen = read_markers(sight, grid, grid->board, arena);
  const bool is_placed = agree(grid->board, seen, placement, &result->is_legacy);
  if (!is_placed && grid->count >= 9) explain(sight, grid, seen, arena, result);
  bore_arena_rewind(arena, scratch);
  return is_placed;
}
