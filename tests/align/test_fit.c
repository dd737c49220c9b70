#include "support/pairs.h"

static const bore_vec3 source[] = {
    {0.1, 0.2, -0.3}, {1.5, -0.4, 0.2}, {-0.7, 1.1, 0.9}, {0.3, -1.2, 1.4}, {2, 1, -1}};
static const bore_vec3 target[] = {
    {1.2, 2.1, 2.4}, {2.3, 4.6, 3.9}, {-1.4, 0.9, 4.3}, {2.9, 1.7, 6.2}, {0.2, 6.1, 1.3}};
static const double weights[] = {1, 4, 0.5, 2, 0.25};

// From SciPy: Rotation.align_vectors for the rigid fits, and least_squares for those with a scale.
// They pin the weighting of the centroids, the scale's formula, and its place in the translation.
static void agrees_with_scipy(void **state) {
  const bore_vec3 turns[] = {{-0.074939989912, -0.224688345493, 1.400304701223},
                             {-0.083932515484, -0.250122387897, 1.401114550235}};
  const struct {
    bool weighted;
    double scale;
    bore_vec3 translation;
  } cases[] = {
      {false, 1, {1.126101740877, 2.44688244149, 3.339734684052}},
      {true, 1, {1.603817452051, 2.577861978096, 3.614223348001}},
      {false, 1.918157064, {1.205156663, 1.865581083, 3.082407104}},
      {true, 1.939831618, {1.225409138, 1.862793254, 3.024279635}},
  };
  FOR_EACH_SIMD(simd) {
    for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
      const bore_align_options options = {.weights = cases[i].weighted ? weights : NULL,
                                          .scale = cases[i].scale != 1,
                                          .compute.simd = simd};
      bore_fit_result fit;
      assert_int_equal(bore_fit(view_of(source, 5), view_of(target, 5), &options, &fit), BORE_OK);
      const bore_pose expected = {bore_rotation_from_vector(turns[cases[i].weighted]),
                                  cases[i].translation};
      assert_pose_near(fit.target_from_source, expected, 1e-8, 1e-11);
      assert_near(fit.scale, cases[i].scale, 1e-8);
    }
  }
}

static bore_vec3 mean_of(const bore_vec3 *points, size_t count) {
  bore_vec3 sum = {0};
  for (size_t i = 0; i < count; i++) sum = bore_add(sum, points[i]);
  return bore_scale(1 / (double)count, sum);
}

// Wrong rows, flat sets and mirror images bring the quaternion's eigenvalues together.
static void is_as_good_as_the_svd_on_any_input(void **state) {
  bore_random random = {1};
  FOR_EACH_SIMD(simd) {
    for (size_t trial = 0; trial < trials(1200); trial++) {
      const size_t count = 1 + trial % 7;
      pair_set pairs = make_pairs(
          &random, (pair_recipe){.count = count,
                                 .wrong = trial % 5 ? 0 : count,
                                 .noise_m = trial % 3 ? pow(10, -(double)(trial % 11)) : 0,
                                 .flat_axes = (int)(trial % 4)});
      for (size_t i = 0; trial % 13 < 3 && i < count; i++) pairs.source[i].x *= -1;
      pairs.options.compute.simd = simd;
      const bore_mat3 rotation = fit_pairs_from(&pairs, 0).target_from_source.rotation;

      const bore_vec3 a = mean_of(pairs.source, count), b = mean_of(pairs.target, count);
      bore_mat3 cross = {0};
      for (size_t i = 0; i < count; i++) {
        cross = bore_mat3_add(
            cross, 1,
            bore_mat3_outer(bore_subtract(pairs.target[i], b), bore_subtract(pairs.source[i], a)));
      }
      assert_near(bore_mat3_dot(rotation, cross), bore_mat3_dot(bore_rotation_repair(cross), cross),
                  1e-11);
      assert_near(bore_mat3_determinant(rotation), 1, 1e-13);
      assert_near(bore_mat3_dot(rotation, rotation), 3, 1e-13);
      free_pairs(&pairs);
    }
  }
}

static void half_turns_and_extreme_units_are_exact(void **state) {
  const bore_vec3 turns[] = {
      {0, 0, 0}, {M_PI, 0, 0}, {0, M_PI, 0}, {0, 0, M_PI}, {M_PI / M_SQRT2, M_PI / M_SQRT2, 0}};
  const double units[] = {1e-30, 1e-9, 1, 1e9, 1e30};
  for (size_t trial = 0; trial < 25; trial++) {
    const bore_pose truth = {.rotation = bore_rotation_from_vector(turns[trial % 5])};
    bore_vec3 a[5], b[5];
    for (int i = 0; i < 5; i++) {
      a[i] = bore_scale(units[trial / 5], source[i]);
      b[i] = bore_transform(&truth, a[i]);
    }
    bore_fit_result fit;
    assert_int_equal(bore_fit(view_of(a, 5), view_of(b, 5), NULL, &fit), BORE_OK);
    assert_pose_near(fit.target_from_source, truth, 1e-13 * units[trial / 5], 1e-13);
  }
}

