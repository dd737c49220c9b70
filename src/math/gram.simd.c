// A tile at a time, so that each value that is loaded serves several products.
#include "math/gram.h"

#include "base/lanes.h"
#include "base/sizes.h"

// Narrower targets lack the registers for a square tile's sums.
enum { DOUBLES = BORE_LANES / 2, WIDTH = 4, HEIGHT = BORE_LANES == 16 ? 4 : 2 };

#define UNROLLED _Pragma("GCC unroll 4")

typedef struct {
  const double *rows;
  size_t count, length;
} matrix;

// Row `i` of the tile has the columns up to `reach + i`, which leaves out the upper triangle.
BORE_INLINE void multiply_tile(matrix a, size_t top, size_t left, size_t reach, double *gram) {
  const double *rows[HEIGHT], *columns[WIDTH];
  UNROLLED for (size_t i = 0; i < HEIGHT; i++) {
    rows[i] = a.rows + a.length * bore_min_size(top + i, a.count - 1);
  }
  UNROLLED for (size_t j = 0; j < WIDTH; j++) {
    columns[j] = a.rows + a.length * bore_min_size(left + j, a.count - 1);
  }
  bore_doubles sums[HEIGHT][WIDTH] = {0};
  for (size_t k = 0; k < a.length; k += DOUBLES) {
    UNROLLED for (size_t i = 0; i < HEIGHT; i++) {
      UNROLLED for (size_t j = 0; j < WIDTH; j++) {
        if (j <= reach + i)
          sums[i][j] += bore_load_doubles(rows[i] + k) * bore_load_doubles(columns[j] + k);
      }
    }
  }
  UNROLLED for (size_t i = 0; i < HEIGHT; i++) {
    if (top + i >= a.count) break;
    UNROLLED for (size_t j = 0; j < WIDTH; j++) {
      if (j <= reach + i) gram[(top + i) * a.count + left + j] = bore_sum_of_doubles(sums[i][j]);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_gram)(const double *rows, size_t count, size_t length, double *gram) {
  const matrix a = {rows, count, length};
  for (size_t top = 0; top < count; top += HEIGHT) {
    size_t left = 0;
    for (; left + WIDTH <= top; left += WIDTH) multiply_tile(a, top, left, WIDTH, gram);
    if (left == top) {
      multiply_tile(a, top, left, 0, gram);
    } else {
      multiply_tile(a, top, left, HEIGHT, gram);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_last_of_gram)(const double *rows, size_t count, size_t length,
                                           double *gram) {
  const double *last = rows + (count - 1) * length;
  for (size_t j = 0; j < count; j++) {
    bore_doubles sums = {0};
    for (size_t k = 0; k < length; k += DOUBLES)
      sums += bore_load_doubles(rows + j * length + k) * bore_load_doubles(last + k);
    gram[(count - 1) * count + j] = bore_sum_of_doubles(sums);
  }
}
