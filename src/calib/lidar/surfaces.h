// A moving LiDAR's mount and clock, as those that make the surfaces that it saw thinnest. Each
// point is placed at its own time, so the fit also undoes the skew of the sweeps.
#ifndef BORE_CALIB_LIDAR_SURFACES_H
#define BORE_CALIB_LIDAR_SURFACES_H

#include <boresight/frames.h>

#include "base/work.h"

typedef struct {
  int64_t stamp_ns;
  bore_vec3 point_m;
} bore_timed_point;

typedef struct {
  bore_pose body_from_lidar;
  bore_vec3 held_axis;   // Zero, or a unit vector along which the mount is not to move.
  bore_mat6 covariance;  // As in bore_pose_uncertainty.
  double time_offset_s, time_offset_sigma_s;  // t_body = t_lidar + offset.
  double path_scale;                          // The LiDAR's metres in one of the path's.
  size_t points;                              // Those that lie on flat patches,
  double rmse_m;                              // and how far from them.
} bore_surface_fit;

// Refines a mount and an offset that are good to some degrees, centimetres and milliseconds. The
// points come scan by scan, in the order of time. If the path turns about one axis only, hold that.
bore_status bore_fit_to_surfaces(bore_work *work, const bore_trajectory *world_from_body,
                                 const bore_timed_point *points, size_t count,
                                 bore_surface_fit *fit, bore_reason *reason);

#endif
