// Arithmetic on 3-vectors, by value.
#ifndef BORE_MATH_VEC3_H
#define BORE_MATH_VEC3_H

#include <boresight/math.h>
#include <math.h>

static inline bore_vec3 bore_add(bore_vec3 a, bore_vec3 b) {
  return (bore_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline bore_vec3 bore_subtract(bore_vec3 a, bore_vec3 b) {
  return (bore_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline bore_vec3 bore_scale(double factor, bore_vec3 a) {
  return (bore_vec3){factor * a.x, factor * a.y, factor * a.z};
}

static inline double bore_dot(bore_vec3 a, bore_vec3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline bore_vec3 bore_cross(bore_vec3 a, bore_vec3 b) {
  return (bore_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double bore_norm(bore_vec3 a) {
  return sqrt(bore_dot(a, a));
}

static inline double bore_distance(bore_vec3 a, bore_vec3 b) {
  return bore_norm(bore_subtract(a, b));
}

// The unit vector along `a`, which is not zero.
static inline bore_vec3 bore_unit(bore_vec3 a) {
  return bore_scale(1 / bore_norm(a), a);
}

// Some unit vector at right angles to `a`, which is not zero.
static inline bore_vec3 bore_perpendicular(bore_vec3 a) {
  return bore_unit(fabs(a.x) > fabs(a.z) ? (bore_vec3){-a.y, a.x, 0} : (bore_vec3){0, -a.z, a.y});
}

static inline bool bore_is_finite(bore_vec3 a) {
  return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline bore_vec3 bore_vec3_from(const double values[3]) {
  return (bore_vec3){values[0], values[1], values[2]};
}

static inline void bore_vec3_to(bore_vec3 a, double values[3]) {
  values[0] = a.x;
  values[1] = a.y;
  values[2] = a.z;
}

#endif
