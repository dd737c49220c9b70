// What the uncertainty of a calibration does to the pixels and the distances measured with it.
#ifndef BORE_CALIB_CAMERAS_EFFECTS_H
#define BORE_CALIB_CAMERAS_EFFECTS_H

#include "calib/cameras/covariance.h"

// Fills in the projection's sigmas, from the camera's lens, covariance and coverage.
void bore_map_projection_sigmas(bore_calibrated_camera *camera, const bore_camera_role *role,
                                bore_simd simd);

// Fills in the depth errors of the pair that a camera forms with the first, in the direction in
// which both saw the board.
void bore_find_depth_errors(const bore_bundle *rig, const bore_joint_covariance *covariance,
                            size_t camera, bore_calibrated_camera *result);

#endif
