// What is printed on a board. On the page x points right and y down, also for an AprilGrid, and
// lines of corners lie where bore_board_line_m() puts them.
#ifndef BORE_BOARD_PATTERN_H
#define BORE_BOARD_PATTERN_H

#include "board/board.h"
#include "board/markers.h"

// A corner on the page, or the cell to its lower right. The outer cells start at -1.
typedef struct {
  int column, row;
} bore_place;

size_t bore_board_id_at(const bore_board *board, bore_place corner);

bool bore_board_cell_is_black(const bore_board *board, bore_place cell);

// The cell that holds the board's marker number `index`, counted from its first.
bore_place bore_board_marker_cell(const bore_board *board, size_t index);

// A marker lies in the middle of its cell. Its bits have a black border.
typedef struct {
  const bore_marker_family *family;
  int border;  // In bits.
  double bit_m;
  double inset_m;  // From the cell's edge to the border.
} bore_marker_print;

bore_marker_print bore_board_marker_print(const bore_board *board);

// The bits of the board's marker number `index`, upright on the page.
uint64_t bore_board_marker_code(const bore_board *board, size_t index);

// A board is drawn as black rectangles that do not overlap.
typedef struct {
  bore_vec2 low_m, high_m;
} bore_rectangle;

typedef void bore_painter(void *context, bore_rectangle black);

void bore_board_paint(const bore_board *board, bore_painter *paint, void *context);

// The smallest rectangle that holds them all.
bore_rectangle bore_board_outline(const bore_board *board);

// The outline with a white margin.
bore_rectangle bore_board_paper(const bore_board *board);

bore_vec3 bore_board_from_page(const bore_board *board, bore_vec2 page_m);

#endif
