#include "support/pairs.h"

static void assert_refused(pair_set *pairs, bore_status status, const char *cause) {
  assert_int_equal(align_pairs(pairs), status);
  assert_contains(pairs->result.reason.text, cause);
  free_pairs(pairs);
}

static void rows_that_are_not_finite_are_dropped_in_pairs(void **state) {
  bore_random random = {1};
  pair_set pairs =
      make_pairs(&random, (pair_recipe){.count = 30, .noise_m = 0.002, .noise = NOISE_WEIGHTED});
  pairs.source[0].y = NAN;
  pairs.target[7].z = INFINITY;
  pairs.weights[20] = 0;
  assert_int_equal(align_pairs(&pairs), BORE_OK);
  assert_int_equal(pairs.result.dropped, 3);
  for (size_t i = 0; i < 30; i++) assert_int_equal(pairs.mask[i], i != 0 && i != 7 && i != 20);
  assert_pose_near(pairs.result.target_from_source, pairs.truth, 0.002, 0.05 * DEGREE);

  for (size_t i = 0; i < 30; i++) pairs.target[i].x = NAN;
  assert_refused(&pairs, BORE_BAD_INPUT, "not finite");
}

static void georeferenced_points_are_as_accurate(void **state) {
  const bore_vec3 from = {500000, 5400000, 300}, to = {-2700000, 4300000, 3800000};
  FOR_EACH_SIMD(simd) {
    bore_random random = {2};
    pair_set pairs =
        make_pairs(&random, (pair_recipe){.count = 300, .wrong = 240, .noise_m = 0.001});
    pairs.options.compute.simd = simd;
    assert_int_equal(align_pairs(&pairs), BORE_OK);
    const bore_align_result near = pairs.result;
    for (size_t i = 0; i < pairs.count; i++) {
      pairs.source[i] = bore_add(pairs.source[i], from);
      pairs.target[i] = bore_add(pairs.target[i], to);
    }
    assert_int_equal(align_pairs(&pairs), BORE_OK);
    const bore_pose far = pairs.result.target_from_source;
    assert_between(rotation_error_rad(far, near.target_from_source), 0, 1e-9);
    assert_between(bore_distance(bore_transform(&far, from),
                                 bore_add(near.target_from_source.translation, to)),
                   0, 1e-8);
    assert_near(pairs.result.uncertainty.position_sigma_m, near.uncertainty.position_sigma_m, 1e-8);
    free_pairs(&pairs);
  }
}

// With wrong rows, some turn about the line always catches one of them.
static void a_line_leaves_the_turn_about_it_free(void **state) {
  const pair_recipe recipes[] = {
      {.count = 2, .noise_m = 0.002},
      {.count = 4, .noise_m = 0.002},
      {.count = 20, .noise_m = 0},
      {.count = 20, .noise_m = 0.002},
      {.count = 2000, .noise_m = 0.05},
      {.count = 20, .noise_m = 0.002, .scale = 2},
      {.count = 1000, .wrong = 900, .noise_m = 0.02},
  };
  bore_random random = {3};
  for (size_t trial = 0; trial < trials(10) * BORE_COUNT_OF(recipes); trial++) {
    pair_recipe recipe = recipes[trial / 10];
    recipe.flat_axes = 2;
    pair_set pairs = make_pairs(&random, recipe);
    assert_refused(&pairs, BORE_UNDERDETERMINED, "rotation about");
    const bore_pose_uncertainty *uncertainty = &pairs.result.uncertainty;
    assert_int_equal(uncertainty->unobservable_count, 1);
    const bore_vec3 line = bore_mat3_column(pairs.truth.rotation, 0);
    assert_near(fabs(bore_dot(uncertainty->unobservable[0].axis, line)), 1, 1e-3);
  }
}

