// Seeded random numbers that are the same on every machine (SplitMix64).
#ifndef BORE_BASE_RANDOM_H
#define BORE_BASE_RANDOM_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

// Any value is a good seed.
typedef struct {
  uint64_t state;
} bore_random;

static inline uint64_t bore_random_bits(bore_random *random) {
  uint64_t bits = random->state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// From `low` up to, and not including, `high`.
static inline double bore_random_between(bore_random *random, double low, double high) {
  return low + (high - low) * 0x1p-53 * (double)(bore_random_bits(random) >> 11);
}

// From 0 to count - 1.
static inline size_t bore_random_index(bore_random *random, size_t count) {
  return (size_t)bore_random_between(random, 0, (double)count);
}

// Mean 0 and variance 1, by the Box-Muller transform.
static inline double bore_random_normal(bore_random *random) {
  const double radius = sqrt(-2 * log(1 - bore_random_between(random, 0, 1)));
  return radius * cos(bore_random_between(random, 0, 2 * M_PI));
}

#endif
