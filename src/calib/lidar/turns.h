// The match at every rotation on a grid around the guess, for each patch and cue apart. It gives
// the peaks to start from, what chance looks like, and what parts of the scenes say by themselves.
#ifndef BORE_CALIB_LIDAR_TURNS_H
#define BORE_CALIB_LIDAR_TURNS_H

#include "calib/lidar/response.h"

#define BORE_TURN_STEP_RAD (M_PI / 720)

// The grid has a slab of tilts and pans for each roll. Rolls lie two steps apart.
enum {
  BORE_TURN_REACH = 16,  // Steps to either side.
  BORE_TURN_SIDE = 2 * BORE_TURN_REACH,
  BORE_TURN_SLAB = BORE_TURN_SIDE * BORE_TURN_SIDE,
  BORE_TURN_ROLLS = BORE_TURN_REACH + 1,
  BORE_TURNS = BORE_TURN_ROLLS * BORE_TURN_SLAB,
};

// How much each cue and each patch counts.
typedef struct {
  double cues[BORE_CUES];
  bool skips[BORE_PATCHES];
} bore_blend;

typedef struct {
  bore_simd simd;
  float (*scores[BORE_PATCHES])[BORE_TURNS];  // By cue. NULL for a patch with no marks.
  float (*totals)[BORE_TURNS];                // By cue.
  float *blended;
  double *scratch;
} bore_turn_grid;

bool bore_turn_grid_build(bore_work *work, const bore_evidence *evidence, bore_pose guess,
                          bore_turn_grid *grid);

// A rotation vector in the camera's frame.
bore_vec3 bore_turn_at(size_t index);

// Sums the scores of all patches into `blended`, and returns the index of the highest.
size_t bore_turn_grid_blend(const bore_turn_grid *grid, const double cues[BORE_CUES]);

enum { BORE_HALVES = 24 };

// The highest turn of each half. They come in pairs that together have all patches, and `blended`
// must hold the whole.
void bore_turn_grid_split(const bore_turn_grid *grid, const bore_blend halves[BORE_HALVES],
                          size_t peaks[BORE_HALVES]);

typedef struct {
  double usual, deviation;
} bore_chance;

// Of the blended scores. Few rotations are near the right one, so these are those of a mismatch.
bore_chance bore_turn_grid_chance(const bore_turn_grid *grid);

// Returns the highest of the blended scores, and erases those around it.
size_t bore_turn_grid_take_peak(const bore_turn_grid *grid, double radius_rad);

#endif
