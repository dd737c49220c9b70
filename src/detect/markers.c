// Reads the markers in a grid's cells. Each says where the grid lies, and they must agree.
#include "base/sizes.h"
#include "base/status.h"
#include "detect/bits.h"
#include "detect/identify.h"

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
  bore_marker_frame frame;
  if (!bore_frame_marker(sight, grid, bore_board_marker_print(grid->board), (bore_place){0, 0},
                         &frame) ||
      !bore_read_marker(&frame, &code)) {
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

static bool sight_marker(const bore_sight *sight, const bore_grid *grid, const code_list *list,
                         sighting *seen) {
  bore_marker_frame frame;
  uint64_t code = 0;
  if (!bore_frame_marker(sight, grid, list->print, seen->cell, &frame)) return false;
  if (bore_read_marker(&frame, &code) && match(code, list, seen)) return true;
  return bore_fit_marker_frame(&frame) && bore_read_marker(&frame, &code) &&
         match(code, list, seen);
}

// Looks for the markers of `board` in each cell that touches a corner.
static sightings read_markers(const bore_sight *sight, const bore_grid *grid,
                              const bore_board *board, bore_arena *arena) {
  const size_t count = bore_board_marker_count(board);
  uint64_t *codes = BORE_NEW(arena, uint64_t, count);
  sightings found = {BORE_NEW(arena, sighting, 2 * grid->count), 0};
  if (!codes || !found.all) return found;
  const code_list list = {bore_board_marker_print(board), codes, count};
  for (size_t i = 0; i < count; i++) codes[i] = bore_board_marker_code(board, i);

  for (const bore_corner *corner = grid->corners; corner < grid->corners + grid->count; corner++) {
    for (int k = 0; k < 4; k++) {
      const bore_place cell = {corner->place.column - k % 2, corner->place.row - k / 2};
      bool is_first = holds_marker(grid, cell);  // Of the cell's corners.
      for (int j = 0; j < k; j++)
        is_first &= !bore_grid_at(grid, cell.column + j % 2, cell.row + j / 2);
      sighting seen = {.cell = cell};
      if (is_first && sight_marker(sight, grid, &list, &seen)) found.all[found.count++] = seen;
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

typedef struct {
  bore_placement placement;
  size_t votes;
  bool is_legacy, is_tied;
} tally;

static tally tally_layout(bore_board board, bool is_legacy, sightings seen) {
  tally counted = {.is_legacy = is_legacy};
  board.is_legacy = is_legacy;
  counted.votes = vote(&board, seen, &counted.placement);
  return counted;
}

// With an even number of rows ChArUco has two layouts, which number the corners differently. The
// markers of one row fit both, and so do most markers if the number of columns is odd.
static tally tally_markers(const bore_grid *grid, const bore_board *board, sightings seen) {
  const tally current = tally_layout(*board, false, seen);
  if (board->kind != BORE_BOARD_CHARUCO || board->rows % 2 == 1) return current;
  const tally legacy = tally_layout(*board, true, seen);
  if (legacy.votes != current.votes) return legacy.votes > current.votes ? legacy : current;
  const size_t on_current = bore_grid_count_on_board(grid, current.placement);
  const size_t on_legacy = bore_grid_count_on_board(grid, legacy.placement);
  if (on_current > on_legacy + 1) return current;
  if (on_legacy > on_current + 1) return legacy;
  tally stated = board->is_legacy ? legacy : current;
  stated.is_tied = !board->is_layout_sure;
  return stated;
}

static bool is_convincing(const bore_board *board, sightings seen, tally counted) {
  const size_t needed = bore_min_size(2, bore_board_marker_count(board));
  return counted.votes >= needed && 5 * counted.votes >= 4 * seen.count;
}

static bool fits(const bore_grid *grid, const bore_board *board, sightings seen) {
  return seen.count >= 4 && is_convincing(board, seen, tally_markers(grid, board, seen));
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
  if ((result->is_other_board = fits(grid, &other, seen))) {
    bore_reason_append(miss, ", whose markers fit a board of %zux%zu; give the columns first",
                       other.columns, other.rows);
    return;
  }
  other = *grid->board;
  for (other.markers = 0; other.kind == BORE_BOARD_CHARUCO && bore_markers_name(other.markers);
       other.markers++) {
    if (other.markers == grid->board->markers || bore_board_check(&other, NULL) != BORE_OK)
      continue;
    if ((result->is_other_board = fits(grid, &other, read_markers(sight, grid, &other, arena)))) {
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
  const tally counted = tally_markers(grid, grid->board, seen);
  const bool is_agreed = is_convincing(grid->board, seen, counted);
  *placement = counted.placement;
  result->is_legacy = is_agreed && !counted.is_tied && counted.is_legacy;
  result->needs_layout = is_agreed && counted.is_tied;
  if (result->needs_layout) {
    bore_reason_append(&result->miss,
                       "the part in view fits both of ChArUco's layouts; show more of the board, "
                       "or end its description in :current or :legacy");
  } else if (!is_agreed && grid->count >= 9) {
    explain(sight, grid, seen, arena, result);
  }
  bore_arena_rewind(arena, scratch);
  return is_agreed && !counted.is_tied;
}
