#include "calib/cameras/adjust.h"
#include "math/pose.h"
#include "support/allocations.h"
#include "support/check.h"
#include "support/derivatives.h"
#include "support/sessions.h"

typedef bore_calibrate_cameras_options options;

static session made;
static bore_calibrate_cameras_result result;

static const options defaults = {0};

static void calibrate(options chosen) {
  bore_calibrate_cameras_release(&result);
  const bore_status status = session_calibrate(&made, chosen, &result);
  assert_string_equal(result.reason.text, "");
  assert_int_equal(status, BORE_OK);
}

static bore_camera fisheye(void) {
  return (bore_camera){BORE_LENS_KANNALA_BRANDT,
                       230,
                       231,
                       415,
                       392,
                       .distortion = {-0.02, 0.015, -0.007, 0.0006},
                       .distortion_count = 4,
                       .width = 800,
                       .height = 800,
                       .max_angle_rad = 100 * DEGREE};
}

// The angle between two pixels' rays does not depend on how the camera's frame is turned.
static void assert_angles_agree(const bore_camera *found, const bore_camera *truth, double share) {
  const double width = (double)truth->width, height = (double)truth->height;
  const bore_vec2 pixels[2] = {{0.25 * width, 0.3 * height}, {0.75 * width, 0.7 * height}};
  bore_vec3 rays[4];
  for (int i = 0; i < 4; i++)
    assert_true(bore_camera_unproject(i < 2 ? found : truth, pixels[i % 2], rays + i));
  assert_near(acos(bore_dot(rays[0], rays[1])) / acos(bore_dot(rays[2], rays[3])), 1, share);
}

static void any_lens_is_found_from_no_guess(void **state) {
  const bore_camera lenses[] = {
      ordinary_lens(),
      fisheye(),
      {BORE_LENS_PINHOLE, 9000, 9010, 1010, 730, .distortion = {0.3}, 4, 1920, 1440},
      {BORE_LENS_PINHOLE, 300, 300, 450, 150, .width = 640, .height = 480},  // A crop.
      {BORE_LENS_MEI, 410, 408, 630, 450, .distortion = {1.05, -0.01, 0.012, 0.02, -0.004}, 5, 1280,
       960},
      {BORE_LENS_EUCM, 190, 190, 255, 257, .distortion = {0.63, 1.04}, 2, 512, 512},
      {BORE_LENS_DOUBLE_SPHERE, 158, 158, 255, 257, .distortion = {-0.17, 0.59}, 2, 512, 512},
  };
  for (size_t i = 0; i < trials(3 * BORE_COUNT_OF(lenses)); i++) {
    const bore_camera *truth = lenses + i % BORE_COUNT_OF(lenses);
    session_begin(&made, i);
    session_add_camera(&made, *truth, 0, 0);
    session_wave_board(&made, 16);
    calibrate(defaults);
    assert_between(result.heldout_rms_px, 0.25, 0.31);
    assert_angles_agree(&result.cameras->camera, made.lenses, truth->fx > 5000 ? 0.015 : 0.005);
    assert_int_equal(result.cameras->outliers, 0);
  }
}

static void each_model_can_be_asked_for_and_none_folds_in_the_image(void **state) {
  session_begin(&made, 1);
  bore_camera truth = ordinary_lens();
  truth.distortion[2] = truth.distortion[3] = 0;
  session_add_camera(&made, truth, 0, 0);
  session_wave_board(&made, 10);
  for (bore_model model = BORE_MODEL_RADTAN; bore_model_name(model); model++) {
    calibrate((options){model, .exact_board = true});
    bore_vec3 ray;
    assert_int_equal(result.cameras->model, model);
    assert_int_equal(result.cameras->trial_count, 0);
    assert_true(bore_camera_unproject(&result.cameras->camera, (bore_vec2){0, 479}, &ray));
    assert_angles_agree(&result.cameras->camera, made.lenses, 0.005);
  }
}

