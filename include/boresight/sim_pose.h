/// Simulated views of known points, with truth. The same seed gives the same data.
#ifndef BORESIGHT_SIM_POSE_H
#define BORESIGHT_SIM_POSE_H

#include <boresight/pose.h>

BORE_BEGIN_API

typedef struct {
  bore_vec3 size_m;  ///< Of a box about the object's origin. Its face looks along z, as a tag's.
  double range_m;
  double tilt_rad;     ///< Of the face from the line of sight. The seed chooses all other angles.
  double noise_px;     ///< The deviation of each coordinate.
  double wrong_share;  ///< So many of the rows, evenly spaced, have the pixel of another point.
} bore_view_setup;

/// Writes `count` random points of the box and their pixels, and returns camera_from_object.
/// A point that the lens cannot see has a pixel of NaN.
bore_pose bore_sim_view(const bore_camera *camera, const bore_view_setup *setup, uint64_t seed,
                        size_t count, bore_vec3 *points_m, bore_vec2 *pixels);

/// The same for the corners of a tag that is as wide and as high as the box. None is wrong.
bore_pose bore_sim_tag(const bore_camera *camera, const bore_view_setup *setup, uint64_t seed,
                       bore_vec2 corners[4]);

BORE_END_API

#endif
