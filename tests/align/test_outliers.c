#include "support/pairs.h"

// The result is the plain fit of exactly the right rows.
static void assert_keeps_right_rows(pair_set *pairs, size_t wrong) {
  assert_int_equal(align_pairs(pairs), BORE_OK);
  assert_int_equal(pairs->result.inliers, pairs->count - wrong);
  for (size_t i = 0; i < pairs->count; i++) assert_int_equal(pairs->mask[i], i >= wrong);
  const bore_fit_result expected = fit_pairs_from(pairs, wrong);
  assert_pose_near(pairs->result.target_from_source, expected.target_from_source, 1e-9, 1e-10);
  assert_near(pairs->result.scale, expected.scale, 1e-10);
}

static void check_recipe(bore_random *random, pair_recipe recipe, bore_align_method method,
                         bore_simd simd) {
  pair_set pairs = make_pairs(random, recipe);
  pairs.options.method = method;
  pairs.options.compute.simd = simd;
  assert_keeps_right_rows(&pairs, recipe.wrong);
  free_pairs(&pairs);
}

static void clean_data_gives_least_squares(void **state) {
  const size_t counts[] = {3, 4, 15, 300};
  const pair_recipe recipes[] = {
      {.noise_m = 0},
      {.noise_m = 0.003},
      {.noise_m = 0.003, .scale = 2.5},
      {.noise_m = 0.003, .noise = NOISE_WEIGHTED},
      {.noise_m = 0.003, .flat_axes = 1},
  };
  FOR_EACH_SIMD(simd) {
    bore_random random = {1};
    for (size_t trial = 0; trial < trials(100); trial++) {
      pair_recipe recipe = recipes[trial % 5];
      recipe.count = counts[trial % 4];
      check_recipe(&random, recipe, BORE_ALIGN_AUTO, simd);
    }
  }
}

static void uneven_or_large_noise_is_not_mistaken_for_outliers(void **state) {
  const pair_recipe recipes[] = {
      {.count = 15, .noise_m = 0.01, .noise = NOISE_ONE_AXIS},
      {.count = 15, .noise_m = 0.01, .noise = NOISE_BY_RANGE},
      {.count = 300, .noise_m = 0.01, .noise = NOISE_ONE_AXIS},
      {.count = 300, .noise_m = 0.01, .noise = NOISE_BY_RANGE},
      {.count = 300, .noise_m = 0.8},
  };
  bore_random random = {2};
  for (size_t i = 0; i < BORE_COUNT_OF(recipes); i++) {
    double kept = 0, ours = 0, plain = 0;
    for (int trial = 0; trial < 50; trial++) {
      pair_set pairs = make_pairs(&random, recipes[i]);
      assert_int_equal(align_pairs(&pairs), BORE_OK);
      kept += (double)pairs.result.inliers / (double)pairs.count / 50;
      ours += rotation_error_rad(pairs.result.target_from_source, pairs.truth);
      plain += rotation_error_rad(fit_pairs_from(&pairs, 0).target_from_source, pairs.truth);
      free_pairs(&pairs);
    }
    assert_between(kept, 0.98, 1.001);
    assert_between(ours / plain, 0.8, 1.05);
  }
}

static void every_search_finds_the_right_rows(void **state) {
  const bore_align_method methods[] = {BORE_ALIGN_AUTO, BORE_ALIGN_RANSAC, BORE_ALIGN_GRAPH};
  const pair_recipe recipes[] = {
      {.count = 5, .wrong = 1, .noise_m = 0.002},
      {.count = 15, .wrong = 7, .noise_m = 0.002},
      {.count = 100, .wrong = 10, .noise_m = 0.01},
      {.count = 100, .wrong = 60, .noise_m = 0},
      {.count = 100, .wrong = 50, .noise_m = 0.002, .noise = NOISE_WEIGHTED},
      {.count = 100, .wrong = 80, .noise_m = 0.002, .astray_m = 0.5},
      {.count = 200, .wrong = 170, .noise_m = 0.005, .flat_axes = 1},
  };
  FOR_EACH_SIMD(simd) {
    bore_random random = {3};
    for (size_t trial = 0; trial < 3 * BORE_COUNT_OF(recipes); trial++) {
      check_recipe(&random, recipes[trial / 3], methods[trial % 3], simd);
    }
  }
}

static void two_percent_of_the_rows_are_enough(void **state) {
  FOR_EACH_SIMD(simd) {
    bore_random random = {4};
    check_recipe(&random, (pair_recipe){.count = 1000, .wrong = 980, .noise_m = 0.005},
                 BORE_ALIGN_AUTO, simd);
  }
}

static void a_scale_is_found_among_wrong_rows(void **state) {
  const pair_recipe recipes[] = {
      {.count = 10, .wrong = 3, .noise_m = 0.002, .scale = 0.4},
      {.count = 100, .wrong = 50, .noise_m = 2, .scale = 1000},
      {.count = 500, .wrong = 490, .noise_m = 0.005, .scale = 3},
  };
  bore_random random = {5};
  for (size_t i = 0; i < BORE_COUNT_OF(recipes); i++) {
    check_recipe(&random, recipes[i], BORE_ALIGN_AUTO, BORE_SIMD_WIDEST);
  }
}

