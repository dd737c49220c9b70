// What a sensor should report, and what its corners or poses add to the problem.
#ifndef BORE_CALIB_IMU_SIGHTED_H
#define BORE_CALIB_IMU_SIGHTED_H

#include "calib/imu/model.h"
#include "solve/terms.h"

void bore_add_fix(const bore_motion_model *model, const bore_motion_state *state, size_t sensor,
                  const bore_fix *fix, bore_sums *sums);

// Writes the square distance of each of a fix's corners from where it should be.
void bore_corner_squares(const bore_motion_model *model, const bore_motion_state *state,
                         size_t sensor, const bore_fix *fix, double *squares_px2);

// The shift and the turn from a fix's pose to where it should be, along its own axes.
void bore_pose_residual(const bore_motion_model *model, const bore_motion_state *state,
                        size_t sensor, const bore_fix *fix, double residual[6]);

enum { BORE_BENDS = 4 };

// How a corner moves with a unit of each bend of its board. The last is a stretch.
static inline bore_vec3 bore_move_by_bend(bore_vec3 corner_m, size_t bend) {
  const double x = corner_m.x, y = corner_m.y;
  const bore_vec3 moves[BORE_BENDS] = {{0, 0, x * x}, {0, 0, x * y}, {0, 0, y * y}, {x, 0, 0}};
  return moves[bend];
}

typedef struct {
  double bends[BORE_BENDS];
  double intrinsics[BORE_MAX_INTRINSICS];  // In the order of their covariance.
} bore_lens_change;

// Adds what a change would add to the gradient of a camera's views, if their weights stayed.
void bore_add_pull_of_change(const bore_motion_model *model, const bore_motion_state *state,
                             size_t sensor, const bore_lens_change *change, double *gradient);

// How a camera moves along its own axes from one row of a view to the next.
typedef struct {
  bore_vec3 shift, turn;
} bore_row_motion;

bore_row_motion bore_row_motion_of(const bore_motion_model *model, const bore_motion_state *state,
                                   size_t sensor, const bore_fix *fix);

#endif
