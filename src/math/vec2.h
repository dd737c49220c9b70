// Arithmetic on vectors in a plane, by value.
#ifndef BORE_MATH_VEC2_H
#define BORE_MATH_VEC2_H

#include <boresight/math.h>
#include <math.h>

// a + factor * b.
static inline bore_vec2 bore_vec2_add(bore_vec2 a, double factor, bore_vec2 b) {
  return (bore_vec2){a.x + factor * b.x, a.y + factor * b.y};
}

static inline bore_vec2 bore_vec2_sub(bore_vec2 a, bore_vec2 b) {
  return (bore_vec2){a.x - b.x, a.y - b.y};
}

static inline bore_vec2 bore_vec2_scale(double factor, bore_vec2 a) {
  return (bore_vec2){factor * a.x, factor * a.y};
}

// Positive if b lies a turn from x towards y beyond a.
static inline double bore_vec2_cross(bore_vec2 a, bore_vec2 b) {
  return a.x * b.y - a.y * b.x;
}

// After a quarter turn from x towards y.
static inline bore_vec2 bore_vec2_turn(bore_vec2 a) {
  return (bore_vec2){-a.y, a.x};
}

static inline double bore_vec2_norm(bore_vec2 a) {
  return sqrt(a.x * a.x + a.y * a.y);
}

#endif
