// The rows and columns that a board's corners form.
#ifndef BORE_BOARD_BOARD_H
#define BORE_BOARD_BOARD_H

#include <boresight/board.h>

// Corner `column + row * columns` lies in that column and row.
typedef struct {
  int columns, rows;
} bore_lattice;

bore_lattice bore_board_lattice(const bore_board *board);

// Where a line of corners lies along either axis. Lines beyond the board continue its pattern.
double bore_board_line_m(const bore_board *board, int line);

size_t bore_board_marker_count(const bore_board *board);

#endif