static void a_thin_set_is_judged_against_its_noise(void **state) {
  for (int noisy = 0; noisy < 2; noisy++) {
    bore_random random = {4};
    pair_set pairs =
        make_pairs(&random, (pair_recipe){.count = 20, .noise_m = 0.005, .flat_axes = 2});
    for (size_t i = 0; i < pairs.count; i++) {
      pairs.target[i] = bore_add(bore_transform(&pairs.truth, pairs.source[i]),
                                 random_vec3(&random, noisy ? 0.02 : 1e-4));
    }
    assert_int_equal(align_pairs(&pairs), noisy ? BORE_UNDERDETERMINED : BORE_OK);
    free_pairs(&pairs);
  }
}

static void one_repeated_point_leaves_every_turn_free(void **state) {
  const pair_recipe recipes[] = {
      {.count = 1}, {.count = 20}, {.count = 20, .scale = 1}, {.count = 20, .noise_m = 0.002}};
  bore_random random = {5};
  for (size_t i = 0; i < BORE_COUNT_OF(recipes); i++) {
    pair_recipe recipe = recipes[i];
    recipe.flat_axes = 3;
    pair_set pairs = make_pairs(&random, recipe);
    assert_refused(&pairs, BORE_UNDERDETERMINED, "add pairs");
    assert_int_equal(pairs.result.uncertainty.unobservable_count, 3);
    const bore_vec3 point = {1, 2, 3};
    assert_between(bore_distance(bore_transform(&pairs.result.target_from_source, point),
                                 bore_transform(&pairs.truth, point)),
                   0, 0.005);
  }
}

// Each is a way for rows to disagree with a rigid motion while they agree with each other.
static const pair_recipe distorted[] = {
    {.count = 6, .noise_m = 0.005},
    {.count = 300, .noise_m = 0.005},
    {.count = 20, .wrong = 8, .noise_m = 0.005},
    {.count = 300, .wrong = 200, .noise_m = 0.005},
};

static void a_mirror_image_is_named(void **state) {
  bore_random random = {6};
  for (size_t trial = 0; trial < trials(80); trial++) {
    pair_recipe recipe = distorted[trial % 4];
    recipe.scale = trial % 10 == 7 ? 2 : 0;
    pair_set pairs = make_pairs(&random, recipe);
    for (size_t i = 0; i < pairs.count; i++) pairs.source[i].y *= -1;
    assert_refused(&pairs, BORE_INCONSISTENT, "reflection");
  }
}

static void a_plane_is_no_mirror_image(void **state) {
  bore_random random = {7};
  for (size_t trial = 0; trial < trials(200); trial++) {
    pair_set pairs = make_pairs(
        &random,
        (pair_recipe){.count = 5 + 3 * trial, .noise_m = trial % 4 ? 0.01 : 0, .flat_axes = 1});
    assert_int_equal(align_pairs(&pairs), BORE_OK);
    assert_pose_near(pairs.result.target_from_source, pairs.truth, 0.1, 1 * DEGREE);
    free_pairs(&pairs);
  }
}

static void other_units_are_named(void **state) {
  const struct {
    double factor;
    const char *cause;
  } cases[] = {
      {1000, "source were in millimetres and the target in metres (a factor of 1000)"},
      {0.001, "source were in metres and the target in millimetres (a factor of 1000)"},
      {1 / 0.3048, "feet"},
      {1 / 1.1, "--scale"},
  };
  bore_random random = {8};
  for (size_t trial = 0; trial < 16; trial++) {
    pair_set pairs = make_pairs(&random, distorted[trial % 4]);
    for (size_t i = 0; i < pairs.count; i++) {
      pairs.source[i] = bore_scale(cases[trial / 4].factor, pairs.source[i]);
    }
    assert_refused(&pairs, BORE_INCONSISTENT, cases[trial / 4].cause);
  }
}

