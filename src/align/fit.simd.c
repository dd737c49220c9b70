// One point fills a vector, so any layout is read in place and there are no lanes to add up.
#include "align/fit.h"

#include "base/lanes.h"
#include "cloud/points.h"

// Taken from the first pair, not from the origin, which may be thousands of kilometres away.
typedef struct {
  size_t count;
  double weight;
  bore_quad source, target, source_square, target_square, cross[3];
} sums;

BORE_INLINE void add_pair(sums *sum, const bore_quad *a, const bore_quad *b, double weight) {
  const bore_quad weighted_a = weight * *a, weighted_b = weight * *b;
  sum->count++;
  sum->weight += weight;
  sum->source += weighted_a;
  sum->target += weighted_b;
  sum->source_square += weighted_a * *a;
  sum->target_square += weighted_b * *b;
  for (int k = 0; k < 3; k++) sum->cross[k] += (*b)[k] * weighted_a;
}

BORE_INLINE bore_vec3 vec3_of(const bore_quad *lanes) {
  return (bore_vec3){(*lanes)[0], (*lanes)[1], (*lanes)[2]};
}

BORE_INLINE void centre(const sums *sum, const bore_quad *source_origin,
                        const bore_quad *target_origin, bore_moments *moments) {
  const double share = sum->count ? 1 / sum->weight : 0;
  const bore_quad source = share * sum->source, target = share * sum->target;
  const bore_quad source_square = sum->source_square - source * sum->source;
  const bore_quad target_square = sum->target_square - target * sum->target;
  moments->count = sum->count;
  moments->weight = sum->weight;
  moments->source_mean = bore_add(vec3_of(source_origin), vec3_of(&source));
  moments->target_mean = bore_add(vec3_of(target_origin), vec3_of(&target));
  moments->source_square = source_square[0] + source_square[1] + source_square[2];
  moments->target_square = target_square[0] + target_square[1] + target_square[2];
  for (int k = 0; k < 3; k++) {
    const bore_quad row = sum->cross[k] - target[k] * sum->source;
    bore_vec3_to(vec3_of(&row), moments->cross.m[k]);
  }
}

BORE_INLINE void read_point(const bore_points *points, size_t index, bore_quad *lanes) {
  const bore_vec3 point = bore_point_at(points, index);
  *lanes = (bore_quad){point.x, point.y, point.z, 0};
}

// The usual case, with no test in its loop. A pair that is not finite spoils the sums.
BORE_INLINE void sum_every_pair(const bore_pairs *pairs, bore_precision precision, size_t begin,
                                size_t end, bore_moments *moments) {
  bore_points source = pairs->source, target = pairs->target;
  source.precision = target.precision = precision;
  bore_quad source_origin, target_origin;
  read_point(&source, begin, &source_origin);
  read_point(&target, begin, &target_origin);
  sums sum = {.count = 1, .weight = 1};
  for (size_t i = begin + 1; i < end; i++) {
    bore_quad a, b;
    read_point(&source, i, &a);
    read_point(&target, i, &b);
    a -= source_origin;
    b -= target_origin;
    add_pair(&sum, &a, &b, 1);
  }
  centre(&sum, &source_origin, &target_origin, moments);
}

// Sums about the means of `about` or, if that is NULL, about the first usable pair. True if that
// lay so far from the means that the sums lost precision, as it may when its weight is tiny.
static inline bool sum_usable_pairs(const bore_pairs *pairs, size_t begin, size_t end,
                                    const bore_moments *about, bore_moments *moments) {
  bore_quad source_origin = {0}, target_origin = {0};
  if (about) {
    source_origin = (bore_quad){about->source_mean.x, about->source_mean.y, about->source_mean.z};
    target_origin = (bore_quad){about->target_mean.x, about->target_mean.y, about->target_mean.z};
  }
  sums sum = {0};
  for (size_t place = begin; place < end; place++) {
    const size_t i = pairs->subset ? pairs->subset[place] : place;
    const double weight = pairs->weights ? pairs->weights[i] : 1;
    bore_quad a, b;
    read_point(&pairs->source, i, &a);
    read_point(&pairs->target, i, &b);
    const bore_quad both = a + b;
    if (weight == 0 || !isfinite(both[0] + both[1] + both[2])) continue;
    if (sum.count == 0 && !about) {
      source_origin = a;
      target_origin = b;
    }
    a -= source_origin;
    b -= target_origin;
    add_pair(&sum, &a, &b, weight);
  }
  centre(&sum, &source_origin, &target_origin, moments);
  const bore_vec3 ones = {1, 1, 1};
  return bore_dot(vec3_of(&sum.source_square), ones) > 1e3 * moments->source_square ||
         bore_dot(vec3_of(&sum.target_square), ones) > 1e3 * moments->target_square;
}

void BORE_DEFINE_KERNEL(bore_sum_moments)(const bore_pairs *pairs, size_t begin, size_t end,
                                          bore_moments *moments) {
  const bore_precision precision = pairs->source.precision;
  if (end > begin + 1 && !pairs->weights && !pairs->subset &&
      precision == pairs->target.precision) {
    if (precision == BORE_FLOAT64) {
      sum_every_pair(pairs, BORE_FLOAT64, begin, end, moments);
    } else {
      sum_every_pair(pairs, BORE_FLOAT32, begin, end, moments);
    }
    if (isfinite(moments->source_square + moments->target_square)) return;
  }
  if (sum_usable_pairs(pairs, begin, end, NULL, moments)) {
    sum_usable_pairs(pairs, begin, end, moments, moments);
  }
}
