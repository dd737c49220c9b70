#include "math/cholesky.h"

#include <math.h>

// Small systems wait on each division and root, so those are kept off the path from one pivot to
// the next. The sizes of a pose and of four pixels are compiled on their own, without loops.
enum { POSE_SIZE = 6, PIXELS_SIZE = 8 };

#define UNROLLED _Pragma("GCC unroll 8")

static inline bool factor_by_columns(size_t n, double *matrix) {
  UNROLLED for (size_t j = 0; j < n; j++) {
    const double pivot = matrix[j * n + j];
    if (!(pivot > 0)) return false;
    const double inverse = 1 / pivot, root = sqrt(pivot), scale = 1 / root;
    UNROLLED for (size_t i = n - 1; i > j; i--) {
      double *row = matrix + i * n;
      const double share = inverse * row[j];
      UNROLLED for (size_t k = j + 1; k <= i; k++) row[k] -= share * matrix[k * n + j];
      row[j] *= scale;
    }
    matrix[j * n + j] = root;
  }
  return true;
}

static inline void forward(size_t n, const double *restrict factor, double *restrict vector) {
  UNROLLED for (size_t i = 0; i < n; i++) {
    const double *row = factor + i * n;
    double rest = vector[i];
    UNROLLED for (size_t j = 0; j < i; j++) rest -= row[j] * vector[j];
    vector[i] = rest * (1 / row[i]);
  }
}

static inline void backward(size_t n, const double *restrict factor, double *restrict vector) {
  UNROLLED for (size_t done = 0; done < n; done++) {
    const size_t i = n - 1 - done;
    const double *row = factor + i * n;
    vector[i] *= 1 / row[i];
    UNROLLED for (size_t j = 0; j < i; j++) vector[j] -= row[j] * vector[i];
  }
}

bool bore_cholesky_factor(size_t n, double *matrix) {
  if (n == PIXELS_SIZE) return factor_by_columns(PIXELS_SIZE, matrix);
  return n == POSE_SIZE ? factor_by_columns(POSE_SIZE, matrix) : factor_by_columns(n, matrix);
}

void bore_cholesky_forward(size_t n, const double *factor, double *vector) {
  if (n == PIXELS_SIZE) {
    forward(PIXELS_SIZE, factor, vector);
  } else {
    forward(n, factor, vector);
  }
}

void bore_cholesky_backward(size_t n, const double *factor, double *vector) {
  if (n == PIXELS_SIZE) {
    backward(PIXELS_SIZE, factor, vector);
  } else {
    backward(n, factor, vector);
  }
}

void bore_cholesky_solve(size_t n, const double *factor, double *vector) {
  if (n == POSE_SIZE) {
    forward(POSE_SIZE, factor, vector);
    backward(POSE_SIZE, factor, vector);
  } else {
    bore_cholesky_forward(n, factor, vector);
    bore_cholesky_backward(n, factor, vector);
  }
}

// From the last row up, by L' A^-1 = L^-1, whose upper triangle holds only the diagonal.
void bore_cholesky_invert(size_t n, const double *factor, double *inverse) {
  for (size_t i = n; i-- > 0;) {
    const double scale = 1 / factor[i * n + i];
    for (size_t j = n; j-- > i;) {
      double sum = j == i ? scale : 0;
      for (size_t k = i + 1; k < n; k++) sum -= factor[k * n + i] * inverse[j * n + k];
      inverse[i * n + j] = inverse[j * n + i] = scale * sum;
    }
  }
}
