#include "calib/mount/reproject.h"
#include "support/allocations.h"
#include "support/derivatives.h"
#include "support/mounts.h"

static void exact_poses_give_both_unknowns(void **state) {
  for (mount_case kind = ON_HAND; kind <= FIXED; kind++) {
    for (size_t count = 3; count < 200; count *= 4) {
      bore_mount_recording truth = record(kind, (bore_mount_scene){.count = count, .seed = count});
      bore_mount_result result;
      assert_int_equal(calibrate(kind, &truth, NULL, &result), BORE_OK);
      assert_pose_near(result.parent_from_sensor, truth.parent_from_sensor, 1e-7, 1e-7);
      assert_pose_near(result.base_from_target, truth.target_pose, 1e-7, 1e-7);
      assert_int_equal(result.outliers, 0);
      bore_mount_recording_free(&truth);
    }
  }
}

// The poses here owe nothing to the simulator, and turn by up to half a turn.
static void any_mount_is_found_also_half_a_turn(void **state) {
  bore_random random = {1};
  for (int trial = 0; trial < 30; trial++) {
    bore_pose mount = random_pose(&random, 0.1), hands[12], sights[12];
    const bore_vec3 half_turn = bore_scale(M_PI, bore_unit(random_vec3(&random, 1)));
    if (trial % 2) mount.rotation = bore_rotation_from_vector(half_turn);
    const bore_pose target = random_pose(&random, 1);
    for (int i = 0; i < 12; i++) {
      hands[i] = random_pose(&random, 0.5);
      sights[i] = bore_pose_compose(bore_pose_inverse(bore_pose_compose(hands[i], mount)), target);
    }
    const bore_mount_poses hand = {.trajectory = {hands, .count = 12}};
    const bore_mount_poses camera = {.trajectory = {sights, .count = 12}};
    shake_poses(&camera, 1e-3, 0.1 * DEGREE, (uint64_t)trial);
    bore_mount_result result;
    assert_int_equal(bore_calibrate_hand_eye(&hand, &camera, BORE_MOUNT_HAND, NULL, &result),
                     BORE_OK);
    assert_pose_near(result.hand_from_camera, mount, 2.5e-3, 0.15 * DEGREE);
  }
}

static void neither_the_order_of_the_rows_nor_the_base_frame_matters(void **state) {
  enum { COUNT = 24 };
  bore_random random = {6};
  for (uint64_t seed = 0; seed < 5; seed++) {
    bore_mount_recording truth = record(ON_HAND, rows_of(COUNT, seed));
    bore_mount_result before, after;
    assert_int_equal(calibrate(ON_HAND, &truth, NULL, &before), BORE_OK);
    const bore_pose far_from_base = random_pose(&random, 1e5);
    bore_pose hands[COUNT], sights[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
      hands[i] = bore_pose_compose(far_from_base, poses_of(&truth.first)[7 * i % COUNT]);
      sights[i] = poses_of(&truth.second)[7 * i % COUNT];
    }
    const bore_mount_poses hand = {.trajectory = {hands, .count = COUNT}};
    const bore_mount_poses camera = {.trajectory = {sights, .count = COUNT}};
    assert_int_equal(bore_calibrate_hand_eye(&hand, &camera, BORE_MOUNT_HAND, NULL, &after),
                     BORE_OK);
    assert_pose_near(after.hand_from_camera, before.hand_from_camera,
                     0.1 * before.uncertainty.position_sigma_m,
                     0.1 * before.uncertainty.rotation_sigma_rad);
    bore_mount_recording_free(&truth);
  }
}

