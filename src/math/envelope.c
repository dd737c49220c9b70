#include "math/envelope.h"

#include <math.h>

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/strip.h"

enum { LEAST_STRIPPED_SIZE = 16 };

typedef double pair __attribute__((vector_size(2 * sizeof(double))));

static inline pair pair_at(const double *values) {
  return (pair){values[0], values[1]};
}

// A long row goes in four sums, so that no addition waits for the one before.
static inline double dot(const double *a, const double *b, size_t begin, size_t end) {
  pair low = {0}, high = {0};
  size_t i = begin;
  for (; i + 4 <= end; i += 4) {
    low += pair_at(a + i) * pair_at(b + i);
    high += pair_at(a + i + 2) * pair_at(b + i + 2);
  }
  double sum = (low[0] + high[0]) + (low[1] + high[1]);
  for (size_t left = end - i; left > 0; left--, i++) sum += a[i] * b[i];
  return sum;
}

// A block's rows go side by side, column by column, as their sums do not wait for each other.
static bool factor_block(const bore_envelope *shape, double *matrix, size_t block) {
  const size_t first = bore_chain_first(shape->chain, block);
  const size_t top = block * shape->chain.block_size, end = top + shape->chain.block_size;
  for (size_t j = first; j < end; j++) {
    double *above = matrix + bore_envelope_row(shape, j);
    if (j >= top) {
      const double pivot = above[j] - dot(above, above, first, j);
      if (!(pivot > 0)) return false;
      above[j] = sqrt(pivot);
    }
    const double scale = 1 / above[j];
    for (size_t i = bore_max_size(top, j + 1); i < end; i++) {
      double *row = matrix + bore_envelope_row(shape, i);
      row[j] = scale * (row[j] - dot(row, above, first, j));
    }
  }
  return true;
}

bool bore_envelope_factor(const bore_envelope *shape, bore_simd simd, bore_arena *arena,
                          double *matrix) {
  const size_t chained = bore_chain_size(shape->chain);
  if (chained == 0 && shape->size < LEAST_STRIPPED_SIZE) {
    return bore_cholesky_factor(shape->size, matrix);
  }
  const bore_arena_mark scratch = arena->top;
  double *strip = BORE_NEW(arena, double, BORE_STRIP_ROWS *(shape->size + BORE_STRIP_ROWS));
  bool is_positive = strip != NULL;
  for (size_t block = 0; is_positive && block < shape->chain.blocks; block++) {
    is_positive = factor_block(shape, matrix, block);
  }
  for (size_t top = chained; is_positive && top < shape->size; top += BORE_STRIP_ROWS) {
    is_positive = BORE_KERNEL(simd, bore_factor_strip)(shape, matrix, top, strip);
  }
  bore_arena_rewind(arena, scratch);
  return is_positive;
}

// Solves with the rows and columns from `start` on. `vector` holds only those.
static void solve_from(const bore_envelope *shape, const double *factor, size_t start,
                       double *restrict vector) {
  const size_t n = shape->size - start;
  for (size_t i = 0; i < n; i++) {
    const double *row = factor + bore_envelope_row(shape, start + i) + start;
    const double rest = vector[i] - dot(row, vector, bore_envelope_first(shape, start + i), i);
    vector[i] = rest * (1 / row[i]);
  }
  for (size_t i = n; i-- > 0;) {
    const double *row = factor + bore_envelope_row(shape, start + i) + start;
    const double solved = vector[i] *= 1 / row[i];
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
