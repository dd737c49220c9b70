// The bit patterns of ArUco markers and AprilTags.
#ifndef BORE_BOARD_MARKERS_H
#define BORE_BOARD_MARKERS_H

#include <boresight/board.h>

typedef struct {
  const char *name;
  int side;  // In bits, without the border.
  size_t count;
  const char *const *digits;  // Of the codes, in hexadecimal, a hundred codes to a string.
} bore_marker_family;

// NULL past the last.
const bore_marker_family *bore_marker_family_of(bore_markers markers);

// Row by row from the top left, the highest bit first. A set bit is white.
uint64_t bore_marker_code(const bore_marker_family *family, size_t id);

// The same marker after a quarter turn clockwise.
uint64_t bore_marker_turn(uint64_t code, int side);

#endif
