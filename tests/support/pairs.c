#include "support/pairs.h"

#include <stdlib.h>

bore_vec3 random_in_box(bore_random *random) {
  double values[3];
  for (int k = 0; k < 3; k++) values[k] = bore_random_between(random, -5, 5);
  return bore_vec3_from(values);
}

static bore_vec3 noise_at(bore_random *random, const pair_recipe *recipe, bore_vec3 point,
                          double *weight) {
  const bore_vec3 noise = random_vec3(random, recipe->noise_m);
  const double range = bore_distance(point, (bore_vec3){-8, 0, 0}) / 8;
  const double factor = exp(bore_random_between(random, -1.5, 1.5));
  *weight = 1 / (factor * factor);
  switch (recipe->noise) {
    case NOISE_ONE_AXIS:
      return (bore_vec3){noise.x / 10, noise.y / 10, noise.z};
    case NOISE_BY_RANGE:
      return bore_scale(range * range, noise);
    case NOISE_WEIGHTED:
      return bore_scale(factor, noise);
    default:
      return noise;
  }
}

pair_set make_pairs(bore_random *random, pair_recipe recipe) {
  pair_set pairs = {.count = recipe.count,
                    .source = calloc(recipe.count, sizeof(bore_vec3)),
                    .target = calloc(recipe.count, sizeof(bore_vec3)),
                    .weights = calloc(recipe.count, sizeof(double)),
                    .mask = calloc(recipe.count, sizeof(bool)),
                    .truth = random_pose(random, 5)};
  if (!pairs.source || !pairs.target || !pairs.weights || !pairs.mask) abort();
  pairs.options =
      (bore_align_options){.weights = recipe.noise == NOISE_WEIGHTED ? pairs.weights : NULL,
                           .scale = recipe.scale > 0,
                           .inlier_mask = pairs.mask};
  for (size_t i = 0; i < recipe.count; i++) {
    bore_vec3 point = random_in_box(random);
    if (i >= recipe.wrong && recipe.flat_axes > 0) {
      point =
          (bore_vec3){recipe.flat_axes > 2 ? 1 : point.x, recipe.flat_axes > 1 ? 2 : point.y, 3};
    }
    pairs.source[i] = bore_add(point, random_vec3(random, recipe.flat_axes ? recipe.noise_m : 0));
    if (i < recipe.wrong) {
      const bore_vec3 astray = bore_scale(recipe.astray_m, bore_unit(random_vec3(random, 1)));
      point = recipe.astray_m > 0 ? bore_add(point, astray) : random_in_box(random);
    }
    const bore_vec3 scaled = bore_scale(recipe.scale > 0 ? recipe.scale : 1, point);
    pairs.target[i] = bore_add(bore_transform(&pairs.truth, scaled),
                               noise_at(random, &recipe, point, &pairs.weights[i]));
  }
  return pairs;
}

void free_pairs(pair_set *pairs) {
  free(pairs->source);
  free(pairs->target);
  free(pairs->weights);
  free(pairs->mask);
}

bore_status align_pairs(pair_set *pairs) {
  return bore_align(view_of(pairs->source, pairs->count), view_of(pairs->target, pairs->count),
                    &pairs->options, &pairs->result);
}

bore_fit_result fit_pairs_from(const pair_set *pairs, size_t first) {
  const size_t count = pairs->count - first;
  bore_align_options options = pairs->options;
  if (options.weights) options.weights += first;
  bore_fit_result fit;
  assert_int_equal(bore_fit(view_of(pairs->source + first, count),
                            view_of(pairs->target + first, count), &options, &fit),
                   BORE_OK);
  return fit;
}
