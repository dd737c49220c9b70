// The mount that puts the panels onto the boards. Each board's pose is an unknown too, held by the
// camera's covariance, and so are the four margins between its pattern and its edge.
#ifndef BORE_CALIB_LIDAR_BOARD_FIT_H
#define BORE_CALIB_LIDAR_BOARD_FIT_H

#include "calib/lidar/sighting.h"
#include "solve/minimize.h"

typedef struct {
  bore_pose camera_from_lidar;
  double margins_m[4];            // Along +x, -x, +y and -y.
  double scale;                   // Of the real board to the described one.
  bore_pose camera_from_board[];  // For each sighting.
} bore_board_state;

typedef struct {
  uint8_t side;
  double sigma_m;  // Infinite for a rim that is on no side.
} bore_rim_role;

typedef struct {
  const bore_board_sighting **sightings;  // Each has a panel.
  size_t count;
  bore_vec2 size_m;
  bool frees_scale;                        // Otherwise it is held near 1.
  bore_rim_role (*roles)[BORE_MOST_RIMS];  // For each sighting.
} bore_board_fit;

// The unknowns are the boards' motions, the margins, the scale and the mount's motion.
bore_problem bore_board_problem(bore_board_fit *fit);

// Starts from `state->camera_from_lidar`. False if out of memory.
bool bore_board_fit_solve(bore_board_fit *fit, bore_arena *arena, bore_board_state *state);

// The square of how many deviations lie between a sighting's two planes. It has three freedoms.
double bore_board_misfit(const bore_board_fit *fit, const bore_board_state *state, size_t index);

#endif