static void wrong_poses_are_named_and_do_no_harm(void **state) {
  for (uint64_t seed = 0; seed < 10; seed++) {
    bore_mount_recording truth = record(ON_HAND, rows_of(30, seed));
    bore_random random = {seed};
    for (size_t row = 1; row < 30; row += 3) poses_of(&truth.second)[row] = random_pose(&random, 1);
    poses_of(&truth.first)[0].translation.x = NAN;
    bore_mount_residual residuals[30];
    bore_mount_options options = bore_mount_defaults();
    options.residuals = residuals;
    bore_mount_result result;
    assert_int_equal(calibrate(ON_HAND, &truth, &options, &result), BORE_OK);
    assert_pose_near(result.hand_from_camera, truth.parent_from_sensor, 2e-3, 0.15 * DEGREE);
    assert_int_equal(result.pairs, 29);
    for (size_t i = 0; i < 29; i++) {
      assert_int_equal(residuals[i].row, i + 1);
      assert_int_equal(residuals[i].is_outlier, i % 3 == 0);
    }
    bore_mount_recording_free(&truth);
  }
}

static void a_long_rest_adds_no_certainty(void **state) {
  bore_mount_recording truth = record(ON_HAND, rows_of(100, 1));
  for (size_t row = 12; row < 100; row++) {
    poses_of(&truth.first)[row] = poses_of(&truth.first)[11];
    poses_of(&truth.second)[row] = poses_of(&truth.second)[11];
  }
  bore_mount_result result;
  assert_int_equal(calibrate(ON_HAND, &truth, NULL, &result), BORE_OK);
  assert_int_equal(result.pairs, 12);
  bore_mount_recording_free(&truth);
}

static void streams_give_the_offset_whichever_is_faster(void **state) {
  const bore_mount_scene scene = {
      .count = 900, .noise = 1, .seed = 2, .as_streams = true, .time_offset_s = -5000.0123};
  for (mount_case kind = ON_HAND; kind <= ODOMETRY; kind++) {
    bore_mount_recording truth = record(kind, scene);
    for (int pass = 0; pass < 2; pass++) {
      bore_mount_result result;
      assert_int_equal(calibrate(kind, &truth, NULL, &result), BORE_OK);
      assert_true(result.is_paired_by_time);
      assert_between(result.time_offset_sigma_s, 1e-5, 2e-3);
      assert_near(result.time_offset_s, scene.time_offset_s, 3.5 * result.time_offset_sigma_s);
      assert_pose_near(result.parent_from_sensor, truth.parent_from_sensor,
                       kind == ODOMETRY ? 0.01 : 1e-3, 0.2 * DEGREE);

      bore_trajectory *first = &truth.first.trajectory;  // From 100 Hz to 20.
      first->count /= 5;
      for (size_t i = 0; i < first->count; i++) {
        poses_of(&truth.first)[i] = first->poses[5 * i];
        ((int64_t *)first->stamps_ns)[i] = first->stamps_ns[5 * i];
      }
    }
    bore_mount_recording_free(&truth);
  }
}

static void slow_turns_are_seen_through_jitter(void **state) {
  bore_mount_recording truth = record(ODOMETRY, (bore_mount_scene){.count = 600, .seed = 3});
  const bore_mount_poses *sides[2] = {&truth.first, &truth.second};
  const int64_t start_ns = truth.first.trajectory.stamps_ns[0];
  for (size_t side = 0; side < 2; side++) {
    int64_t *stamps_ns = (int64_t *)sides[side]->trajectory.stamps_ns;
    for (size_t i = 0; i < sides[side]->trajectory.count; i++) {
      stamps_ns[i] = 10 * (stamps_ns[i] - start_ns);
    }
    shake_poses(sides[side], 2e-3, 0.4 * DEGREE, side);
  }
  bore_mount_options options = bore_mount_defaults();
  options.time_offset_s = 0;
  bore_mount_result result;
  assert_int_equal(calibrate(ODOMETRY, &truth, &options, &result), BORE_OK);
  assert_pose_near(result.a_from_b, truth.parent_from_sensor, 0.05, 0.5 * DEGREE);
  bore_mount_recording_free(&truth);
}

