// Where a set of points lies, and how it spreads.
#ifndef BORE_POSE_SHAPE_H
#define BORE_POSE_SHAPE_H

#include "math/mat3.h"

typedef struct {
  bore_vec3 centre_m;
  bore_vec3 along, across, normal;        // The principal axes, which are right-handed.
  double length_m, width_m, thickness_m;  // Root mean square distances along them, descending.
} bore_shape;

// Of one point or more.
bore_shape bore_shape_of(const bore_vec3 *points_m, size_t count);

// Whether the points lie in one plane, up to the errors of measuring them.
static inline bool bore_shape_is_flat(const bore_shape *shape) {
  return shape->thickness_m <= 0.02 * shape->width_m;
}

static inline bore_mat3 bore_reflection_along(bore_vec3 unit) {
  return bore_mat3_add(bore_mat3_identity(), -2, bore_mat3_outer(unit, unit));
}

#endif
