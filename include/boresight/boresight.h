/// Every public header. Those in the second group belong to libboresight-io.
#ifndef BORESIGHT_BORESIGHT_H
#define BORESIGHT_BORESIGHT_H

#include <boresight/align.h>
#include <boresight/armor.h>
#include <boresight/base.h>
#include <boresight/board.h>
#include <boresight/calibrate_cameras.h>
#include <boresight/calibrate_imu.h>
#include <boresight/calibrate_lidar.h>
#include <boresight/camera.h>
#include <boresight/check.h>
#include <boresight/clock.h>
#include <boresight/cloud.h>
#include <boresight/combine.h>
#include <boresight/detect.h>
#include <boresight/frame_tree.h>
#include <boresight/frames.h>
#include <boresight/fuse.h>
#include <boresight/image.h>
#include <boresight/imu.h>
#include <boresight/map.h>
#include <boresight/math.h>
#include <boresight/mount.h>
#include <boresight/multiview.h>
#include <boresight/observations.h>
#include <boresight/offset.h>
#include <boresight/pose.h>
#include <boresight/rectify.h>
#include <boresight/register.h>
#include <boresight/rig.h>
#include <boresight/shutter.h>
#include <boresight/solve.h>

#include <boresight/calibrate_rig.h>
#include <boresight/check_recording.h>
#include <boresight/cuda.h>
#include <boresight/describe.h>
#include <boresight/io.h>
#include <boresight/map_files.h>
#include <boresight/multiview_io.h>
#include <boresight/pictures.h>
#include <boresight/plates.h>
#include <boresight/recording.h>
#include <boresight/report.h>
#include <boresight/sim.h>
#include <boresight/sim_rig.h>

#endif
