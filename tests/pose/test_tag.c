#include "math/pose.h"
#include "pose/corners.h"
#include "support/allocations.h"
#include "support/views.h"

enum { STREAM_ROWS = 600 };

static const bore_tag_size TAG = {0.16, 0.16};

static bore_pose look(double range_m, double tilt_rad, uint64_t seed, bore_vec2 corners[4]) {
  const bore_camera camera = camera_with(BORE_LENS_PINHOLE);
  const bore_view_setup setup = {{TAG.width_m, TAG.height_m, 0}, range_m, tilt_rad, 0.3, 0};
  return bore_sim_tag(&camera, &setup, seed, corners);
}

static bore_status solve(const bore_vec2 corners[4], double noise_px, bore_pose_result *result) {
  const bore_camera camera = camera_with(BORE_LENS_PINHOLE);
  return bore_solve_tag(corners, &camera, TAG, noise_px, result);
}

static void regions_hold_the_truth_near_and_far_facing_and_tilted(void **state) {
  const double ranges_m[] = {1, 2.5, 6}, tilts_rad[] = {0, 0.15, 0.6};
  for (size_t c = 0; c < 18; c++) {
    const bool is_given = c >= 9;
    size_t held = 0;
    for (uint64_t seed = 0; seed < trials(300); seed++) {
      bore_vec2 corners[4];
      const bore_pose truth = look(ranges_m[c % 3], tilts_rad[c / 3 % 3], seed, corners);
      bore_pose_result result;
      solve(corners, is_given ? 0.3 : 0, &result);
      held += holds_truth(&result, truth);
    }
    assert_share(held, trials(300), 0.9, is_given ? 0.998 : 1);
  }
}

