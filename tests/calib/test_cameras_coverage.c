#include "math/cholesky.h"
#include "math/pose.h"
#include "support/check.h"
#include "support/sessions.h"

typedef bore_calibrate_cameras_options options;

static session made;
static bore_calibrate_cameras_result result;

static const options given_model = {BORE_MODEL_PINHOLE, .exact_board = true};

static void calibrate(options chosen) {
  bore_calibrate_cameras_release(&result);
  assert_int_equal(session_calibrate(&made, chosen, &result), BORE_OK);
}

// The 95% region of fx, fy, cx and cy.
static bool region_holds_lens(size_t c) {
  const bore_camera *found = &result.cameras[c].camera, *truth = made.lenses + c;
  double error[4] = {found->fx - truth->fx, found->fy - truth->fy, found->cx - truth->cx,
                     found->cy - truth->cy};
  double factor[16], square = 0;
  for (size_t i = 0; i < 16; i++) factor[i] = result.cameras[c].covariance.m[i / 4][i % 4];
  assert_true(bore_cholesky_factor(4, factor));
  bore_cholesky_forward(4, factor, error);
  for (size_t i = 0; i < 4; i++) square += error[i] * error[i];
  return square < 9.488;
}

static void regions_hold_a_lens_whose_model_is_chosen(void **state) {
  const size_t count = trials(150);
  size_t hits = 0;
  for (size_t seed = 0; seed < count; seed++) {
    session_begin(&made, seed);
    session_add_camera(&made, ordinary_lens(), 0, 0);
    session_wave_board(&made, 10);
    calibrate((options){0});
    hits += region_holds_lens(0);
  }
  assert_share(hits, count, 0.90, 0.98);
}

// How far along a point's ray the found pair puts it, less where it is.
static double depth_error_m(bore_vec3 point_m) {
  bore_vec3 rays[2];
  for (size_t c = 0; c < 2; c++) {
    bore_vec2 pixel;
    bore_camera_project(made.lenses + c, bore_pose_apply(made.camera_from_first[c], point_m),
                        &pixel, NULL);
    assert_true(bore_camera_unproject(&result.cameras[c].camera, pixel, rays + c));
  }
  const bore_pose first_from_second = bore_pose_inverse(result.cameras[1].camera_from_first);
  const bore_vec3 other = bore_mat3_apply(first_from_second.rotation, rays[1]);
  const bore_vec3 normal = bore_cross(rays[0], other);
  return bore_dot(bore_cross(first_from_second.translation, other), normal) /
             bore_dot(normal, normal) -
         bore_norm(point_m);
}

static void regions_hold_a_pair_of_unequal_noise_and_its_depths(void **state) {
  const size_t count = trials(200);
  size_t lenses = 0, mounts = 0, depths = 0;
  for (size_t seed = 0; seed < count; seed++) {
    session_begin(&made, seed);
    session_add_camera(&made, ordinary_lens(), 0, 0);
    session_add_camera(&made, ordinary_lens(), 0.08, -0.1);
    made.noise_px[1] = 0.5;
    session_wave_board(&made, 10);
    calibrate(given_model);
    const bore_calibrated_camera *second = result.cameras + 1;
    lenses += region_holds_lens(seed % 2);
    mounts += region_holds_truth(second->camera_from_first, &second->mount_covariance,
                                 made.camera_from_first[1]);
    const bore_depth_error *stated = second->depth_errors + 3;
    depths += fabs(depth_error_m((bore_vec3){0, 0, stated->distance_m})) <
              1.96 * stated->calibration_sigma_m;
  }
  assert_share(lenses, count, 0.90, 0.98);
  assert_share(mounts, count, 0.90, 0.98);
  assert_share(depths, count, 0.90, 0.98);
}

static void regions_hold_a_mount_between_lenses_that_were_calibrated_before(void **state) {
  const size_t count = trials(100);
  size_t hits = 0;
  for (size_t seed = 0; seed < count; seed++) {
    bore_camera lenses[2];
    bore_intrinsics_covariance covariances[2];
    for (size_t c = 0; c < 2; c++) {
      session_begin(&made, 1000 + 2 * seed + c);
      session_add_camera(&made, ordinary_lens(), 0, 0);
      session_wave_board(&made, 10);
      calibrate(given_model);
      lenses[c] = result.cameras->camera;
      covariances[c] = result.cameras->covariance;
    }
    session_begin(&made, seed);
    for (size_t c = 0; c < 2; c++) {
      session_add_camera(&made, ordinary_lens(), 0.08 * (double)c, -0.1 * (double)c);
      made.setups[c].known = lenses + c;
      made.setups[c].known_covariance = covariances + c;
    }
    session_wave_board(&made, 8);
    calibrate(given_model);
    const bore_calibrated_camera *second = result.cameras + 1;
    hits += region_holds_truth(second->camera_from_first, &second->mount_covariance,
                               made.camera_from_first[1]);
  }
  assert_share(hits, count, 0.9, 1);
}

