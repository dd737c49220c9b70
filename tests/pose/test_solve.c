#include <boresight/sim_pose.h>

#include "math/pose.h"
#include "pose/rows.h"
#include "support/allocations.h"
#include "support/derivatives.h"
#include "support/views.h"

static void three_points_give_their_pose_among_at_most_four(void **state) {
  bore_random random = {1};
  for (size_t trial = 0; trial < trials(5000); trial++) {
    const bore_pose truth = random_pose(&random, trial % 2 ? 1 : 20);
    bore_vec3 points_m[3], rays[3];
    for (int i = 0; i < 3; i++) {
      points_m[i] = random_vec3(&random, 1);
      rays[i] = bore_unit(bore_pose_apply(truth, points_m[i]));
    }
    bore_pose poses[4];
    const size_t count = bore_p3p(points_m, rays, poses);
    double least_rad = INFINITY;
    for (size_t k = 0; k < count; k++) {
      least_rad = fmin(least_rad, rotation_error_rad(poses[k], truth));
      for (int i = 0; i < 3; i++) {
        const bore_vec3 ray = bore_unit(bore_pose_apply(poses[k], points_m[i]));
        assert_between(bore_distance(ray, rays[i]), 0, 1e-6);
      }
    }
    assert_between(least_rad, 0, 1e-4);
  }
}

static void a_regular_triangle_seen_squarely_has_four_poses_and_a_line_has_none(void **state) {
  bore_vec3 points_m[3] = {{1, 0, 0}, {-0.5, sqrt(0.75), 0}, {-0.5, -sqrt(0.75), 0}}, rays[3];
  for (int i = 0; i < 3; i++) rays[i] = bore_unit(bore_add(points_m[i], (bore_vec3){0, 0, 3}));
  bore_pose poses[4];
  assert_int_equal(bore_p3p(points_m, rays, poses), 4);
  points_m[2] = bore_scale(0.5, bore_add(points_m[0], points_m[1]));
  assert_int_equal(bore_p3p(points_m, rays, poses), 0);
}

static void the_derivatives_are_right_for_every_lens_and_target(void **state) {
  FOR_EACH_SIMD(simd) {
    for (bore_lens lens = 0; bore_lens_name(lens); lens++) {
      view *seen = view_through(lens, BOX, 11, 0, lens + 1);
      bore_work work;
      assert_int_equal(bore_work_begin(&work, &(bore_compute){.simd = simd}, NULL), BORE_OK);
      bore_pixel_rows rows;
      assert_true(bore_pixel_rows_init(&work, &seen->camera, seen->count, &rows));
      for (size_t i = 0; i < rows.count; i++) {
        bore_row_set(&rows, i, seen->points_m[i], seen->pixels[i]);
        rows.weights[i] = 0.1 * (double)i;
      }
      bore_reprojection reprojection = {&rows, {0.1, -0.2, 0.3}};
      const bore_problem problem = bore_reprojection_problem(&reprojection);
      assert_information_matches(&problem, &seen->truth, 1e-4, 1e-5);
      const double motion[6] = {0.1, 0, -0.1, 0.05, -0.1, 0.2};
      const bore_pose moved = bore_pose_moved(seen->truth, motion, seen->truth.translation);
      assert_gradient_matches(&problem, &moved, 1e-6, 1e-6);
      bore_work_end(&work, BORE_OK, NULL);
    }
  }
}

static void exact_pixels_give_the_pose_through_every_lens(void **state) {
  for (uint64_t seed = 0; seed < trials(400); seed++) {
    view *seen = view_through(seed % 5, seed % 2 ? BOX : BOARD, 4 + seed % 7, 0, seed);
    bore_pose_result result;
    assert_int_equal(solve_view(seen, NULL, &result), BORE_OK);
    assert_pose_near(result.camera_from_object, seen->truth, 1e-6, 1e-6);
    assert_int_equal(result.inliers, seen->count);
  }
}