static void one_axis_in_another_unit_or_missing_is_named(void **state) {
  const double factors[] = {1000, 1 / 0.3048, 1.3, 0};
  bore_random random = {16};
  for (size_t trial = 0; trial < 12; trial++) {
    pair_set pairs = make_pairs(&random, (pair_recipe){.count = 15 + 10 * trial, .noise_m = 0.005});
    for (size_t i = 0; i < pairs.count; i++) pairs.target[i].z *= factors[trial % 4];
    assert_refused(&pairs, BORE_INCONSISTENT, "stretched");
  }
}

static void rows_that_are_all_wrong_are_refused(void **state) {
  const pair_recipe recipes[] = {
      {.count = 6}, {.count = 15}, {.count = 15, .scale = 1}, {.count = 40}, {.count = 500}};
  bore_random random = {9};
  for (size_t trial = 0; trial < 13; trial++) {
    pair_recipe recipe = recipes[trial / 3];
    recipe.wrong = recipe.count;
    pair_set pairs = make_pairs(&random, recipe);
    assert_refused(&pairs, BORE_INCONSISTENT, "chance");
    assert_int_equal(pairs.result.inliers, 0);
  }
}

static void a_board_in_the_wrong_order_is_refused(void **state) {
  bore_random random = {10};
  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 54});
  for (size_t i = 0; i < 54; i++) {
    const size_t row = i / 9, other = bore_random_index(&random, i + 1);
    pairs.source[i] = (bore_vec3){0.1 * (double)(i % 9), 0.1 * (double)row, 0};
    pairs.target[i] = pairs.target[other];
    pairs.target[other] = bore_transform(&pairs.truth, pairs.source[i]);
  }
  assert_refused(&pairs, BORE_INCONSISTENT, "chance");
}

static void measuring_wrong_pairs_again_does_not_confirm_them(void **state) {
  bore_random random = {11};
  for (int trial = 0; trial < 10; trial++) {
    pair_set pairs = make_pairs(&random, (pair_recipe){.count = 60, .wrong = 60});
    const double noise_m = trial % 2 ? 0.005 : 0;
    for (size_t i = 6; i < pairs.count; i++) {
      pairs.source[i] = bore_add(pairs.source[i % 6], random_vec3(&random, noise_m));
      pairs.target[i] = bore_add(pairs.target[i % 6], random_vec3(&random, noise_m));
    }
    assert_refused(&pairs, BORE_INCONSISTENT, "chance");
  }
}

static void two_poses_of_equal_support_are_refused(void **state) {
  bore_random random = {12};
  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 200, .noise_m = 0.005});
  for (size_t i = 0; i < 98; i++) pairs.target[i].z += 1;
  assert_refused(&pairs, BORE_INCONSISTENT, "another");
}

static void spoil(bore_random *random, pair_set *pairs) {
  const double odd[] = {0, 1, NAN, INFINITY, -9999, 1e-300, 1e20, 1e29, 3e38, 1e200};
  const double unit = pow(10, bore_random_between(random, -12, 12));
  const size_t rarity = 1 + bore_random_index(random, 8);
  for (size_t i = 0; i < pairs->count; i++) {
    pairs->source[i] = bore_scale(unit, pairs->source[i]);
    pairs->target[i] = bore_scale(unit, pairs->target[i]);
    if (bore_random_index(random, rarity) > 0) continue;
    const double value = odd[bore_random_index(random, BORE_COUNT_OF(odd))];
    const size_t where = bore_random_index(random, 4);
    if (where % 2 == 0) pairs->source[i] = (bore_vec3){value, value, value};
    if (where < 2) pairs->target[i] = (bore_vec3){value, -value, 0};
    if (where == 3 && value >= 0 && value < INFINITY) pairs->weights[i] = value;
  }
}

