#include "math/pose.h"
#include "support/views.h"

static void assert_refused(const view *seen, bore_status status, const char *cause) {
  bore_pose_result result;
  assert_int_equal(solve_view(seen, NULL, &result), status);
  assert_contains(result.reason.text, cause);
}

static void collinear_points_leave_the_turn_about_their_line_free(void **state) {
  const size_t counts[] = {4, 12, 60, 1000};
  for (uint64_t seed = 0; seed < 48; seed++) {
    const size_t count = counts[seed % 4];
    const double scatter_m = seed % 3 == 1 ? 0.004 : 0;
    const bore_view_setup line = {{2, 0, 0}, 4, 0.5, 0, seed % 3 == 2 && count > 4 ? 0.3 : 0};
    view *seen = view_of_setup(line, count, 0.5, seed);
    bore_random random = {seed};
    for (size_t i = 0; i < count; i++) {
      seen->points_m[i] = bore_add(seen->points_m[i], random_vec3(&random, scatter_m));
    }
    bore_pose_result result;
    assert_int_equal(solve_view(seen, NULL, &result), BORE_UNDERDETERMINED);
    assert_contains(result.reason.text, "collinear");
    if (count == 4) continue;
    const bore_vec3 along = bore_mat3_column(seen->truth.rotation, 0);
    assert_int_equal(result.uncertainty.unobservable_count, 1);
    assert_between(fabs(bore_dot(result.uncertainty.unobservable[0].axis, along)), 0.99, 1.001);
    assert_between(translation_error_m(result.camera_from_object, seen->truth), 0, 0.1);
  }
}

static void wrong_rows_do_not_fix_the_turn_about_a_line(void **state) {
  for (uint64_t seed = 0; seed < trials(40); seed++) {
    view *seen = view_of_setup((bore_view_setup){{2, 0, 0}, 4, 0.5, 0, 0}, 60, 0.5, seed);
    bore_random random = {seed};
    for (size_t i = 0; i < seen->count; i += 2) {
      seen->points_m[i] = random_vec3(&random, 0.6);
      seen->pixels[i].x = bore_random_between(&random, 400, 900);
      seen->pixels[i].y = bore_random_between(&random, 250, 750);
    }
    assert_refused(seen, BORE_UNDERDETERMINED, "collinear");
  }
}

static void repeated_points_confirm_nothing(void **state) {
  view *seen = view_of_setup(BOX, 30, 0.5, 1);
  bore_pose_result once, twice;
  seen->count = 15;
  assert_int_equal(solve_view(seen, NULL, &once), BORE_OK);
  for (; seen->count < 30; seen->count++) {
    seen->points_m[seen->count] = seen->points_m[seen->count - 15];
    seen->pixels[seen->count] = seen->pixels[seen->count - 15];
  }
  assert_int_equal(solve_view(seen, NULL, &twice), BORE_OK);
  assert_int_equal(twice.dropped, 15);
  assert_near(twice.uncertainty.rotation_sigma_rad, once.uncertainty.rotation_sigma_rad, 1e-6);
  for (size_t i = 3; i < 30; i++) {
    seen->points_m[i] = seen->points_m[i % 3];
    seen->pixels[i] = (bore_vec2){seen->pixels[i % 3].x + 0.01 * (double)i, seen->pixels[i % 3].y};
  }
  assert_refused(seen, BORE_UNDERDETERMINED, "repeated");
}

static void mirrored_points_are_named(void **state) {
  const size_t counts[] = {6, 12, 50, 500};
  for (uint64_t seed = 0; seed < 24; seed++) {
    view *seen = view_of_setup(BOX, counts[seed % 4], 0.5, seed);
    for (size_t i = 0; i < seen->count; i++) seen->points_m[i].z *= -1;
    assert_refused(seen, BORE_INCONSISTENT, "mirrored");
  }
}