// Its alpha ends at zero, the least that it may be.
static void a_wide_model_can_fit_a_lens_with_no_distortion(void **state) {
  for (uint64_t seed = 0; seed < 4; seed++) {
    session_begin(&made, seed);
    session_add_camera(
        &made, (bore_camera){BORE_LENS_PINHOLE, 400, 400, 640, 360, .width = 1280, .height = 720},
        0, 0);
    session_wave_board(&made, 6);
    calibrate((options){BORE_MODEL_EUCM, .exact_board = true});
    assert_between(result.rms_px, 0.24, 0.31);
    calibrate(defaults);
    assert_int_equal(result.cameras->camera.lens, BORE_LENS_PINHOLE);
  }
}

// These terms fit corners near the centre, and fold well inside the image.
static void a_fit_that_would_fold_is_held_open(void **state) {
  for (uint64_t seed = 0; seed < 6; seed++) {
    session_begin(&made, seed);
    bore_camera truth = ordinary_lens();
    truth.distortion[4] = -0.25;
    truth.width = 480;
    truth.height = 380;
    truth.cx = 240;
    truth.cy = 190;
    session_add_camera(&made, truth, 0, 0);
    session_wave_board(&made, 14);
    made.setups[0] = (bore_camera_setup){.width = 600, .height = 460};
    bore_vec3 ray;
    assert_false(bore_camera_unproject(made.lenses, (bore_vec2){599, 459}, &ray));
    calibrate((options){seed % 2 ? BORE_MODEL_PINHOLE : BORE_MODEL_AUTO, .exact_board = true});
    assert_true(bore_camera_unproject(&result.cameras->camera, (bore_vec2){599, 459}, &ray));
    assert_between(result.rms_px, 0.25, 0.32);
    assert_between(result.cameras->worst_sigma_px, 10 * result.cameras->centre_sigma_px, INFINITY);
  }
}

static void a_plain_lens_gets_a_plain_model_and_a_flat_board_stays_flat(void **state) {
  const size_t count = trials(20);
  size_t plain = 0, flat = 0;
  for (size_t seed = 0; seed < count; seed++) {
    session_begin(&made, seed);
    bore_camera truth = ordinary_lens();
    truth.distortion[4] = 0;
    session_add_camera(&made, truth, 0, 0);
    session_wave_board(&made, 12);
    calibrate(defaults);
    plain += result.cameras->model == BORE_MODEL_RADTAN;
    flat += result.board_shape == BORE_SHAPE_EXACT;
    assert_int_equal(result.cameras->camera.lens, BORE_LENS_PINHOLE);
  }
  assert_share(plain, count, 0.8, 1);
  assert_share(flat, count, 0.9, 1);
}

static void a_fisheye_is_valid_only_a_little_past_what_it_saw(void **state) {
  session_begin(&made, 3);
  session_add_camera(&made, fisheye(), 0, 0);
  session_wave_board(&made, 16);
  calibrate(defaults);
  bore_vec3 ray;
  assert_int_equal(result.cameras->model, BORE_MODEL_KANNALA_BRANDT);
  assert_between(result.cameras->camera.valid.angle_rad, 94 * DEGREE, 104 * DEGREE);
  assert_false(bore_camera_unproject(&result.cameras->camera, (bore_vec2){0, 0}, &ray));
  assert_true(isnan(result.cameras->projection_sigma_px[0][0]));
}

static void skew_is_fitted_on_request(void **state) {
  session_begin(&made, 4);
  bore_camera truth = ordinary_lens();
  truth.skew = 1.5;
  session_add_camera(&made, truth, 0, 0);
  session_wave_board(&made, 16);
  calibrate((options){.skew = true});
  assert_near(result.cameras->camera.skew, 1.5, 3 * result.cameras->sigmas[4]);
  assert_between(result.cameras->sigmas[4], 0.01, 0.4);
  calibrate(defaults);
  assert_near(result.cameras->camera.skew, 0, 0);
}

