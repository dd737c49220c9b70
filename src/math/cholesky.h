// Solves symmetric positive definite systems. Matrices are n x n, stored by rows.
#ifndef BORE_MATH_CHOLESKY_H
#define BORE_MATH_CHOLESKY_H

#include <stdbool.h>
#include <stddef.h>

// Replaces the lower triangle of A with L, where A = L L'. False if A is not positive definite.
bool bore_cholesky_factor(size_t n, double *matrix);

// Replace `vector` with the solution of L x = vector, L' x = vector and A x = vector.
void bore_cholesky_forward(size_t n, const double *factor, double *vector);
void bore_cholesky_backward(size_t n, const double *factor, double *vector);
void bore_cholesky_solve(size_t n, const double *factor, double *vector);

// Writes the inverse of A, whose factor is given.
void bore_cholesky_invert(size_t n, const double *factor, double *inverse);

#endif
