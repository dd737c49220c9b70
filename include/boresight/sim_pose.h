/// Simulated views of known points, with truth. The same seed gives the same data.
#ifndef BORESIGHT_SIM_POSE_H
#define BORESIGHT_SIM_POSE_H

#include <boresight/combine.h>
#include <boresight/multiview.h>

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

/// Adds cameras with two kinds of lens, cam0 onward, on a circle that is 1 m across.
bore_status bore_sim_rig(size_t count, bore_rig *rig, bore_reason *reason);

typedef struct {
  double noise_px;
  double wrong_share;  ///< The chance that a pixel is tens of pixels off.
  size_t knocked;      ///< This camera looks `knock_rad` away from where the rig says.
  double knock_rad;
} bore_points_setup;

/// Writes `count` points about 3 m before the first camera, and for each a pixel in every camera.
void bore_sim_points(const bore_rig *rig, const bore_points_setup *setup, uint64_t seed,
                     size_t count, bore_vec3 *points_m, bore_vec2 *pixels);

/// Writes estimates of one object, each least sure along its own line of sight, and returns the
/// truth. A share of their variance, from 0 to 1, comes from an error that is `shared`.
bore_vec3 bore_sim_estimates(double shared, uint64_t seed, size_t count, bore_position *estimates);

BORE_END_API

#endif
