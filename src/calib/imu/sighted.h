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

#endif
