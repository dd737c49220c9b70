// Radix 2. The forward pass splits by frequency and the backward pass by time, so neither sorts.
#include "math/fourier.h"

#include <math.h>

bore_complex_array bore_fourier_array(const bore_fourier *plan, bore_arena *arena) {
  return (bore_complex_array){BORE_NEW_ZEROS(arena, double, plan->size),
                              BORE_NEW_ZEROS(arena, double, plan->size)};
}

bore_fourier bore_fourier_plan(size_t least_size, bore_arena *arena) {
  bore_fourier plan = {.size = 2};
  while (plan.size < least_size) plan.size *= 2;
  plan.turns = bore_fourier_array(&plan, arena);
  if (arena->exhausted) return plan;
  const size_t half = plan.size / 2;
  for (size_t k = 0; k < half; k++) {
    plan.turns.re[half + k] = cos(M_PI * (double)k / (double)half);
    plan.turns.im[half + k] = -sin(M_PI * (double)k / (double)half);
  }
  for (size_t k = half - 1; k > 0; k--) {
    plan.turns.re[k] = plan.turns.re[2 * k];
    plan.turns.im[k] = plan.turns.im[2 * k];
  }
  return plan;
}

static bore_complex_array from(bore_complex_array array, size_t start) {
  return (bore_complex_array){array.re + start, array.im + start};
}

static void split(size_t half, bore_complex_array turns, double *restrict low_re,
                  double *restrict low_im, double *restrict high_re, double *restrict high_im) {
  for (size_t k = 0; k < half; k++) {
    const double re = low_re[k] - high_re[k], im = low_im[k] - high_im[k];
    low_re[k] += high_re[k];
    low_im[k] += high_im[k];
    high_re[k] = re * turns.re[k] - im * turns.im[k];
    high_im[k] = re * turns.im[k] + im * turns.re[k];
  }
}

static void merge(size_t half, bore_complex_array turns, double *restrict low_re,
                  double *restrict low_im, double *restrict high_re, double *restrict high_im) {
  for (size_t k = 0; k < half; k++) {
    const double re = high_re[k] * turns.re[k] + high_im[k] * turns.im[k];
    const double im = high_im[k] * turns.re[k] - high_re[k] * turns.im[k];
    high_re[k] = low_re[k] - re;
    high_im[k] = low_im[k] - im;
    low_re[k] += re;
    low_im[k] += im;
  }
}

// The stage of neighbours, which is the same both ways and turns nothing.
static void add_and_subtract(size_t size, double *values) {
  for (size_t k = 0; k < size; k += 2) {
    const double difference = values[k] - values[k + 1];
    values[k] += values[k + 1];
    values[k + 1] = difference;
  }
}

void bore_fourier_transform(const bore_fourier *plan, bore_complex_array values) {
  for (size_t half = plan->size / 2; half > 1; half /= 2) {
    for (size_t start = 0; start < plan->size; start += 2 * half) {
      const bore_complex_array low = from(values, start);
      split(half, from(plan->turns, half), low.re, low.im, low.re + half, low.im + half);
    }
  }
  add_and_subtract(plan->size, values.re);
  add_and_subtract(plan->size, values.im);
}

void bore_fourier_correlate(const bore_fourier *plan, bore_complex_array a, bore_complex_array b,
                            bore_complex_array sums) {
  const double share = 1 / (double)plan->size;
  for (size_t k = 0; k < plan->size; k++) {
    sums.re[k] = share * (a.re[k] * b.re[k] + a.im[k] * b.im[k]);
    sums.im[k] = share * (a.im[k] * b.re[k] - a.re[k] * b.im[k]);
  }
  add_and_subtract(plan->size, sums.re);
  add_and_subtract(plan->size, sums.im);
  for (size_t half = 2; half < plan->size; half *= 2) {
    for (size_t start = 0; start < plan->size; start += 2 * half) {
      const bore_complex_array low = from(sums, start);
      merge(half, from(plan->turns, half), low.re, low.im, low.re + half, low.im + half);
    }
  }
}