static void a_far_first_row_of_tiny_weight_costs_no_precision(void **state) {
  bore_random random = {3};
  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 20, .noise = NOISE_WEIGHTED});
  pairs.source[0] = pairs.target[0] = (bore_vec3){1e8, -1e8, 1e8};
  pairs.weights[0] = 1e-40;
  assert_pose_near(fit_pairs_from(&pairs, 0).target_from_source, pairs.truth, 1e-12, 1e-13);
  free_pairs(&pairs);
}

static void reads_floats_by_column(void **state) {
  float columns[3][5];
  for (int i = 0; i < 5; i++) {
    columns[0][i] = (float)source[i].x;
    columns[1][i] = (float)source[i].y;
    columns[2][i] = (float)source[i].z;
  }
  const bore_points narrow = {columns, 5, BORE_FLOAT32, sizeof(float), sizeof columns[0]};
  FOR_EACH_SIMD(simd) {
    const bore_align_options options = {.compute.simd = simd};
    bore_fit_result mixed, wide, same;
    assert_int_equal(bore_fit(narrow, view_of(target, 5), &options, &mixed), BORE_OK);
    assert_int_equal(bore_fit(view_of(source, 5), view_of(target, 5), &options, &wide), BORE_OK);
    assert_int_equal(bore_fit(narrow, narrow, &options, &same), BORE_OK);
    assert_pose_near(mixed.target_from_source, wide.target_from_source, 1e-6, 1e-6);
    assert_pose_near(same.target_from_source, bore_pose_identity(), 1e-14, 1e-14);
  }
}

static void many_rows_far_away_give_the_same_bits_on_any_threads(void **state) {
  const bore_vec3 utm = {500000, 5400000, 300};
  bore_random random = {2};
  bore_pool *pool = bore_pool_create(3);
  pair_set pairs = make_pairs(&random, (pair_recipe){.count = 60000, .noise_m = 0.01});
  pairs.source[0].x = pairs.target[40000].z = NAN;
  const bore_pose near = fit_pairs_from(&pairs, 0).target_from_source;
  assert_pose_near(near, pairs.truth, 3e-4, 1e-4);
  for (size_t i = 0; i < pairs.count; i++) {
    pairs.source[i] = bore_add(pairs.source[i], utm);
    pairs.target[i] = bore_add(pairs.target[i], utm);
  }
  FOR_EACH_SIMD(simd) {
    pairs.options.compute = (bore_compute){.simd = simd};
    const bore_pose serial = fit_pairs_from(&pairs, 0).target_from_source;
    pairs.options.compute.pool = pool;
    const bore_pose shared = fit_pairs_from(&pairs, 0).target_from_source;
    assert_memory_equal(&serial, &shared, sizeof serial);
    assert_between(rotation_error_rad(serial, near), 0, 1e-11);
    assert_between(bore_distance(bore_transform(&serial, utm), bore_add(near.translation, utm)), 0,
                   1e-8);
  }
  free_pairs(&pairs);
  bore_pool_destroy(pool);
}

static void refuses_what_has_no_fit(void **state) {
  const double zeros[5] = {0}, huge[5] = {1e308, 1e308, 1e308, 1e308, 1e308};
  bore_fit_result fit;
  assert_int_equal(bore_fit(view_of(source, 5), view_of(target, 4), NULL, &fit), BORE_BAD_INPUT);
  assert_int_equal(bore_fit(view_of(source, 0), view_of(target, 0), NULL, &fit), BORE_BAD_INPUT);
  for (int i = 0; i < 2; i++) {
    const bore_align_options options = {.weights = i ? huge : zeros};
    assert_int_equal(bore_fit(view_of(source, 5), view_of(target, 5), &options, &fit),
                     BORE_BAD_INPUT);
    assert_contains(fit.reason.text, "weight");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agrees_with_scipy),
      cmocka_unit_test(is_as_good_as_the_svd_on_any_input),
      cmocka_unit_test(half_turns_and_extreme_units_are_exact),
      cmocka_unit_test(a_far_first_row_of_tiny_weight_costs_no_precision),
      cmocka_unit_test(reads_floats_by_column),
      cmocka_unit_test(many_rows_far_away_give_the_same_bits_on_any_threads),
      cmocka_unit_test(refuses_what_has_no_fit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