static void a_known_offset_is_held(void **state) {
  bore_mount_recording truth =
      record(ODOMETRY, (bore_mount_scene){.count = 300, .noise = 1, .time_offset_s = 7});
  bore_mount_options options = bore_mount_defaults();
  options.time_offset_s = 7.001;
  bore_mount_result result;
  assert_int_equal(calibrate(ODOMETRY, &truth, &options, &result), BORE_OK);
  assert_near(result.time_offset_s, 7.001, 0);
  assert_near(result.time_offset_sigma_s, 0, 0);
  options.time_offset_s = 700;
  assert_int_equal(calibrate(ODOMETRY, &truth, &options, &result), BORE_UNDERDETERMINED);
  assert_contains(result.reason.text, "overlap in time");
  bore_mount_recording_free(&truth);
}

static void a_monocular_scale_is_found_or_asked_for(void **state) {
  bore_mount_recording truth = record(
      ODOMETRY, (bore_mount_scene){.count = 900, .noise = 1, .wrong_share = 0.05, .scale = 3.7});
  bore_mount_options options = bore_mount_defaults();
  bore_mount_result result;
  assert_int_equal(calibrate(ODOMETRY, &truth, &options, &result), BORE_INCONSISTENT);
  assert_contains(result.reason.text, "add --scale");
  options.scale = true;
  assert_int_equal(calibrate(ODOMETRY, &truth, &options, &result), BORE_OK);
  assert_between(result.scale_sigma, 1e-3, 0.02);
  assert_near(result.scale, 3.7, 3 * result.scale_sigma);
  assert_pose_near(result.a_from_b, truth.parent_from_sensor, 0.01, 0.2 * DEGREE);
  bore_mount_recording_free(&truth);
}

static void a_board_printed_a_little_off_widens_the_covariance(void **state) {
  bore_mount_recording truth = record(ON_HAND, rows_of(30, 4));
  scale_poses(&truth.second, 1.02);
  bore_mount_result result;
  assert_int_equal(calibrate(ON_HAND, &truth, NULL, &result), BORE_OK);
  assert_near(result.better_scale, 1 / 1.02, 0.003);
  assert_between(translation_error_m(result.hand_from_camera, truth.parent_from_sensor), 0.005,
                 2 * result.uncertainty.position_sigma_m);
  bore_mount_recording_free(&truth);
}

static void a_lens_or_a_board_that_few_views_show_to_be_wrong_is_never_trusted(void **state) {
  static const struct {
    double focal, board;
    bore_status status;
  } cases[] = {{1.015, 1, BORE_OK}, {1, 1.03, BORE_OK}, {1.04, 1, BORE_INCONSISTENT}};
  for (size_t c = 0; c < BORE_COUNT_OF(cases); c++) {
    bore_mount_scene scene = rows_of(14, 2);
    scene.noise = 0.2;
    bore_mount_recording truth = record(ON_HAND, scene);
    truth.camera.fx *= cases[c].focal;
    truth.camera.fy *= cases[c].focal;
    truth.board.square_m *= cases[c].board;
    const bore_board_views views = {&truth.camera, &truth.board, truth.views, 14, NULL};
    bore_mount_result result;
    assert_int_equal(
        bore_calibrate_hand_eye_from_views(&truth.first, &views, BORE_MOUNT_HAND, NULL, &result),
        cases[c].status);
    assert_near(result.better_focal, 1 / cases[c].focal, 0.004);
    if (cases[c].focal == 1) assert_near(result.better_scale, 1 / cases[c].board, 0.003);
    assert_pose_near(result.hand_from_camera, truth.parent_from_sensor,
                     2 * result.uncertainty.position_sigma_m, DEGREE);
    bore_mount_recording_free(&truth);
  }
}

