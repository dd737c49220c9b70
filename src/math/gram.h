// The dot products of a few long rows with each other.
#ifndef BORE_MATH_GRAM_H
#define BORE_MATH_GRAM_H

#include "base/simd.h"

// Writes the lower triangle of A A', for an A of `count` rows of `length` values. The length is a
// multiple of BORE_MAX_LANES / 2.
BORE_DECLARE_KERNEL(void, bore_gram,
                    (const double *rows, size_t count, size_t length, double *gram));

// Writes only the last row of that.
BORE_DECLARE_KERNEL(void, bore_last_of_gram,
                    (const double *rows, size_t count, size_t length, double *gram));

#endif
