// The plots of an IMU's calibration that other pages show too.
#ifndef BORE_REPORT_IMU_H
#define BORE_REPORT_IMU_H

#include <boresight/calibrate_imu.h>

#include "report/page.h"

// Two sections: how it turned, and how its biases drifted.
void bore_page_imu_motion(bore_page *page, const bore_imu_calibration *result);

#endif
