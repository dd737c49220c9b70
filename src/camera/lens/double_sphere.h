// Usenko, Demmel and Cremers, 2018: Mei's shift along the axis, and then EUCM with a beta of 1.
#ifndef BORE_CAMERA_LENS_DOUBLE_SPHERE_H
#define BORE_CAMERA_LENS_DOUBLE_SPHERE_H

#include "camera/lens/eucm.h"
#include "camera/lens/mei.h"

static bool double_sphere_accepts(const double *k) {
  return mei_accepts(k) && eucm_accepts((double[]){k[1], 1});
}

static lens_depth double_sphere_depth(const double *k, real3 point) {
  const lens_depth shifted = mei_depth(k, point);
  const lens_depth depth =
      eucm_depth((double[]){k[1], 1}, (real3){point.x, point.y, shifted.value});
  const real by_shifted = depth.by_point.z;
  return (lens_depth){
      .value = depth.value,
      .by_point = {depth.by_point.x + by_shifted * shifted.by_point.x,
                   depth.by_point.y + by_shifted * shifted.by_point.y,
                   by_shifted * shifted.by_point.z},
      .by_coefficient = {by_shifted * shifted.by_coefficient[0], depth.by_coefficient[0]}};
}

static real double_sphere_lift(const double *k, real radius2) {
  return mei_z_at(k[0], radius2, eucm_lift((double[]){k[1], 1}, radius2));
}

static const lens_model double_sphere = {
    .name = "double-sphere",
    .coefficients = "xi alpha, with xi above -1 and alpha from 0 to 1",
    .counts = 1 << 2,
    .depth_count = 2,
    .accepts = double_sphere_accepts,
    .depth = double_sphere_depth,
    .lift = double_sphere_lift,
};

#endif
