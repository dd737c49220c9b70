// What must not change a registration: the order of the rows, the frame, and the size of the scene.
#include "support/scans.h"

static void shuffle(bore_random *random, const bore_cloud *cloud) {
  bore_vec3 *points = points_of(cloud);
  for (size_t count = cloud->points.count; count > 1; count--) {
    bore_vec3 *other = points + bore_random_index(random, count);
    const bore_vec3 last = points[count - 1];
    points[count - 1] = *other;
    *other = last;
  }
}

// As a file with few decimals has them, so that many coordinates tie.
static void round_to(double step_m, const bore_cloud *cloud) {
  double *values = &points_of(cloud)->x;
  for (size_t i = 0; i < 3 * cloud->points.count; i++) {
    values[i] = step_m * round(values[i] / step_m);
  }
}

static void assert_same_after_shuffling(bore_scan_pair *pair,
                                        const bore_register_options *options) {
  bore_random random = {1};
  const bore_register_result before = register_expecting(pair, options, BORE_OK);
  shuffle(&random, &pair->source);
  shuffle(&random, &pair->target);
  const bore_register_result after = register_expecting(pair, options, BORE_OK);
  assert_memory_equal(&before.target_from_source, &after.target_from_source, sizeof(bore_pose));
  assert_memory_equal(&before.uncertainty.covariance, &after.uncertainty.covariance,
                      sizeof(bore_mat6));
}

static void the_order_of_the_rows_changes_no_bit(void **state) {
  FOR_EACH_SIMD(simd) {
    bore_scan_pair pair = make_room(5000, simd);
    round_to(0.02, &pair.source);
    round_to(0.02, &pair.target);
    bore_register_options options = {.compute.simd = simd};
    assert_same_after_shuffling(&pair, &options);
    options.init = &pair.target_from_source;
    options.voxel_m = 0.04;
    assert_same_after_shuffling(&pair, &options);
    bore_scan_pair_free(&pair);
  }
}

static void nor_does_it_in_a_cloud_that_is_thinned_in_chunks(void **state) {
  bore_scan_pair pair = make_room(70000, 2);
  assert_same_after_shuffling(&pair, &(bore_register_options){.init = &pair.target_from_source});
  bore_scan_pair_free(&pair);
}

static void a_larger_or_smaller_scene_gives_the_same_answer_to_scale(void **state) {
  for (int power = -8; power <= 8; power += 16) {
    const double factor = ldexp(1, power);
    bore_scan_pair pair = make_room(5000, 3);
    const bore_register_result before = register_expecting(&pair, NULL, BORE_OK);
    const bore_pose scaling = {.rotation = {{{factor, 0, 0}, {0, factor, 0}, {0, 0, factor}}}};
    move_cloud(&pair.source, scaling);
    move_cloud(&pair.target, scaling);
    bore_register_result after = register_expecting(&pair, NULL, BORE_OK);
    bore_pose *pose = &after.target_from_source;
    pose->translation = bore_scale(1 / factor, pose->translation);
    assert_pose_near(*pose, before.target_from_source, 1e-5, 1e-5);
    assert_near(after.voxel_m / factor, before.voxel_m, 1e-12);
    assert_near(after.uncertainty.position_sigma_m / factor, before.uncertainty.position_sigma_m,
                1e-5);
    bore_scan_pair_free(&pair);
  }
}

// Voxels then cut the points differently, so the answers agree only within their uncertainty.
static void another_frame_gives_the_same_answer(void **state) {
  bore_random random = {4};
  for (uint64_t seed = 0; seed < 3; seed++) {
    bore_scan_pair pair = make_room(5000, seed);
    pair.source.viewpoint_kind = pair.target.viewpoint_kind = BORE_VIEWPOINT_KNOWN;
    const bore_register_result before = register_expecting(&pair, NULL, BORE_OK);
    const bore_pose far_from_source = random_pose(&random, 5e6);
    const bore_pose far_from_target = random_pose(&random, 5e6);
    move_cloud(&pair.source, far_from_source);
    move_cloud(&pair.target, far_from_target);
    pair.source.viewpoint_m = far_from_source.translation;
    pair.target.viewpoint_m = far_from_target.translation;
    const bore_register_result after = register_expecting(&pair, NULL, BORE_OK);
    const bore_pose back =
        bore_pose_compose(bore_pose_inverse(far_from_target),
                          bore_pose_compose(after.target_from_source, far_from_source));
    assert_true(
        region_holds_truth(before.target_from_source, &before.uncertainty.covariance, back));
    assert_between(after.uncertainty.position_sigma_m / before.uncertainty.position_sigma_m, 0.6,
                   1.6);
    bore_scan_pair_free(&pair);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_order_of_the_rows_changes_no_bit),
      cmocka_unit_test(nor_does_it_in_a_cloud_that_is_thinned_in_chunks),
      cmocka_unit_test(a_larger_or_smaller_scene_gives_the_same_answer_to_scale),
      cmocka_unit_test(another_frame_gives_the_same_answer),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
