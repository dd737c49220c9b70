// How well one set of vectors can be turned onto another.
#ifndef BORE_MATH_BEST_TRACE_H
#define BORE_MATH_BEST_TRACE_H

#include "math/mat3.h"

typedef struct {
  double value;

  // Then it is exact to rounding. Otherwise a second rotation is nearly as good, and the value may
  // be too large in its sixth digit.
  bool is_distinct;
} bore_best_trace;

// The largest trace of R' cross over rotations R, which is the largest eigenvalue of Horn's 4x4
// matrix. Newton's steps on its characteristic polynomial descend from an upper bound (Theobald,
// 2005). `square_bound` may be infinite; a close one on the trace's square saves steps.
static inline bore_best_trace bore_best_trace_of(const bore_mat3 *cross, double square_bound) {
  enum { MAX_STEPS = 24 };
  const bore_mat3 cofactors = bore_mat3_cofactors(*cross);
  const double square = bore_mat3_dot(*cross, *cross);
  const double linear = 8 * bore_dot(bore_mat3_row(*cross, 0), bore_mat3_row(cofactors, 0));
  const double constant = 4 * bore_mat3_dot(cofactors, cofactors);
  const double own_bound = square + sqrt(3 * constant);
  bore_best_trace best = {sqrt(square_bound < own_bound ? square_bound : own_bound), false};
  for (int i = 0; i < MAX_STEPS; i++) {
    const double root = best.value, cube = root * root * root, excess = root * root - square;
    const double slope = 4 * root * excess - linear;  // The product of the gaps to the other roots.
    if (!(slope > 1e-5 * cube)) break;
    const double step = (excess * excess - (linear * root + constant)) / slope;
    best.value -= step;
    const bool next_is_rounding = step * step * cube < 1e-16 * root * root * slope;
    if (next_is_rounding) return (bore_best_trace){best.value, slope > 0.01 * cube};
  }
  return best;
}

#endif
