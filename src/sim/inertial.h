// The truth behind a simulated IMU, for other sensors to ride along.
#ifndef BORE_SIM_INERTIAL_H
#define BORE_SIM_INERTIAL_H

#include <boresight/sim_imu.h>

// world_from_imu at a time after the first sample. The world has y up.
bore_pose bore_inertial_pose_at(const bore_inertial_run *run, double time_s);

#endif
