/// Simulated sensors, with truth. The same seeds give the same data. sim_rig.h records a whole rig.
#ifndef BORESIGHT_SIM_H
#define BORESIGHT_SIM_H

#include <boresight/sim_board.h>
#include <boresight/sim_check.h>
#include <boresight/sim_fuse.h>
#include <boresight/sim_imu.h>
#include <boresight/sim_lidar.h>
#include <boresight/sim_map.h>
#include <boresight/sim_mount.h>
#include <boresight/sim_plates.h>
#include <boresight/sim_pose.h>
#include <boresight/sim_scan.h>
#include <boresight/sim_streams.h>

#endif
