/// The pose of a camera against known points: a tag, a plate, a board or a map.
///
/// A ray is a unit vector in the camera's frame (x right, y down, z forward), so any lens will do.
/// A rectangle's frame has its origin at the centre, x right, y up and z out of the face. Its
/// corners 0 to 3 are bottom left, top left, top right and bottom right, as seen from the front.
#ifndef BORESIGHT_POSE_H
#define BORESIGHT_POSE_H

#include <boresight/solve.h>

BORE_BEGIN_API

/// A flat target looks much the same when its tilt is mirrored about the line of sight.
typedef struct {
  bore_pose camera_from_object;  ///< The one of the two poses that fits better.
  bore_pose alternative;         ///< The same pose again if the target faces the camera squarely.
  double rmse_rad, alternative_rmse_rad;  ///< Of the angles between the rays and their points.
  double ambiguity;  ///< The ratio of those errors: near 0 is a clear choice, and 1 is none.
  bore_reason reason;
} bore_ippe_result;

/// Whether four rays can be a rectangle's corners. Corners that are missing, crossed, on a line or
/// seen from behind are BORE_BAD_INPUT, and the reason, which may be NULL, names them.
bore_status bore_check_corners(const bore_vec3 rays[4], bore_reason *reason);

/// Both poses of a rectangle in closed form (IPPE: Collins and Bartoli, 2014), after
/// bore_check_corners(). Allocates nothing.
bore_status bore_ippe_rectangle(const bore_vec3 rays[4], double width_m, double height_m,
                                bore_ippe_result *result);

/// The same for four or more points in any one plane. Every point counts, and there is no verdict
/// on the fit. Allocates nothing.
bore_status bore_ippe(const bore_vec3 *points_m, const bore_vec3 *rays, size_t count,
                      bore_ippe_result *result);

BORE_END_API

#endif
