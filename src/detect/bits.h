// Samples the bits of the marker in one of a grid's cells.
#ifndef BORE_DETECT_BITS_H
#define BORE_DETECT_BITS_H

#include "detect/corner.h"

// Where the marker is taken to lie.
typedef struct {
  const bore_plane *plane;
  bore_perspective cell;
  int side, border;  // In bits.
  bore_vec2 middle;  // In units from the cell's, as is the next.
  double bit;
} bore_marker_frame;

bool bore_frame_marker(const bore_sight *sight, const bore_grid *grid, bore_marker_print print,
                       bore_place cell, bore_marker_frame *frame);

// Moves and scales the frame onto the marker's black border. An outer cell lies beyond the corners,
// and a wide lens bends it away from where they put it. False if the frame was best as it was.
bool bore_fit_marker_frame(bore_marker_frame *frame);

// The bits as the grid's axes see them. False if there is no black border, or it is out of view.
bool bore_read_marker(const bore_marker_frame *frame, uint64_t *code);

#endif
