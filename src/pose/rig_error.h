// What the stated errors of lenses and mounts do to a pose.
#ifndef BORE_POSE_RIG_ERROR_H
#define BORE_POSE_RIG_ERROR_H

#include "pose/fit.h"

// Adds their mean square about the pivot. `inverse` is that of the rows' information.
void bore_add_rig_errors(const bore_pose_fit *fit, const bore_mat6 *inverse, bore_mat6 *covariance);

#endif