static void mixed_lenses_are_chained_through_their_neighbours(void **state) {
  session_begin(&made, 5);
  session_add_camera(&made, ordinary_lens(), 0, 0);
  session_add_camera(&made, ordinary_lens(), 0.2, 130 * DEGREE);
  session_add_camera(&made, fisheye(), 0.1, 65 * DEGREE);
  session_wave_board(&made, 39);
  calibrate(defaults);
  assert_int_equal(result.cameras[1].camera.lens, BORE_LENS_PINHOLE);
  assert_int_equal(result.cameras[2].camera.lens, BORE_LENS_KANNALA_BRANDT);
  assert_int_equal(result.cameras[1].depth_error_count, 0);  // It never sees what the first does.
  for (size_t c = 1; c < 3; c++) {
    assert_pose_near(result.cameras[c].camera_from_first, made.camera_from_first[c], 0.002,
                     0.4 * DEGREE);
  }
}

static void known_lenses_stay_and_the_rest_of_a_rig_is_kept(void **state) {
  session_begin(&made, 6);
  session_add_camera(&made, ordinary_lens(), 0, 0);
  session_add_camera(&made, ordinary_lens(), 0.1, -0.05);
  session_wave_board(&made, 12);
  made.setups[0] = (bore_camera_setup){.name = "run/left/data/"};
  made.setups[1].name = "run/right/data";
  bore_rig rig = {0};
  assert_int_equal(bore_rig_set_camera(&rig, "left", made.lenses, NULL, NULL), BORE_OK);
  assert_int_equal(bore_rig_set_mount(&rig, "base", "left", bore_pose_identity(), NULL, NULL),
                   BORE_OK);
  calibrate((options){.rig = &rig});
  assert_near(result.cameras[0].camera.fx, made.lenses->fx, 0);
  assert_near(result.cameras[0].sigmas[0], 0, 0);
  assert_between(result.cameras[1].sigmas[0], 0.01, 1);

  bore_pose right_from_base;
  assert_int_equal(bore_rig_store_cameras(&rig, &result, NULL), BORE_OK);
  assert_int_equal(bore_rig_transform(&rig, "right", "base", &right_from_base, NULL, NULL),
                   BORE_OK);
  assert_pose_near(right_from_base, made.camera_from_first[1], 0.001, 0.3 * DEGREE);
  calibrate((options){.rig = &rig, .refit = true});
  assert_between(result.cameras[0].sigmas[0], 0.01, 1);
  bore_rig_free(&rig);
}

static void a_board_that_is_bowed_or_misprinted_is_fitted_too(void **state) {
  for (bore_board_shape shape = BORE_SHAPE_BENT; shape <= BORE_SHAPE_FREE; shape++) {
    session_begin(&made, 7);
    session_add_camera(&made, ordinary_lens(), 0, 0);
    for (bore_vec3 *point = made.points_m; point < made.points_m + 54; point++) {
      point->z = 0.1 * (point->x - 0.12) * (point->x - 0.12);
      if (shape == BORE_SHAPE_FREE) *point = bore_add(*point, random_vec3(&made.random, 2e-4));
    }
    session_wave_board(&made, 20);
    calibrate((options){.exact_board = true});
    assert_between(result.heldout_rms_px, 0.35, 1);
    calibrate(defaults);
    assert_int_equal(result.board_shape, shape);
    assert_between(result.heldout_rms_px, 0.26, 0.32);
    assert_between(result.board_error_m, 0.0007, 0.002);
    assert_near(result.cameras->camera.fx, made.lenses->fx, 3 * result.cameras->sigmas[0]);
  }
}

