#include "board/board.h"

#include <math.h>

#include "base/sizes.h"
#include "base/status.h"
#include "board/markers.h"
#include "math/mat3.h"

const char *bore_board_kind_name(bore_board_kind kind) {
  static const char *const names[] = {"chessboard", "charuco", "aprilgrid", "points"};
  return (size_t)kind < BORE_COUNT_OF(names) ? names[kind] : NULL;
}

bore_lattice bore_board_lattice(const bore_board *board) {
  const int columns = (int)board->columns, rows = (int)board->rows;
  if (board->kind == BORE_BOARD_CHARUCO) return (bore_lattice){columns - 1, rows - 1};
  if (board->kind == BORE_BOARD_APRILGRID) return (bore_lattice){2 * columns, 2 * rows};
  return (bore_lattice){columns, rows};
}

double bore_board_line_m(const bore_board *board, int line) {
  if (board->kind == BORE_BOARD_CHESSBOARD) return line * board->square_m;
  if (board->kind == BORE_BOARD_CHARUCO) return (line + 1) * board->square_m;
  const int far_edge = line & 1, tag = (line - far_edge) / 2;
  return tag * (board->marker_m + board->square_m) + far_edge * board->marker_m;
}

size_t bore_board_marker_count(const bore_board *board) {
  if (board->kind == BORE_BOARD_CHARUCO) return board->columns * board->rows / 2;
  return board->kind == BORE_BOARD_APRILGRID ? board->columns * board->rows : 0;
}

static bore_status check_points(const bore_board *board, bore_reason *reason) {
  if (board->points_m && board->point_count >= 4 && board->point_count <= BORE_MAX_BOARD_CORNERS) {
    return BORE_OK;
  }
  return bore_fail(reason, BORE_BAD_INPUT, "a board needs from 4 to %d points, and this has %zu",
                   BORE_MAX_BOARD_CORNERS, board->points_m ? board->point_count : 0);
}

static bool is_length(double length_m) {
  return length_m >= 1e-9 && length_m <= 1e6;
}

static bore_status check_markers(const bore_board *board, bore_reason *reason) {
  const bool is_charuco = board->kind == BORE_BOARD_CHARUCO;
  const bore_marker_family *family =
      bore_marker_family_of(is_charuco ? board->markers : BORE_MARKERS_36H11);
  if (!family) return bore_fail(reason, BORE_BAD_INPUT, "the board's markers are of no known kind");
  if (is_charuco && board->marker_m >= board->square_m) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a marker of %g mm does not fit into a square of %g mm; give the square first",
                     1e3 * board->marker_m, 1e3 * board->square_m);
  }
  const size_t count = bore_board_marker_count(board);
  if (board->first_marker < family->count && count <= family->count - board->first_marker) {
    return BORE_OK;
  }
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the board needs %zu markers from id %zu on, but %s has only %zu", count,
                   board->first_marker, family->name, family->count);
}

bore_status bore_board_check(const bore_board *board, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  if (!board || !bore_board_kind_name(board->kind)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the board is missing, or of no known kind");
  }
  if (board->kind == BORE_BOARD_POINTS) return check_points(board, reason);
  static const struct {
    const char *counted;
    size_t fewest;
  } sides[] = {{"inner corners", 3}, {"squares", 3}, {"tags", 1}};
  if (bore_min_size(board->columns, board->rows) < sides[board->kind].fewest ||
      bore_max_size(board->columns, board->rows) > BORE_MAX_BOARD_SIDE) {
    return bore_fail(reason, BORE_BAD_INPUT, "the board has %zux%zu %s; a side needs %zu to %d",
                     board->columns, board->rows, sides[board->kind].counted,
                     sides[board->kind].fewest, BORE_MAX_BOARD_SIDE);
  }
  const bool has_markers = board->kind != BORE_BOARD_CHESSBOARD;
  if (!is_length(board->square_m) || (has_markers && !is_length(board->marker_m))) {
    return bore_fail(reason, BORE_BAD_INPUT, "the board's sizes must be lengths above zero");
  }
  return has_markers ? check_markers(board, reason) : BORE_OK;
}

size_t bore_board_corner_count(const bore_board *board) {
  if (board->kind == BORE_BOARD_POINTS) return board->point_count;
  const bore_lattice lattice = bore_board_lattice(board);
  return (size_t)lattice.columns * (size_t)lattice.rows;
}

bore_vec3 bore_board_corner(const bore_board *board, size_t id) {
  if (id >= bore_board_corner_count(board)) return (bore_vec3){NAN, NAN, NAN};
  if (board->kind == BORE_BOARD_POINTS) return board->points_m[id];
  const int columns = bore_board_lattice(board).columns;
  return (bore_vec3){bore_board_line_m(board, (int)id % columns),
                     bore_board_line_m(board, (int)id / columns), 0};
}

size_t bore_board_symmetry_count(const bore_board *board) {
  if (board->kind != BORE_BOARD_CHESSBOARD) return 1;
  return board->columns == board->rows ? 8 : 4;
}

// The axes are exchanged first, and then reversed.
static const struct {
  bool exchanges, reverses_x, reverses_y;
} symmetries[8] = {{0, 0, 0}, {0, 1, 1}, {0, 1, 0}, {0, 0, 1},
                   {1, 1, 0}, {1, 0, 1}, {1, 0, 0}, {1, 1, 1}};

size_t bore_board_renumber(const bore_board *board, size_t symmetry, size_t id) {
  if (symmetry == 0 || symmetry >= bore_board_symmetry_count(board)) return id;
  const size_t old_column = id % board->columns, old_row = id / board->columns;
  size_t column = symmetries[symmetry].exchanges ? old_row : old_column;
  size_t row = symmetries[symmetry].exchanges ? old_column : old_row;
  if (symmetries[symmetry].reverses_x) column = board->columns - 1 - column;
  if (symmetries[symmetry].reverses_y) row = board->rows - 1 - row;
  return row * board->columns + column;
}

bore_pose bore_board_symmetry(const bore_board *board, size_t symmetry) {
  if (symmetry == 0 || symmetry >= bore_board_symmetry_count(board)) return bore_pose_identity();
  const double exchanged = symmetries[symmetry].exchanges;
  const bore_vec3 x = bore_scale(symmetries[symmetry].reverses_x ? -1 : 1,
                                 (bore_vec3){1 - exchanged, exchanged, 0});
  const bore_vec3 y = bore_scale(symmetries[symmetry].reverses_y ? -1 : 1,
                                 (bore_vec3){exchanged, 1 - exchanged, 0});
  return (bore_pose){bore_mat3_from_rows(x, y, bore_cross(x, y)),
                     bore_board_corner(board, bore_board_renumber(board, symmetry, 0))};
}
