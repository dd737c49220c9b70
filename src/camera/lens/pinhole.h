// The pinhole, with Brown-Conrady distortion.
#ifndef BORE_CAMERA_LENS_PINHOLE_H
#define BORE_CAMERA_LENS_PINHOLE_H

#include "camera/lens/brown_conrady.h"

LENS_INLINE lens_depth pinhole_depth(const double *k, real3 point) {
  (void)k;
  return (lens_depth){.value = point.z, .by_point = {.z = real_of(1)}};
}

static real pinhole_lift(const double *k, real radius2) {
  (void)k;
  (void)radius2;
  return real_of(1);
}

static const lens_model pinhole = {
    .name = "pinhole",
    .coefficients = "the first 0, 4, 5, 8 or 12 of k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4",
    .counts = 1 << 0 | 1 << 4 | 1 << 5 | 1 << 8 | 1 << 12,
    .depth = pinhole_depth,
    .lift = pinhole_lift,
    .bend = &brown_conrady,
};

#endif
