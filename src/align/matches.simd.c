#include "align/matches.h"

#include "base/lanes.h"
#include "math/vec3.h"

typedef struct {
  float linear[3][3], shift[3];
} affine;

BORE_INLINE affine affine_of(const bore_similarity *fit) {
  double shift[3];
  bore_vec3_to(fit->pose.translation, shift);
  affine map;
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) map.linear[i][j] = (float)(fit->scale * fit->pose.rotation.m[i][j]);
    map.shift[i] = (float)shift[i];
  }
  return map;
}

BORE_INLINE bore_floats squared_residuals(const bore_matches *matches, const affine *map,
                                          size_t first) {
  bore_floats square = {0};
  for (int i = 0; i < 3; i++) {
    bore_floats residual = map->shift[i] - bore_load(matches->target[i] + first);
    for (int j = 0; j < 3; j++)
      residual += map->linear[i][j] * bore_load(matches->source[j] + first);
    square += residual * residual;
  }
  return square;
}

size_t BORE_DEFINE_KERNEL(bore_matches_within)(const bore_matches *matches,
                                               const bore_similarity *fit, float distance,
                                               uint32_t *subset) {
  const affine map = affine_of(fit);
  const bore_floats limit = bore_splat(distance * distance);
  size_t count = 0;
  for (size_t first = 0; first < matches->count; first += BORE_LANES) {
    uint32_t near = bore_less_bits(squared_residuals(matches, &map, first), limit);
    for (; near; near &= near - 1) subset[count++] = (uint32_t)first + __builtin_ctz(near);
  }
  return count;
}

void BORE_DEFINE_KERNEL(bore_matches_squares)(const bore_matches *matches,
                                              const bore_similarity *fit, float *squares) {
  const affine map = affine_of(fit);
  for (size_t first = 0; first < matches->count; first += BORE_LANES) {
    bore_store(squares + first, squared_residuals(matches, &map, first));
  }
}
