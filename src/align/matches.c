#include "align/matches.h"

#include <math.h>

#include "base/sizes.h"

static void take_axes(const bore_matches *matches, bore_arena *arena, float *axes[3]) {
  float *block = BORE_NEW(arena, float, 3 * matches->padded);
  if (!block) return;
  for (size_t k = 0; k < 3; k++) {
    axes[k] = block + k * matches->padded;
    for (size_t i = matches->count; i < matches->padded; i++) axes[k][i] = NAN;
  }
}

bool bore_matches_init(bore_matches *matches, bore_arena *arena, size_t count, bool with_normals) {
  *matches = (bore_matches){.count = count, .padded = bore_round_up(count, 64)};
  take_axes(matches, arena, matches->source);
  take_axes(matches, arena, matches->target);
  if (with_normals) {
    take_axes(matches, arena, matches->source_normal);
    take_axes(matches, arena, matches->target_normal);
  }
  return !arena->exhausted;
}

static bore_points view_of(const bore_matches *matches, float *const axes[3]) {
  return (bore_points){axes[0], matches->count, BORE_FLOAT32, sizeof(float),
                       (ptrdiff_t)(matches->padded * sizeof(float))};
}

bore_similarity bore_matches_fit(const bore_matches *matches, bore_simd simd,
                                 const uint32_t *subset, size_t count, const double *weights,
                                 bool with_scale) {
  const bore_pairs pairs = {view_of(matches, matches->source), view_of(matches, matches->target),
                            weights, subset};
  bore_moments moments;
  BORE_KERNEL(simd, bore_sum_moments)(&pairs, 0, count, &moments);
  return bore_fit_moments(&moments, with_scale);
}
