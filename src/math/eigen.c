#include "math/eigen.h"

#include <float.h>

#include "math/mat3.h"

enum { MAX_SWEEPS = 40 };  // Convergence is quadratic; ten sweeps are already many.

typedef struct {
  double cosine, sine;
} plane_rotation;

// Whether [pp pq; pq qq] is diagonal to working precision. Also true of NaN, to end the sweeps.
static bool is_diagonal(double pp, double pq, double qq) {
  return !(fabs(pq) > DBL_EPSILON * sqrt(fabs(pp)) * sqrt(fabs(qq)));
}

// The smaller rotation that makes [pp pq; pq qq] diagonal.
static plane_rotation diagonalising(double pp, double pq, double qq) {
  const double cotangent = (qq - pp) / (2 * pq);  // Of twice the angle.
  const double tangent =
      copysign(1, cotangent) / (fabs(cotangent) + sqrt(1 + cotangent * cotangent));
  const double cosine = 1 / sqrt(1 + tangent * tangent);
  return (plane_rotation){cosine, tangent * cosine};
}

static void rotate(plane_rotation turn, size_t n, size_t stride, double *p, double *q) {
  for (size_t i = 0; i < n * stride; i += stride) {
    const double old_p = p[i];
    p[i] = turn.cosine * old_p - turn.sine * q[i];
    q[i] = turn.sine * old_p + turn.cosine * q[i];
  }
}

// Orders `keys`, and the rows with them. A quarter turn exchanges two rows and keeps the
// determinant.
static void sort_rows(size_t n, double *keys, double *rows) {
  for (size_t p = 0; p < n; p++) {
    for (size_t q = p + 1; q < n; q++) {
      if (!(keys[q] < keys[p])) continue;
      const double smaller = keys[q];
      keys[q] = keys[p];
      keys[p] = smaller;
      rotate((plane_rotation){0, 1}, n, 1, rows + p * n, rows + q * n);
    }
  }
}

void bore_symmetric_eigen(size_t n, double *matrix, double *values, double *vectors) {
  for (size_t i = 0; i < n * n; i++) vectors[i] = i % (n + 1) == 0;
  bool turned = true;
  for (int sweep = 0; sweep < MAX_SWEEPS && turned; sweep++) {
    turned = false;
    for (size_t p = 0; p < n; p++) {
      for (size_t q = p + 1; q < n; q++) {
        double *row_p = matrix + p * n, *row_q = matrix + q * n;
        if (is_diagonal(row_p[p], row_p[q], row_q[q])) continue;
        const plane_rotation turn = diagonalising(row_p[p], row_p[q], row_q[q]);
        rotate(turn, n, 1, row_p, row_q);
        rotate(turn, n, n, matrix + p, matrix + q);
        rotate(turn, n, 1, vectors + p * n, vectors + q * n);
        row_p[q] = row_q[p] = 0;
        turned = true;
      }
    }
  }
  for (size_t i = 0; i < n; i++) values[i] = matrix[i * n + i];
  sort_rows(n, values, vectors);
}

bore_eigen3 bore_mat3_eigen(bore_mat3 symmetric) {
  bore_eigen3 eigen;
  bore_symmetric_eigen(3, (double *)symmetric.m, eigen.values, (double *)eigen.vectors.m);
  return eigen;
}

// Less their mean, the values are the projections of an equilateral triangle (Smith, 1961).
double bore_mat3_largest_eigenvalue(bore_mat3 symmetric) {
  const double mean = bore_mat3_trace(symmetric) / 3;
  const bore_mat3 centred = bore_mat3_add(symmetric, -mean, bore_mat3_identity());
  const double size = sqrt(bore_mat3_dot(centred, centred) / 6);
  if (size == 0) return mean;
  const double cosine = bore_mat3_determinant(bore_mat3_add((bore_mat3){0}, 1 / size, centred)) / 2;
  return mean + 2 * size * cos(acos(fmax(-1, fmin(cosine, 1))) / 3);
}

// The rows of v', by Hestenes' method: turns the matrix's columns until they are orthogonal. Unlike
// the eigenvectors of A'A, this keeps the precision of small singular values.
static bore_mat3 right_singular_rows(bore_mat3 matrix) {
  bore_mat3 columns = bore_mat3_transpose(matrix), rows = bore_mat3_identity();
  bool turned = true;
  for (int sweep = 0; sweep < MAX_SWEEPS && turned; sweep++) {
    turned = false;
    for (int p = 0; p < 3; p++) {
      for (int q = p + 1; q < 3; q++) {
        const bore_vec3 a = bore_mat3_row(columns, p), b = bore_mat3_row(columns, q);
        if (is_diagonal(bore_dot(a, a), bore_dot(a, b) / 2, bore_dot(b, b))) continue;
        const plane_rotation turn = diagonalising(bore_dot(a, a), bore_dot(a, b), bore_dot(b, b));
        rotate(turn, 3, 1, columns.m[p], columns.m[q]);
        rotate(turn, 3, 1, rows.m[p], rows.m[q]);
        turned = true;
      }
    }
  }
  double largest_first[3];
  for (int i = 0; i < 3; i++) largest_first[i] = -bore_norm(bore_mat3_row(columns, i));
  sort_rows(3, largest_first, (double *)rows.m);
  return rows;
}

bore_svd3 bore_mat3_svd(bore_mat3 matrix) {
  const bore_mat3 v = bore_mat3_transpose(right_singular_rows(matrix));
  const bore_mat3 scaled_u = bore_mat3_multiply(matrix, v);
  const bore_vec3 a = bore_mat3_column(scaled_u, 0), b = bore_mat3_column(scaled_u, 1);

  // Where the rank is short, any vector that completes the frame will do.
  const bore_vec3 first = bore_norm(a) > 0 ? bore_unit(a) : bore_mat3_column(v, 0);
  const bore_vec3 normal = bore_cross(first, b);
  const bool has_second = bore_norm(normal) > 16 * DBL_EPSILON * bore_norm(a);
  const bore_vec3 second =
      has_second ? bore_unit(bore_cross(normal, first)) : bore_perpendicular(first);
  const bore_vec3 third = bore_cross(first, second);
  return (bore_svd3){
      .u = bore_mat3_transpose(bore_mat3_from_rows(first, second, third)),
      .v = v,
      .values = {bore_norm(a), bore_norm(normal), bore_dot(third, bore_mat3_column(scaled_u, 2))},
  };
}