static void wrong_rows_are_found_with_no_threshold(void **state) {
  const struct {
    size_t count;
    double wrong_share;
  } cases[] = {{8, 0.25}, {30, 0.5}, {100, 0.8}, {2000, 0.9}};
  static bool mask[VIEW_CAPACITY];
  for (size_t c = 0; c < 2 * BORE_COUNT_OF(cases); c++) {
    bore_view_setup setup = c % 2 ? BOX : BOARD;
    setup.wrong_share = cases[c / 2].wrong_share;
    view *seen = view_of_setup(setup, cases[c / 2].count, 0.5, c);
    bore_pose_result result;
    assert_int_equal(solve_view(seen, &(bore_pose_options){.inlier_mask = mask}, &result), BORE_OK);
    assert_pose_near(result.camera_from_object, seen->truth, 0.02, 1 * DEGREE);
    size_t flagged = 0;
    for (size_t i = 0; i < seen->count; i++) flagged += mask[i];
    assert_int_equal(flagged, result.inliers);
    assert_near((double)flagged / (double)seen->count, 1 - setup.wrong_share, 0.02);
  }
}

static void a_given_threshold_is_kept(void **state) {
  view *seen = view_of_setup(BOX, 100, 0.3, 1);
  for (size_t i = 0; i < 10; i++) seen->pixels[i].x += 5;
  const double thresholds_px[] = {0, 2, 8, INFINITY};
  for (size_t i = 0; i < 4; i++) {
    bore_pose_result result;
    const bore_pose_options options = {.threshold_px = thresholds_px[i]};
    assert_int_equal(solve_view(seen, &options, &result), BORE_OK);
    assert_int_equal(result.inliers, i < 2 ? 90 : 100);
    assert_true(i == 0 || result.threshold_px == thresholds_px[i]);
  }
}

static void regions_hold_the_truth(void **state) {
  const bore_view_setup far = {{0.3, 0.3, 0}, 4, 0.5, 0, 0}, facing = {{0.5, 0.5, 0}, 3, 0, 0, 0};
  const bore_view_setup half_wrong = {{2, 2, 2}, 4, 0.5, 0, 0.5};
  const struct {
    bore_view_setup setup;
    size_t count;
    double noise_px;
  } cases[] = {{BOX, 4, 0.5}, {BOX, 4, 2},       {BOARD, 6, 0.1},    {BOX, 50, 3},
               {far, 8, 0.5}, {facing, 30, 0.5}, {half_wrong, 40, 1}};
  for (size_t c = 0; c < BORE_COUNT_OF(cases); c++) {
    size_t answered = 0, held = 0;
    for (uint64_t seed = 0; seed < trials(400); seed++) {
      view *seen = view_of_setup(cases[c].setup, cases[c].count, cases[c].noise_px, 1000 + seed);
      bore_pose_result result;
      if (solve_view(seen, NULL, &result) != BORE_OK) continue;
      answered++;
      held += holds_truth(&result, seen->truth);
    }
    assert_share(answered, trials(400), 0.97, 1);
    assert_share(held, answered, 0.9, 0.99);
  }
}

// A centimetre is five pixels at 2 m, and a fraction of one at 40 m.
static void regions_hold_where_the_points_have_errors_of_their_own(void **state) {
  size_t held = 0;
  for (uint64_t seed = 0; seed < trials(200); seed++) {
    view *seen = view_of_setup(BOX, 30, 0.5, seed);
    bore_random random = {seed + 700};
    const bore_vec3 camera_m = bore_pose_inverse(seen->truth).translation;
    for (size_t i = 0; i < seen->count; i++) {
      const double farther = exp(bore_random_between(&random, -1, 2.3));
      const bore_vec3 sight = bore_scale(farther, bore_subtract(seen->points_m[i], camera_m));
      seen->points_m[i] = bore_add(bore_add(camera_m, sight), random_vec3(&random, 0.01));
    }
    bore_pose_result result;
    assert_int_equal(solve_view(seen, NULL, &result), BORE_OK);
    held += holds_truth(&result, seen->truth);
  }
  assert_share(held, trials(200), 0.88, 0.99);
}

