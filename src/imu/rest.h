// A first stretch in which an IMU's readings stay the same, but for their noise.
#ifndef BORE_IMU_REST_H
#define BORE_IMU_REST_H

#include <boresight/imu.h>

typedef struct {
  size_t end;            // Past its last sample.
  bore_vec3 rate_rad_s;  // The gyro's mean.
  double sigma_rad_s;    // Of that.
} bore_imu_rest;

// False unless it lasts for two seconds from the first sample on. Steady motion passes for it too.
bool bore_find_imu_rest(const bore_imu_samples *imu, bore_imu_rest *rest);

#endif