// A relief of a hundredth is a few pixels. One that is only the error of measuring tells nothing.
static void nearly_flat_points_show_a_mirror_by_their_relief(void **state) {
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    view *seen = view_of_setup((bore_view_setup){{1, 1, 0.01}, 1.5, 0.5, 0, 0}, 60, 0.1, seed);
    for (size_t i = 0; i < seen->count; i++) seen->points_m[i].x *= -1;
    assert_refused(seen, BORE_INCONSISTENT, "mirrored");
    bore_random random = {seed};
    seen = view_of_setup((bore_view_setup){{1, 1, 0}, 1.5, 0.5, 0, 0}, 60, 0.1, seed);
    for (size_t i = 0; i < seen->count; i++)
      seen->points_m[i] = bore_add(seen->points_m[i], random_vec3(&random, 0.002));
    bore_pose_result result;
    assert_int_equal(solve_view(seen, NULL, &result), BORE_OK);
  }
}

static void four_mirrored_points_pass_only_if_they_fit(void **state) {
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    view *seen = view_of_setup(BOX, 4, 0.3, seed);
    for (size_t i = 0; i < 4; i++) seen->points_m[i].z *= -1;
    bore_pose_result result;
    if (solve_view(seen, NULL, &result) == BORE_OK) assert_between(result.rmse_px, 0, 2.5);
  }
}

static void pixels_in_another_order_fit_nothing(void **state) {
  bore_view_setup setup = BOX;
  setup.wrong_share = 1;
  for (uint64_t seed = 0; seed < 6; seed++) {
    assert_refused(view_of_setup(setup, 12 + seed, 0.5, seed), BORE_INCONSISTENT, "paired");
  }
}

static void a_board_with_rows_and_columns_exchanged_is_refused(void **state) {
  for (uint64_t seed = 0; seed < trials(20); seed++) {
    view *seen = view_of_setup(BOARD, 54, 0, seed);
    bore_random random = {seed};
    for (size_t i = 0; i < 54; i++) {
      const bore_vec3 corner_m = {0.1 * (double)(i % 9), 0.1 * floor((double)i / 9), 0};
      const bore_vec3 at =
          bore_add(bore_pose_apply(seen->truth, corner_m), random_vec3(&random, 1e-3));
      assert_true(bore_camera_project(&seen->camera, at, &seen->pixels[i], NULL));
      seen->points_m[i] = (bore_vec3){0.1 * (double)(i % 6), 0.1 * floor((double)i / 6), 0};
    }
    bore_pose_result result;
    assert_true(solve_view(seen, NULL, &result) != BORE_OK);
  }
}

static void an_image_of_another_size_is_blamed_on_the_lens(void **state) {
  view *seen = view_of_setup(BOX, 50, 0.5, 2);
  for (size_t i = 0; i < seen->count; i++) {
    seen->pixels[i] = (bore_vec2){1.5 * seen->pixels[i].x, 1.5 * seen->pixels[i].y};
  }
  assert_refused(seen, BORE_INCONSISTENT, "another lens");
}

static void rows_may_come_in_any_order_and_unit(void **state) {
  for (uint64_t seed = 0; seed < 10; seed++) {
    view *seen = view_of_setup(seed % 2 ? BOX : BOARD, 40, 0.5, seed);
    bore_pose_result first, second;
    assert_int_equal(solve_view(seen, NULL, &first), BORE_OK);
    for (size_t i = 0, j = seen->count - 1; i < j; i++, j--) {
      const bore_vec3 point_m = seen->points_m[i];
      const bore_vec2 pixel = seen->pixels[i];
      seen->points_m[i] = bore_scale(1000, seen->points_m[j]);
      seen->points_m[j] = bore_scale(1000, point_m);
      seen->pixels[i] = seen->pixels[j];
      seen->pixels[j] = pixel;
    }
    assert_int_equal(solve_view(seen, NULL, &second), BORE_OK);
    const bore_vec3 scaled_m = bore_scale(1e-3, second.camera_from_object.translation);
    const double sigma_m = first.uncertainty.position_sigma_m;
    assert_near(bore_distance(scaled_m, first.camera_from_object.translation), 0, 0.05 * sigma_m);
    assert_near(1e-3 * second.uncertainty.position_sigma_m, sigma_m, 0.05 * sigma_m);
  }
}

