// Eigenvalues and singular values of small matrices, by Jacobi rotations.
#ifndef BORE_MATH_EIGEN_H
#define BORE_MATH_EIGEN_H

#include <boresight/math.h>

// Decomposes a symmetric n x n matrix, which it overwrites. Values ascend, and row i of `vectors`
// is the unit vector of value i.
void bore_symmetric_eigen(size_t n, double *matrix, double *values, double *vectors);

typedef struct {
  double values[3];   // Ascending.
  bore_mat3 vectors;  // By rows.
} bore_eigen3;

bore_eigen3 bore_mat3_eigen(bore_mat3 symmetric);

// The largest value alone, in closed form: ten times faster, and good to seven digits.
double bore_mat3_largest_eigenvalue(bore_mat3 symmetric);

// A = u diag(values) v'. Both u and v are rotations, so the last value has the sign of det A.
typedef struct {
  bore_mat3 u, v;
  double values[3];  // Descending in size.
} bore_svd3;

bore_svd3 bore_mat3_svd(bore_mat3 matrix);

#endif
