#include <boresight/camera.h>

#include "support/check.h"

static const bore_camera specimens[] = {
    {.lens = BORE_LENS_PINHOLE, .distortion_count = 0},
    {.lens = BORE_LENS_PINHOLE, .distortion = {-0.28, 0.074, 2e-4, 2e-5}, .distortion_count = 4},
    {.lens = BORE_LENS_PINHOLE,
     .distortion = {-0.37, 0.2, 2e-3, 1e-3, -0.072},
     .distortion_count = 5},
    {.lens = BORE_LENS_PINHOLE,
     .distortion = {0.024, -2.9, -2e-4, 1e-3, 42.3},
     .distortion_count = 5},
    {.lens = BORE_LENS_PINHOLE, .distortion = {0.3, -1.04}, .distortion_count = 5},
    {.lens = BORE_LENS_PINHOLE,
     .distortion = {0.5, 0.04, -3e-4, 5e-4, 0.02, 0.8, -0.06, 0.05},
     .distortion_count = 8},
    {.lens = BORE_LENS_PINHOLE,
     .distortion = {-0.1, 0.04, 1e-3, 2e-3, 0.02, 0.01, -0.06, 0.05, 3e-3, -1e-3, 2e-3, 4e-3},
     .distortion_count = 12},
    {.lens = BORE_LENS_KANNALA_BRANDT,
     .distortion = {0.0035, 0.0007, -0.002, 0.0002},
     .distortion_count = 4},
    {.lens = BORE_LENS_KANNALA_BRANDT,
     .distortion = {0.0008, 0.031, -0.03, 0.001},
     .distortion_count = 4},
    {.lens = BORE_LENS_MEI, .distortion = {1.8, -0.06, 0.17, 4e-4, -5e-4}, .distortion_count = 5},
    {.lens = BORE_LENS_MEI, .distortion = {0.8, -0.2, 0.01, 4e-4, -5e-4}, .distortion_count = 5},
    {.lens = BORE_LENS_EUCM, .distortion = {0.63, 1.04}, .distortion_count = 2},
    {.lens = BORE_LENS_EUCM, .distortion = {0.4, 0.9}, .distortion_count = 2},
    {.lens = BORE_LENS_DOUBLE_SPHERE, .distortion = {-0.17, 0.59}, .distortion_count = 2},
    {.lens = BORE_LENS_DOUBLE_SPHERE, .distortion = {0.5, 0.3}, .distortion_count = 2},
};

static bore_camera specimen(size_t index) {
  bore_camera camera = specimens[index];
  camera.fx = 460;
  camera.fy = 455;
  camera.cx = 370;
  camera.cy = 250;
  camera.skew = 0.7;
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  return camera;
}

// A ray at an angle between these shares of the valid region's.
static bore_vec3 random_ray(bore_random *random, const bore_camera *camera, double low,
                            double high) {
  const double angle = fmin(camera->valid.angle_rad * bore_random_between(random, low, high), M_PI);
  const double turn = bore_random_between(random, 0, 2 * M_PI);
  return (bore_vec3){sin(angle) * cos(turn), sin(angle) * sin(turn), cos(angle)};
}

static bore_vec2 pixel_of(const bore_camera *camera, bore_vec3 point) {
  bore_vec2 pixel;
  assert_true(bore_camera_project(camera, point, &pixel, NULL));
  return pixel;
}

static void every_valid_ray_comes_back(void **state) {
  bore_random random = {1};
  for (size_t s = 0; s < BORE_COUNT_OF(specimens); s++) {
    const bore_camera camera = specimen(s);
    for (int i = 0; i < 2000; i++) {
      const bore_vec3 ray = random_ray(&random, &camera, 0, i ? 0.999 : 0);
      const bore_vec2 pixel = pixel_of(&camera, ray);
      if (hypot(pixel.x, pixel.y) > 2e4) continue;
      bore_vec3 back;
      assert_true(bore_camera_unproject(&camera, pixel, &back));
      assert_near(hypot(hypot(back.x - ray.x, back.y - ray.y), back.z - ray.z), 0, 1e-6);
      const bore_vec2 again = pixel_of(&camera, back);
      assert_near(hypot(again.x - pixel.x, again.y - pixel.y), 0, 1e-6);

      bore_vec2 on_plane;
      assert_true(bore_camera_undistort(&camera, pixel, &on_plane) == (back.z > 0));
      if (back.z > 0) assert_near(on_plane.y * back.z, back.y, 1e-12);
    }
  }
}

