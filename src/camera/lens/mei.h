// Mei and Rives, 2007: a pinhole that looks at the unit sphere from xi behind its centre.
#ifndef BORE_CAMERA_LENS_MEI_H
#define BORE_CAMERA_LENS_MEI_H

#include "camera/lens/brown_conrady.h"

static bool mei_accepts(const double *k) {
  return k[0] > -1;
}

// z + xi |point|.
static lens_depth mei_depth(const double *k, real3 point) {
  const double xi = k[0];
  const real range = real_sqrt(point.x * point.x + point.y * point.y + point.z * point.z);
  const real slope = xi / range;
  return (lens_depth){.value = point.z + xi * range,
                      .by_point = {slope * point.x, slope * point.y, slope * point.z + 1},
                      .by_coefficient = {range}};
}

// The z at which mei_depth() has this value.
LENS_INLINE real mei_z_at(double xi, real radius2, real depth) {
  const real root = real_sqrt(depth * depth + (1 - xi * xi) * radius2);
  const real range = (radius2 + depth * depth) / (xi * depth + root);
  return depth - xi * range;
}

static real mei_lift(const double *k, real radius2) {
  return mei_z_at(k[0], radius2, real_of(1));
}

static const lens_model mei = {
    .name = "mei",
    .coefficients = "xi k1 k2 p1 p2, with xi above -1",
    .counts = 1 << 5,
    .depth_count = 1,
    .accepts = mei_accepts,
    .depth = mei_depth,
    .lift = mei_lift,
    .bend = &brown_conrady,
};

#endif