// A board that flexes in the hand is bowed otherwise in each view.
static void regions_widen_for_errors_that_run_through_a_view(void **state) {
  const size_t count = trials(200);
  size_t hits = 0;
  double inflation = 0;
  for (size_t seed = 0; seed < count; seed++) {
    session_begin(&made, seed);
    session_add_camera(&made, ordinary_lens(), 0, 0);
    made.noise_px[0] = 0.05;
    for (int view = 0; view < 20; view++) {
      const bore_vec3 bow = random_vec3(&made.random, 0.02);
      for (bore_vec3 *point = made.points_m; point < made.points_m + 54; point++) {
        const double x = point->x - 0.12, y = point->y - 0.075;
        point->z = bow.x * x * x + bow.y * x * y + bow.z * y * y;
      }
      session_wave_board(&made, 1);
    }
    calibrate(given_model);
    hits += region_holds_lens(0);
    inflation += result.sigma_inflation / (double)count;
  }
  assert_between(inflation, 1.5, 4);
  assert_share(hits, count, 0.85, 0.98);
}

// So few views cannot show a slight bow and stretch, which all of them share.
static void regions_allow_for_a_shape_that_was_not_fitted(void **state) {
  const size_t count = trials(100);
  size_t answers = 0, hits = 0;
  for (size_t seed = 0; seed < count; seed++) {
    session_begin(&made, seed);
    session_add_camera(&made, ordinary_lens(), 0, 0);
    const bore_vec3 bend = random_vec3(&made.random, 1);
    for (bore_vec3 *point = made.points_m; point < made.points_m + 54; point++) {
      const double x = point->x - 0.12, y = point->y - 0.075;
      *point = (bore_vec3){point->x + 0.002 * bend.x * x, point->y,
                           0.01 * (bend.y * x * x + bend.z * y * y)};
    }
    session_wave_board(&made, 4);
    bore_calibrate_cameras_release(&result);
    if (session_calibrate(&made, (options){0}, &result) != BORE_OK) continue;
    answers++;
    hits += region_holds_lens(0);
  }
  assert_share(answers, count, 0.8, 1);
  assert_share(hits, answers, 0.9, 1);
}

// Against the error that is left when the board's poses have absorbed what they can.
static void projection_sigmas_match_the_errors(void **state) {
  const size_t count = trials(100);
  double ratios = 0;
  for (size_t seed = 0; seed < count; seed++) {
    session_begin(&made, seed);
    session_add_camera(&made, ordinary_lens(), 0, 0);
    session_wave_board(&made, 12);
    calibrate(given_model);
    const bore_calibrated_camera *camera = result.cameras;
    bore_vec3 rays[BORE_MAP_ROWS][BORE_MAP_COLUMNS];
    bore_mat3 pairing = {0};
    for (size_t row = 0; row < BORE_MAP_ROWS; row++) {
      for (size_t column = 0; column < BORE_MAP_COLUMNS; column++) {
        const bore_vec2 pixel = {40 * (double)column + 19.5, 40 * (double)row + 19.5};
        bore_vec3 found;
        assert_true(bore_camera_unproject(made.lenses, pixel, &rays[row][column]));
        assert_true(bore_camera_unproject(&camera->camera, pixel, &found));
        pairing = bore_mat3_add(pairing, (double)camera->coverage[row][column],
                                bore_mat3_outer(found, rays[row][column]));
      }
    }
    bore_vec2 pixel;
    const bore_vec3 turned = bore_mat3_apply(bore_rotation_repair(pairing), rays[2][3]);
    assert_true(bore_camera_project(&camera->camera, turned, &pixel, NULL));
    ratios += pow(hypot(pixel.x - 139.5, pixel.y - 99.5) / camera->projection_sigma_px[2][3], 2);
  }
  assert_near(sqrt(ratios / (double)count), 0.95, 2.5 / sqrt((double)count));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(regions_hold_a_lens_whose_model_is_chosen),
      cmocka_unit_test(regions_hold_a_pair_of_unequal_noise_and_its_depths),
      cmocka_unit_test(regions_hold_a_mount_between_lenses_that_were_calibrated_before),
      cmocka_unit_test(regions_widen_for_errors_that_run_through_a_view),
      cmocka_unit_test(regions_allow_for_a_shape_that_was_not_fitted),
      cmocka_unit_test(projection_sigmas_match_the_errors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
