// A first state, from dead reckoning and a linear fit.
#ifndef BORE_CALIB_IMU_START_H
#define BORE_CALIB_IMU_START_H

#include "calib/imu/model.h"

// How well the turning shows a mount's translation.
typedef struct {
  bool has_lone_axis;
  bore_vec3 lone_axis;  // The IMU turns about no other, so nothing shows a shift along it.
} bore_excitation;

bore_status bore_start_motion(bore_work *work, bore_motion_model *model, bore_motion_state *state,
                              bore_excitation *excitation, bore_reason *reason);

#endif
