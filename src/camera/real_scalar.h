// The lenses' numbers, for one point at a time. real_lanes.h has the same names for vectors.
#ifndef BORE_CAMERA_REAL_SCALAR_H
#define BORE_CAMERA_REAL_SCALAR_H

#include <math.h>
#include <stdbool.h>

typedef double real;
typedef bool real_mask;

static inline real real_of(double value) {
  return value;
}

static inline real real_select(real_mask mask, real then, real otherwise) {
  return mask ? then : otherwise;
}

static inline bool real_any(real_mask mask) {
  return mask;
}

static inline real real_abs(real value) {
  return fabs(value);
}

static inline real real_sqrt(real value) {
  return sqrt(value);
}

static inline real real_angle(real opposite, real adjacent) {
  return atan2(opposite, adjacent);
}

static inline real real_cotangent(real angle) {
  return 1 / tan(angle);
}

#endif
