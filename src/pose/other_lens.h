// Whether the pixels would fit far better through another lens, and where the pose would then be.
#ifndef BORE_POSE_OTHER_LENS_H
#define BORE_POSE_OTHER_LENS_H

#include "pose/fit.h"

// A lens that leaves less than this share of the misfit fits far better.
#define BORE_GROSS_LENS_SHARE 0.25

// Frees the image's scale, its centre and a radial distortion, to first order. `sample` is drawn
// from the inliers. As far as they speak against the lens, this adds the pose's mean square error
// about the pivot. If that is beyond doubt it returns the share of their misfit that is left, and
// otherwise 1.
double bore_try_other_lens(const bore_pose_fit *fit, const bore_pixel_rows *sample,
                           bore_mat6 *error);

#endif
