// Arithmetic on counts.
#ifndef BORE_BASE_SIZES_H
#define BORE_BASE_SIZES_H

#include <stddef.h>

#define BORE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t bore_min_size(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t bore_max_size(size_t a, size_t b) {
  return a > b ? a : b;
}

static inline size_t bore_divide_up(size_t count, size_t unit) {
  return (count + unit - 1) / unit;
}

static inline size_t bore_round_up(size_t count, size_t unit) {
  return bore_divide_up(count, unit) * unit;
}

#endif
