/// A simulated rig at work, sample by sample, of which one sensor changes. Part of libboresight-io.
#ifndef BORESIGHT_SIM_CHECK_H
#define BORESIGHT_SIM_CHECK_H

#include <boresight/check.h>
#include <boresight/sim_scan.h>
#include <boresight/sim_streams.h>

BORE_BEGIN_API

/// A rig in a hand has imu, marker, cam0, cam1 and cam2: a gyro, motion capture of the marker, the
/// odometry of cam0, and matches between the cameras. A parked one has lidar0 to lidar2.
typedef struct {
  bool is_parked;
  bore_turning_kind turning;
  const char *sensor;  ///< That changes, or NULL for none.
  bore_aspect aspect;
  double size, at_s;  ///< The seed chooses the direction.
} bore_check_scene;

typedef struct bore_check_run bore_check_run;

bore_status bore_check_run_create(const bore_check_scene *scene, uint64_t seed,
                                  bore_check_run **run, bore_reason *reason);
void bore_check_run_destroy(bore_check_run *run);

/// The rig as it was calibrated: off by as much as it states.
const bore_rig *bore_check_run_rig(const bore_check_run *run);

/// What is to be found, as in a bore_finding.
bore_vec3 bore_check_run_change(const bore_check_run *run);

/// The next sample, which is valid until the next call, or false at `end_s`.
bool bore_check_run_next(bore_check_run *run, double end_s, bore_check_sample *sample);

BORE_END_API

#endif
