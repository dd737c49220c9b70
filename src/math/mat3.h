// Arithmetic on 3x3 matrices, by value.
#ifndef BORE_MATH_MAT3_H
#define BORE_MATH_MAT3_H

#include "math/vec3.h"

static inline bore_mat3 bore_mat3_from_rows(bore_vec3 a, bore_vec3 b, bore_vec3 c) {
  return (bore_mat3){{{a.x, a.y, a.z}, {b.x, b.y, b.z}, {c.x, c.y, c.z}}};
}

static inline bore_mat3 bore_mat3_identity(void) {
  return (bore_mat3){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

static inline bore_vec3 bore_mat3_row(bore_mat3 a, int row) {
  return bore_vec3_from(a.m[row]);
}

static inline bore_vec3 bore_mat3_column(bore_mat3 a, int column) {
  return (bore_vec3){a.m[0][column], a.m[1][column], a.m[2][column]};
}

static inline bore_mat3 bore_mat3_transpose(bore_mat3 a) {
  return bore_mat3_from_rows(bore_mat3_column(a, 0), bore_mat3_column(a, 1),
                             bore_mat3_column(a, 2));
}

static inline bore_vec3 bore_mat3_apply(bore_mat3 a, bore_vec3 v) {
  return (bore_vec3){bore_dot(bore_mat3_row(a, 0), v), bore_dot(bore_mat3_row(a, 1), v),
                     bore_dot(bore_mat3_row(a, 2), v)};
}

static inline bore_mat3 bore_mat3_multiply(bore_mat3 a, bore_mat3 b) {
  bore_mat3 product;
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) {
      product.m[i][j] = bore_dot(bore_mat3_row(a, i), bore_mat3_column(b, j));
    }
  }
  return product;
}

// a + factor * b.
static inline bore_mat3 bore_mat3_add(bore_mat3 a, double factor, bore_mat3 b) {
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) a.m[i][j] += factor * b.m[i][j];
  }
  return a;
}

// a b'.
static inline bore_mat3 bore_mat3_outer(bore_vec3 a, bore_vec3 b) {
  return bore_mat3_from_rows(bore_scale(a.x, b), bore_scale(a.y, b), bore_scale(a.z, b));
}

// The sum of the products of corresponding entries.
static inline double bore_mat3_dot(bore_mat3 a, bore_mat3 b) {
  return bore_dot(bore_mat3_row(a, 0), bore_mat3_row(b, 0)) +
         bore_dot(bore_mat3_row(a, 1), bore_mat3_row(b, 1)) +
         bore_dot(bore_mat3_row(a, 2), bore_mat3_row(b, 2));
}

// The transposed inverse, times the determinant.
static inline bore_mat3 bore_mat3_cofactors(bore_mat3 a) {
  const bore_vec3 x = bore_mat3_row(a, 0), y = bore_mat3_row(a, 1), z = bore_mat3_row(a, 2);
  return bore_mat3_from_rows(bore_cross(y, z), bore_cross(z, x), bore_cross(x, y));
}

static inline double bore_mat3_trace(bore_mat3 a) {
  return a.m[0][0] + a.m[1][1] + a.m[2][2];
}

static inline double bore_mat3_determinant(bore_mat3 a) {
  return bore_dot(bore_mat3_row(a, 0), bore_cross(bore_mat3_row(a, 1), bore_mat3_row(a, 2)));
}

// The matrix that takes b to v x b.
static inline bore_mat3 bore_mat3_cross(bore_vec3 v) {
  return (bore_mat3){{{0, -v.z, v.y}, {v.z, 0, -v.x}, {-v.y, v.x, 0}}};
}

static inline bore_mat3 bore_mat3_symmetric_inverse(bore_mat3 symmetric) {
  return bore_mat3_add((bore_mat3){0}, 1 / bore_mat3_determinant(symmetric),
                       bore_mat3_cofactors(symmetric));
}

#endif