static void nothing_outside_the_region_projects(void **state) {
  bore_random random = {2};
  for (size_t s = 0; s < BORE_COUNT_OF(specimens); s++) {
    const bore_camera camera = specimen(s);
    const bore_vec3 outside[] = {random_ray(&random, &camera, 1.0001, 1.1), {0, 0, 0}, {NAN, 0, 1}};
    for (size_t i = 0; i < BORE_COUNT_OF(outside); i++) {
      bore_vec2 pixel;
      assert_false(bore_camera_project(&camera, outside[i], &pixel, NULL));
      assert_true(isnan(pixel.x) && isnan(pixel.y));
    }
  }
}

static void the_region_ends_at_the_fold(void **state) {
  // r (1 - r^2 / 3) peaks at r = 1, which is 45 degrees, with the value 2/3.
  bore_camera camera = {.fx = 300, .fy = 300, .distortion = {-1.0 / 3}, .distortion_count = 4};
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  assert_between(camera.valid.angle_rad, 44.99 * DEGREE, 45 * DEGREE);
  bore_vec3 ray;
  assert_true(bore_camera_unproject(&camera, (bore_vec2){199.99, 0}, &ray));
  assert_false(bore_camera_unproject(&camera, (bore_vec2){200.01, 0}, &ray));
  assert_true(isnan(ray.x) && isnan(ray.y) && isnan(ray.z));

  // Usenko et al., 2018, give the rim of EUCM with a beta of 1 as z = -(1 - alpha) / alpha.
  camera = (bore_camera){
      .lens = BORE_LENS_EUCM, .fx = 300, .fy = 300, .distortion = {0.6, 1}, .distortion_count = 2};
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  assert_near(camera.valid.cosine, -0.4 / 0.6, 1e-3);
}

// Compares a column of derivatives with differences by `value`, a part of the camera or the point.
static void check_slope(const bore_camera *camera, const bore_vec3 *point, double *value,
                        bore_vec2 slope) {
  const double step = 1e-6;
  const double middle = *value;
  *value = middle + step;
  const bore_vec2 high = pixel_of(camera, *point);
  *value = middle - step;
  const bore_vec2 low = pixel_of(camera, *point);
  *value = middle;
  const double tolerance = 1e-6 * (hypot(slope.x, slope.y) + hypot(low.x, low.y));
  assert_near((high.x - low.x) / (2 * step), slope.x, tolerance);
  assert_near((high.y - low.y) / (2 * step), slope.y, tolerance);
}

static void derivatives_match_differences(void **state) {
  bore_random random = {3};
  for (size_t s = 0; s < BORE_COUNT_OF(specimens); s++) {
    bore_camera camera = specimen(s);
    for (int i = 0; i < 50; i++) {
      const bore_vec3 ray = random_ray(&random, &camera, 0, i ? 0.8 : 0);
      bore_vec3 point = {3 * ray.x, 3 * ray.y, 3 * ray.z};
      bore_vec2 pixel;
      double by_point[2][3];
      double by_intrinsics[2][BORE_MAX_INTRINSICS];
      assert_true(bore_camera_linearize(&camera, point, &pixel, by_point, by_intrinsics));
      double *axes[] = {&point.x, &point.y, &point.z};
      for (size_t k = 0; k < 3; k++) {
        check_slope(&camera, &point, axes[k], (bore_vec2){by_point[0][k], by_point[1][k]});
      }
      double *matrix[] = {&camera.fx, &camera.fy, &camera.cx, &camera.cy, &camera.skew};
      for (size_t k = 0; k < 5 + camera.distortion_count; k++) {
        check_slope(&camera, &point, k < 5 ? matrix[k] : &camera.distortion[k - 5],
                    (bore_vec2){by_intrinsics[0][k], by_intrinsics[1][k]});
      }
    }
  }
}

