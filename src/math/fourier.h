// Cross-correlation at every lag, by the fast Fourier transform.
#ifndef BORE_MATH_FOURIER_H
#define BORE_MATH_FOURIER_H

#include "base/arena.h"

typedef struct {
  double *re, *im;
} bore_complex_array;

typedef struct {
  size_t size;               // A power of two.
  bore_complex_array turns;  // Entry half + k is exp(-i pi k / half), for each power of two `half`.
} bore_fourier;

// For arrays of `least_size` or more. Check the arena afterwards.
bore_fourier bore_fourier_plan(size_t least_size, bore_arena *arena);

// Zeros, of the plan's size. Check the arena afterwards.
bore_complex_array bore_fourier_array(const bore_fourier *plan, bore_arena *arena);

// In place. The frequencies come out in an order that only bore_fourier_correlate() knows.
void bore_fourier_transform(const bore_fourier *plan, bore_complex_array values);

// From the transforms of a and b, sums[lag] = the sum over i of a[i + lag] conj(b[i]), cyclically.
void bore_fourier_correlate(const bore_fourier *plan, bore_complex_array a, bore_complex_array b,
                            bore_complex_array sums);

#endif
