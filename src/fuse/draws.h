// Errors with too many causes to follow each are followed in a few random draws of them all.
#ifndef BORE_FUSE_DRAWS_H
#define BORE_FUSE_DRAWS_H

#include "base/random.h"

// With this divisor, the inverse of the draws' covariance in six dimensions has no bias.
enum { BORE_DRAWS = 24, BORE_DRAWS_DIVISOR = BORE_DRAWS - 7 };

// Adds one cause to each draw, with a random sign.
static inline void bore_add_draws(bore_random *random, double size, double draws[BORE_DRAWS]) {
  const uint64_t signs = bore_random_bits(random);
  for (size_t k = 0; k < BORE_DRAWS; k++) draws[k] += size * (2 * (int)(signs >> k & 1) - 1);
}

#endif
