// The steps of bore_solve_pose() that the pose of a rig shares.
#ifndef BORE_POSE_SOLVE_H
#define BORE_POSE_SOLVE_H

#include "pose/fit.h"

bore_status bore_check_pose_input(const bore_points *points_m, const bore_vec2 *pixels,
                                  const bore_camera *camera, const bore_pose_options *options,
                                  bore_reason *reason);

// The pose of one camera's rows. Those that are dropped take no part from then on.
bore_status bore_solve_pixel_rows(const bore_pixel_rows *rows, const bore_pose_options *options,
                                  bore_pose_result *result);

// Takes a sample of the inliers, and their shape.
bool bore_pose_fit_take_core(bore_pose_fit *fit, bore_pixel_rows *core);

// A result that says nothing.
void bore_give_no_pose(bore_pose_result *result);

#endif
