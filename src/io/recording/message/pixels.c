#include "io/recording/message/pixels.h"

#include <math.h>

#include "base/sizes.h"
#include "image/colour.h"
#include "io/image/formats.h"

static size_t copy_rows(const bore_raw_pixels *raw, const bore_image *image) {
  for (size_t y = 0; y < image->height; y++) {
    memcpy(bore_image_own_row(image, y), raw->bytes + y * raw->step, bore_image_row_bytes(image));
  }
  return 0;
}

static size_t pick_channels(const bore_raw_pixels *raw, const bore_image *image) {
  const bore_simd simd = bore_simd_widest();
  for (size_t y = 0; y < image->height; y++) {
    const bore_colour_row row = {.values = raw->bytes + y * raw->step,
                                 .width = image->width,
                                 .bits = image->bits,
                                 .has_alpha = raw->encoding->values == 4,
                                 .starts_blue = raw->encoding->places[0] == 2};
    BORE_KERNEL(simd, bore_rgb_from_colours)(&row, bore_image_own_row(image, y));
  }
  return 0;
}

static size_t interpolate_mosaic(const bore_raw_pixels *raw, const bore_image *image) {
  const bore_simd simd = bore_simd_widest();
  for (size_t y = 0; y < image->height; y++) {
    const bool has_red = y % 2 == raw->encoding->places[1];
    const bore_mosaic_row row = {
        .above = raw->bytes + bore_mirrored_before(y, image->height) * raw->step,
        .level = raw->bytes + y * raw->step,
        .below = raw->bytes + bore_mirrored_after(y, image->height) * raw->step,
        .width = image->width,
        .bits = image->bits,
        .has_red = has_red,
        .starts_green = raw->encoding->places[0] == has_red};
    BORE_KERNEL(simd, bore_rgb_from_mosaic)(&row, bore_image_own_row(image, y));
  }
  return 0;
}

static size_t convert_yuv(const bore_raw_pixels *raw, const bore_image *image) {
  const bore_simd simd = bore_simd_widest();
  for (size_t y = 0; y < image->height; y++) {
    const uint8_t *pairs = raw->bytes + y * raw->step;
    uint8_t *rgb = bore_image_own_row(image, y);
    BORE_KERNEL(simd, bore_rgb_from_yuv)(pairs, raw->encoding->places, image->width, rgb);
  }
  return 0;
}

uint16_t bore_depth_in_mm(float depth_m, size_t *beyond) {
  const double rounded_mm = 1000.0 * depth_m + 0.5;
  *beyond += isfinite(depth_m) && rounded_mm >= UINT16_MAX + 1;
  return rounded_mm >= 0 && rounded_mm < UINT16_MAX + 1 ? (uint16_t)rounded_mm : 0;
}

static size_t convert_depth(const bore_raw_pixels *raw, const bore_image *image) {
  size_t beyond = 0;
  for (size_t y = 0; y < image->height; y++) {
    const uint8_t *source = raw->bytes + y * raw->step;
    uint8_t *row = bore_image_own_row(image, y);
    for (size_t x = 0, width = image->width; x < width; x++) {
      float depth_m = 0;
      memcpy(&depth_m, source + x * sizeof depth_m, sizeof depth_m);
      const uint16_t mm = bore_depth_in_mm(depth_m, &beyond);
      memcpy(row + x * sizeof mm, &mm, sizeof mm);
    }
  }
  return beyond;
}

// The types that are named as in OpenCV have its order of colours.
static const bore_encoding encodings[] = {
    {"mono8", 1, 1, 1, 8, {0}, copy_rows},
    {"mono16", 2, 1, 1, 16, {0}, copy_rows},
    {"rgb8", 1, 3, 3, 8, {0}, copy_rows},
    {"rgb16", 2, 3, 3, 16, {0}, copy_rows},
    {"rgba8", 1, 4, 3, 8, {0, 1, 2}, pick_channels},
    {"rgba16", 2, 4, 3, 16, {0, 1, 2}, pick_channels},
    {"bgr8", 1, 3, 3, 8, {2, 1, 0}, pick_channels},
    {"bgr16", 2, 3, 3, 16, {2, 1, 0}, pick_channels},
    {"bgra8", 1, 4, 3, 8, {2, 1, 0}, pick_channels},
    {"bgra16", 2, 4, 3, 16, {2, 1, 0}, pick_channels},
    {"8UC1", 1, 1, 1, 8, {0}, copy_rows},
    {"8UC3", 1, 3, 3, 8, {2, 1, 0}, pick_channels},
    {"8UC4", 1, 4, 3, 8, {2, 1, 0}, pick_channels},
    {"16UC1", 2, 1, 1, 16, {0}, copy_rows},
    {"32FC1", 4, 1, 1, 16, {0}, convert_depth},
    {"bayer_rggb8", 1, 1, 3, 8, {0, 0}, interpolate_mosaic},
    {"bayer_grbg8", 1, 1, 3, 8, {1, 0}, interpolate_mosaic},
    {"bayer_gbrg8", 1, 1, 3, 8, {0, 1}, interpolate_mosaic},
    {"bayer_bggr8", 1, 1, 3, 8, {1, 1}, interpolate_mosaic},
    {"bayer_rggb16", 2, 1, 3, 16, {0, 0}, interpolate_mosaic},
    {"bayer_grbg16", 2, 1, 3, 16, {1, 0}, interpolate_mosaic},
    {"bayer_gbrg16", 2, 1, 3, 16, {0, 1}, interpolate_mosaic},
    {"bayer_bggr16", 2, 1, 3, 16, {1, 1}, interpolate_mosaic},
    {"uyvy", 1, 2, 3, 8, {1, 0, 2}, convert_yuv},
    {"yuv422", 1, 2, 3, 8, {1, 0, 2}, convert_yuv},
    {"yuyv", 1, 2, 3, 8, {0, 1, 3}, convert_yuv},
    {"yuv422_yuy2", 1, 2, 3, 8, {0, 1, 3}, convert_yuv},
};

const bore_encoding *bore_encoding_named(const char *name) {
  for (size_t i = 0; i < BORE_COUNT_OF(encodings); i++) {
    if (strcmp(name, encodings[i].name) == 0) return &encodings[i];
  }
  return NULL;
}

const char *bore_encoding_of(const bore_image *image) {
  for (size_t i = 0; i < BORE_COUNT_OF(encodings); i++) {
    const bore_encoding *encoding = &encodings[i];
    if (encoding->values == image->channels && encoding->bits == image->bits) return encoding->name;
  }
  return NULL;
}

bool bore_is_mosaic(const bore_encoding *encoding) {
  return encoding->convert == interpolate_mosaic;
}

size_t bore_encoded_row_bytes(const bore_encoding *encoding, size_t width) {
  if (encoding->convert == convert_yuv) width = bore_round_up(width, 2);
  return width * encoding->values * encoding->value_bytes;
}
