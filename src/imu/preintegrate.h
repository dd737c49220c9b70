// The step of a preintegration, built for each SIMD target.
#ifndef BORE_IMU_PREINTEGRATE_H
#define BORE_IMU_PREINTEGRATE_H

#include <boresight/imu.h>

#include "base/simd.h"

BORE_DECLARE_KERNEL(void, bore_preintegrate,
                    (bore_preintegration * motion, const bore_imu_reading *mean,
                     double duration_s));

#endif