static void a_lens_that_is_a_little_off_widens_the_covariance(void **state) {
  size_t held = 0;
  for (uint64_t seed = 0; seed < 60; seed++) {
    view *seen = seed % 3 ? view_of_setup(BOX, 12, 0.3, seed) : view_of_setup(BOX, 100, 0.1, seed);
    seen->camera.fx *= 1.03;
    seen->camera.fy *= 1.03;
    bore_pose_result result;
    assert_int_equal(solve_view(seen, NULL, &result), BORE_OK);
    held += holds_truth(&result, seen->truth);
  }
  assert_share(held, 60, 0.85, 1);
}

static void many_points_show_the_error_of_a_calibrated_lens(void **state) {
  size_t held = 0;
  for (uint64_t seed = 0; seed < 30; seed++) {
    view *seen = view_of_setup(BOX, 400, 0.1, seed);
    seen->camera.fx *= 1.003;
    seen->camera.fy *= 1.003;
    bore_pose_result result;
    assert_int_equal(solve_view(seen, NULL, &result), BORE_OK);
    held += holds_truth(&result, seen->truth);
  }
  assert_share(held, 30, 0.85, 1);
}

static void a_threshold_within_the_noise_is_refused_or_paid_for(void **state) {
  size_t held = 0, answered = 0;
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    const view *seen = view_of_setup(seed % 2 ? BOX : BOARD, 200, 1, seed);
    bore_pose_result result;
    if (solve_view(seen, &(bore_pose_options){.threshold_px = 1.5}, &result) != BORE_OK) continue;
    answered++;
    held += holds_truth(&result, seen->truth);
  }
  assert_share(answered, trials(100), 0.95, 1);
  assert_share(held, answered, 0.88, 1);
  bore_pose_result result;
  const bore_pose_options tight = {.threshold_px = 0.6};
  assert_int_equal(solve_view(view_of_setup(BOX, 200, 1, 1), &tight, &result), BORE_INCONSISTENT);
  assert_contains(result.reason.text, "raise it");
}

static void a_threshold_far_below_the_noise_never_gives_a_sure_wrong_pose(void **state) {
  size_t misled = 0;
  for (uint64_t seed = 0; seed < trials(60); seed++) {
    const view *seen = view_of_setup(seed % 2 ? BOX : BOARD, 12 + 14 * (seed / 2 % 3), 2, seed);
    const bore_pose_options options = {.threshold_px = 0.1 + 0.3 * (double)(seed % 5)};
    bore_pose_result result;
    misled += solve_view(seen, &options, &result) == BORE_OK && !holds_truth(&result, seen->truth);
  }
  assert_share(misled, trials(60), 0, 0.05);
}

static void wrong_pixels_that_crowd_together_do_not_win(void **state) {
  for (uint64_t seed = 0; seed < 6; seed++) {
    view *seen = view_of_setup(BOX, 100, 0.5, seed);
    bore_random random = {seed};
    for (size_t i = 0; i < 60; i++) {
      const bore_vec3 noise = random_vec3(&random, (double)(seed % 2));
      seen->pixels[i] = (bore_vec2){noise.x, noise.y};
    }
    bore_pose_result result;
    assert_int_equal(solve_view(seen, NULL, &result), BORE_OK);
    assert_pose_near(result.camera_from_object, seen->truth, 0.02, 0.3 * DEGREE);
  }
}

static void rows_that_are_not_finite_are_dropped_and_counted(void **state) {
  view *seen = view_of_setup(BOX, 8, 0.5, 3);
  seen->points_m[0].y = NAN;
  seen->pixels[2].x = INFINITY;
  seen->points_m[5].z = 1e38;
  bool mask[8];
  bore_pose_result result;
  assert_int_equal(solve_view(seen, &(bore_pose_options){.inlier_mask = mask}, &result), BORE_OK);
  assert_int_equal(result.dropped, 3);
  assert_true(!mask[0] && mask[1] && !mask[2] && !mask[5] && mask[7]);
  assert_pose_near(result.camera_from_object, seen->truth, 0.05, 1 * DEGREE);
  seen->count = 6;
  assert_refused(seen, BORE_BAD_INPUT, "only 3 of the 6 rows");
  seen->count = 3;
  assert_refused(seen, BORE_BAD_INPUT, "four points");
}

