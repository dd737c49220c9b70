// Symmetric positive definite systems whose first unknowns form a chain of blocks, each coupled
// only to its neighbours, and whose last unknowns, the border, are coupled to all. A Cholesky
// factor has the same zeros, and factoring the border last is the Schur complement.
#ifndef BORE_MATH_ENVELOPE_H
#define BORE_MATH_ENVELOPE_H

#include "base/arena.h"
#include "base/simd.h"

typedef struct {
  size_t blocks, block_size;
  size_t
      reach;  // To how many blocks before it a block is coupled: 0 for views, 3 for a cubic spline.
} bore_chain;

// The lower triangle is stored by rows: a band for the chain, then whole rows for the border. With
// no chain that is a plain square matrix.
typedef struct {
  size_t size;  // Of the chain and the border together.
  bore_chain chain;
} bore_envelope;

static inline size_t bore_chain_size(bore_chain chain) {
  return chain.blocks * chain.block_size;
}

// The first column of a block's rows that may be other than zero.
static inline size_t bore_chain_first(bore_chain chain, size_t block) {
  return block > chain.reach ? (block - chain.reach) * chain.block_size : 0;
}

// The same for any row.
static inline size_t bore_envelope_first(const bore_envelope *shape, size_t row) {
  const bore_chain chain = shape->chain;
  return row < bore_chain_size(chain) ? bore_chain_first(chain, row / chain.block_size) : 0;
}

// An entry lies at its row's offset plus its column, for columns from the first to the diagonal.
static inline size_t bore_envelope_row(const bore_envelope *shape, size_t row) {
  const size_t chained = bore_chain_size(shape->chain);
  const size_t band = (shape->chain.reach + 1) * shape->chain.block_size;
  // A row of the chain ends with room for `band` columns, of which the last is the diagonal.
  return row < chained ? (row + 1) * (band - 1) : chained * band + (row - chained) * shape->size;
}

// How many doubles the matrix takes.
static inline size_t bore_envelope_entries(const bore_envelope *shape) {
  return bore_envelope_row(shape, shape->size);
}

// Replaces A with L, where A = L L'. False if A is not positive definite, or if memory ran out.
// A plain matrix of under 16 rows takes none.
bool bore_envelope_factor(const bore_envelope *shape, bore_simd simd, bore_arena *arena,
                          double *matrix);

// Replaces `vector` with the solution of A x = vector.
void bore_envelope_solve(const bore_envelope *shape, const double *factor, double *vector);

// Writes the last `count` rows and columns of the inverse of A, which must lie in the border.
void bore_envelope_invert_last(const bore_envelope *shape, const double *factor, size_t count,
                               double *inverse);

#endif