static void a_target_need_not_be_flat(void **state) {
  bore_vec3 points_m[54];
  session_begin(&made, 8);
  for (size_t id = 0; id < 54; id++) {
    points_m[id] = made.points_m[id];
    points_m[id].z = -0.8 * fabs(points_m[id].x - 0.12);
  }
  session_use_board(&made,
                    (bore_board){BORE_BOARD_POINTS, .points_m = points_m, .point_count = 54});
  session_add_camera(&made, ordinary_lens(), 0, 0);
  session_wave_board(&made, 8);
  calibrate(defaults);
  assert_int_equal(result.cameras->views, made.view_count);
  assert_angles_agree(&result.cameras->camera, made.lenses, 0.005);
}

static void neither_the_order_of_the_input_nor_the_unit_of_length_matters(void **state) {
  session_begin(&made, 11);
  session_add_camera(&made, ordinary_lens(), 0, 0);
  session_add_camera(&made, ordinary_lens(), 0.1, -0.05);
  session_wave_board(&made, 6);
  calibrate(defaults);
  const bore_calibrated_camera before = result.cameras[1];
  for (size_t v = 0; v < made.view_count; v++) {
    for (size_t i = 0, j = made.views[v].count - 1; i < j; i++, j--) {
      const uint32_t id = made.ids[v][i];
      const bore_vec2 pixel = made.pixels[v][i];
      made.ids[v][i] = made.ids[v][j];
      made.pixels[v][i] = made.pixels[v][j];
      made.ids[v][j] = id;
      made.pixels[v][j] = pixel;
    }
  }
  for (size_t i = 0, j = made.view_count - 1; i < j; i++, j--) {
    const bore_view view = made.views[i];
    made.views[i] = made.views[j];
    made.views[j] = view;
  }
  made.board.square_m *= 1000;
  calibrate(defaults);
  const bore_calibrated_camera *after = result.cameras + 1;
  assert_near(after->camera.fx, before.camera.fx, 0.02 * before.sigmas[0]);
  assert_near(after->sigmas[0], before.sigmas[0], 0.02 * before.sigmas[0]);
  assert_near(after->baseline_m / 1000, before.baseline_m, 0.02 * before.baseline_sigma_m);
}

static void every_simd_target_agrees_and_each_repeats_its_bits(void **state) {
  session_begin(&made, 9);
  session_add_camera(&made, ordinary_lens(), 0, 0);
  session_wave_board(&made, 8);
  calibrate(defaults);
  const double fx = result.cameras->camera.fx;
  FOR_EACH_SIMD(simd) {
    calibrate((options){.compute.simd = simd});
    assert_near(result.cameras->camera.fx, fx, simd == bore_simd_widest() ? 0 : 1e-3);
  }
}

static bool stop_at_zero(void *polls_left) {
  return --*(int *)polls_left <= 0;
}

static void cancelling_and_lack_of_memory_leave_no_result(void **state) {
  session_begin(&made, 10);
  session_add_camera(&made, ordinary_lens(), 0, 0);
  session_add_camera(&made, ordinary_lens(), 0.1, 0);
  session_wave_board(&made, 5);
  bore_calibrate_cameras_release(&result);
  bore_status status = BORE_CANCELLED;
  for (int polls = 1; status == BORE_CANCELLED; polls += 1 + polls / 8) {
    int left = polls;
    assert_null(result.cameras);
    status = session_calibrate(
        &made, (options){.compute = {.should_stop = stop_at_zero, .user = &left}}, &result);
  }
  assert_int_equal(status, BORE_OK);
  bore_calibrate_cameras_release(&result);
  fail_allocation_after(ALLOCATION_HEAP, 2);
  assert_int_equal(session_calibrate(&made, defaults, &result), BORE_NO_MEMORY);
  assert_null(result.cameras);
}

