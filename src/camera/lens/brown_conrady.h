// Radial, tangential and thin-prism distortion, with the coefficients in OpenCV's order.
#ifndef BORE_CAMERA_LENS_BROWN_CONRADY_H
#define BORE_CAMERA_LENS_BROWN_CONRADY_H

#include "camera/lens/lens.h"

enum { K1, K2, P1, P2, K3, K4, K5, K6, S1, S2, S3, S4 };

typedef struct {
  real factor;
  real slope;  // By the squared radius.
  real inverse_denominator;
} brown_radial;

LENS_INLINE brown_radial brown_radial_at(lens_terms terms, real r2) {
  const double *k = terms.k;
  const real r4 = r2 * r2;
  const real numerator = (1 + k[K1] * r2) + r4 * (k[K2] + k[K3] * r2);
  const real slope = (k[K1] + 2 * k[K2] * r2) + 3 * k[K3] * r4;
  if (terms.count <= K4) return (brown_radial){numerator, slope, real_of(1)};

  const real inverse = 1 / ((1 + k[K4] * r2) + r4 * (k[K5] + k[K6] * r2));
  const real denominator_slope = (k[K4] + 2 * k[K5] * r2) + 3 * k[K6] * r4;
  const real factor = numerator * inverse;
  return (brown_radial){factor, (slope - factor * denominator_slope) * inverse, inverse};
}

LENS_INLINE void brown_add_prism(const double *k, real2 flat, lens_bent *bent) {
  const real r2 = squared_length(flat);
  const real2 slope = {2 * k[S1] + 4 * k[S2] * r2, 2 * k[S3] + 4 * k[S4] * r2};
  bent->at.x += r2 * (k[S1] + k[S2] * r2);
  bent->at.y += r2 * (k[S3] + k[S4] * r2);
  bent->by_x.x += slope.x * flat.x;
  bent->by_x.y += slope.y * flat.x;
  bent->by_y.x += slope.x * flat.y;
  bent->by_y.y += slope.y * flat.y;
}

LENS_INLINE lens_bent brown_apply(lens_terms terms, real2 flat) {
  const double *k = terms.k;
  const real r2 = squared_length(flat);
  const brown_radial radial = brown_radial_at(terms, r2);

  // The tangential terms are a further factor, and a shift along (p2, p1).
  const real tilt = 2 * k[P2] * flat.x + 2 * k[P1] * flat.y;
  const real cross = 2 * k[P1] * flat.x + 2 * k[P2] * flat.y;
  lens_bent bent = bend_radially(flat, radial.factor + tilt, radial.slope);
  bent.at.x += k[P2] * r2;
  bent.at.y += k[P1] * r2;
  bent.by_x.x += 4 * k[P2] * flat.x;
  bent.by_x.y += cross;
  bent.by_y.x += cross;
  bent.by_y.y += 4 * k[P1] * flat.y;
  if (terms.count > S1) brown_add_prism(k, flat, &bent);
  return bent;
}

static real2 brown_undo(lens_terms terms, real2 bent, double max_radius, double tolerance) {
  return undo_bend(brown_apply, terms, bent, max_radius, tolerance);
}

LENS_INLINE void brown_by_terms(lens_terms terms, real2 flat, real2 *derivatives) {
  static const int numerator[3] = {K1, K2, K3};
  const real r2 = squared_length(flat);
  const brown_radial radial = brown_radial_at(terms, r2);
  real scale = radial.inverse_denominator;
  for (int power = 0; power < 3; power++) {
    scale *= r2;
    const real2 outward = {scale * flat.x, scale * flat.y};
    derivatives[numerator[power]] = outward;
    derivatives[K4 + power] = (real2){-radial.factor * outward.x, -radial.factor * outward.y};
  }
  derivatives[P1] = (real2){2 * flat.x * flat.y, r2 + 2 * flat.y * flat.y};
  derivatives[P2] = (real2){r2 + 2 * flat.x * flat.x, 2 * flat.x * flat.y};
  derivatives[S1] = (real2){r2, real_of(0)};
  derivatives[S2] = (real2){r2 * r2, real_of(0)};
  derivatives[S3] = (real2){real_of(0), r2};
  derivatives[S4] = (real2){real_of(0), r2 * r2};
}

// The stretch along the radius, less the most that the other terms can take away.
LENS_INLINE real brown_least_stretch(lens_terms terms, real radius) {
  const double *k = terms.k;
  const real r2 = radius * radius;
  const brown_radial radial = brown_radial_at(terms, r2);
  const real along = radial.factor + 2 * r2 * radial.slope;
  const real least = real_select(along < radial.factor, along, radial.factor);
  real loss = real_of(6 * sqrt(k[P1] * k[P1] + k[P2] * k[P2]));
  if (terms.count > S1) loss += 2 * hypot(k[S1], k[S3]) + 4 * hypot(k[S2], k[S4]) * r2;
  return real_select(radial.inverse_denominator > 0, least - loss * radius, real_of(0));
}

static const lens_bend brown_conrady = {brown_apply, brown_undo, brown_by_terms,
                                        brown_least_stretch};

#endif
