// Whether the points have errors of their own, as those of a map do. Such errors look largest from
// near by, where rows also pull hardest, and so hide them.
#ifndef BORE_POSE_NEAR_POINTS_H
#define BORE_POSE_NEAR_POINTS_H

#include "pose/fit.h"

// As far as the inliers speak for that, puts the pose's mean square error under such noise in
// place of half its usual covariance. False if out of memory.
bool bore_doubt_near_points(bore_pose_fit *fit);

#endif