static void noise_with_heavy_tails_is_weighed_down(void **state) {
  double squares[2] = {0};
  size_t held = 0;
  for (uint64_t seed = 0; seed < trials(200); seed++) {
    view *seen = view_of_setup(BOX, 150, 0.2, seed);
    bore_random random = {seed + 500};
    for (size_t i = 0; i < seen->count; i++) {
      const bore_vec3 noise = random_vec3(&random, 0.4 * (double)(i % 5));
      seen->pixels[i] = (bore_vec2){seen->pixels[i].x + noise.x, seen->pixels[i].y + noise.y};
    }
    for (int plain = 0; plain < 2; plain++) {
      bore_pose_result result;
      solve_view(seen, &(bore_pose_options){.threshold_px = plain ? INFINITY : 0}, &result);
      squares[plain] += pow(rotation_error_rad(result.camera_from_object, seen->truth), 2);
      held += !plain && holds_truth(&result, seen->truth);
    }
  }
  assert_between(squares[0] / squares[1], 0, 0.7);
  assert_share(held, trials(200), 0.88, 0.995);
}

static void a_map_in_utm_coordinates_loses_nothing(void **state) {
  view *seen = view_of_setup(BOX, 50, 0.5, 3);
  bore_pose_result near, far;
  assert_int_equal(solve_view(seen, NULL, &near), BORE_OK);
  const bore_vec3 origin_m = {5e5, 5e6, 100};
  for (size_t i = 0; i < seen->count; i++)
    seen->points_m[i] = bore_add(seen->points_m[i], origin_m);
  assert_int_equal(solve_view(seen, NULL, &far), BORE_OK);
  const bore_pose back = bore_pose_rebased(far.camera_from_object, (bore_vec3){0}, origin_m);
  assert_pose_near(back, near.camera_from_object, 1e-5, 1e-5);
  assert_near(far.uncertainty.position_sigma_m, near.uncertainty.position_sigma_m, 1e-6);
}

static void threads_give_the_same_bits_and_a_workspace_stops_allocation(void **state) {
  bore_view_setup setup = BOX;
  setup.wrong_share = 0.3;
  view *seen = view_of_setup(setup, VIEW_CAPACITY, 0.5, 4);
  bore_pose_options options = {.compute = {.workspace = bore_workspace_create()}};
  bore_pose_result serial, threaded;
  for (int i = 0; i < 2; i++) assert_int_equal(solve_view(seen, &options, &serial), BORE_OK);
  const size_t before = allocations_made(ALLOCATION_HEAP);
  solve_view(seen, &options, &serial);
  assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
  options.compute.pool = bore_pool_create(3);
  assert_int_equal(solve_view(seen, &options, &threaded), BORE_OK);
  assert_pose_near(threaded.camera_from_object, serial.camera_from_object, 0, 1e-15);
  assert_true(threaded.rmse_px == serial.rmse_px);
  bore_pool_destroy(options.compute.pool);
  bore_workspace_destroy(options.compute.workspace);
}

static void any_allocation_may_fail(void **state) {
  bore_view_setup setup = BOARD;
  setup.wrong_share = 0.5;
  view *seen = view_of_setup(setup, 20, 0.5, 5);
  bore_pose_result result;
  const size_t before = allocations_made(ALLOCATION_ARENA);
  assert_int_equal(solve_view(seen, NULL, &result), BORE_OK);
  const size_t needed = allocations_made(ALLOCATION_ARENA) - before;
  for (size_t successes = 0; successes < needed; successes++) {
    fail_allocation_after(ALLOCATION_ARENA, successes);
    assert_int_equal(solve_view(seen, NULL, &result), BORE_NO_MEMORY);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(three_points_give_their_pose_among_at_most_four),
      cmocka_unit_test(a_regular_triangle_seen_squarely_has_four_poses_and_a_line_has_none),
      cmocka_unit_test(the_derivatives_are_right_for_every_lens_and_target),
      cmocka_unit_test(exact_pixels_give_the_pose_through_every_lens),
      cmocka_unit_test(wrong_rows_are_found_with_no_threshold),
      cmocka_unit_test(a_given_threshold_is_kept),
      cmocka_unit_test(regions_hold_the_truth),
      cmocka_unit_test(regions_hold_where_the_points_have_errors_of_their_own),
      cmocka_unit_test(noise_with_heavy_tails_is_weighed_down),
      cmocka_unit_test(a_map_in_utm_coordinates_loses_nothing),
      cmocka_unit_test(threads_give_the_same_bits_and_a_workspace_stops_allocation),
      cmocka_unit_test(any_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
