/// How sure an estimate is.
#ifndef BORESIGHT_SOLVE_H
#define BORESIGHT_SOLVE_H

#include <boresight/math.h>

BORE_BEGIN_API

typedef enum { BORE_FREE_TRANSLATION, BORE_FREE_ROTATION } bore_free_kind;

/// A motion that the data cannot see, in frame a of an `a_from_b`.
typedef struct {
  bore_free_kind kind;
  bore_vec3 axis;       ///< A unit vector.
  bore_vec3 through_m;  ///< A point on a rotation's axis.
} bore_free_direction;

/// The uncertainty of an `a_from_b`.
typedef struct {
  /// Ordered x, y, z, then rotation about x, y, z, along the axes of frame a, as in ROS. The truth
  /// has translation t + e[0..2] and rotation exp(e[3..5]) R. A free direction has a variance as
  /// large as the scene, or half a turn.
  bore_mat6 covariance;

  /// Where the data lies, in frame a. Far from there, as at the origin of georeferenced data, the
  /// rotation's error dominates the translation's.
  bore_vec3 centre_m;
  double position_sigma_m;    ///< At `centre_m`, along the worst direction that is not free.
  double rotation_sigma_rad;  ///< About the worst axis that is not free.

  size_t unobservable_count;
  bore_free_direction unobservable[6];
} bore_pose_uncertainty;

BORE_END_API

#endif
