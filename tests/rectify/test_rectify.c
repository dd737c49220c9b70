#include <boresight/rectify.h>
#include <stdlib.h>

#include "math/pose.h"
#include "support/check.h"

enum { WIDTH = 133, HEIGHT = 37 };

static bore_camera prepared(bore_camera camera) {
  camera.width = WIDTH;
  camera.height = HEIGHT;
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  return camera;
}

static bore_camera barrel(void) {
  return prepared((bore_camera){
      BORE_LENS_PINHOLE, 120, 121, 66, 18, 0.2, {-0.2, 0.05, 1e-3, 0}, .distortion_count = 4});
}

static bore_camera fisheye(void) {
  return prepared((bore_camera){
      BORE_LENS_DOUBLE_SPHERE, 70, 70, 65, 19, 0, {-0.2, 0.6}, .distortion_count = 2});
}

static bore_vec2 rectified(const bore_rectification *view, bore_vec3 point) {
  bore_vec2 pixel;
  assert_true(bore_camera_project(&view->source, point, &pixel, NULL));
  assert_int_equal(bore_rectify_points(view, &pixel, 1, NULL, &pixel, NULL), BORE_OK);
  return pixel;
}

static void a_pair_shares_rows_and_gives_depth(void **state) {
  static const bore_vec3 sides[] = {{0.1, 0, 0}, {-0.1, 0, 0}, {0, 0.1, 0}, {0, -0.1, 0}};
  bore_random random = {1};
  const bore_camera first = barrel(), second = fisheye();
  for (int trial = 0; trial < 40; trial++) {
    const bore_pose first_from_second = {bore_rotation_from_vector(random_vec3(&random, 0.1)),
                                         bore_add(sides[trial % 4], random_vec3(&random, 0.01))};
    bore_stereo stereo;
    assert_int_equal(bore_rectify_stereo(&first, &second, first_from_second, 1, &stereo, NULL),
                     BORE_OK);
    const bore_vec3 point = bore_add((bore_vec3){0, 0, 2}, random_vec3(&random, 0.2));
    const bore_vec2 a = rectified(&stereo.views[0], point);
    const bore_vec2 b =
        rectified(&stereo.views[1], bore_pose_apply(bore_pose_inverse(first_from_second), point));
    const bore_mat3 turn = stereo.views[0].ideal_from_source;
    const double px_per_m = stereo.views[0].ideal.fx / bore_mat3_apply(turn, point).z;
    assert_near(a.x - b.x, px_per_m * stereo.baseline_m.x, 1e-5);
    assert_near(a.y - b.y, px_per_m * stereo.baseline_m.y, 1e-5);
    assert_true(trial % 4 < 2 ? stereo.baseline_m.y == 0 : stereo.baseline_m.x == 0);
    assert_between(turn.m[0][0], 0.9, 1);
  }
}

static void hopeless_pairs_are_refused(void **state) {
  const bore_camera camera = barrel();
  bore_stereo stereo;
  bore_reason reason;
  assert_int_equal(bore_rectify_stereo(&camera, &camera, bore_pose_identity(), 1, &stereo, &reason),
                   BORE_BAD_INPUT);
  assert_contains(reason.text, "one spot");
  for (int i = 0; i < 2; i++) {
    const bore_pose behind = bore_pose_from_translation((bore_vec3){0.01 * i, 0, -1});
    assert_int_equal(bore_rectify_stereo(&camera, &camera, behind, 1, &stereo, &reason),
                     BORE_BAD_INPUT);
    assert_contains(reason.text, "along the line");
  }
}

static double value_of(const bore_image *image, size_t x, size_t y, size_t channel) {
  const uint8_t *at = (const uint8_t *)image->data + (ptrdiff_t)y * image->row_stride +
                      (x * image->channels + channel) * image->bits / 8;
  uint16_t value = *at;
  if (image->bits == 16) memcpy(&value, at, sizeof value);
  return value;
}

