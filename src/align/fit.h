// The least-squares pose of paired points, from their moments.
#ifndef BORE_ALIGN_FIT_H
#define BORE_ALIGN_FIT_H

#include <boresight/cloud.h>

#include "base/simd.h"
#include "base/work.h"
#include "math/pose.h"

// Pairs to sum over. Those with a weight of 0, or with a point that is not finite, are skipped.
typedef struct {
  bore_points source, target;
  const double *weights;   // NULL, or one for each point.
  const uint32_t *subset;  // NULL, or the pairs to use, by number.
} bore_pairs;

// Weighted sums, with a and b the source and target points less their means.
typedef struct {
  size_t count;
  double weight;
  bore_vec3 source_mean, target_mean;
  double source_square, target_square;  // Of a'a and b'b.
  bore_mat3 cross;                      // Of b a'.
} bore_moments;

// Sums pairs `begin` to `end`, or those places of the subset.
BORE_DECLARE_KERNEL(void, bore_sum_moments,
                    (const bore_pairs *pairs, size_t begin, size_t end, bore_moments *moments));

// The moments of all pairs, of which there is no subset. On the CPU it allocates nothing.
void bore_moments_of(bore_work *work, const bore_pairs *pairs, bore_moments *moments);

// target = scale * rotation * source + translation.
typedef struct {
  bore_pose pose;
  double scale;
} bore_similarity;

static inline bore_vec3 bore_similarity_apply(const bore_similarity *fit, bore_vec3 source) {
  return bore_transform(&fit->pose, bore_scale(fit->scale, source));
}

// The best fit whose rotation does not mirror. Where several are equally good, it is one of them.
bore_similarity bore_fit_moments(const bore_moments *moments, bool with_scale);

#endif
