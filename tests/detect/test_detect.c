#include <boresight/detect.h>
#include <boresight/sim_board.h>

#include "math/mat3.h"
#include "math/vec2.h"
#include "support/allocations.h"
#include "support/check.h"

enum { WIDTH = 320, HEIGHT = 240, MOST_CORNERS = 100, BOARD_COUNT = 3 };

static const bore_board chessboard = {.columns = 7, .rows = 4, .square_m = 0.1};
static const bore_board charuco = {
    .kind = BORE_BOARD_CHARUCO, .columns = 7, .rows = 4, .square_m = 0.11, .marker_m = 0.08};
static const bore_board aprilgrid = {.kind = BORE_BOARD_APRILGRID,
                                     .columns = 4,
                                     .rows = 3,
                                     .square_m = 0.04,
                                     .marker_m = 0.13,
                                     .first_marker = 20};
static const bore_board *const boards[BOARD_COUNT] = {&chessboard, &charuco, &aprilgrid};

static bore_camera narrow, fisheye;
static uint8_t picture[HEIGHT][WIDTH];
static uint32_t ids[MOST_CORNERS];
static bore_vec2 pixels[MOST_CORNERS], truth[MOST_CORNERS];

static int prepare_cameras(void **state) {
  narrow =
      (bore_camera){.fx = 300, .fy = 300, .cx = 160, .cy = 120, .width = WIDTH, .height = HEIGHT};
  fisheye = narrow;
  fisheye.lens = BORE_LENS_KANNALA_BRANDT;
  fisheye.distortion_count = 4;
  fisheye.fx = fisheye.fy = 110;
  return bore_camera_prepare(&narrow, NULL) || bore_camera_prepare(&fisheye, NULL);
}

// The board faces the camera with its middle at `centre`, and is then turned.
static void take(const bore_camera *camera, const bore_board *board, bore_vec3 centre,
                 bore_vec3 turn, bore_exposure exposure) {
  const size_t count = bore_board_corner_count(board);
  const bore_vec3 middle =
      bore_scale(0.5, bore_add(bore_board_corner(board, 0), bore_board_corner(board, count - 1)));
  const bore_vec3 facing = {board->kind == BORE_BOARD_APRILGRID ? M_PI : 0, 0, 0};
  const bore_mat3 tilt = bore_rotation_from_vector((bore_vec3){turn.x, turn.y, 0});
  const bore_mat3 roll = bore_rotation_from_vector((bore_vec3){0, 0, turn.z});
  bore_pose pose = {.rotation = bore_mat3_multiply(bore_mat3_multiply(tilt, roll),
                                                   bore_rotation_from_vector(facing))};
  pose.translation = bore_subtract(centre, bore_mat3_apply(pose.rotation, middle));
  assert_int_equal(bore_sim_picture(camera, board, pose, exposure, 1, picture[0], NULL), BORE_OK);
  for (size_t id = 0; id < count; id++) {
    bore_camera_project(camera, bore_pose_apply(pose, bore_board_corner(board, id)), &truth[id],
                        NULL);
  }
}

static void take_plainly(const bore_board *board, double right_m) {
  take(&narrow, board, (bore_vec3){right_m, 0, 1}, (bore_vec3){0.2, 0.1, 0.05},
       bore_sim_exposure());
}

static bore_detect_result detect_in(bore_image image, const bore_board *board, bore_simd simd) {
  bore_detect_result result;
  assert_int_equal(bore_detect(&image, board, &(bore_compute){.simd = simd}, ids, pixels, &result),
                   BORE_OK);
  assert_int_equal(result.count == 0, result.miss.text[0] != '\0');
  return result;
}

static bore_image whole_picture(void) {
  return bore_image_packed(picture, WIDTH, HEIGHT, 1, 8);
}

static bore_detect_result detect(const bore_board *board) {
  return detect_in(whole_picture(), board, BORE_SIMD_WIDEST);
}

static double worst_error_px(size_t count) {
  double worst = 0;
  for (size_t i = 0; i < count; i++) {
    const double error = bore_vec2_norm(bore_vec2_sub(pixels[i], truth[ids[i]]));
    assert_true(isfinite(error) && (i == 0 || ids[i] > ids[i - 1]));
    worst = fmax(worst, error);
  }
  return worst;
}

static void assert_whole(bore_detect_result result, const bore_board *board, double tolerance_px) {
  assert_int_equal(result.count, bore_board_corner_count(board));
  assert_between(worst_error_px(result.count), 0, tolerance_px);
}

static void each_board_is_found_at_any_turn_on_every_target(void **state) {
  for (size_t b = 0; b < BOARD_COUNT; b++) {
    for (int turn = 0; turn < 5; turn++) {
      take(&narrow, boards[b], (bore_vec3){0, 0, 1.25}, (bore_vec3){0.3, -0.3, 1.3 * turn},
           bore_sim_exposure());
      FOR_EACH_SIMD(simd) assert_whole(detect_in(whole_picture(), boards[b], simd), boards[b], 0.1);
    }
  }
}

