#include "board/pattern.h"

#include "math/vec2.h"

size_t bore_board_id_at(const bore_board *board, bore_place corner) {
  const bore_lattice lattice = bore_board_lattice(board);
  const int row = board->kind == BORE_BOARD_APRILGRID ? lattice.rows - 1 - corner.row : corner.row;
  return (size_t)row * (size_t)lattice.columns + (size_t)corner.column;
}

bool bore_board_cell_is_black(const bore_board *board, bore_place cell) {
  const bool starts_white =
      board->kind == BORE_BOARD_CHARUCO && board->is_legacy && board->rows % 2 == 0;
  return ((cell.column + cell.row) & 1) == starts_white;
}

bore_place bore_board_marker_cell(const bore_board *board, size_t index) {
  const int columns = (int)board->columns, number = (int)index;
  if (board->kind == BORE_BOARD_APRILGRID) {
    return (bore_place){2 * (number % columns), 2 * ((int)board->rows - 1 - number / columns)};
  }
  // Of each two squares in reading order, one is white.
  const bore_place first = {2 * number % columns - 1, 2 * number / columns - 1};
  const bore_place second = {(2 * number + 1) % columns - 1, (2 * number + 1) / columns - 1};
  return bore_board_cell_is_black(board, first) ? second : first;
}

bore_marker_print bore_board_marker_print(const bore_board *board) {
  const bool is_tag = board->kind == BORE_BOARD_APRILGRID;
  const bore_marker_family *family =
      bore_marker_family_of(is_tag ? BORE_MARKERS_36H11 : board->markers);
  const int border = is_tag ? 2 : 1;
  return (bore_marker_print){family, border, board->marker_m / (family->side + 2 * border),
                             is_tag ? 0 : (board->square_m - board->marker_m) / 2};
}

uint64_t bore_board_marker_code(const bore_board *board, size_t index) {
  const bore_marker_family *family = bore_board_marker_print(board).family;
  const uint64_t code = bore_marker_code(family, board->first_marker + index);
  if (board->kind != BORE_BOARD_CHARUCO || board->markers != BORE_MARKERS_36H11) return code;
  return bore_marker_turn(bore_marker_turn(code, family->side), family->side);  // As OpenCV has it.
}

static bore_vec2 page_point(const bore_board *board, int column, int row) {
  return (bore_vec2){bore_board_line_m(board, column), bore_board_line_m(board, row)};
}

bore_rectangle bore_board_outline(const bore_board *board) {
  const bore_lattice lattice = bore_board_lattice(board);
  return (bore_rectangle){page_point(board, -1, -1),
                          page_point(board, lattice.columns, lattice.rows)};
}

bore_rectangle bore_board_paper(const bore_board *board) {
  const bore_rectangle outline = bore_board_outline(board);
  const double margin_m = fmax(board->square_m / 2, (outline.high_m.x - outline.low_m.x) / 25);
  const bore_vec2 margin = {margin_m, margin_m};
  return (bore_rectangle){bore_vec2_sub(outline.low_m, margin),
                          bore_vec2_add(outline.high_m, 1, margin)};
}

bore_vec3 bore_board_from_page(const bore_board *board, bore_vec2 page_m) {
  if (board->kind != BORE_BOARD_APRILGRID) return (bore_vec3){page_m.x, page_m.y, 0};
  const double height_m = bore_board_line_m(board, bore_board_lattice(board).rows - 1);
  return (bore_vec3){page_m.x, height_m - page_m.y, 0};
}

// Columns and rows count from the border's top left.
static bool bit_is_black(bore_marker_print print, uint64_t code, int column, int row) {
  const int side = print.family->side, x = column - print.border, y = row - print.border;
  if (x < 0 || y < 0 || x >= side || y >= side) return true;
  return !(code >> (side * side - 1 - (y * side + x)) & 1);
}

static void paint_marker(const bore_board *board, size_t index, bore_painter *paint,
                         void *context) {
  const bore_marker_print print = bore_board_marker_print(board);
  const bore_place cell = bore_board_marker_cell(board, index);
  const bore_vec2 corner = page_point(board, cell.column, cell.row);
  const double left = corner.x + print.inset_m, top = corner.y + print.inset_m;
  const uint64_t code = bore_board_marker_code(board, index);
  const int width = print.family->side + 2 * print.border;
  for (int row = 0; row < width; row++) {
    for (int start = 0, end = 0; start < width; start = ++end) {
      while (end < width && bit_is_black(print, code, end, row)) end++;
      if (end == start) continue;
      paint(context, (bore_rectangle){{left + start * print.bit_m, top + row * print.bit_m},
                                      {left + end * print.bit_m, top + (row + 1) * print.bit_m}});
    }
  }
}

void bore_board_paint(const bore_board *board, bore_painter *paint, void *context) {
  const bore_lattice lattice = bore_board_lattice(board);
  for (int row = -1; row < lattice.rows; row++) {
    for (int column = -1; column < lattice.columns; column++) {
      const bool is_tag = board->kind == BORE_BOARD_APRILGRID && row % 2 == 0;
      if (is_tag || !bore_board_cell_is_black(board, (bore_place){column, row})) continue;
      paint(context, (bore_rectangle){page_point(board, column, row),
                                      page_point(board, column + 1, row + 1)});
    }
  }
  for (size_t i = 0; i < bore_board_marker_count(board); i++)
    paint_marker(board, i, paint, context);
}
