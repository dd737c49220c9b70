// The lenses' numbers, for a vector of points. real_scalar.h has the same names for one point.
#ifndef BORE_CAMERA_REAL_LANES_H
#define BORE_CAMERA_REAL_LANES_H

#include "base/lanes.h"

enum { REAL_LANES = BORE_LANES / 2 };

typedef bore_doubles real;
typedef __typeof__((real){0} < (real){1}) real_mask;

BORE_INLINE real real_of(double value) {
  return value - (real){0};
}

BORE_INLINE real real_select(real_mask mask, real then, real otherwise) {
  return (real)((mask & (real_mask)then) | (~mask & (real_mask)otherwise));
}

// Zero where the mask is not set.
BORE_INLINE real real_where(real_mask mask, real values) {
  return (real)(mask & (real_mask)values);
}

BORE_INLINE bool real_any(real_mask mask) {
  return bore_mask_bits((bore_ints)mask) != 0;
}

BORE_INLINE real real_abs(real value) {
  return (real)((real_mask)value & INT64_MAX);
}

BORE_INLINE real real_sqrt(real value) {
  return bore_sqrt_doubles(value);
}

// atan2() for an opposite side of zero or more: Taylor's series, within 22.5 degrees of a multiple
// of 45.
BORE_INLINE real real_angle(real opposite, real adjacent) {
  const real_mask is_steep = opposite > real_abs(adjacent);
  const real low = real_select(is_steep, real_abs(adjacent), opposite);
  const real high = real_select(is_steep, opposite, real_abs(adjacent));
  const real_mask is_diagonal = low > (M_SQRT2 - 1) * high;
  const real tangent =
      real_select(is_diagonal, low - high, low) / real_select(is_diagonal, low + high, high);
  const real square = tangent * tangent, fourth = square * square;
  real series = real_of(0);
#pragma GCC unroll 9
  for (int power = 33; power > 0; power -= 4) {  // Two terms at a time halve the chain.
    series = (1.0 / power - square * (1.0 / (power + 2))) + fourth * series;
  }
  real angle = tangent * series + real_select(is_diagonal, real_of(M_PI_4), real_of(0));
  angle = real_select(is_steep, M_PI_2 - angle, angle);
  return real_select(adjacent < 0, M_PI - angle, angle);
}

// For an angle between 0 and pi, by Taylor's series for the sine and cosine of its half.
BORE_INLINE real real_cotangent(real angle) {
  const real half = 0.5 * angle;
  real sine = real_of(1);
  real cosine = real_of(1);
#pragma GCC unroll 10
  for (int power = 20; power > 0; power -= 2) {
    sine = 1 - half * half * (1.0 / (power * (power + 1))) * sine;
    cosine = 1 - half * half * (1.0 / (power * (power - 1))) * cosine;
  }
  sine *= half;
  return (cosine * cosine - sine * sine) / (2 * sine * cosine);
}

#endif
