// A board as the fit sees it: about its centre, with z along its normal, and with the smooth ways
// in which it can bend.
#ifndef BORE_CALIB_CAMERAS_PATTERN_H
#define BORE_CALIB_CAMERAS_PATTERN_H

#include <boresight/board.h>

#include "base/arena.h"

typedef struct {
  bore_pose pattern_from_board;
  size_t count;
  bore_vec3 *points_m;  // By id. The centre, for an id that the board lacks.
  double radius_m;      // The root mean square distance from the centre.
  bool is_flat;

  // Whose symmetries the pattern has: its board, or the chessboard that a list of points forms.
  bore_board numbering;
  bore_pose pattern_from_numbering;
} bore_pattern;

bool bore_pattern_init(bore_pattern *pattern, const bore_board *board, bore_arena *arena);

// bore_board_symmetry() in the pattern's frame.
bore_pose bore_pattern_symmetry(const bore_pattern *pattern, size_t symmetry);

// With (a, b) a point's place in radii, the first bends move it along z by each product of two or
// three of a and b. The last two stretch the plane by (a, -b) and shear it by (b, a), as printers
// do.
enum { BORE_BOWS = 7, BORE_BENDS = BORE_BOWS + 2 };

// An initializer, for numbers or for vectors of them.
// clang-format off
#define BORE_BOW_HEIGHTS(a, b) \
  {(a) * (a), (a) * (b), (b) * (b), (a) * (a) * (a), (a) * (a) * (b), (a) * (b) * (b), (b) * (b) * (b)}
// clang-format on

// How far the bends move point `id`.
bore_vec3 bore_pattern_bend(const bore_pattern *pattern, const double bends_m[BORE_BENDS],
                            size_t id);

// How large a bend may be expected to be.
double bore_pattern_bend_sigma_m(const bore_pattern *pattern, size_t bend);

#endif
