// How the camera turns, as its attitudes have it. Each angle that this makes of a lag is an error.
#ifndef BORE_ARMOR_TURNING_H
#define BORE_ARMOR_TURNING_H

#include "math/pose.h"

// Along the world's axes. All zeros is a camera at rest.
typedef struct {
  bore_vec3 rate_rad_s;
  bore_vec3 slow_rad_s;     // That rate, smoothed once more.
  bore_vec3 jolts_rad2_s4;  // The mean squares of its change, of late.
} bore_turning;

void bore_turning_follow(bore_turning *turning, bore_mat3 before, bore_mat3 after,
                         double elapsed_s);

// The variances of the error in the camera's rate that a lag of this size makes.
bore_vec3 bore_turning_rate_error(const bore_turning *turning, double lag_s);

// By how much the variances of the attitude's error grow in a second. It counts only what is too
// quick to pass for a vehicle's motion, and would bend the vehicle instead.
bore_vec3 bore_turning_shake(const bore_turning *turning, double lag_s);

#endif
