// Kannala and Brandt, 2006: the radius is an odd polynomial in the angle from the axis.
#ifndef BORE_CAMERA_LENS_KANNALA_BRANDT_H
#define BORE_CAMERA_LENS_KANNALA_BRANDT_H

#include "camera/lens/lens.h"

// Below this angle the lens is a pinhole to within rounding, and its own formulas give 0 / 0.
#define ON_AXIS_RAD 1e-8

// The depth that makes the radius equal to the angle.
LENS_INLINE lens_depth equidistant_depth(const double *k, real3 point) {
  (void)k;
  const real side2 = point.x * point.x + point.y * point.y;
  const real side = real_sqrt(side2);
  const real_mask on_axis = side < ON_AXIS_RAD * point.z;
  const real depth = real_select(on_axis, point.z, side / real_angle(side, point.z));
  const real by_z = depth * depth / (side2 + point.z * point.z);
  const real outward = real_select(on_axis, real_of(0), (depth - by_z * point.z) / side2);
  return (lens_depth){.value = depth, .by_point = {outward * point.x, outward * point.y, by_z}};
}

static real equidistant_lift(const double *k, real radius2) {
  (void)k;
  const real angle = real_sqrt(radius2);
  return real_select(angle < ON_AXIS_RAD, real_of(1), angle * real_cotangent(angle));
}

LENS_INLINE lens_bent kannala_apply(lens_terms terms, real2 flat) {
  const double *k = terms.k;
  const real r2 = squared_length(flat);
  const real factor = 1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])));
  const real slope = k[0] + r2 * (2 * k[1] + r2 * (3 * k[2] + r2 * (4 * k[3])));
  return bend_radially(flat, factor, slope);
}

static real2 kannala_undo(lens_terms terms, real2 bent, double max_radius, double tolerance) {
  return undo_bend(kannala_apply, terms, bent, max_radius, tolerance);
}

static void kannala_by_terms(lens_terms terms, real2 flat, real2 *derivatives) {
  real power = real_of(1);
  for (size_t i = 0; i < terms.count; i++) {
    power *= squared_length(flat);
    derivatives[i] = (real2){power * flat.x, power * flat.y};
  }
}

static real kannala_least_stretch(lens_terms terms, real radius) {
  return kannala_apply(terms, (real2){radius, real_of(0)}).by_x.x;
}

static const lens_bend kannala_bend = {kannala_apply, kannala_undo, kannala_by_terms,
                                       kannala_least_stretch};

static const lens_model kannala_brandt = {
    .name = "kannala-brandt",
    .coefficients = "k1 k2 k3 k4",
    .counts = 1 << 4,
    .depth = equidistant_depth,
    .lift = equidistant_lift,
    .bend = &kannala_bend,
};

#endif
