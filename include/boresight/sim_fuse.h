/// A moving rig with each kind of sensor that the filter takes, and its truth.
#ifndef BORESIGHT_SIM_FUSE_H
#define BORESIGHT_SIM_FUSE_H

#include <boresight/fuse.h>
#include <boresight/sim_imu.h>

BORE_BEGIN_API

/// The rig has "imu" at 200 Hz, "poses" at 2 Hz, "odometry" at 20 Hz, "ranges" to five beacons in
/// turn at 20 Hz, and a "camera" that sees up to ten landmarks at 5 Hz. The world has z up.
typedef struct {
  bore_rig rig;
  bore_imu_samples imu;
  bore_imu_state *truth;           ///< At each sample.
  bore_observation *observations;  ///< In the order in which they were made, with no covariance.
  size_t count;
  bore_fusion_noise noise;  ///< The true one.
  bore_inertial_run inertial;
} bore_fuse_scene;

/// Lasts from 1 to 3600 s. A share of the observations, up to 0.5, is grossly wrong.
bore_status bore_sim_fuse(double duration_s, double outlier_share, uint64_t seed,
                          bore_fuse_scene *scene, bore_reason *reason);
void bore_fuse_scene_free(bore_fuse_scene *scene);

BORE_END_API

#endif