// Unless the bend of its edges is taken out, the worst corner here is 0.14 px off.
static void a_fisheye_does_not_pull_corners_aside(void **state) {
  bore_exposure clean = bore_sim_exposure();
  clean.noise = 0;
  take(&fisheye, &chessboard, (bore_vec3){0, 0, 0.24}, (bore_vec3){0.1, 0.1, 0.1}, clean);
  assert_whole(detect(&chessboard), &chessboard, 0.06);
}

static void a_sharp_corner_midway_between_pixels_is_exact(void **state) {
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) picture[y][x] = (x / 40 + y / 48) % 2 ? 255 : 0;
  }
  for (int row = 0; row < 4; row++) {
    for (int column = 0; column < 7; column++)
      truth[7 * row + column] = (bore_vec2){40 * column + 39.5, 48 * row + 47.5};
  }
  assert_whole(detect(&chessboard), &chessboard, 0.002);
}

static void dark_blurred_and_shaded_boards_are_found(void **state) {
  const bore_exposure dark = {.black = 3, .white = 15, .background = 250, .blur_px = 1, .noise = 1};
  for (size_t b = 0; b < BOARD_COUNT; b++) {
    take(&narrow, boards[b], (bore_vec3){0, 0, 1}, (bore_vec3){0.2, 0, 0.1}, dark);
    assert_whole(detect(boards[b]), boards[b], 0.4);
  }
  take(&narrow, &chessboard, (bore_vec3){0, 0, 1}, (bore_vec3){0.2, 0, 0.1},
       (bore_exposure){25, 215, 110, 3, 2});
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) picture[y][x] = (uint8_t)(picture[y][x] * exp(-x / 150.0));
  }
  assert_whole(detect(&chessboard), &chessboard, 0.2);
}

static void a_grid_grows_across_the_edge_of_a_shadow(void **state) {
  take(&narrow, &chessboard, (bore_vec3){0, 0, 1}, (bore_vec3){0, 0, 0}, bore_sim_exposure());
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = (int)truth[3].x + 2; x < WIDTH; x++) picture[y][x] /= 5;
  }
  const size_t count = detect(&chessboard).count;
  assert_between((double)count, 24, 28);
  assert_between(worst_error_px(count), 0, 0.3);
}

static void any_layout_of_pixels_gives_the_same_corners(void **state) {
  static uint16_t deep[HEIGHT][WIDTH + 3][3];
  take_plainly(&charuco, 0);
  const size_t count = detect(&charuco).count;
  memcpy(truth, pixels, sizeof truth);
  for (int y = 0; y < HEIGHT; y++) {
    for (int i = 0; i < 3 * WIDTH; i++) deep[HEIGHT - 1 - y][i / 3][i % 3] = 4 * picture[y][i / 3];
  }
  const bore_image image = {deep[HEIGHT - 1], WIDTH, HEIGHT, 3, 16, -(ptrdiff_t)sizeof deep[0]};
  assert_int_equal(count, 18);
  assert_whole(detect_in(image, &charuco, BORE_SIMD_WIDEST), &charuco, 0.002);
}

static void a_board_that_leaves_the_image_keeps_its_ids(void **state) {
  for (size_t b = 0; b < BOARD_COUNT; b++) {
    bore_board board = *boards[b];
    board.is_layout_sure = true;
    for (int side = -1; side <= 1; side += 2) {
      take_plainly(&board, 0.37 * side);
      const size_t count = detect(&board).count, whole = bore_board_corner_count(&board);
      assert_in_range(count, whole / 2, whole - 3);
      assert_between(worst_error_px(count), 0, 0.15);
    }
  }
}

// White paper along the board's lines looks like its margin. The paper's own corner can even stand
// in for one of the board's, a few pixels off.
static void what_hides_a_part_never_shifts_the_ids(void **state) {
  static uint8_t clear[HEIGHT][WIDTH];
  for (size_t b = 0; b < BOARD_COUNT; b++) {
    take(&narrow, boards[b], (bore_vec3){0, 0, 1}, (bore_vec3){0, 0, 0}, bore_sim_exposure());
    memcpy(clear, picture, sizeof clear);
    size_t corners = 0;
    for (size_t edge = 55; edge < 200; edge += 15) {
      memcpy(picture, clear, sizeof clear);
      for (int y = edge % 2 ? 0 : 130; y < HEIGHT; y++) memset(picture[y], 215, edge);
      const size_t count = detect(boards[b]).count;
      assert_between(worst_error_px(count), 0, 4);  // Corners are 12 px apart or more.
      corners += count;
    }
    assert_true(corners > 3 * bore_board_corner_count(boards[b]));
  }
}

