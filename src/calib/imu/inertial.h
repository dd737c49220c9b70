// What the IMU should read, and what its samples add to the problem.
#ifndef BORE_CALIB_IMU_INERTIAL_H
#define BORE_CALIB_IMU_INERTIAL_H

#include "calib/imu/model.h"
#include "solve/terms.h"

bore_imu_reading bore_bias_at(const bore_motion_model *model, const bore_motion_state *state,
                              double time_s);

// What it should read, less what it did.
bore_imu_reading bore_row_residual(const bore_motion_model *model, const bore_motion_state *state,
                                   const bore_imu_row *row);

void bore_add_imu_rows(const bore_motion_model *model, const bore_motion_state *state,
                       double from_s, double to_s, bore_sums *sums);

#endif