static void any_input_gives_a_reason_or_a_finite_answer(void **state) {
  bore_random random = {15};
  for (size_t trial = 0; trial < trials(1500); trial++) {
    const size_t count = 1 + bore_random_index(&random, trial % 50 ? 12 : 45);
    pair_set pairs =
        make_pairs(&random, (pair_recipe){.count = count,
                                          .wrong = trial % 2 * count / 2,
                                          .noise_m = trial % 3 ? 0.01 : 0,
                                          .scale = trial % 7 ? 0 : 2,
                                          .noise = bore_random_index(&random, 4),
                                          .flat_axes = (int)bore_random_index(&random, 8) % 5});
    pairs.options.method = bore_random_index(&random, 5);
    pairs.options.threshold_m = trial % 11 ? 0 : 0.05;
    spoil(&random, &pairs);
    const bore_status status = align_pairs(&pairs);
    const bore_align_result *result = &pairs.result;
    assert_int_equal(status == BORE_OK, result->reason.text[0] == 0);
    assert_near(bore_mat3_determinant(result->target_from_source.rotation), 1, 1e-9);
    assert_true(bore_is_finite(result->target_from_source.translation));
    if (status == BORE_OK) {
      assert_between(result->inliers, 3, count);
      for (int k = 0; k < 6; k++)
        assert_between(result->uncertainty.covariance.m[k][k], 1e-300, 1e300);
    }
    free_pairs(&pairs);
  }
}

static void different_lengths_point_to_register(void **state) {
  const bore_vec3 points[7] = {0};
  bore_align_result result;
  assert_int_equal(bore_align(view_of(points, 7), view_of(points, 5), NULL, &result),
                   BORE_BAD_INPUT);
  assert_contains(result.reason.text, "7 points and the target 5");
  assert_contains(result.reason.text, "register");
}

static void bad_weights_are_named(void **state) {
  const double values[] = {-1, NAN, INFINITY};
  bore_random random = {13};
  for (size_t i = 0; i < BORE_COUNT_OF(values); i++) {
    pair_set pairs = make_pairs(&random, (pair_recipe){.count = 10, .noise = NOISE_WEIGHTED});
    pairs.weights[3] = values[i];
    assert_refused(&pairs, BORE_BAD_INPUT, "weight 4 of 10");
  }
}

static void options_that_conflict_are_named(void **state) {
  const struct {
    bore_align_options options;
    const char *cause;
  } cases[] = {
      {{.threshold_m = -1}, "positive"},
      {{.threshold_m = NAN}, "positive"},
      {{.threshold_m = 1, .method = BORE_ALIGN_LEAST_SQUARES}, "takes no threshold"},
      {{.scale = true, .method = BORE_ALIGN_GRAPH}, "cannot fit a scale"},
      {{.method = BORE_ALIGN_GRAPH + 1}, "no method"},
  };
  bore_random random = {14};
  for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
    pair_set pairs = make_pairs(&random, (pair_recipe){.count = 10});
    pairs.options = cases[i].options;
    assert_refused(&pairs, BORE_BAD_INPUT, cases[i].cause);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rows_that_are_not_finite_are_dropped_in_pairs),
      cmocka_unit_test(georeferenced_points_are_as_accurate),
      cmocka_unit_test(a_line_leaves_the_turn_about_it_free),
      cmocka_unit_test(a_thin_set_is_judged_against_its_noise),
      cmocka_unit_test(one_repeated_point_leaves_every_turn_free),
      cmocka_unit_test(a_mirror_image_is_named),
      cmocka_unit_test(a_plane_is_no_mirror_image),
      cmocka_unit_test(other_units_are_named),
      cmocka_unit_test(one_axis_in_another_unit_or_missing_is_named),
      cmocka_unit_test(rows_that_are_all_wrong_are_refused),
      cmocka_unit_test(a_board_in_the_wrong_order_is_refused),
      cmocka_unit_test(measuring_wrong_pairs_again_does_not_confirm_them),
      cmocka_unit_test(two_poses_of_equal_support_are_refused),
      cmocka_unit_test(any_input_gives_a_reason_or_a_finite_answer),
      cmocka_unit_test(different_lengths_point_to_register),
      cmocka_unit_test(bad_weights_are_named),
      cmocka_unit_test(options_that_conflict_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
