// How noisy each measurement is, as its residuals tell.
#ifndef BORE_CALIB_IMU_NOISE_H
#define BORE_CALIB_IMU_NOISE_H

#include "calib/imu/model.h"

// Wide enough for a rough start.
void bore_guess_noise(const bore_imu_noise *given, bore_motion_model *model);

// False if out of memory.
bool bore_learn_noise(bore_arena *arena, const bore_imu_noise *given,
                      const bore_motion_state *state, bore_motion_model *model);

// Writes a sensor's residuals into its result and its timeline. False if out of memory.
bool bore_describe_misfit(bore_arena *arena, const bore_motion_model *model,
                          const bore_motion_state *state, size_t sensor,
                          bore_imu_calibration *result);

#endif