static void corners_give_the_mount_however_they_are_numbered(void **state) {
  enum { VIEWS = 15, CORNERS = 54 };
  for (mount_case kind = ON_HAND; kind <= FIXED; kind++) {
    bore_mount_recording truth = record(kind, rows_of(VIEWS, 5));
    uint32_t reversed[CORNERS];
    for (uint32_t id = 0; id < CORNERS; id++) reversed[id] = CORNERS - 1 - id;
    bore_view views[VIEWS];
    memcpy(views, truth.views, sizeof views);
    for (size_t i = 1; i < VIEWS; i += 2) views[i].ids = reversed;
    views[4].count = 0;
    views[6].count = 20;
    const bore_board_views seen = {&truth.camera, &truth.board, views, VIEWS, NULL};
    bore_mount_result result;
    assert_int_equal(
        bore_calibrate_hand_eye_from_views(&truth.first, &seen, (bore_mounting)kind, NULL, &result),
        BORE_OK);
    assert_int_equal(result.renumbered, 7);
    assert_int_equal(result.pairs, VIEWS - 1);
    assert_between(result.rms_px, 0.65, 0.85);  // 0.5 px on each axis, and the arm's errors.
    assert_pose_near(result.parent_from_sensor, truth.parent_from_sensor, 1.5e-3, 0.1 * DEGREE);
    assert_pose_near(result.base_from_target, truth.target_pose, 1.5e-3, 0.1 * DEGREE);
    bore_mount_recording_free(&truth);
  }
}

static void the_turns_are_measured_about_their_axes(void **state) {
  bore_pose hands[4], sights[4];
  const bore_vec3 turns[4] = {{0, 0.3, 0}, {0, -0.3, 0}, {0, 0, 0.1}, {0, 0, -0.1}};
  for (int i = 0; i < 4; i++) {
    hands[i] = (bore_pose){bore_rotation_from_vector(turns[i]), {0.1 * i, 0, -1}};
    sights[i] = bore_pose_inverse(hands[i]);
  }
  const bore_mount_poses hand = {.trajectory = {hands, .count = 4}};
  const bore_mount_poses camera = {.trajectory = {sights, .count = 4}};
  bore_mount_result result;
  assert_int_equal(bore_calibrate_hand_eye(&hand, &camera, BORE_MOUNT_HAND, NULL, &result),
                   BORE_OK);
  assert_near(result.turn_rad.x, 0.3 / sqrt(2), 0.003);
  assert_near(result.turn_rad.y, 0.1 / sqrt(2), 0.003);
  assert_near(result.turn_axes.m[0][1], 1, 1e-6);
  assert_near(result.turn_axes.m[1][2], 1, 1e-6);
}

static bore_mount_fit random_fit(bore_random *random, bool are_motions) {
  bore_mount_fit fit = {
      .state = {random_pose(random, 0.3), random_pose(random, 0.3), 0, 1.3, 0.2,
                random_vec3(random, 0.2), 0.3},
      .noise = {{2, 2, 1, 3, 3, 5}, random_vec3(random, 0.1)},
      .fits_delay = true,
      .fits_scale = true,
      .directions = bore_directions_all_fixed((bore_vec3){0}, 0.7),
  };
  if (are_motions) fit.state.world_from_target = fit.state.body_from_sensor;
  return fit;
}

static void the_derivatives_match_differences(void **state) {
  bore_random random = {3};
  for (int variant = 0; variant < 8; variant++) {
    bore_loop at[8];
    const bore_loops loops = {at, BORE_COUNT_OF(at), 0, variant & 1, variant & 2, !(variant & 1)};
    for (size_t i = 0; i < loops.count; i++) {
      at[i] = (bore_loop){random_pose(&random, 1), random_pose(&random, 1), random_vec3(&random, 1),
                          random_vec3(&random, 1), random_vec3(&random, 1), .row = i};
    }
    const bore_mount_fit fit = random_fit(&random, loops.are_motions);
    bore_mount_task task = {&loops, &fit};
    const bore_problem problem = bore_mount_problem(&task);
    assert_gradient_matches(&problem, &fit.state, 1e-6, 1e-6);
  }
}

