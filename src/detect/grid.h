// Corners that are known to be neighbours on a board, before their ids are known.
//
// All three kinds of board are chessboards: an AprilGrid's lines are merely spaced unevenly. In the
// image a grid's rows lie clockwise from its columns, as on the page. Its cell (0, 0) is black, and
// on an AprilGrid it is a tag.
#ifndef BORE_DETECT_GRID_H
#define BORE_DETECT_GRID_H

#include "base/arena.h"
#include "board/pattern.h"

typedef struct {
  bore_place place;
  bore_vec2 pixel;
  float contrast;
  float asymmetry;
  bore_vec2 edges[2];  // Along its row and its column, as far as they counted to each side.
} bore_corner;

typedef struct {
  const bore_board *board;
  int reach;  // Columns and rows lie from -reach to reach.
  bore_corner *corners;
  size_t count;
  int32_t *slots;  // For each place, one more than its corner's index, or 0.
  double *lines;   // Where each column or row lies, in units.
  double unit_m;   // The side of the smallest cell.
} bore_grid;

// It has room for more than the board, to tell what was seen if that is something else.
bool bore_grid_create(bore_grid *grid, const bore_board *board, bore_arena *arena);

void bore_grid_clear(bore_grid *grid);

static inline bool bore_grid_has_room(const bore_grid *grid, bore_place place) {
  return place.column >= -grid->reach && place.column <= grid->reach && place.row >= -grid->reach &&
         place.row <= grid->reach;
}

static inline int32_t *bore_grid_slot(const bore_grid *grid, bore_place place) {
  return &grid->slots[place.row * (2 * grid->reach + 1) + place.column];
}

// NULL if there is none.
static inline const bore_corner *bore_grid_at(const bore_grid *grid, int column, int row) {
  const bore_place place = {column, row};
  const int32_t slot = bore_grid_has_room(grid, place) ? *bore_grid_slot(grid, place) : 0;
  return slot ? &grid->corners[slot - 1] : NULL;
}

static inline bool bore_grid_cell_is_black(bore_place cell) {
  return ((cell.column + cell.row) & 1) == 0;
}

// The place must be free, and within the grid's room.
void bore_grid_add(bore_grid *grid, bore_corner corner);

// How many of a cell's four corners are known.
int bore_grid_cell_corners(const bore_grid *grid, bore_place cell);

// The first and last lines of the cells that have all their corners.
typedef struct {
  bore_place low, high;
} bore_extent;

bore_extent bore_grid_extent(const bore_grid *grid);

// The board's perspective near one point, which bends with the lens from point to point.
typedef struct {
  bore_vec2 pixel;
  bore_vec2 by_column, by_row;  // Pixels for each unit.
  bore_vec2 receding;           // The share by which depth grows, for each unit.
} bore_perspective;

// The pixel so many units from the perspective's own.
bore_vec2 bore_perspective_apply(const bore_perspective *perspective, bore_vec2 offset);

// These fit the corners nearby. False if those are too few, or in a line.
bool bore_grid_corner_perspective(const bore_grid *grid, bore_place corner,
                                  bore_perspective *found);
bool bore_grid_cell_perspective(const bore_grid *grid, bore_place cell, bore_perspective *found);

// Turns a grid by quarter turns clockwise and then shifts it, to lay it on the board's page.
typedef struct {
  int turns;
  bore_place shift;
} bore_placement;

bore_place bore_place_corner(bore_placement placement, bore_place corner);
bore_place bore_place_cell(bore_placement placement, bore_place cell);

bool bore_board_has_corner(const bore_board *board, bore_place corner);

// How many corners the placement lays on the board.
size_t bore_grid_count_on_board(const bore_grid *grid, bore_placement placement);

#endif
