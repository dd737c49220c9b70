// Robust losses of a square residual.
#ifndef BORE_MATH_LOSS_H
#define BORE_MATH_LOSS_H

#include <math.h>

typedef struct {
  double cost;
  double weight;  // The cost's slope by the square.
} bore_loss;

// The square itself while that is well below `square_scale`, and its logarithm beyond.
static inline bore_loss bore_cauchy(double square, double square_scale) {
  const double ratio = square / square_scale;
  return (bore_loss){square_scale * log1p(ratio), 1 / (1 + ratio)};
}

#endif
