// Paired points of which most may be wrong, laid out for a search.
#ifndef BORE_ALIGN_MATCHES_H
#define BORE_ALIGN_MATCHES_H

#include "align/fit.h"
#include "base/work.h"

// Arrays by coordinate. Each side is recentred, so that its origin lies amid its points.
typedef struct {
  size_t count;
  size_t padded;  // The arrays' length, a multiple of 64. NaN follows the last match.
  float *source[3], *target[3];
  float *source_normal[3], *target_normal[3];  // Unit vectors, or NULL.
} bore_matches;

// Makes room for `count` matches, which the caller then writes. False if out of memory.
bool bore_matches_init(bore_matches *matches, bore_arena *arena, size_t count, bool with_normals);

// Fits the `count` matches that `subset` names. `weights` is NULL, or has one for every match.
bore_similarity bore_matches_fit(const bore_matches *matches, bore_simd simd,
                                 const uint32_t *subset, size_t count, const double *weights,
                                 bool with_scale);

// Lists the matches that `fit` brings nearer than `distance`, and counts them.
BORE_DECLARE_KERNEL(size_t, bore_matches_within,
                    (const bore_matches *matches, const bore_similarity *fit, float distance,
                     uint32_t *subset));

// Writes each match's squared distance under `fit`, to an array of the padded length.
BORE_DECLARE_KERNEL(void, bore_matches_squares,
                    (const bore_matches *matches, const bore_similarity *fit, float *squares));

#endif
