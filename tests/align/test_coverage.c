#include "support/pairs.h"

static void assert_covers(pair_recipe recipe, size_t all_trials) {
  bore_random random = {recipe.count};
  const size_t count = trials(all_trials);
  size_t answered = 0, held = 0, scale_held = 0;
  for (size_t trial = 0; trial < count; trial++) {
    pair_set pairs = make_pairs(&random, recipe);
    const bore_align_result *result = &pairs.result;
    if (align_pairs(&pairs) == BORE_OK) {
      answered++;
      held += region_holds_truth(result->target_from_source, &result->uncertainty.covariance,
                                 pairs.truth);
      scale_held += fabs(result->scale - recipe.scale) < 1.96 * result->scale_sigma;
    }
    free_pairs(&pairs);
  }
  assert_share(answered, count, 0.99, 1);
  assert_share(held, answered, 0.90, 0.98);
  if (recipe.scale > 0) assert_share(scale_held, answered, 0.90, 0.99);
}

static void regions_hold_the_truth_from_four_rows_up(void **state) {
  const size_t counts[] = {4, 6, 15, 100};
  for (size_t i = 0; i < BORE_COUNT_OF(counts); i++) {
    assert_covers((pair_recipe){.count = counts[i], .noise_m = 0.01}, 1000);
    assert_covers((pair_recipe){.count = counts[i], .noise_m = 0.01, .scale = 2.5}, 1000);
    assert_covers((pair_recipe){.count = counts[i], .noise_m = 0.01, .noise = NOISE_WEIGHTED},
                  1000);
  }
}

static void regions_hold_the_truth_under_uneven_noise(void **state) {
  assert_covers((pair_recipe){.count = 8, .noise_m = 0.01, .noise = NOISE_ONE_AXIS}, 600);
  assert_covers((pair_recipe){.count = 15, .noise_m = 0.01, .noise = NOISE_BY_RANGE}, 600);
  assert_covers((pair_recipe){.count = 100, .noise_m = 0.01, .noise = NOISE_BY_RANGE}, 400);
  assert_covers((pair_recipe){.count = 50, .noise_m = 0.01, .flat_axes = 1}, 600);
}

static void regions_hold_the_truth_among_wrong_rows(void **state) {
  assert_covers((pair_recipe){.count = 15, .wrong = 5, .noise_m = 0.01}, 600);
  assert_covers((pair_recipe){.count = 15, .wrong = 5, .noise_m = 0.01, .scale = 0.5}, 600);
  assert_covers((pair_recipe){.count = 100, .wrong = 80, .noise_m = 0.01}, 400);
  assert_covers((pair_recipe){.count = 200, .wrong = 150, .noise_m = 0.2}, 300);
}

static void errors_that_drift_along_a_path_widen_the_region(void **state) {
  bore_random random = {1};
  int held = 0;
  for (size_t trial = 0; trial < trials(200); trial++) {
    pair_set pairs = make_pairs(&random, (pair_recipe){.count = 400});
    bore_vec3 drift = random_vec3(&random, 0.01);
    for (size_t i = 0; i < pairs.count; i++) {
      const double angle = 0.016 * (double)i;
      drift = bore_add(bore_scale(0.9, drift), random_vec3(&random, 0.0044));
      pairs.source[i] = (bore_vec3){5 * cos(angle), 5 * sin(angle), angle};
      pairs.target[i] = bore_add(bore_transform(&pairs.truth, pairs.source[i]), drift);
    }
    assert_int_equal(align_pairs(&pairs), BORE_OK);
    held += region_holds_truth(pairs.result.target_from_source,
                               &pairs.result.uncertainty.covariance, pairs.truth);
    free_pairs(&pairs);
  }
  assert_share(held, trials(200), 0.8, 0.99);
}

// For points spread evenly over a cube of side L, the textbook sigmas are s / sqrt(n) and
// s / sqrt(n L^2 / 6).
static void sigmas_have_the_textbook_size(void **state) {
  bore_random random = {2};
  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 10000, .noise_m = 0.01});
  assert_int_equal(align_pairs(&pairs), BORE_OK);
  assert_near(pairs.result.rmse_m, 0.01 * sqrt(3), 3e-4);
  assert_near(pairs.result.uncertainty.position_sigma_m, 1e-4, 4e-6);
  assert_near(pairs.result.uncertainty.rotation_sigma_rad, 1e-4 / sqrt(100.0 / 6), 1e-6);
  free_pairs(&pairs);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(regions_hold_the_truth_from_four_rows_up),
      cmocka_unit_test(regions_hold_the_truth_under_uneven_noise),
      cmocka_unit_test(regions_hold_the_truth_among_wrong_rows),
      cmocka_unit_test(errors_that_drift_along_a_path_widen_the_region),
      cmocka_unit_test(sigmas_have_the_textbook_size),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
