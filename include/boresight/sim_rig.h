/// A simulated recording of a whole rig. Part of libboresight-io. The same seed gives the same
/// data.
#ifndef BORESIGHT_SIM_RIG_H
#define BORESIGHT_SIM_RIG_H

#include <boresight/rig.h>
#include <boresight/sim_streams.h>

BORE_BEGIN_API

#define BORE_SIM_RIG_BOARD "aprilgrid:6x6:88mm:0.3"

/// Start from bore_rig_scene_defaults().
typedef struct {
  double duration_s;  ///< From 1 to 600. Default: 60.
  bore_turning_kind turning;
  size_t cameras;  ///< Up to 2, the default. The second has a rolling shutter.
  size_t lidars;   ///< Up to 2. Default: 1.
  bool has_imu;    ///< Default: true.
  bool has_poses;  ///< Of a marker on the rig, as motion capture gives them.
} bore_rig_scene;

bore_rig_scene bore_rig_scene_defaults(void);

/// Writes a ROS 2 MCAP of a rig that is waved by hand before BORE_SIM_RIG_BOARD, in a room. Cameras
/// and LiDARs run at 10 Hz, each by its own clock. End with bore_rig_free() on `truth`, after any
/// status. `compute` may be NULL.
bore_status bore_sim_recording(const char *path, const bore_rig_scene *scene, uint64_t seed,
                               const bore_compute *compute, bore_rig *truth, bore_reason *reason);

BORE_END_API

#endif
