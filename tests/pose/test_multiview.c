#include "math/pose.h"
#include "support/allocations.h"
#include "support/views.h"

enum { MOST = 1000, WIDTH = 6 };

static bore_rig rig;
static size_t width;
static bore_vec3 truth_m[MOST], known_m[MOST * WIDTH];
static bore_vec2 pixels[MOST * WIDTH];
static int64_t camera_of_row[MOST * WIDTH];
static bool rejected[MOST * WIDTH];
static bore_triangulated points[MOST];
static bore_sensor_verdict verdicts[WIDTH];
static bore_triangulate_result found;
static bore_rig_pose_result posed;
static const bore_vec2 UNSEEN = {NAN, NAN};

static void use_rig(size_t count) {
  bore_rig_free(&rig);
  assert_int_equal(bore_sim_rig(width = count, &rig, NULL), BORE_OK);
}

static void look(bore_points_setup setup, uint64_t seed, size_t count) {
  bore_sim_points(&rig, &setup, seed, count, truth_m, pixels);
}

static bore_status triangulate(size_t count, const bore_triangulate_options *options) {
  const bore_point_views views = {count, pixels, rejected, points, verdicts};
  return bore_triangulate(&rig, &views, options, &found);
}

// The truth is the identity.
static bore_status solve_pose(size_t count) {
  for (size_t row = 0; row < count * width; row++) {
    known_m[row] = truth_m[row / width];
    camera_of_row[row] = (int64_t)(row % width);
  }
  const bore_rig_sightings rows = {view_of(known_m, count * width), pixels, camera_of_row,
                                   verdicts};
  return bore_solve_rig_pose(&rig, &rows, NULL, &posed);
}

static double chi_square(size_t i) {
  const bore_vec3 error = bore_subtract(points[i].position_m, truth_m[i]);
  const bore_mat3 p = points[i].covariance;
  return bore_dot(error, bore_mat3_apply(bore_mat3_cofactors(p), error)) / bore_mat3_determinant(p);
}

static double rms_error_m(size_t count) {
  double squares = 0;
  for (size_t i = 0; i < count; i++) {
    if (points[i].views) squares += pow(bore_distance(points[i].position_m, truth_m[i]), 2);
  }
  return sqrt(squares / (double)found.points);
}

static void assert_only_wrong(size_t camera) {
  for (size_t c = 0; c < width; c++) assert_int_equal(verdicts[c].is_wrong, c == camera);
}

static void exact_pixels_give_exact_points_through_every_lens(void **state) {
  use_rig(5);
  for (bore_lens lens = 0; lens < 5; lens++) rig.sensors[lens].camera = camera_with(lens);
  look((bore_points_setup){0}, 1, 21);
  FOR_EACH_SIMD(simd) {
    assert_int_equal(triangulate(21, &(bore_triangulate_options){.compute.simd = simd}), BORE_OK);
    assert_int_equal(found.points, 21);
    assert_between(rms_error_m(21), 0, 1e-7);
  }
}

static void covariances_hold_at_any_noise_and_with_wrong_views(void **state) {
  const struct {
    size_t cameras;
    bore_points_setup setup;
  } cases[] = {{2, {.noise_px = 0.2}},
               {3, {.noise_px = 3}},
               {4, {1, .wrong_share = 0.1}},
               {6, {0.5, .wrong_share = 0.2}}};
  for (size_t k = 0; k < BORE_COUNT_OF(cases); k++) {
    use_rig(cases[k].cameras);
    look(cases[k].setup, k, MOST);
    assert_int_equal(triangulate(MOST, NULL), BORE_OK);
    assert_only_wrong(WIDTH);
    assert_near(found.noise_px / cases[k].setup.noise_px, 1, 0.12);
    assert_between((double)found.points, 0.95 * MOST, MOST);
    size_t held = 0;
    for (size_t i = 0; i < MOST; i++) held += chi_square(i) < 7.815;
    assert_share(held, found.points, 0.91, 0.98);
  }
}

