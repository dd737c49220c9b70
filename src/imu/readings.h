// Looking up an IMU's samples.
#ifndef BORE_IMU_READINGS_H
#define BORE_IMU_READINGS_H

#include <boresight/imu.h>

#include "math/vec3.h"

static const double BORE_STANDARD_GRAVITY_M_S2 = 9.80665;

static inline bore_imu_reading bore_imu_reading_at(const bore_imu_samples *samples, size_t index) {
  return (bore_imu_reading){samples->gyro_rad_s[index], samples->accel_m_s2[index]};
}

// The reading a `share` of the way from one to the other.
static inline bore_imu_reading bore_imu_reading_between(bore_imu_reading a, bore_imu_reading b,
                                                        double share) {
  return (bore_imu_reading){
      bore_add(bore_scale(1 - share, a.gyro_rad_s), bore_scale(share, b.gyro_rad_s)),
      bore_add(bore_scale(1 - share, a.accel_m_s2), bore_scale(share, b.accel_m_s2)),
  };
}

static inline bore_imu_reading bore_imu_reading_less(bore_imu_reading a, bore_imu_reading bias) {
  return (bore_imu_reading){bore_subtract(a.gyro_rad_s, bias.gyro_rad_s),
                            bore_subtract(a.accel_m_s2, bias.accel_m_s2)};
}

#endif
