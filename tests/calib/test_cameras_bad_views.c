#include "math/pose.h"
#include "support/check.h"
#include "support/sessions.h"

typedef bore_calibrate_cameras_options options;

static session made;
static bore_calibrate_cameras_result result;

static void expect_with(options chosen, bore_status status, const char *part) {
  bore_calibrate_cameras_release(&result);
  const bore_status found = session_calibrate(&made, chosen, &result);
  if (status == BORE_OK) assert_string_equal(result.reason.text, "");
  assert_contains(result.reason.text, part);
  assert_int_equal(found, status);
}

static void expect(bore_status status, const char *part) {
  expect_with((options){0}, status, part);
}

static void begin(uint64_t seed, size_t cameras) {
  session_begin(&made, seed);
  for (size_t c = 0; c < cameras; c++)
    session_add_camera(&made, ordinary_lens(), 0.08 * (double)c, 0);
}

static void assert_mount_is_right(void) {
  const bore_calibrated_camera *second = result.cameras + 1;
  const double tolerance_m = second->shared_views > 1 ? 0.002 : 0.005;
  assert_pose_near(second->camera_from_first, made.camera_from_first[1], tolerance_m, DEGREE);
}

static void renumber(size_t view, size_t symmetry) {
  for (size_t n = 0; n < made.views[view].count; n++) {
    made.ids[view][n] = (uint32_t)bore_board_renumber(&made.board, symmetry, made.ids[view][n]);
  }
}

// Facing the camera or all at one slant, near or far, with little noise or much.
static void boards_that_are_never_tilted_ask_for_tilt(void **state) {
  for (size_t seed = 0; seed < trials(36); seed++) {
    begin(seed, 1);
    made.noise_px[0] = seed % 3 ? 0.1 : 0.8;
    const bore_mat3 slant = bore_rotation_from_vector((bore_vec3){seed % 4 ? 0 : 0.5, 0, 0});
    for (size_t i = 0; i < (seed % 5 ? 12 : 60); i++) {
      const bore_vec3 turn = {0, 0, bore_random_between(&made.random, -0.5, 0.5)};
      const bore_vec3 shift = bore_add(random_vec3(&made.random, 0.06),
                                       (bore_vec3){-0.12, -0.07, seed % 2 ? 0.5 : 0.9});
      session_look(&made,
                   (bore_pose){bore_mat3_multiply(slant, bore_rotation_from_vector(turn)), shift});
    }
    expect(BORE_UNDERDETERMINED, "tilted by");
    assert_int_equal(result.unobservable[0].kind, BORE_FREE_FOCAL_LENGTH);
  }
}

static void one_or_two_views_repeated_ask_for_more(void **state) {
  for (size_t seed = 0; seed < 8; seed++) {
    begin(seed, 1);
    const bore_pose poses[2] = {session_random_pose(&made, 0, 0.7),
                                session_random_pose(&made, 0, 0.7)};
    for (size_t i = 0; i < (seed < 2 ? 1 + seed : 16); i++)
      session_look(&made, poses[seed % 2 * (i % 2)]);
    expect(BORE_UNDERDETERMINED, seed % 2 ? "only two poses" : "only one pose");
  }
}

static void copies_of_the_views_do_not_shrink_the_sigmas(void **state) {
  begin(1, 1);
  session_wave_board(&made, 12);
  expect(BORE_OK, "");
  const double sigma_px = result.cameras->sigmas[0];
  const size_t originals = made.view_count;
  for (; made.view_count < 8 * originals; made.view_count++) {
    made.views[made.view_count] = made.views[made.view_count % originals];
    made.views[made.view_count].instant = 100 + made.view_count;
  }
  expect_with((options){BORE_MODEL_PINHOLE, .exact_board = true}, BORE_OK, "");
  assert_near(result.cameras->sigmas[0] / sigma_px, 1, 0.4);
}

static void a_reversed_camera_or_view_is_repaired_and_named(void **state) {
  for (size_t seed = 0; seed < trials(12) + 1; seed++) {
    begin(seed, 2);
    if (seed % 3 == 2)
      session_use_board(&made, (bore_board){BORE_BOARD_CHESSBOARD, 7, 7, .square_m = 0.03});
    session_wave_board(&made, 14);
    bool is_turned[SESSION_VIEWS] = {0};
    for (size_t i = 1; i < made.view_count; i++) {
      if (made.views[i].instant != made.views[i - 1].instant) continue;
      const size_t symmetry =
          seed % 3 ? bore_random_index(&made.random, bore_board_symmetry_count(&made.board)) : 1;
      renumber(i, symmetry);
      is_turned[i] = symmetry != 0;
    }
    if (seed % 2) {
      const size_t count = bore_board_corner_count(&made.board);
      made.board = (bore_board){BORE_BOARD_POINTS, .points_m = made.points_m, .point_count = count};
    }
    expect(BORE_OK, "");
    assert_mount_is_right();
    for (size_t i = 0; i < made.view_count; i++)
      assert_int_equal(result.views[i].reordered, is_turned[i]);
  }
}

