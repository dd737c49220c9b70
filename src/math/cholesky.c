#include "math/cholesky.h"

#include <math.h>

static double dot(size_t n, const double *a, const double *b) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

bool bore_cholesky_factor(size_t n, double *matrix) {
  for (size_t i = 0; i < n; i++) {
    double *row = matrix + i * n;
    for (size_t j = 0; j < i; j++) {
      const double *above = matrix + j * n;
      row[j] = (row[j] - dot(j, row, above)) / above[j];
    }
    const double pivot = row[i] - dot(i, row, row);
    if (!(pivot > 0)) return false;
    row[i] = sqrt(pivot);
  }
  return true;
}

void bore_cholesky_forward(size_t n, const double *factor, double *vector) {
  for (size_t i = 0; i < n; i++) {
    const double *row = factor + i * n;
    vector[i] = (vector[i] - dot(i, row, vector)) / row[i];
  }
}

void bore_cholesky_backward(size_t n, const double *factor, double *vector) {
  for (size_t i = n; i-- > 0;) {
    const double *row = factor + i * n;
    vector[i] /= row[i];
    for (size_t j = 0; j < i; j++) vector[j] -= row[j] * vector[i];
  }
}

void bore_cholesky_solve(size_t n, const double *factor, double *vector) {
  bore_cholesky_forward(n, factor, vector);
  bore_cholesky_backward(n, factor, vector);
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