// Gives the rig errors, and says how large they are.
static void miscalibrate(bore_random *random, double lens_px) {
  for (size_t c = 0; c < width; c++) {
    bore_sensor *own = &rig.sensors[c];
    own->camera.fx += 3 * lens_px * bore_random_normal(random);
    own->camera.cy += lens_px * bore_random_normal(random);
    own->intrinsics_covariance.m[0][0] = 9 * lens_px * lens_px;
    own->intrinsics_covariance.m[3][3] = lens_px * lens_px;
    double motion[6];
    for (int i = 0; i < 6; i++) {
      const double sigma = i == 0 ? 1e-3 : 2e-4;
      own->mount_covariance.m[i][i] = sigma * sigma;
      motion[i] = sigma * bore_random_normal(random);
    }
    own->parent_from_sensor =
        bore_pose_moved(own->parent_from_sensor, motion, own->parent_from_sensor.translation);
  }
}

static void covariances_include_that_of_the_rig(void **state) {
  bore_random random = {1};
  size_t points_held = 0, poses_held = 0;
  use_rig(3);
  const bore_sensor exact[3] = {rig.sensors[0], rig.sensors[1], rig.sensors[2]};
  for (uint64_t seed = 0; seed < trials(300); seed++) {
    look((bore_points_setup){.noise_px = 0.1}, seed, 20);
    miscalibrate(&random, 0.3);
    bore_placed_camera cameras[3];
    assert_int_equal(bore_place_cameras(&rig, cameras, NULL), BORE_OK);
    points[0] = bore_triangulate_point(cameras, 3, pixels, 0.1, rejected);
    points_held += chi_square(0) < 7.815;
    for (int c = 0; c < 3; c++) rig.sensors[c].camera = exact[c].camera;
    assert_int_equal(solve_pose(20), BORE_OK);
    poses_held += holds_truth(&posed.pose, bore_pose_identity());
    memcpy(rig.sensors, exact, sizeof exact);
  }
  assert_share(points_held, trials(300), 0.92, 0.99);
  assert_share(poses_held, trials(300), 0.92, 1);
}

static void no_camera_is_blamed_for_an_error_that_the_rig_states(void **state) {
  bore_random random = {2};
  const double sigma_rad = 0.2 * DEGREE;
  for (uint64_t seed = 0; seed < trials(10); seed++) {
    use_rig(4);
    look((bore_points_setup){.noise_px = 0.3}, seed, 100);
    for (bore_sensor *own = rig.sensors; own < rig.sensors + 4; own++) {
      for (int i = 3; i < 6; i++) own->mount_covariance.m[i][i] = sigma_rad * sigma_rad;
      bore_mat3 *turn = &own->parent_from_sensor.rotation;
      *turn = bore_mat3_multiply(bore_rotation_from_vector(random_vec3(&random, sigma_rad)), *turn);
    }
    assert_int_equal(solve_pose(100), BORE_OK);
    assert_only_wrong(SIZE_MAX);
    assert_int_equal(triangulate(100, NULL), BORE_OK);
    assert_only_wrong(SIZE_MAX);
    assert_between(found.points, 95, 100);
  }
}

static void a_knocked_camera_is_named_and_does_no_harm(void **state) {
  use_rig(4);
  for (uint64_t seed = 0; seed < trials(20); seed++) {
    const size_t knocked = seed % 4;
    look((bore_points_setup){0.3, 0.02, knocked, (seed % 5 ? 1 : 0.25) * DEGREE}, seed, 100);
    assert_int_equal(solve_pose(100), BORE_OK);
    assert_only_wrong(knocked);
    assert_pose_near(posed.pose.camera_from_object, bore_pose_identity(), 0.004, 0.07 * DEGREE);
    assert_int_equal(triangulate(100, NULL), BORE_OK);
    assert_only_wrong(knocked);
    const double error_m = rms_error_m(100);
    for (size_t i = 0; i < 100; i++) pixels[4 * i + knocked] = UNSEEN;
    assert_int_equal(triangulate(100, NULL), BORE_OK);
    assert_between(error_m / rms_error_m(100), 0, 1.3);
  }
}