// Leaves the second camera that many of the views that it shares.
static void unpair_all_but(size_t shared) {
  for (size_t i = 1; i < made.view_count; i++) {
    if (made.views[i].instant != made.views[i - 1].instant) continue;
    if (shared > 0) {
      shared--;
    } else {
      made.views[i].instant += 1000;
    }
  }
}

static void one_shared_chessboard_leaves_the_order_open(void **state) {
  begin(2, 2);
  session_wave_board(&made, 12);
  unpair_all_but(1);
  expect(BORE_UNDERDETERMINED, "turned round");
  session_use_board(&made, (bore_board){BORE_BOARD_CHARUCO, 10, 7, 0.03, .marker_m = 0.02});
  expect(BORE_OK, "");
  assert_mount_is_right();
}

static void cameras_that_share_no_view_still_get_their_lenses(void **state) {
  begin(3, 2);
  session_wave_board(&made, 12);
  unpair_all_but(0);
  expect(BORE_UNDERDETERMINED, "no chain of shared views joins cam1 to cam0");
  assert_int_equal(result.unobservable_count, 1);
  assert_int_equal(result.unobservable[0].kind, BORE_FREE_MOUNT);
  assert_true(isnan(result.cameras[1].baseline_m));
  assert_near(result.cameras[1].camera.fx, 520, 3 * result.cameras[1].sigmas[0]);
}

// The second camera sees the board a little later, when it has moved by about this much.
static void look_in_turn(double move_m) {
  bore_pose pose = session_random_pose(&made, 0, 40 * DEGREE);
  const bore_pose mount = made.camera_from_first[1];
  made.camera_from_first[1].translation =
      bore_add(mount.translation, random_vec3(&made.random, move_m));
  session_look(&made, pose);
  made.camera_from_first[1] = mount;
}

static void a_board_that_moved_between_exposures_is_unpaired(void **state) {
  for (size_t seed = 0; seed < 4; seed++) {
    begin(seed, 2);
    session_wave_board(&made, 12);
    const size_t first = made.view_count;
    look_in_turn(seed % 2 ? 0.006 : 0.05);
    assert_int_equal(made.view_count, first + 2);
    expect(BORE_OK, "");
    assert_mount_is_right();
    assert_int_equal(result.views[first].use + result.views[first + 1].use, BORE_VIEW_UNPAIRED);
    assert_between(result.rms_px, 0.25, 0.3);
  }
}

static void cameras_that_were_never_in_step_are_inconsistent(void **state) {
  begin(4, 2);
  for (int i = 0; i < 14; i++) look_in_turn(0.015);
  expect(BORE_INCONSISTENT, "same instant");
  begin(5, 2);
  session_wave_board(&made, 14);
  for (size_t i = 0; i < made.view_count; i++) made.views[i].instant += made.views[i].camera;
  expect(BORE_INCONSISTENT, "same instant");
}

static void partial_boards_are_used_and_slivers_passed_over(void **state) {
  begin(6, 1);
  for (int i = 0; i < 26; i++) {
    session_wave_board(&made, 1);
    bore_view *view = made.views + made.view_count - 1;
    const size_t cut = i % 2 ? view->count / 2 : 0;
    *view =
        (bore_view){0, view->instant, view->count / 2, view->ids + cut, view->pixels + cut, NULL};
  }
  made.views[0].count = 5;
  made.views[2].count = 6;
  assert_int_equal(made.ids[2][5], 5);  // One row.
  expect(BORE_OK, "");
  assert_int_equal(result.views[0].use, BORE_VIEW_TOO_SMALL);
  assert_int_equal(result.views[2].use, BORE_VIEW_TOO_SMALL);
  assert_between((double)result.cameras->views, 22, 24);
  assert_near(result.cameras->camera.fx, 520, 3 * result.cameras->sigmas[0]);
}

