// The enhanced unified camera model of Khomutenko, Garcia and Martinet, 2016.
#ifndef BORE_CAMERA_LENS_EUCM_H
#define BORE_CAMERA_LENS_EUCM_H

#include "camera/lens/lens.h"

static bool eucm_accepts(const double *k) {
  return k[0] >= 0 && k[0] <= 1 && k[1] > 0;
}

// A blend of z and the range, as an ellipsoid measures it.
static lens_depth eucm_depth(const double *k, real3 point) {
  const double alpha = k[0];
  const double beta = k[1];
  const real side2 = point.x * point.x + point.y * point.y;
  const real range = real_sqrt(beta * side2 + point.z * point.z);
  const real slope = alpha / range;
  return (lens_depth){
      .value = alpha * range + (1 - alpha) * point.z,
      .by_point = {beta * slope * point.x, beta * slope * point.y, slope * point.z + (1 - alpha)},
      .by_coefficient = {range - point.z, 0.5 * slope * side2}};
}

static real eucm_lift(const double *k, real radius2) {
  const double alpha = k[0];
  const double beta = k[1];
  const real root = real_sqrt(1 - (2 * alpha - 1) * beta * radius2);
  return (1 - alpha * alpha * beta * radius2) / (alpha * root + (1 - alpha));
}

static const lens_model eucm = {
    .name = "eucm",
    .coefficients = "alpha beta, with alpha from 0 to 1 and beta above 0",
    .counts = 1 << 2,
    .depth_count = 2,
    .accepts = eucm_accepts,
    .depth = eucm_depth,
    .lift = eucm_lift,
};

#endif