static void a_tag_that_faces_the_camera_is_right_either_way_up(void **state) {
  const bore_camera camera = camera_with(BORE_LENS_PINHOLE);
  bore_random random = {1};
  for (int trial = 0; trial < 200; trial++) {
    const bore_mat3 roll = bore_rotation_from_vector((bore_vec3){0, 0, (trial % 4) * M_PI / 2});
    const bore_mat3 upright = {{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
    const bore_pose truth = {bore_mat3_multiply(roll, upright), {0, 0, 0.6}};
    const bool is_exact = trial < 4;
    bore_vec3 corners_m[4];
    bore_vec2 corners[4];
    bore_rectangle_corners(TAG.width_m, TAG.height_m, corners_m);
    for (int i = 0; i < 4; i++) {
      const bore_vec3 noise = random_vec3(&random, is_exact ? 0 : 1e-4);
      bore_camera_project(&camera, bore_add(bore_pose_apply(truth, corners_m[i]), noise),
                          &corners[i], NULL);
    }
    bore_pose_result results[2];
    assert_int_equal(solve(corners, 0, &results[0]), BORE_OK);
    assert_int_equal(bore_solve_pose(view_of(corners_m, 4), corners, &camera, NULL, &results[1]),
                     BORE_OK);
    for (int k = 0; k < 2; k++) {
      assert_pose_near(results[k].camera_from_object, truth, is_exact ? 1e-7 : 2e-3,
                       is_exact ? 1e-5 : 2 * DEGREE);
    }
  }
}

static void the_ambiguity_gives_the_odds_of_a_flip(void **state) {
  double flips = 0, expected = 0;
  for (uint64_t seed = 0; seed < trials(2000); seed++) {
    bore_vec2 corners[4];
    const bore_pose truth = look(5, 0.7, seed, corners);
    bore_pose_result result;
    assert_int_equal(solve(corners, 0.3, &result), BORE_OK);
    const double own_rad = rotation_error_rad(result.camera_from_object, truth);
    const double other_rad = rotation_error_rad(result.alternative, truth);
    assert_between(fmin(own_rad, other_rad), 0, 10 * DEGREE);
    assert_between(result.alternative_rmse_px, result.rmse_px, INFINITY);
    flips += other_rad < own_rad;
    expected += result.ambiguity / (1 + result.ambiguity);
  }
  assert_between(expected / (double)trials(2000), 0.1, 0.4);
  assert_near(flips, expected, 3 * sqrt(expected));
}

static size_t count_flips(const bore_tag_rows *rows, const bore_pose *truths, size_t *ambiguous) {
  static bore_tag_pose poses[STREAM_ROWS];
  const bore_camera camera = camera_with(BORE_LENS_PINHOLE);
  bore_tags_result result;
  assert_int_equal(bore_solve_tags(rows, &camera, NULL, poses, &result), BORE_OK);
  size_t flips = 0, held = 0;
  for (size_t i = 0; i < rows->count; i++) {
    flips += rotation_error_rad(poses[i].camera_from_object, truths[i]) > 20 * DEGREE;
    held += region_holds_truth(poses[i].camera_from_object, &poses[i].covariance, truths[i]);
  }
  assert_share(held, rows->count, 0.93, 1);
  *ambiguous = result.ambiguous;
  return flips;
}

static void a_stream_flips_less_and_unrelated_rows_no_more(void **state) {
  static bore_vec2 corners[STREAM_ROWS][4];
  static bore_pose truths[STREAM_ROWS];
  static int64_t ids[STREAM_ROWS];
  const bore_camera camera = camera_with(BORE_LENS_PINHOLE);
  bore_random random = {1};
  for (int are_related = 0; are_related < 2; are_related++) {
    for (size_t i = 0; i < STREAM_ROWS; i++) {
      ids[i] = (int64_t)(i % 3);
      const bore_view_setup setup = {
          {TAG.width_m, TAG.height_m, 0}, 4, 0.6 + 1e-4 * (double)i, 0, 0};
      truths[i] = bore_sim_tag(&camera, &setup, are_related ? i % 3 : i, corners[i]);
      for (int k = 0; k < 4; k++) {
        const bore_vec3 noise = random_vec3(&random, 0.3);
        corners[i][k] = (bore_vec2){corners[i][k].x + noise.x, corners[i][k].y + noise.y};
      }
    }
    bore_tag_rows rows = {corners[0], STREAM_ROWS, NULL, TAG};
    size_t ambiguous = 0;
    const double alone = (double)count_flips(&rows, truths, &ambiguous);
    assert_between(alone, 30, (double)ambiguous / 2);
    rows.ids = ids;
    assert_between((double)count_flips(&rows, truths, &ambiguous), 0,
                   (are_related ? 0.3 : 1.1) * alone);
  }
}

static void bad_corners_are_named(void **state) {
  bore_vec2 c[4];
  look(1, 0.4, 1, c);
  const bore_vec2 middle = {(c[0].x + c[2].x) / 2 + 0.2, (c[0].y + c[2].y) / 2};
  const bore_vec2 astray = {1.3 * c[3].x - 0.3 * c[0].x, 1.3 * c[3].y - 0.3 * c[0].y};
  const struct {
    bore_vec2 corners[4];
    bore_status status;
    const char *cause;
  } cases[] = {
      {{c[0], c[1], c[3], c[2]}, BORE_BAD_INPUT, "corners 2 and 3 are crossed"},
      {{c[3], c[2], c[1], c[0]}, BORE_BAD_INPUT, "from behind"},
      {{c[0], middle, c[2], c[3]}, BORE_BAD_INPUT, "collinear"},
      {{c[0], c[1], {NAN, 5}, c[3]}, BORE_BAD_INPUT, "corner 2 is not a number"},
      {{c[0], c[1], c[2], astray}, BORE_INCONSISTENT, "miss the nearest view"},
  };
  for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
    bore_pose_result result;
    assert_int_equal(solve(cases[i].corners, 0, &result), cases[i].status);
    assert_contains(result.reason.text, cases[i].cause);
  }
}

// Each lens is drawn from the covariance that is stated, in which fx and fy go together.
static void regions_allow_for_the_lens_of_a_tag_and_of_few_points(void **state) {
  bore_random random = {3};
  const bore_intrinsics_covariance lens = {{{256, 256}, {256, 256}, {0, 0, 64}, {0, 0, 0, 16}}};
  const bore_pose_options options = {.noise_px = 0.3, .lens_covariance = &lens};
  size_t held[2] = {0};
  for (uint64_t seed = 0; seed < trials(300); seed++) {
    view *seen = view_through(BORE_LENS_PINHOLE, BOX, 12, 0.3, seed);
    const double focal_px = 16 * bore_random_normal(&random);
    seen->camera.fx += focal_px;
    seen->camera.fy += focal_px;
    seen->camera.cx += 8 * bore_random_normal(&random);
    seen->camera.cy += 4 * bore_random_normal(&random);
    assert_int_equal(bore_camera_prepare(&seen->camera, NULL), BORE_OK);
    bore_pose_result result;
    solve_view(seen, &options, &result);
    held[0] += holds_truth(&result, seen->truth);

    bore_vec2 corners[4];
    const bore_pose truth = look(1, 0.6, seed, corners);
    bore_tag_pose tag;
    bore_tags_result all;
    bore_solve_tags(&(bore_tag_rows){corners, 1, NULL, TAG}, &seen->camera, &options, &tag, &all);
    result.camera_from_object = tag.camera_from_object;
    result.uncertainty.covariance = tag.covariance;
    held[1] += holds_truth(&result, truth);
  }
  for (size_t i = 0; i < 2; i++) assert_share(held[i], trials(300), 0.9, 0.995);
}

static void a_frame_allocates_nothing(void **state) {
  bore_vec2 corners[4];
  look(1, 0.4, 1, corners);
  const size_t before = allocations_made(ALLOCATION_HEAP);
  bore_pose_result result;
  assert_int_equal(solve(corners, 0, &result), BORE_OK);
  assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(regions_hold_the_truth_near_and_far_facing_and_tilted),
      cmocka_unit_test(a_tag_that_faces_the_camera_is_right_either_way_up),
      cmocka_unit_test(the_ambiguity_gives_the_odds_of_a_flip),
      cmocka_unit_test(a_stream_flips_less_and_unrelated_rows_no_more),
      cmocka_unit_test(bad_corners_are_named),
      cmocka_unit_test(regions_allow_for_the_lens_of_a_tag_and_of_few_points),
      cmocka_unit_test(a_frame_allocates_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
