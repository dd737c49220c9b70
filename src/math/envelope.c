#include "math/envelope.h"

#include <math.h>

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/products.h"

enum { LEAST_TILED_SIZE = 16 };

// A long row goes in four sums, so that no addition waits for the one before.
static inline double dot(const double *a, const double *b, size_t begin, size_t end) {
  double sums[4] = {0};
  size_t i = begin;
  for (; i + 4 <= end; i += 4) {
    for (size_t k = 0; k < 4; k++) sums[k] += a[i + k] * b[i + k];
  }
  for (; i < end; i++) sums[0] += a[i] * b[i];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// Factors the columns of row `i` from `first` to the diagonal. What the columns before `first`
// contribute is already subtracted.
static bool finish_row(const bore_envelope *shape, double *matrix, size_t i, size_t first) {
  double *row = matrix + bore_envelope_row(shape, i);
  for (size_t j = first; j < i; j++) {
    const double *above = matrix + bore_envelope_row(shape, j);
    row[j] = (row[j] - dot(row, above, first, j)) / above[j];
  }
  const double pivot = row[i] - dot(row, row, first, i);
  row[i] = sqrt(pivot);
  return pivot > 0;
}

// Factors column `j` of a tile's rows, whose sums are independent and so run side by side. A row
// that the tile repeats gets the same value twice.
static inline void finish_column(double *const rows[BORE_TILE], const double *above, size_t first,
                                 size_t j) {
  double rest[BORE_TILE];
  for (size_t r = 0; r < BORE_TILE; r++) rest[r] = rows[r][j];
  for (size_t k = first; k < j; k++) {
    for (size_t r = 0; r < BORE_TILE; r++) rest[r] -= rows[r][k] * above[k];
  }
  const double scale = 1 / above[j];
  for (size_t r = 0; r < BORE_TILE; r++) rows[r][j] = scale * rest[r];
}

static void factor_chain_columns(const bore_envelope *shape, const double *matrix,
                                 double *const rows[BORE_TILE]) {
  const size_t block_size = shape->chain.block_size;
  for (size_t start = 0; start < bore_chain_size(shape->chain); start += block_size) {
    const size_t first = bore_envelope_first(shape, start);
    for (size_t j = start; j < start + block_size; j++) {
      finish_column(rows, matrix + bore_envelope_row(shape, j), first, j);
    }
  }
}

// Past the last row, a tile repeats it.
static void find_tile(const bore_envelope *shape, double *matrix, size_t top,
                      double *rows[BORE_TILE]) {
  for (size_t r = 0; r < BORE_TILE; r++) {
    rows[r] = matrix + bore_envelope_row(shape, bore_min_size(top + r, shape->size - 1));
  }
}

static bool factor_border_tile(const bore_envelope *shape, bore_simd simd, double *matrix,
                               size_t top) {
  const size_t height = bore_min_size(BORE_TILE, shape->size - top);
  double *rows[BORE_TILE], *above[BORE_TILE];
  find_tile(shape, matrix, top, rows);
  factor_chain_columns(shape, matrix, rows);
  for (size_t left = bore_chain_size(shape->chain); left <= top; left += BORE_TILE) {
    double products[BORE_TILE][BORE_TILE];
    find_tile(shape, matrix, left, above);
    BORE_KERNEL(simd, bore_tile_products)(rows, above, left, products);
    for (size_t r = 0; r < height; r++) {
      const size_t width = left < top ? BORE_TILE : r + 1;
      for (size_t c = 0; c < width; c++) rows[r][left + c] -= products[r][c];
    }
    for (size_t c = 0; left < top && c < BORE_TILE; c++) {
      finish_column(rows, above[c], left, left + c);
    }
  }
  for (size_t i = top; i < top + height; i++) {
    if (!finish_row(shape, matrix, i, top)) return false;
  }
  return true;
}

bool bore_envelope_factor(const bore_envelope *shape, bore_simd simd, double *matrix) {
  const size_t chained = bore_chain_size(shape->chain);
  if (chained == 0 && shape->size < LEAST_TILED_SIZE) {
    return bore_cholesky_factor(shape->size, matrix);
  }
  for (size_t i = 0; i < chained; i++) {
    if (!finish_row(shape, matrix, i, bore_envelope_first(shape, i))) return false;
  }
  for (size_t top = chained; top < shape->size; top += BORE_TILE) {
    if (!factor_border_tile(shape, simd, matrix, top)) return false;
  }
  return true;
}

// Solves with the rows and columns from `start` on. `vector` holds only those.
static void solve_from(const bore_envelope *shape, const double *factor, size_t start,
                       double *vector) {
  const size_t n = shape->size - start;
  for (size_t i = 0; i < n; i++) {
    const double *row = factor + bore_envelope_row(shape, start + i) + start;
    vector[i] = (vector[i] - dot(row, vector, bore_envelope_first(shape, start + i), i)) / row[i];
  }
  for (size_t i = n; i-- > 0;) {
    const double *row = factor + bore_envelope_row(shape, start + i) + start;
    const double solved = vector[i] /= row[i];
    for (size_t j = bore_envelope_first(shape, start + i); j < i; j++) vector[j] -= row[j] * solved;
  }
}

void bore_envelope_solve(const bore_envelope *shape, const double *factor, double *vector) {
  if (shape->chain.blocks == 0) {
    bore_cholesky_solve(shape->size, factor, vector);
  } else {
    solve_from(shape, factor, 0, vector);
  }
}

// The factor's last corner is that of the Schur complement of all before it.
void bore_envelope_invert_last(const bore_envelope *shape, const double *factor, size_t count,
                               double *inverse) {
  for (size_t i = 0; i < count; i++) {
    double *row = inverse + i * count;
    for (size_t j = 0; j < count; j++) row[j] = i == j;
    solve_from(shape, factor, shape->size - count, row);
    for (size_t j = 0; j < i; j++) inverse[j * count + i] = row[j];  // Symmetric to the last bit.
  }
}