static void charuco_tells_its_layout_or_says_that_it_cannot(void **state) {
  for (int is_legacy = 0; is_legacy < 2; is_legacy++) {
    bore_board printed = charuco, described = charuco;
    printed.is_legacy = is_legacy;
    described.is_legacy = !is_legacy;
    take_plainly(&printed, 0);
    const bore_detect_result whole = detect(&described);
    assert_whole(whole, &charuco, 0.1);
    assert_int_equal(whole.is_legacy, is_legacy);

    take_plainly(&printed, is_legacy ? 0.4 : -0.4);
    const bore_detect_result part = detect(&described);
    assert_true(part.count == 0 && part.needs_layout);
  }
}

static void assert_seen_instead(bore_board described, const char *remedy) {
  const bore_detect_result result = detect(&described);
  assert_true(result.is_other_board);
  assert_contains(result.miss.text, remedy);
}

static void a_wrong_description_is_told_what_was_seen(void **state) {
  take_plainly(&chessboard, 0);
  assert_seen_instead((bore_board){.columns = 8, .rows = 5, .square_m = 1},
                      "not the squares: chessboard:7x4");
  assert_seen_instead((bore_board){.columns = 6, .rows = 4, .square_m = 1}, "a grid of 7x4");
  take_plainly(&charuco, 0);
  bore_board other = charuco;
  other.markers = BORE_MARKERS_5X5;
  assert_seen_instead(other, "whose markers are 4x4");
  other = charuco;
  other.columns = 4;
  other.rows = 7;
  assert_seen_instead(other, "fit a board of 7x4");
  take_plainly(&aprilgrid, 0);
  other = aprilgrid;
  other.columns = 5;
  assert_seen_instead(other, "count its tags");
}

static void noise_and_tiny_images_hold_no_board(void **state) {
  bore_random random = {3};
  for (int i = 0; i < HEIGHT * WIDTH; i++)
    picture[i / WIDTH][i % WIDTH] = (uint8_t)bore_random_bits(&random);
  const size_t sizes[][2] = {{WIDTH, HEIGHT}, {1, 1}, {2, HEIGHT}, {WIDTH, 5}, {7, 7}, {33, 35}};
  for (size_t i = 0; i < BORE_COUNT_OF(sizes); i++) {
    const bore_image image = {picture, sizes[i][0], sizes[i][1], 1, 8, WIDTH};
    FOR_EACH_SIMD(simd) assert_int_equal(detect_in(image, boards[i % 3], simd).count, 0);
  }
}

static void a_workspace_ends_allocation_and_no_failure_leaks(void **state) {
  take_plainly(&charuco, 0);
  const bore_image image = whole_picture();
  bore_detect_result result;
  const size_t held = allocations_held(), first = allocations_made(ALLOCATION_ARENA);
  detect(&charuco);
  const size_t pieces = allocations_made(ALLOCATION_ARENA) - first;
  for (size_t i = 0; i < pieces; i++) {
    fail_allocation_after(ALLOCATION_ARENA, i);
    assert_int_equal(bore_detect(&image, &charuco, NULL, ids, pixels, &result), BORE_NO_MEMORY);
  }
  assert_int_equal(allocations_held(), held);

  const bore_compute compute = {.workspace = bore_workspace_create()};
  bore_detect(&image, &charuco, &compute, ids, pixels, &result);
  const size_t before = allocations_made(ALLOCATION_HEAP);
  bore_detect(&image, &charuco, &compute, ids, pixels, &result);
  assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
  assert_whole(result, &charuco, 0.1);
  bore_workspace_destroy(compute.workspace);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_board_is_found_at_any_turn_on_every_target),
      cmocka_unit_test(a_fisheye_does_not_pull_corners_aside),
      cmocka_unit_test(a_sharp_corner_midway_between_pixels_is_exact),
      cmocka_unit_test(dark_blurred_and_shaded_boards_are_found),
      cmocka_unit_test(a_grid_grows_across_the_edge_of_a_shadow),
      cmocka_unit_test(any_layout_of_pixels_gives_the_same_corners),
      cmocka_unit_test(a_board_that_leaves_the_image_keeps_its_ids),
      cmocka_unit_test(what_hides_a_part_never_shifts_the_ids),
      cmocka_unit_test(charuco_tells_its_layout_or_says_that_it_cannot),
      cmocka_unit_test(a_wrong_description_is_told_what_was_seen),
      cmocka_unit_test(noise_and_tiny_images_hold_no_board),
      cmocka_unit_test(a_workspace_ends_allocation_and_no_failure_leaks),
  };
  return cmocka_run_group_tests(tests, prepare_cameras, NULL);
}
