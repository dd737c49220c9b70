// A scan as its sensor saw it: each return with its neighbours on four sides. They are found from
// the rays' directions, so the points need no ring numbers and no order.
#ifndef BORE_CALIB_LIDAR_SWEEP_H
#define BORE_CALIB_LIDAR_SWEEP_H

#include <boresight/cloud.h>

#include "base/work.h"

// Opposite sides differ in their lowest bit. The first two lie along a spinning LiDAR's ring.
typedef enum { BORE_LEFT, BORE_RIGHT, BORE_ABOVE, BORE_BELOW, BORE_SIDES } bore_side;

#define BORE_NO_RETURN UINT32_MAX

typedef struct {
  bore_vec3 ray;  // A unit vector.
  double range_m;
  uint32_t row;               // Among the caller's points.
  uint32_t next[BORE_SIDES];  // BORE_NO_RETURN if there is none within a few degrees.
} bore_return;

typedef struct {
  bore_return *returns;
  size_t count;
} bore_sweep;

// The rays within an angle of an axis. A cosine of -1 takes all.
typedef struct {
  bore_vec3 axis;
  double cosine;
  bore_vec3 walls[4];  // The inward normals of planes that cut it further, or zeros.
} bore_cone;

bool bore_sweep_build(bore_work *work, const bore_points *points, bore_cone cone,
                      bore_sweep *sweep);

static inline bore_vec3 bore_return_point(const bore_return *hit) {
  return (bore_vec3){hit->range_m * hit->ray.x, hit->range_m * hit->ray.y,
                     hit->range_m * hit->ray.z};
}

// NULL if there is none.
static inline const bore_return *bore_beside(const bore_sweep *sweep, const bore_return *hit,
                                             bore_side side) {
  return hit->next[side] == BORE_NO_RETURN ? NULL : &sweep->returns[hit->next[side]];
}

#endif
