// Rotation vectors, with the derivatives of the exponential map.
#ifndef BORE_MATH_TURN_H
#define BORE_MATH_TURN_H

#include "math/mat3.h"

// exp(vector + step) = rotation exp(jacobian step), to first order.
typedef struct {
  bore_mat3 rotation, jacobian;
} bore_turn;

// I + linear [v]x + square [v]x [v]x.
static inline bore_mat3 bore_turn_polynomial(bore_vec3 v, double linear, double square) {
  const bore_mat3 diagonal =
      bore_mat3_add((bore_mat3){0}, 1 - square * bore_dot(v, v), bore_mat3_identity());
  return bore_mat3_add(bore_mat3_add(diagonal, linear, bore_mat3_cross(v)), square,
                       bore_mat3_outer(v, v));
}

// The turns between samples are small, and their series are quicker and more precise than sines.
static inline bore_turn bore_turn_of(bore_vec3 vector) {
  const double s = bore_dot(vector, vector);
  double second, third;  // (1 - cos a) / a^2 and (a - sin a) / a^3, for the angle a.
  if (s < 0.01) {
    second = 1. / 2 - s * (1. / 24 - s * (1. / 720 - s * (1. / 40320)));
    third = 1. / 6 - s * (1. / 120 - s * (1. / 5040 - s * (1. / 362880)));
  } else {
    const double angle = sqrt(s);
    second = (1 - cos(angle)) / s;
    third = (angle - sin(angle)) / (s * angle);
  }
  return (bore_turn){bore_turn_polynomial(vector, 1 - s * third, second),
                     bore_turn_polynomial(vector, -second, third)};
}

// log(exp(vector) exp(step)) = vector + this times step, to first order.
static inline bore_mat3 bore_turn_inverse_jacobian(bore_vec3 vector) {
  const double s = bore_dot(vector, vector), half = sqrt(s) / 2;
  const double square = s < 1e-4 ? 1. / 12 + s / 720 : (1 - half / tan(half)) / s;
  return bore_turn_polynomial(vector, 0.5, square);
}

// The rotation vector that takes `from` to `to`, along their own axes.
static inline bore_vec3 bore_turn_between(bore_mat3 from, bore_mat3 to) {
  return bore_rotation_to_vector(bore_mat3_multiply(bore_mat3_transpose(from), to));
}

#endif
