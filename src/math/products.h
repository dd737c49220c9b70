// Dot products of long rows, a tile at a time, so that each value that is loaded serves several.
#ifndef BORE_MATH_PRODUCTS_H
#define BORE_MATH_PRODUCTS_H

#include "base/simd.h"

enum { BORE_TILE = 4 };

// products[i][j] is the dot product of the first `length` values of a[i] and b[j].
BORE_DECLARE_KERNEL(void, bore_tile_products,
                    (double *const a[BORE_TILE], double *const b[BORE_TILE], size_t length,
                     double products[BORE_TILE][BORE_TILE]));

// Writes the lower triangle of A A', for an A of `count` rows of `length` values. It only reads A.
BORE_DECLARE_KERNEL(void, bore_gram, (double *rows, size_t count, size_t length, double *gram));

#endif