static void of_two_cameras_that_disagree_neither_is_blamed(void **state) {
  use_rig(2);
  look((bore_points_setup){.noise_px = 0.3}, 1, 100);
  for (size_t i = 0; i < 100; i++) pixels[2 * i].y += 14;
  assert_int_equal(triangulate(100, NULL), BORE_INCONSISTENT);
  assert_int_equal(found.inconsistent, 100);
  assert_contains(found.reason.text, "calibrate the rig");
  assert_int_equal(solve_pose(100), BORE_INCONSISTENT);
  assert_only_wrong(WIDTH);
}

static void two_views_say_what_they_cannot_see(void **state) {
  use_rig(2);
  look((bore_points_setup){0}, 1, 1);
  assert_int_equal(triangulate(1, NULL), BORE_OK);
  assert_int_equal(found.two_view_points, 1);
  assert_false(found.includes_rig);
  const bore_vec3 baseline_m = rig.sensors[1].parent_from_sensor.translation;
  const bore_vec3 axis = bore_unit(bore_cross(baseline_m, truth_m[0]));
  const double expected_m = 1e-5 * found.knock_m_rad;
  bore_mat3 *mount = &rig.sensors[1].parent_from_sensor.rotation;
  *mount = bore_mat3_multiply(bore_rotation_from_vector(bore_scale(1e-5, axis)), *mount);
  assert_int_equal(triangulate(1, NULL), BORE_OK);
  assert_near(rms_error_m(1) / expected_m, 1, 0.01);
}

static void mixed_up_pixels_give_no_point(void **state) {
  use_rig(2);
  for (int spread_px = 20; spread_px < 200; spread_px *= 2) {
    look((bore_points_setup){.noise_px = 0.3}, 1, 100);
    for (size_t i = 0; i < 100; i++) pixels[2 * i].y += spread_px * (1 + (double)i / 100);
    assert_true(triangulate(100, NULL) != BORE_OK);
    assert_int_equal(found.points, 0);
  }
  for (size_t i = 0; i < 200; i++) pixels[i] = (bore_vec2){pixels[i].x / 1e3, pixels[i].y / 1e3};
  assert_int_equal(triangulate(100, NULL), BORE_BAD_INPUT);
  assert_contains(found.reason.text, "normalized");
}

static void bad_points_are_marked_and_nothing_is_allocated(void **state) {
  use_rig(3);
  bore_placed_camera cameras[3];
  assert_int_equal(bore_place_cameras(&rig, cameras, NULL), BORE_OK);
  const size_t before = allocations_made(ALLOCATION_HEAP);
  bore_random random = {1};
  for (int trial = 0; trial < 100; trial++) {
    const double ranges_m[] = {3, 1e4, -3, 3};
    const bore_point_status expected[] = {BORE_POINT_OK, BORE_POINT_PARALLEL, BORE_POINT_BEHIND,
                                          BORE_POINT_TOO_FEW_VIEWS};
    const double z = ranges_m[trial % 4];
    for (size_t c = 0; c < 3; c++) {
      const bore_vec3 seen = bore_transform(&cameras[c].camera_from_first, (bore_vec3){0.1, 0, z});
      const bore_vec3 ray = bore_add(bore_scale(1 / z, seen), random_vec3(&random, 4e-4));
      bore_camera_project(&rig.sensors[c].camera, ray, &pixels[c], NULL);
    }
    if (trial % 4 == 0) pixels[1].x += 40;
    if (trial % 4 == 3) pixels[0] = UNSEEN, pixels[1].x = INFINITY;
    const bore_triangulated point = bore_triangulate_point(cameras, 3, pixels, 0.4, rejected);
    assert_int_equal(point.status, expected[trial % 4]);
    assert_int_equal(bore_is_finite(point.position_m), trial % 4 == 0);
    assert_int_equal(rejected[1], trial % 4 == 0 || trial % 4 == 3);
  }
  assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
}

