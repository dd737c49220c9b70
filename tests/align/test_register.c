#include "support/scans.h"

static void every_method_refines_a_guess_on_every_target(void **state) {
  bore_random random = {1};
  bore_scan_pair pair = make_room(6000, 1);
  const bore_pose guess = disturbed(&random, pair.target_from_source, 0.2, 4 * DEGREE);
  for (bore_register_method method = 0; method <= BORE_REGISTER_POINT; method++) {
    bore_register_options options = {.init = &guess, .method = method};
    const bore_pose widest = register_expecting(&pair, &options, BORE_OK).target_from_source;
    const double slack = method == BORE_REGISTER_POINT ? 5 : 1;  // Rings pull toward rings.
    assert_pose_near(widest, pair.target_from_source, slack * 0.01, slack * 0.15 * DEGREE);
    FOR_EACH_SIMD(simd) {
      options.compute.simd = simd;
      const bore_pose pose = register_expecting(&pair, &options, BORE_OK).target_from_source;
      assert_pose_near(pose, widest, 1e-3, 0.01 * DEGREE);
    }
  }
  bore_scan_pair_free(&pair);
}

static void both_features_find_any_pose_on_every_target(void **state) {
  bore_random random = {2};
  for (bore_features features = 0; features <= BORE_FEATURES_SHOT; features++) {
    FOR_EACH_SIMD(simd) {
      bore_scan_pair pair = make_room(6000, bore_random_bits(&random));
      const bore_pose moved_from_source = random_pose(&random, 5);
      move_cloud(&pair.source, moved_from_source);
      const bore_register_options options = {.features = features, .compute.simd = simd};
      const bore_pose pose = register_expecting(&pair, &options, BORE_OK).target_from_source;
      assert_pose_near(bore_pose_compose(pose, moved_from_source), pair.target_from_source, 0.02,
                       0.3 * DEGREE);
      bore_scan_pair_free(&pair);
    }
  }
}

static bore_scan_pair make_mixed(size_t trial, size_t rays) {
  const bore_scene_kind scene = trial % 3 == 1 ? BORE_SCENE_STREET : BORE_SCENE_ROOM;
  const bore_scanner_kind scanner = trial % 3 == 2 ? BORE_SCANNER_DEPTH_CAMERA : BORE_SCANNER_LIDAR;
  return make_scans(scene, scanner, rays, trial);
}

static void starts_25_degrees_off_converge(void **state) {
  bore_random random = {3};
  size_t right = 0;
  for (size_t trial = 0; trial < trials(90); trial++) {
    bore_scan_pair pair = make_mixed(trial, 8000);
    const bore_pose guess = disturbed(&random, pair.target_from_source, 0.3, 25 * DEGREE);
    bore_register_result result;
    if (bore_register(&pair.source, &pair.target, &(bore_register_options){.init = &guess},
                      &result) == BORE_OK) {
      assert_pose_near(result.target_from_source, pair.target_from_source, 0.1, 1 * DEGREE);
      right++;
    }
    bore_scan_pair_free(&pair);
  }
  assert_share(right, trials(90), 0.95, 1);
}

static void regions_hold_the_truth(void **state) {
  bore_random random = {4};
  size_t answered = 0, held = 0;
  for (size_t trial = 0; trial < trials(120); trial++) {
    bore_scan_pair pair = make_mixed(trial, 8000);
    const bore_pose guess = disturbed(&random, pair.target_from_source, 0.1, 2 * DEGREE);
    bore_register_result result;
    if (bore_register(&pair.source, &pair.target, &(bore_register_options){.init = &guess},
                      &result) == BORE_OK) {
      answered++;
      held += region_holds_truth(result.target_from_source, &result.uncertainty.covariance,
                                 pair.target_from_source);
    }
    bore_scan_pair_free(&pair);
  }

  assert_share(answered, trials(120), 0.95, 1);
  assert_share(held, answered, 0.90, 0.98);
}

static void given_lengths_are_used_and_the_guess_may_lie_in_the_result(void **state) {
  bore_scan_pair pair = make_room(6000, 5);
  bore_register_result result = {.target_from_source = pair.target_from_source};
  const bore_register_options options = {&result.target_from_source, .voxel_m = 0.15,
                                         .max_distance_m = 0.4};
  assert_int_equal(bore_register(&pair.source, &pair.target, &options, &result), BORE_OK);
  assert_pose_near(result.target_from_source, pair.target_from_source, 0.01, 0.2 * DEGREE);
  assert_near(result.voxel_m, 0.15, 0);
  assert_near(result.max_distance_m, 0.4, 0);
  assert_between(result.overlap, 0.5, 1);
  assert_between(result.rmse_m, 0.005, 0.05);
  bore_scan_pair_free(&pair);
}

// The target is a bare floor, so each distance is a height.
static void distances_are_measured_along_the_normal(void **state) {
  enum { SIDE = 30, COUNT = 200 };
  static bore_vec3 floor[SIDE][SIDE];
  for (int i = 0; i < SIDE; i++) {
    for (int j = 0; j < SIDE; j++) floor[i][j] = (bore_vec3){5e5 + 0.1 * i, 5e6 + 0.1 * j, 100};
  }
  bore_target *target;
  assert_int_equal(
      bore_target_create(&(bore_cloud){.points = view_of(floor[0], (size_t)SIDE * SIDE)}, NULL,
                         &target, NULL),
      BORE_OK);

  bore_random random = {6};
  const bore_pose target_from_source = {random_pose(&random, 1).rotation, floor[15][15]};
  bore_vec3 source[COUNT] = {{NAN, 0, 0}, {0, 0, 0}, {1e30, 0, 0}};
  double heights_m[COUNT] = {INFINITY, INFINITY, INFINITY};
  for (size_t i = 3; i < COUNT; i++) {
    bore_vec3 point = bore_add(floor[15][15], random_vec3(&random, 0.3));
    heights_m[i] = i % 4 ? bore_random_between(&random, -0.4, 0.4) : 0.6;
    point.z = 100 + heights_m[i];
    source[i] = bore_pose_apply(bore_pose_inverse(target_from_source), point);
  }
  FOR_EACH_SIMD(simd) {
    float distances_m[COUNT];
    assert_int_equal(bore_target_distances(target, view_of(source, COUNT), target_from_source, 0.5,
                                           &(bore_compute){.simd = simd}, distances_m, NULL),
                     BORE_OK);
    for (size_t i = 0; i < COUNT; i++) {
      assert_int_equal(isnan(distances_m[i]) != 0, heights_m[i] > 0.5);
      if (heights_m[i] < 0.5) assert_near(distances_m[i], fabs(heights_m[i]), 1e-5);
    }
  }
  bore_target_destroy(target);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_method_refines_a_guess_on_every_target),
      cmocka_unit_test(both_features_find_any_pose_on_every_target),
      cmocka_unit_test(starts_25_degrees_off_converge),
      cmocka_unit_test(regions_hold_the_truth),
      cmocka_unit_test(given_lengths_are_used_and_the_guess_may_lie_in_the_result),
      cmocka_unit_test(distances_are_measured_along_the_normal),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
