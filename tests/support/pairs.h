// Paired points with a known pose, to test the alignment on.
#ifndef BORE_TESTS_PAIRS_H
#define BORE_TESTS_PAIRS_H

#include <boresight/align.h>

#include "math/pose.h"
#include "support/check.h"

typedef enum {
  NOISE_ROUND,
  NOISE_ONE_AXIS,  // A tenth as large along two axes.
  NOISE_BY_RANGE,  // Grows with the square of the distance from a sensor beside the points.
  NOISE_WEIGHTED,  // Differs twentyfold among the rows, as their weights say.
} noise_kind;

// The source fills a box of 10 m, and the noise is on the target.
typedef struct {
  size_t count;
  size_t wrong;  // The first rows, whose targets lie anywhere in the box.
  double noise_m;
  double scale;     // 0 for none. Otherwise the options ask for it.
  double astray_m;  // If positive, wrong targets are this far from their places instead.
  noise_kind noise;
  int flat_axes;  // 1 for a plane, 2 for a line, 3 for a point. The source then has noise too.
} pair_recipe;

typedef struct {
  size_t count;
  bore_vec3 *source, *target;
  double *weights;
  bool *mask;
  bore_pose truth;
  bore_align_options options;  // With the mask, and the weights and scale that the recipe implies.
  bore_align_result result;
} pair_set;

pair_set make_pairs(bore_random *random, pair_recipe recipe);
void free_pairs(pair_set *pairs);

bore_vec3 random_in_box(bore_random *random);

// Aligns with the set's options, into its result.
bore_status align_pairs(pair_set *pairs);

// The plain fit of the rows from `first` on.
bore_fit_result fit_pairs_from(const pair_set *pairs, size_t first);

#endif
