#include "math/products.h"

#include "base/lanes.h"
#include "base/sizes.h"

// Narrower targets lack the registers for a whole tile's sums.
enum { DOUBLES = BORE_LANES / 2, COLUMNS = BORE_LANES == 16 ? BORE_TILE : BORE_TILE / 2 };

BORE_INLINE bore_doubles load(const double *values) {
  bore_doubles lanes;
  memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

BORE_INLINE double sum_of_lanes(bore_doubles lanes) {
  typedef double pair __attribute__((vector_size(16)));
  pair sum = {lanes[0], lanes[1]};
#pragma GCC unroll 4
  for (int lane = 2; lane < DOUBLES; lane += 2) sum += (pair){lanes[lane], lanes[lane + 1]};
  return sum[0] + sum[1];
}

BORE_INLINE void multiply_columns(double *const a[BORE_TILE], double *const b[BORE_TILE],
                                  size_t first, size_t length,
                                  double products[BORE_TILE][BORE_TILE]) {
  bore_doubles sums[BORE_TILE][COLUMNS] = {0};
  for (size_t k = 0; k < length; k += DOUBLES) {
#pragma GCC unroll 4
    for (size_t i = 0; i < BORE_TILE; i++) {
#pragma GCC unroll 4
      for (size_t j = 0; j < COLUMNS; j++) sums[i][j] += load(a[i] + k) * load(b[first + j] + k);
    }
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < BORE_TILE; i++) {
#pragma GCC unroll 4
    for (size_t j = 0; j < COLUMNS; j++) products[i][first + j] = sum_of_lanes(sums[i][j]);
  }
}

void BORE_DEFINE_KERNEL(bore_tile_products)(double *const a[BORE_TILE], double *const b[BORE_TILE],
                                            size_t length, double products[BORE_TILE][BORE_TILE]) {
  const size_t whole = length - length % DOUBLES;
  double sums[BORE_TILE][BORE_TILE];
  for (size_t first = 0; first < BORE_TILE; first += COLUMNS) {
    multiply_columns(a, b, first, whole, sums);
  }
  for (size_t k = whole; k < length; k++) {
    for (size_t i = 0; i < BORE_TILE; i++) {
      for (size_t j = 0; j < BORE_TILE; j++) sums[i][j] += a[i][k] * b[j][k];
    }
  }
  memcpy(products, sums, sizeof sums);
}

void BORE_DEFINE_KERNEL(bore_gram)(double *rows, size_t count, size_t length, double *gram) {
  for (size_t top = 0; top < count; top += BORE_TILE) {
    for (size_t left = 0; left <= top; left += BORE_TILE) {
      double *a[BORE_TILE], *b[BORE_TILE], products[BORE_TILE][BORE_TILE];
      for (size_t i = 0; i < BORE_TILE; i++) {
        a[i] = rows + length * bore_min_size(top + i, count - 1);
        b[i] = rows + length * bore_min_size(left + i, count - 1);
      }
      BORE_DEFINE_KERNEL(bore_tile_products)(a, b, length, products);
      for (size_t i = top; i < bore_min_size(top + BORE_TILE, count); i++) {
        double *row = gram + i * count + left;
        if (left < top) {
          memcpy(row, products[i - top], sizeof *products);
        } else {
          for (size_t j = 0; j <= i - top; j++) row[j] = products[i - top][j];
        }
      }
    }
  }
}
