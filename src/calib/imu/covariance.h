// How sure the fit is of the scale and of each sensor's unknowns.
#ifndef BORE_CALIB_IMU_COVARIANCE_H
#define BORE_CALIB_IMU_COVARIANCE_H

#include "calib/imu/lens.h"

typedef struct {
  bore_mat6 mount;
  double offset_sigma_s, offset_from_first_sigma_s, line_delay_sigma_s;
} bore_sensor_covariance;

typedef struct {
  double log_scale_sigma;
  bore_sensor_covariance sensors[BORE_MAX_IMU_SENSORS];
} bore_motion_covariance;

// `tests` has one for each sensor, or is NULL to take the lenses for exact.
// False if the problem is singular, or if memory ran out.
bool bore_motion_covariance_of(const bore_work *work, bore_motion_model *model,
                               const bore_motion_state *state, const bore_lens_test *tests,
                               bore_motion_covariance *covariance);

#endif
