// The match at every rotation on a grid around the guess, for each patch and cue apart. It gives
// the peaks to start from, what chance looks like, and what parts of the scenes say by themselves.
#ifndef BORE_CALIB_LIDAR_TURNS_H
#define BORE_CALIB_LIDAR_TURNS_H

#include "calib/lidar/response.h"

#define BORE_TURN_STEP_RAD (M_PI / 720)

// Steps to either side. Those about the optical axis are twice as long.
enum {
  BORE_TURN_REACH = 16,
  BORE_TURN_SIDE = 2 * BORE_TURN_REACH + 1,
  BORE_TURN_ROLLS = BORE_TURN_REACH + 1,
  BORE_TURNS = BORE_TURN_ROLLS * BORE_TURN_SIDE * BORE_TURN_SIDE,
};

// How much each cue and each patch counts.
typedef struct {
  double cues[BORE_CUES];
  bool skips[BORE_PATCHES];
} bore_blend;

typedef struct {
  bore_simd simd;
  float (*scores)[BORE_CUES][BORE_TURNS];  // By patch.
  float *blended;
  double *scratch;
} bore_turn_grid;

bool bore_turn_grid_build(bore_work *work, const bore_evidence *evidence, bore_pose guess,
                          bore_turn_grid *grid);

// A rotation vector in the camera's frame.
bore_vec3 bore_turn_at(size_t index);

// Sums the scores into `blended`, and returns the index of the highest.
size_t bore_turn_grid_blend(const bore_turn_grid *grid, const bore_blend *blend);

typedef struct {
  double usual, deviation;
} bore_chance;

// Of the blended scores. Few rotations are near the right one, so these are those of a mismatch.
bore_chance bore_turn_grid_chance(const bore_turn_grid *grid);

// Returns the highest of the blended scores, and erases those around it.
size_t bore_turn_grid_take_peak(const bore_turn_grid *grid, double radius_rad);

#endif
