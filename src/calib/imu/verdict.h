// Turns a fit into its results, and says whether to trust them.
#ifndef BORE_CALIB_IMU_VERDICT_H
#define BORE_CALIB_IMU_VERDICT_H

#include "calib/imu/covariance.h"
#include "calib/imu/start.h"

typedef struct {
  bore_motion_model model;
  bore_motion_state *state;
  bore_excitation excitation;
  bore_lens_test lenses[BORE_MAX_IMU_SENSORS];
  bore_motion_covariance covariance;
} bore_motion_fit;

// Nothing is known.
void bore_clear_imu_calibration(bore_imu_calibration *result);

// False if out of memory. `first_ns` is the stamp of the IMU's first sample.
bool bore_write_imu_calibration(bore_arena *arena, const bore_motion_fit *fit, size_t sensor,
                                int64_t first_ns, bore_imu_calibration *result);

bore_status bore_judge_imu_calibration(const bore_motion_fit *fit, size_t sensor,
                                       const bore_imu_calibration *result, bore_reason *reason);

// As the options' `path` has it.
void bore_write_fitted_path(bore_motion_fit *fit, size_t count, bore_pose *path);

#endif