static void the_derivatives_of_pixels_match_differences(void **state) {
  bore_mount_recording truth = record(ON_HAND, rows_of(5, 6));
  bore_loop at[5];
  for (size_t i = 0; i < 5; i++) {
    at[i] = (bore_loop){poses_of(&truth.first)[i], poses_of(&truth.second)[i],
                        .by_axis_gap = {0.1, 0.02 * (double)i, 0}, .row = i};
  }
  const bore_loops loops = {at, .count = 5, .are_of_gimbal = true};
  bore_random random = {4};
  bore_mount_fit fit = random_fit(&random, false);
  const double motion[6] = {0.01, -0.02, 0.03, 0.05, -0.04, 0.03};
  fit.state.body_from_sensor = bore_pose_moved(truth.parent_from_sensor, motion, (bore_vec3){0});
  fit.state.world_from_target = truth.target_pose;
  const bore_board_views views = {&truth.camera, &truth.board, truth.views, 5, NULL};
  bore_pixel_task task = {{&loops, &fit}, &views, .loss_px = 50};
  const bore_problem problem = bore_pixel_problem(&task);
  assert_gradient_matches(&problem, &fit.state, 1e-6, 1e-6);
  bore_mount_recording_free(&truth);
}

static bool stop(void *user) {
  return true;
}

static void memory_is_reused_and_its_lack_is_reported(void **state) {
  bore_mount_recording truth = record(ON_HAND, rows_of(12, 1));
  bore_mount_options options = bore_mount_defaults();
  options.compute.workspace = bore_workspace_create();
  bore_mount_result result;
  assert_int_equal(calibrate(ON_HAND, &truth, &options, &result), BORE_OK);
  const size_t made = allocations_made(ALLOCATION_HEAP);
  assert_int_equal(calibrate(ON_HAND, &truth, &options, &result), BORE_OK);
  assert_int_equal(allocations_made(ALLOCATION_HEAP), made);
  options.compute.should_stop = stop;
  assert_int_equal(calibrate(ON_HAND, &truth, &options, &result), BORE_CANCELLED);
  bore_workspace_destroy(options.compute.workspace);

  truth.second.invert = true;  // So that other conventions are tried too.
  const size_t held = allocations_held(), before = allocations_made(ALLOCATION_ARENA);
  assert_int_equal(calibrate(ON_HAND, &truth, NULL, &result), BORE_INCONSISTENT);
  const size_t pieces = allocations_made(ALLOCATION_ARENA) - before;
  for (size_t i = 0; i < pieces; i += 1 + i / 8) {
    fail_allocation_after(ALLOCATION_ARENA, i);
    assert_int_equal(calibrate(ON_HAND, &truth, NULL, &result), BORE_NO_MEMORY);
    assert_int_equal(allocations_held(), held);
  }
  bore_mount_recording_free(&truth);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exact_poses_give_both_unknowns),
      cmocka_unit_test(any_mount_is_found_also_half_a_turn),
      cmocka_unit_test(neither_the_order_of_the_rows_nor_the_base_frame_matters),
      cmocka_unit_test(wrong_poses_are_named_and_do_no_harm),
      cmocka_unit_test(a_long_rest_adds_no_certainty),
      cmocka_unit_test(streams_give_the_offset_whichever_is_faster),
      cmocka_unit_test(slow_turns_are_seen_through_jitter),
      cmocka_unit_test(a_known_offset_is_held),
      cmocka_unit_test(a_monocular_scale_is_found_or_asked_for),
      cmocka_unit_test(a_board_printed_a_little_off_widens_the_covariance),
      cmocka_unit_test(a_lens_or_a_board_that_few_views_show_to_be_wrong_is_never_trusted),
      cmocka_unit_test(corners_give_the_mount_however_they_are_numbered),
      cmocka_unit_test(the_turns_are_measured_about_their_axes),
      cmocka_unit_test(the_derivatives_match_differences),
      cmocka_unit_test(the_derivatives_of_pixels_match_differences),
      cmocka_unit_test(memory_is_reused_and_its_lack_is_reported),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