static void wrong_corners_and_wrong_views_are_left_out(void **state) {
  for (size_t seed = 0; seed < 4; seed++) {
    begin(seed, 1);
    session_wave_board(&made, 16);
    size_t spoiled = 0;
    for (size_t i = 1; i < made.view_count; i++) {
      for (size_t n = i % 7; n < made.views[i].count; n += 12, spoiled++) {
        bore_vec2 *pixel = &made.pixels[i][n];
        pixel->x += copysign(bore_random_between(&made.random, 4, 60), 320 - pixel->x);
      }
    }
    for (size_t n = 0; n < made.views[0].count; n++) made.ids[0][n] = made.ids[0][n] * 7 % 54;
    made.pixels[1][0].y = NAN;
    expect(BORE_OK, "");
    assert_int_equal(result.views[0].use, BORE_VIEW_REJECTED);
    assert_int_equal(result.cameras->outliers, spoiled);
    assert_true(result.views[2].corner_fits[2].is_outlier);
    assert_between(result.cameras->inlier_rms_px, 0.25, 0.3);
    assert_near(result.cameras->camera.fx, 520, 3 * result.cameras->sigmas[0]);
  }
}

static void another_board_lens_or_model_is_inconsistent(void **state) {
  begin(7, 1);
  session_wave_board(&made, 12);
  bore_camera other = made.lenses[0];
  other.fx = other.fy = 650;
  made.setups[0].known = &other;
  expect(BORE_INCONSISTENT, "check that it is this camera's");
  made.setups[0].known = NULL;
  made.board = (bore_board){BORE_BOARD_CHESSBOARD, 6, 9, .square_m = 0.03};
  expect(BORE_INCONSISTENT, "columns and rows");

  begin(8, 1);
  session_use_board(
      &made, (bore_board){BORE_BOARD_APRILGRID, 5, 4, 0.012, 0.04, .markers = BORE_MARKERS_36H11});
  session_wave_board(&made, 12);
  expect(BORE_OK, "");
  made.board.square_m = 0.01;
  expect(BORE_INCONSISTENT, "measure a tag");

  session_begin(&made, 9);
  session_add_camera(
      &made, (bore_camera){BORE_LENS_EUCM, 150, 150, 320, 320, .distortion = {0.6, 1}, 2, 640, 640},
      0, 0);
  session_wave_board(&made, 12);
  expect_with((options){.model = BORE_MODEL_PINHOLE}, BORE_BAD_INPUT,
              "leave the model to be chosen");
}

static void faults_in_the_input_are_named(void **state) {
  begin(10, 2);
  session_wave_board(&made, 3);
  made.setups[1] = (bore_camera_setup){"right", .width = 480, .height = 640};
  expect(BORE_BAD_INPUT, "width comes first");
  made.setups[1].known = made.lenses;
  expect(BORE_BAD_INPUT, "is for images of 640x480");
  made.setups[1] = (bore_camera_setup){0};
  expect(BORE_BAD_INPUT, "give their width and height");
  made.setups[1] = made.setups[0];
  const uint32_t id = made.ids[0][0];
  made.ids[0][0] = 54;
  expect(BORE_BAD_INPUT, "has corner 54");
  made.ids[0][0] = made.ids[0][1];
  expect(BORE_BAD_INPUT, "twice");
  made.ids[0][0] = id;
  made.views[made.view_count++] = made.views[0];
  expect(BORE_BAD_INPUT, "two views at instant 0");
  made.view_count = 1;
  expect(BORE_BAD_INPUT, "no image of cam1 shows the board");
  made.camera_count = 1;
  made.views[0].count = 5;
  expect(BORE_BAD_INPUT, "no view with 6 corners");
  made.view_count = 0;
  expect(BORE_BAD_INPUT, "no view of the board");
  assert_null(result.cameras);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(boards_that_are_never_tilted_ask_for_tilt),
      cmocka_unit_test(one_or_two_views_repeated_ask_for_more),
      cmocka_unit_test(copies_of_the_views_do_not_shrink_the_sigmas),
      cmocka_unit_test(a_reversed_camera_or_view_is_repaired_and_named),
      cmocka_unit_test(one_shared_chessboard_leaves_the_order_open),
      cmocka_unit_test(cameras_that_share_no_view_still_get_their_lenses),
      cmocka_unit_test(a_board_that_moved_between_exposures_is_unpaired),
      cmocka_unit_test(cameras_that_were_never_in_step_are_inconsistent),
      cmocka_unit_test(partial_boards_are_used_and_slivers_passed_over),
      cmocka_unit_test(wrong_corners_and_wrong_views_are_left_out),
      cmocka_unit_test(another_board_lens_or_model_is_inconsistent),
      cmocka_unit_test(faults_in_the_input_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
