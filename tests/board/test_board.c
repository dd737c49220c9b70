#include "board/pattern.h"
#include "math/mat3.h"
#include "support/check.h"

static const bore_board chessboard = {.columns = 9, .rows = 6, .square_m = 0.025};
static const bore_board charuco = {
    .kind = BORE_BOARD_CHARUCO, .columns = 5, .rows = 4, .square_m = 0.04, .marker_m = 0.02};
static const bore_board aprilgrid = {
    .kind = BORE_BOARD_APRILGRID, .columns = 6, .rows = 5, .square_m = 0.0264, .marker_m = 0.088};

static void assert_corner(const bore_board *board, size_t id, double x, double y) {
  assert_near(bore_distance(bore_board_corner(board, id), (bore_vec3){x, y, 0}), 0, 1e-15);
}

static void corners_lie_where_opencv_and_kalibr_put_them(void **state) {
  assert_corner(&chessboard, 11, 0.05, 0.025);
  assert_corner(&charuco, 0, 0.04, 0.04);
  assert_corner(&charuco, 11, 0.16, 0.12);
  assert_corner(&aprilgrid, 3, 0.2024, 0);
  assert_corner(&aprilgrid, 25, 0.088, 0.1144);
  assert_int_equal(bore_board_corner_count(&aprilgrid), 120);
  assert_true(isnan(bore_board_corner(&charuco, 12).x));
}

static void each_symmetry_is_another_rigid_motion_of_the_corners(void **state) {
  assert_int_equal(bore_board_symmetry_count(&charuco), 1);
  for (size_t rows = 6; rows <= 9; rows += 3) {
    bore_board board = chessboard;
    board.rows = rows;
    assert_int_equal(bore_board_symmetry_count(&board), rows == 9 ? 8 : 4);
    for (size_t s = 0; s < bore_board_symmetry_count(&board); s++) {
      const bore_pose motion = bore_board_symmetry(&board, s);
      assert_near(bore_mat3_determinant(motion.rotation), 1, 0);
      for (size_t id = 0; id < 9 * rows; id++) {
        const bore_vec3 moved = bore_pose_apply(motion, bore_board_corner(&board, id));
        assert_corner(&board, bore_board_renumber(&board, s, id), moved.x, moved.y);
      }
      for (size_t other = 0; other < s; other++) {
        assert_int_not_equal(bore_board_renumber(&board, s, 1),
                             bore_board_renumber(&board, other, 1));
      }
    }
  }
}

// AprilTag's family is named for that distance.
static void tags_differ_in_eleven_bits_at_every_turn(void **state) {
  const bore_marker_family *family = bore_marker_family_of(BORE_MARKERS_36H11);
  uint64_t codes[587];
  assert_int_equal(family->count, BORE_COUNT_OF(codes));
  for (size_t i = 0; i < family->count; i++) {
    uint64_t code = codes[i] = bore_marker_code(family, i);
    for (int turns = 0; turns < 4; turns++, code = bore_marker_turn(code, 6)) {
      for (size_t j = 0; j < i; j++) assert_true(__builtin_popcountll(code ^ codes[j]) >= 11);
    }
    assert_int_equal(code, codes[i]);
  }
}

static void assert_refused(bore_board board, const char *cause) {
  bore_reason reason;
  assert_int_equal(bore_board_check(&board, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, cause);
}

static void impossible_boards_are_refused(void **state) {
  assert_refused((bore_board){.columns = 9, .rows = 2, .square_m = 1}, "a side needs 3 to 200");
  assert_refused((bore_board){.columns = 9, .rows = 6, .square_m = NAN}, "above zero");
  assert_refused((bore_board){.kind = BORE_BOARD_POINTS, .point_count = 9}, "this has 0");
  bore_board board = charuco;
  board.marker_m = 0.05;
  assert_refused(board, "give the square first");
  board = aprilgrid;
  board.first_marker = 558;
  assert_refused(board, "has only 587");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(corners_lie_where_opencv_and_kalibr_put_them),
      cmocka_unit_test(each_symmetry_is_another_rigid_motion_of_the_corners),
      cmocka_unit_test(tags_differ_in_eleven_bits_at_every_turn),
      cmocka_unit_test(impossible_boards_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
