#include "math/strip.h"

#include "base/lanes.h"
#include "base/sizes.h"

// Each target keeps eight sums going: the narrower its vectors, the fewer columns at once.
enum {
  ROWS = BORE_STRIP_ROWS,
  DOUBLES = BORE_LANES / 2,
  PARTS = ROWS / DOUBLES,
  AT_ONCE = DOUBLES
};

#define UNROLLED _Pragma("GCC unroll 8")

typedef union {
  bore_doubles parts[PARTS];
  double rows[ROWS];
} column;

BORE_INLINE void subtract(column *from, const column *other, double times) {
  UNROLLED for (size_t p = 0; p < PARTS; p++) from->parts[p] -= times * other->parts[p];
}

// Solves for column `j`, given the factor's row `j`, once the columns before `first` are
// subtracted.
BORE_INLINE void finish_column(column *strip, const double *above, size_t first, size_t j) {
  column rest = strip[j];
  for (size_t k = first; k < j; k++) subtract(&rest, strip + k, above[k]);
  const double scale = 1 / above[j];
  UNROLLED for (size_t p = 0; p < PARTS; p++) strip[j].parts[p] = scale * rest.parts[p];
}

// From each column of the square at `left`, subtracts what all columns before the square explain.
static void subtract_earlier(column *strip, double *const above[ROWS], size_t left) {
  for (size_t first = 0; first < ROWS; first += AT_ONCE) {
    column rests[AT_ONCE];
    UNROLLED for (size_t c = 0; c < AT_ONCE; c++) rests[c] = strip[left + first + c];
    for (size_t k = 0; k < left; k++) {
      UNROLLED for (size_t c = 0; c < AT_ONCE; c++) {
        subtract(rests + c, strip + k, above[first + c][k]);
      }
    }
    UNROLLED for (size_t c = 0; c < AT_ONCE; c++) strip[left + first + c] = rests[c];
  }
}

// Past the last row, a strip repeats it.
static void find_rows(const bore_envelope *shape, double *matrix, size_t top, double *rows[ROWS]) {
  for (size_t r = 0; r < ROWS; r++) {
    rows[r] = matrix + bore_envelope_row(shape, bore_min_size(top + r, shape->size - 1));
  }
}

static void load_columns(column *strip, double *const rows[ROWS], size_t count) {
  for (size_t j = 0; j < count; j++) {
    UNROLLED for (size_t r = 0; r < ROWS; r++) strip[j].rows[r] = rows[r][j];
  }
}

static void store_columns(const column *strip, double *const rows[ROWS], size_t count) {
  for (size_t j = 0; j < count; j++) {
    UNROLLED for (size_t r = 0; r < ROWS; r++) rows[r][j] = strip[j].rows[r];
  }
}

static void finish_chain_columns(const bore_envelope *shape, const double *matrix, column *strip) {
  const size_t block_size = shape->chain.block_size;
  for (size_t block = 0; block < shape->chain.blocks; block++) {
    const size_t first = bore_chain_first(shape->chain, block);
    for (size_t j = block * block_size; j < (block + 1) * block_size; j++) {
      finish_column(strip, matrix + bore_envelope_row(shape, j), first, j);
    }
  }
}

static bool factor_diagonal(column *strip, double *const rows[ROWS], size_t top, size_t height) {
  column *square = strip + top;
  memset(square, 0, ROWS * sizeof *square);
  for (size_t r = 0; r < height; r++) {
    for (size_t c = 0; c <= r; c++) square[c].rows[r] = rows[r][top + c];
  }
  subtract_earlier(strip, rows, top);
  for (size_t c = 0; c < height; c++) {
    const double pivot = square[c].rows[c];
    if (!(pivot > 0)) return false;
    const double inverse = 1 / pivot, scale = sqrt(inverse);
    for (size_t r = c + 1; r < height; r++) {
      subtract(square + r, square + c, inverse * square[c].rows[r]);
    }
    for (size_t r = c; r < height; r++) rows[r][top + c] = scale * square[c].rows[r];
  }
  return true;
}

bool BORE_DEFINE_KERNEL(bore_factor_strip)(const bore_envelope *shape, double *matrix, size_t top,
                                           void *scratch) {
  column *strip = scratch;
  double *rows[ROWS], *above[ROWS];
  find_rows(shape, matrix, top, rows);
  load_columns(strip, rows, top);
  finish_chain_columns(shape, matrix, strip);
  for (size_t left = bore_chain_size(shape->chain); left < top; left += ROWS) {
    find_rows(shape, matrix, left, above);
    subtract_earlier(strip, above, left);
    UNROLLED for (size_t c = 0; c < ROWS; c++) finish_column(strip, above[c], left, left + c);
  }
  store_columns(strip, rows, top);
  return factor_diagonal(strip, rows, top, bore_min_size(ROWS, shape->size - top));
}