// Two cameras that see two poses of a small board, with no noise.
static void make_bundle(bore_work *work, bore_pattern *pattern, bore_model model,
                        bore_bundle *bundle) {
  static bore_seen_corner corners[4][12];
  session_use_board(&made,
                    (bore_board){BORE_BOARD_CHESSBOARD, model % 2 ? 4 : 2, 2, .square_m = 0.3});
  assert_true(bore_pattern_init(pattern, &made.board, work->arena));
  assert_true(bore_bundle_init(bundle, work, pattern, 2, 4));
  bundle->point_sigma_m = 0.01;
  for (size_t c = 0; c < 2; c++) {
    bore_camera near = fisheye();
    bore_lens_open(&near);
    bundle->at.lenses[c] = bore_model_start(model, &near);
    bundle->roles[c] = (bore_camera_role){model, bore_unknowns_of(bore_model_terms(model), c == 1),
                                          .is_anchor = c == 0, .noise_px = 2, .corner_radius = 1};
    bundle->at.camera_from_rig[c] = (bore_pose){
        bore_rotation_from_vector(random_vec3(&made.random, 0.1)), random_vec3(&made.random, 0.1)};
  }
  for (size_t i = 0; i < 4; i++) {
    bore_pose pose = random_pose(&made.random, 0.1);
    pose.translation.z += 1.5;
    for (uint32_t id = 0; id < pattern->count; id++) corners[i][id] = (bore_seen_corner){.id = id};
    const bore_snapshot snapshot = {
        .camera = i % 2, .corners = corners[i], pattern->count, pattern->count};
    bore_bundle_add(bundle, snapshot, i % 2 ? NULL : &pose);
  }
  bore_bundle_measure(bundle);
  for (size_t i = 0; i < 4 * pattern->count; i++)
    corners[i % 4][i / 4].pixel = corners[i % 4][i / 4].error_px;
}

static void derivatives_match_at_random_states(void **state) {
  session_begin(&made, 11);
  for (bore_model model = BORE_MODEL_RADTAN; bore_model_name(model); model++) {
    bore_work work;
    bore_pattern pattern;
    bore_bundle bundle;
    bore_adjustment adjustment;
    assert_int_equal(bore_work_begin(&work, NULL, NULL), BORE_OK);
    make_bundle(&work, &pattern, model, &bundle);
    const bore_fit fit = {
        .lenses = true, .mounts = true, .shape = BORE_SHAPE_FREE, .is_robust = model % 3 == 0};
    assert_true(bore_adjustment_init(&adjustment, &bundle, fit));
    assert_information_matches(&adjustment.problem, bundle.state, 1e-5, 1e-4);

    double step[128];
    void *moved = bore_arena_take(work.arena, 1, adjustment.problem.state_bytes);
    for (size_t i = 0; i < adjustment.problem.size; i++)
      step[i] = 0.01 * bore_random_normal(&made.random);
    adjustment.problem.retract(&adjustment, bundle.state, step, moved);
    assert_gradient_matches(&adjustment.problem, moved, 1e-6, 1e-5);
    bore_work_end(&work, BORE_OK, NULL);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_lens_is_found_from_no_guess),
      cmocka_unit_test(each_model_can_be_asked_for_and_none_folds_in_the_image),
      cmocka_unit_test(a_wide_model_can_fit_a_lens_with_no_distortion),
      cmocka_unit_test(a_fit_that_would_fold_is_held_open),
      cmocka_unit_test(a_plain_lens_gets_a_plain_model_and_a_flat_board_stays_flat),
      cmocka_unit_test(a_fisheye_is_valid_only_a_little_past_what_it_saw),
      cmocka_unit_test(skew_is_fitted_on_request),
      cmocka_unit_test(mixed_lenses_are_chained_through_their_neighbours),
      cmocka_unit_test(known_lenses_stay_and_the_rest_of_a_rig_is_kept),
      cmocka_unit_test(a_board_that_is_bowed_or_misprinted_is_fitted_too),
      cmocka_unit_test(a_target_need_not_be_flat),
      cmocka_unit_test(neither_the_order_of_the_input_nor_the_unit_of_length_matters),
      cmocka_unit_test(every_simd_target_agrees_and_each_repeats_its_bits),
      cmocka_unit_test(cancelling_and_lack_of_memory_leave_no_result),
      cmocka_unit_test(derivatives_match_at_random_states),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
