// Where a grid lies on the board.
#ifndef BORE_DETECT_IDENTIFY_H
#define BORE_DETECT_IDENTIFY_H

#include <boresight/detect.h>

#include "detect/corner.h"

// These return false unless there is one answer, and then say in the result what they saw.

// By the grid's size, and by those of its sides where the pattern is seen to end.
bool bore_identify_chessboard(const bore_sight *sight, const bore_grid *grid,
                              bore_placement *placement, bore_detect_result *result);

// By the markers in the grid's cells. Also false if memory ran out.
bool bore_identify_markers(const bore_sight *sight, const bore_grid *grid, bore_arena *arena,
                           bore_placement *placement, bore_detect_result *result);

// Whether the first cell holds any tag of an AprilGrid, which tells it from a gap's square.
bool bore_grid_starts_on_tag(const bore_sight *sight, const bore_grid *grid);

#endif