// Each camera sees its own points.
static void a_rig_s_pose_is_as_sure_as_it_says(void **state) {
  use_rig(4);
  const size_t counts[] = {8, 16, 24, 120};
  for (size_t k = 0; k < BORE_COUNT_OF(counts); k++) {
    size_t held = 0;
    for (uint64_t seed = 0; seed < trials(100); seed++) {
      look((bore_points_setup){0.5, .wrong_share = k == 3 ? 0.2 : 0}, seed, counts[k]);
      for (size_t row = 0; row < 4 * counts[k]; row++) {
        if (row / 4 % 4 != row % 4) pixels[row] = UNSEEN;
      }
      assert_int_equal(solve_pose(counts[k]), BORE_OK);
      assert_only_wrong(WIDTH);
      held += holds_truth(&posed.pose, bore_pose_identity());
    }
    assert_share(held, trials(100), 0.9, 1);
  }
}

static void wild_pixels_give_finite_answers_or_reasons(void **state) {
  const double wild[] = {NAN, INFINITY, 0, 1e300, -5, 640};
  bore_random random = {1};
  for (uint64_t seed = 0; seed < trials(90); seed++) {
    const size_t count = 2 + seed % 13;
    use_rig(2 + seed % 4);
    look((bore_points_setup){.noise_px = 1}, seed, count);
    for (size_t cell = 0; cell < count * width; cell++) {
      const double value = wild[seed % 6];
      if (bore_random_index(&random, 5) <= seed % 5) pixels[cell] = (bore_vec2){value, value};
    }
    assert_true((triangulate(count, NULL) == BORE_OK) == !found.reason.text[0]);
    for (size_t i = 0; i < count; i++) {
      assert_true(isfinite(chi_square(i)) == (points[i].status == BORE_POINT_OK));
    }
    const bore_status status = solve_pose(count);
    assert_true((status == BORE_OK) == !posed.pose.reason.text[0]);
    if (status == BORE_OK) assert_between(posed.pose.uncertainty.rotation_sigma_rad, 0, M_PI);
  }
}

static void a_camera_whose_rows_fit_nothing_is_named(void **state) {
  use_rig(2);
  look((bore_points_setup){.noise_px = 0.3}, 1, 31);
  for (size_t i = 0; i < 30; i++) pixels[2 * i] = pixels[2 * i + 2];
  assert_int_equal(solve_pose(30), BORE_OK);
  assert_only_wrong(0);
  assert_pose_near(posed.pose.camera_from_object, bore_pose_identity(), 0.01, 0.2 * DEGREE);
  bore_rig_free(&rig);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exact_pixels_give_exact_points_through_every_lens),
      cmocka_unit_test(covariances_hold_at_any_noise_and_with_wrong_views),
      cmocka_unit_test(covariances_include_that_of_the_rig),
      cmocka_unit_test(no_camera_is_blamed_for_an_error_that_the_rig_states),
      cmocka_unit_test(a_knocked_camera_is_named_and_does_no_harm),
      cmocka_unit_test(of_two_cameras_that_disagree_neither_is_blamed),
      cmocka_unit_test(two_views_say_what_they_cannot_see),
      cmocka_unit_test(mixed_up_pixels_give_no_point),
      cmocka_unit_test(bad_points_are_marked_and_nothing_is_allocated),
      cmocka_unit_test(a_rig_s_pose_is_as_sure_as_it_says),
      cmocka_unit_test(wild_pixels_give_finite_answers_or_reasons),
      cmocka_unit_test(a_camera_whose_rows_fit_nothing_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
