// How sure a fitted pose is: against its noise, and against a second minimum.
#ifndef BORE_POSE_CERTAINTY_H
#define BORE_POSE_CERTAINTY_H

#include "pose/fit.h"

// Refuses a caller's `noise_px` that is negative or not finite.
bore_status bore_check_pixel_noise(double noise_px, bore_reason *reason);

// The pose that shows the object's plane with its tilt mirrored about the line of sight.
bore_pose bore_pose_flipped(const bore_pose *camera_from_object, const bore_shape *shape);

// Whether two minima are one.
bool bore_poses_coincide(const bore_pose *a, const bore_pose *b);

// Takes a refined pose as the alternative, or none if it is NULL. If it fits the inliers better,
// the two change places: then this returns true, and the rows' squares are out of date.
bool bore_pose_fit_compare(bore_pose_fit *fit, const bore_pose *other);

// Fills in the result, but for `dropped`. The status is BORE_OK or BORE_UNDERDETERMINED. If `line`
// is not NULL, the turn about that shape's length is free whatever the inliers say. The rows'
// squares and weights are spent.
bore_status bore_pose_fit_conclude(const bore_pose_fit *fit, const bore_shape *line,
                                   bore_pose_result *result);

#endif