// Least squares spreads such an error over all rows, so no residual stands out.
static void rows_that_moved_together_are_left_out(void **state) {
  bore_random random = {6};
  for (size_t count = 15; count < 1000; count *= 4) {
    pair_set pairs = make_pairs(&random, (pair_recipe){.count = count, .noise_m = 0.002});
    for (size_t i = 0; i < count / 3; i++) pairs.target[i].x += 0.2;
    assert_keeps_right_rows(&pairs, count / 3);
    free_pairs(&pairs);
  }
}

static void marks_for_no_value_are_left_out(void **state) {
  bore_random random = {7};
  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 200, .noise_m = 0.01});
  for (size_t i = 0; i < 120; i++) {
    if (i < 100) pairs.source[i] = pairs.target[i] = (bore_vec3){0};
    if (i >= 100)
      pairs.target[i] = i % 2 ? (bore_vec3){-9999, -9999, -9999} : random_vec3(&random, 1e12);
  }
  assert_keeps_right_rows(&pairs, 120);
  free_pairs(&pairs);
}

static void three_sigma_copes_with_a_few_wrong_rows_only(void **state) {
  bore_random random = {8};
  check_recipe(&random, (pair_recipe){.count = 200, .wrong = 6, .noise_m = 0.01},
               BORE_ALIGN_THREE_SIGMA, BORE_SIMD_WIDEST);

  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 200, .wrong = 60, .noise_m = 0.01});
  assert_keeps_right_rows(&pairs, 60);
  pairs.options.method = BORE_ALIGN_THREE_SIGMA;
  align_pairs(&pairs);
  assert_between(pairs.result.rmse_m, 1, 10);
  free_pairs(&pairs);
}

static void least_squares_uses_every_row(void **state) {
  bore_random random = {9};
  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 100, .wrong = 5, .noise_m = 0.01});
  pairs.options.method = BORE_ALIGN_LEAST_SQUARES;
  assert_keeps_right_rows(&pairs, 0);
  free_pairs(&pairs);
}

static void a_given_threshold_decides(void **state) {
  bore_random random = {10};
  pair_set pairs = make_pairs(
      &random, (pair_recipe){.count = 8, .wrong = 2, .noise_m = 0.005, .astray_m = 0.07});
  pairs.options.threshold_m = 0.025;
  assert_keeps_right_rows(&pairs, 2);
  assert_near(pairs.result.threshold_m, 0.025, 0);
  pairs.options.threshold_m = 0.2;
  assert_keeps_right_rows(&pairs, 0);
  pairs.options.threshold_m = 1e-6;
  assert_int_equal(align_pairs(&pairs), BORE_INCONSISTENT);
  assert_contains(pairs.result.reason.text, "threshold");
  free_pairs(&pairs);
}

static void a_long_list_gives_the_same_bits_on_any_threads(void **state) {
  bore_random random = {11};
  bore_pool *pool = bore_pool_create(3);
  bore_workspace *workspace = bore_workspace_create();
  pair_set pairs =
      make_pairs(&random, (pair_recipe){.count = 30000, .wrong = 29550, .noise_m = 0.01});
  assert_int_equal(align_pairs(&pairs), BORE_OK);
  const bore_align_result serial = pairs.result;
  assert_near(serial.inliers, 450, 2);
  assert_pose_near(serial.target_from_source, pairs.truth, 0.002, 0.03 * DEGREE);

  pairs.options.compute = (bore_compute){.pool = pool, .workspace = workspace};
  assert_int_equal(align_pairs(&pairs), BORE_OK);
  assert_memory_equal(&serial.target_from_source, &pairs.result.target_from_source,
                      sizeof(bore_pose));
  assert_memory_equal(&serial.uncertainty.covariance, &pairs.result.uncertainty.covariance,
                      sizeof(bore_mat6));
  free_pairs(&pairs);
  bore_workspace_destroy(workspace);
  bore_pool_destroy(pool);
}

static bool count_down(void *polls) {
  return --*(int *)polls < 0;
}

static void stops_at_whichever_poll_asks(void **state) {
  bore_random random = {12};
  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 100, .wrong = 70, .noise_m = 0.01});
  for (int allowed = 0, polls = -1; polls < 0; allowed++) {
    polls = allowed;
    pairs.options.compute = (bore_compute){.should_stop = count_down, .user = &polls};
    const bore_status status = align_pairs(&pairs);
    assert_int_equal(status, polls < 0 ? BORE_CANCELLED : BORE_OK);
  }
  free_pairs(&pairs);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(clean_data_gives_least_squares),
      cmocka_unit_test(uneven_or_large_noise_is_not_mistaken_for_outliers),
      cmocka_unit_test(every_search_finds_the_right_rows),
      cmocka_unit_test(two_percent_of_the_rows_are_enough),
      cmocka_unit_test(a_scale_is_found_among_wrong_rows),
      cmocka_unit_test(rows_that_moved_together_are_left_out),
      cmocka_unit_test(marks_for_no_value_are_left_out),
      cmocka_unit_test(three_sigma_copes_with_a_few_wrong_rows_only),
      cmocka_unit_test(least_squares_uses_every_row),
      cmocka_unit_test(a_given_threshold_decides),
      cmocka_unit_test(a_long_list_gives_the_same_bits_on_any_threads),
      cmocka_unit_test(stops_at_whichever_poll_asks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