static void pixels_that_are_all_alike_give_no_answer(void **state) {
  for (int spread = 0; spread < 2; spread++) {
    view *seen = view_of_setup(BOX, 12, 0.5, 4);
    for (size_t i = 0; i < seen->count; i++) {
      seen->pixels[i] =
          (bore_vec2){spread * seen->pixels[i].x / 1280, spread * seen->pixels[i].y / 960};
    }
    bore_pose_result result;
    const bore_status status = solve_view(seen, NULL, &result);
    assert_true(status == BORE_UNDERDETERMINED || status == BORE_INCONSISTENT);
  }
}

static void far_points_are_seldom_taken_for_mirrored(void **state) {
  size_t answered = 0;
  for (uint64_t seed = 0; seed < trials(1000); seed++) {
    const bore_view_setup far = {{1, 1, 0.1 * (double)(seed % 7)}, 12, 0.5, 0, 0};
    bore_pose_result result;
    answered +=
        solve_view(view_of_setup(far, 5 + seed % 9, 1, seed), NULL, &result) != BORE_INCONSISTENT;
  }
  assert_share(answered, trials(1000), 0.995, 1);
}

static void wild_input_gives_a_finite_answer_or_a_reason(void **state) {
  const double wild[] = {0, NAN, INFINITY, 1e-300, 1e25, -1e9, 640, 1};
  for (uint64_t seed = 0; seed < trials(1500); seed++) {
    view *seen = view_through(seed % 5, seed % 2 ? BOX : BOARD, 4 + seed % 6, 0.5, seed);
    bore_random random = {seed};
    const double value = wild[bore_random_index(&random, 8)];
    const double share = bore_random_between(&random, 0, 1);
    for (size_t i = 0; i < seen->count; i++) {
      double *cells[] = {&seen->points_m[i].x, &seen->points_m[i].y, &seen->points_m[i].z,
                         &seen->pixels[i].x, &seen->pixels[i].y};
      for (int c = 0; c < 5; c++) {
        if (bore_random_between(&random, 0, 1) < share * share) *cells[c] = value;
      }
    }
    const bore_pose_options options = {.threshold_px = seed % 7 ? 0 : seed % 3 ? 3 : INFINITY};
    bore_pose_result results[2];
    const bore_status statuses[2] = {
        solve_view(seen, &options, &results[0]),
        bore_solve_tag(seen->pixels, &seen->camera, (bore_tag_size){1, 1}, 0, &results[1])};
    for (int k = 0; k < 2; k++) {
      assert_true((statuses[k] == BORE_OK) == (results[k].reason.text[0] == '\0'));
      if (statuses[k] != BORE_OK) continue;
      assert_true(bore_is_finite(results[k].camera_from_object.translation));
      assert_between(results[k].uncertainty.rotation_sigma_rad, 0, M_PI);
      assert_between(results[k].rmse_px, 0, 100);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(collinear_points_leave_the_turn_about_their_line_free),
      cmocka_unit_test(wrong_rows_do_not_fix_the_turn_about_a_line),
      cmocka_unit_test(repeated_points_confirm_nothing),
      cmocka_unit_test(mirrored_points_are_named),
      cmocka_unit_test(nearly_flat_points_show_a_mirror_by_their_relief),
      cmocka_unit_test(four_mirrored_points_pass_only_if_they_fit),
      cmocka_unit_test(pixels_in_another_order_fit_nothing),
      cmocka_unit_test(a_board_with_rows_and_columns_exchanged_is_refused),
      cmocka_unit_test(an_image_of_another_size_is_blamed_on_the_lens),
      cmocka_unit_test(rows_may_come_in_any_order_and_unit),
      cmocka_unit_test(a_lens_that_is_a_little_off_widens_the_covariance),
      cmocka_unit_test(many_points_show_the_error_of_a_calibrated_lens),
      cmocka_unit_test(a_threshold_within_the_noise_is_refused_or_paid_for),
      cmocka_unit_test(a_threshold_far_below_the_noise_never_gives_a_sure_wrong_pose),
      cmocka_unit_test(wrong_pixels_that_crowd_together_do_not_win),
      cmocka_unit_test(far_points_are_seldom_taken_for_mirrored),
      cmocka_unit_test(wild_input_gives_a_finite_answer_or_a_reason),
      cmocka_unit_test(rows_that_are_not_finite_are_dropped_and_counted),
      cmocka_unit_test(pixels_that_are_all_alike_give_no_answer),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