static void assert_same(double value, double expected, double tolerance) {
  assert_true(!isnan(value) == !isnan(expected));
  if (!isnan(value)) assert_near(value, expected, tolerance * (1 + expected * expected));
}

static void check_batches(const bore_camera *camera, const bore_compute *compute) {
  enum { COUNT = 203 };
  bore_random random = {4};
  bore_vec3 points[COUNT];
  bore_vec3 rays[COUNT];
  bore_vec2 pixels[COUNT];
  bore_vec2 flats[COUNT];
  for (size_t i = 0; i < COUNT; i++) points[i] = random_ray(&random, camera, 0, i ? 1.1 : 0);
  assert_int_equal(bore_camera_project_many(camera, points, COUNT, compute, pixels, NULL), BORE_OK);
  assert_int_equal(bore_camera_unproject_many(camera, pixels, COUNT, compute, rays, NULL), BORE_OK);
  assert_int_equal(bore_camera_undistort_many(camera, pixels, COUNT, compute, flats, NULL),
                   BORE_OK);
  for (size_t i = 0; i < COUNT; i++) {
    bore_vec2 pixel;
    bore_camera_project(camera, points[i], &pixel, NULL);
    assert_same(pixels[i].x, pixel.x, 1e-11);
    assert_same(pixels[i].y, pixel.y, 1e-11);
    if (hypot(pixel.x, pixel.y) > 2e4) continue;
    assert_same(rays[i].z, isnan(pixel.x) ? NAN : points[i].z, 1e-6);
    assert_same(flats[i].x, rays[i].z > 0 ? rays[i].x / rays[i].z : NAN, 1e-9);
  }
}

static void batches_agree_with_single_calls(void **state) {
  for (size_t s = 0; s < BORE_COUNT_OF(specimens); s++) {
    const bore_camera camera = specimen(s);
    FOR_EACH_SIMD(simd) check_batches(&camera, &(bore_compute){.simd = simd});
  }
}

static void assert_refused(bore_camera camera, const char *cause) {
  bore_reason reason;
  assert_int_equal(bore_camera_prepare(&camera, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, cause);
  assert_int_equal(bore_camera_check(&camera, &reason), BORE_BAD_INPUT);
}

static void bad_cameras_are_refused(void **state) {
  assert_refused((bore_camera){0}, "above zero");
  assert_refused((bore_camera){.fx = 1, .fy = 1, .cx = NAN}, "finite");
  assert_refused((bore_camera){.fx = 1, .fy = 1, .distortion_count = 3}, "0, 4, 5, 8 or 12");
  assert_refused((bore_camera){.fx = 1, .fy = 1, .distortion = {0.1}}, "distortion_count");
  assert_refused((bore_camera){.fx = 1, .fy = 1, .distortion = {NAN}, .distortion_count = 4},
                 "not finite");
  assert_refused((bore_camera){.lens = BORE_LENS_EUCM,
                               .fx = 1,
                               .fy = 1,
                               .distortion = {1.1, 0.6},
                               .distortion_count = 2},
                 "alpha from 0");

  const bore_camera unprepared = {.fx = 1, .fy = 1};
  bore_vec2 pixel;
  bore_vec3 ray;
  assert_false(bore_camera_project(&unprepared, (bore_vec3){0, 0, 1}, &pixel, NULL));
  assert_false(bore_camera_unproject(&unprepared, (bore_vec2){0, 0}, &ray));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_valid_ray_comes_back),
      cmocka_unit_test(nothing_outside_the_region_projects),
      cmocka_unit_test(the_region_ends_at_the_fold),
      cmocka_unit_test(derivatives_match_differences),
      cmocka_unit_test(batches_agree_with_single_calls),
      cmocka_unit_test(bad_cameras_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