static double expected_at(const bore_image *image, bore_vec2 at, size_t channel) {
  if (!(at.x >= -0.5 && at.x <= WIDTH - 0.5 && at.y >= -0.5 && at.y <= HEIGHT - 0.5)) return 0;
  at = (bore_vec2){fmin(fmax(at.x, 0), WIDTH - 1), fmin(fmax(at.y, 0), HEIGHT - 1)};
  double sum = 0;
  for (size_t y = (size_t)at.y; (double)y < at.y + 1; y++) {
    for (size_t x = (size_t)at.x; (double)x < at.x + 1; x++) {
      const double weight = (1 - fabs((double)x - at.x)) * (1 - fabs((double)y - at.y));
      sum += weight * value_of(image, x, y, channel);
    }
  }
  return sum;
}

static void check_remap(const bore_rectification *view, const bore_image *image, bore_simd simd) {
  const double tolerance = 0.51 + 0x1p-11 * (1 << image->bits);  // Of rounding, and of the place.
  const bore_compute compute = {.simd = simd};
  bore_remap *remap;
  assert_int_equal(bore_remap_create(view, WIDTH, HEIGHT, &compute, &remap, NULL), BORE_OK);
  void *pixels = malloc(HEIGHT * (size_t)labs(image->row_stride));
  const bore_image result = bore_remap_output(remap, image, pixels);
  assert_int_equal(bore_remap_apply(remap, image, &compute, pixels, NULL), BORE_OK);
  for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
    const size_t x = i % WIDTH, y = i / WIDTH;
    bore_vec3 ray;
    bore_vec2 at;
    bore_camera_unproject(&view->ideal, (bore_vec2){(double)x, (double)y}, &ray);
    ray = bore_mat3_apply(bore_mat3_transpose(view->ideal_from_source), ray);
    bore_camera_project(&view->source, ray, &at, NULL);
    for (size_t channel = 0; channel < image->channels; channel++) {
      assert_near(value_of(&result, x, y, channel), expected_at(image, at, channel), tolerance);
    }
  }
  bore_remap_destroy(remap);

  const size_t size = HEIGHT * (size_t)result.row_stride;
  void *again = malloc(size);
  assert_int_equal(bore_remap_create_for_one(view, WIDTH, HEIGHT, &remap, NULL), BORE_OK);
  assert_int_equal(bore_remap_apply(remap, image, &compute, again, NULL), BORE_OK);
  assert_int_equal(memcmp(again, pixels, size), 0);
  free(again);
  free(pixels);
  bore_remap_destroy(remap);
}

// The wider zoom shows all four borders. Buffers have no slack, so a sanitizer sees any stray
// access.
static void every_kind_of_pixel_is_blended(void **state) {
  static const size_t channels[] = {1, 3, 4};
  bore_random random = {2};
  for (size_t kind = 0; kind < 24; kind++) {
    const bore_camera camera = kind % 12 < 6 ? barrel() : fisheye();
    bore_rectification view;
    assert_int_equal(bore_rectify_camera(&camera, kind < 12 ? 0.6 : 1.1, &view, NULL), BORE_OK);
    view.ideal_from_source = bore_rotation_from_vector(random_vec3(&random, 0.06));
    bore_image image =
        bore_image_packed(NULL, WIDTH, HEIGHT, channels[kind % 3], kind % 2 ? 16 : 8);
    const size_t size = HEIGHT * (size_t)image.row_stride;
    uint8_t *bytes = malloc(size);
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)bore_random_bits(&random);
    image.data = kind % 5 ? bytes : bytes + size - image.row_stride;
    if (kind % 5 == 0) image.row_stride = -image.row_stride;
    FOR_EACH_SIMD(simd) check_remap(&view, &image, simd);
    free(bytes);
  }
}

static void another_size_is_refused(void **state) {
  const bore_camera camera = barrel();
  bore_rectification view;
  bore_remap *remap;
  bore_reason reason;
  bore_rectify_camera(&camera, 1, &view, NULL);
  assert_int_equal(bore_remap_create(&view, HEIGHT, WIDTH, NULL, &remap, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "37x133, but the lens is for 133x37");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pair_shares_rows_and_gives_depth),
      cmocka_unit_test(hopeless_pairs_are_refused),
      cmocka_unit_test(every_kind_of_pixel_is_blended),
      cmocka_unit_test(another_size_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
