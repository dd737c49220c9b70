#include "io/recording/message/pixels.h"

#include <math.h>

#include "base/sizes.h"
#include "io/image/formats.h"

static inline void put_value(uint8_t *row, size_t bits, size_t index, unsigned value) {
  const uint16_t wide = (uint16_t)value;
  if (bits == 8) {
    row[index] = (uint8_t)value;
  } else {
    memcpy(row + 2 * index, &wide, sizeof wide);
  }
}

static size_t copy_rows(const bore_raw_pixels *raw, const bore_image *image) {
  for (size_t y = 0; y < image->height; y++) {
    memcpy(bore_image_own_row(image, y), raw->bytes + y * raw->step, bore_image_row_bytes(image));
  }
  return 0;
}

static size_t pick_channels(const bore_raw_pixels *raw, const bore_image *image) {
  const bore_encoding from = *raw->encoding;
  for (size_t y = 0; y < image->height; y++) {
    const uint8_t *source = raw->bytes + y * raw->step;
    uint8_t *row = bore_image_own_row(image, y);
    for (size_t x = 0, width = image->width; x < width; x++) {
      for (size_t k = 0; k < 3; k++) {
        const unsigned value = bore_row_value(source, from.bits, x * from.values + from.places[k]);
        put_value(row, from.bits, 3 * x + k, value);
      }
    }
  }
  return 0;
}

// Mirrored at the edges, which keeps the colour of a neighbour.
static size_t before(size_t index, size_t count) {
  return index > 0 ? index - 1 : count > 1;
}

static size_t after(size_t index, size_t count) {
  return index + 1 < count ? index + 1 : before(index, count);
}

// Bilinear: each colour that a pixel lacks is the mean of its nearest pixels of that colour. Being
// symmetric, it shifts no edge.
static size_t interpolate_mosaic(const bore_raw_pixels *raw, const bore_image *image) {
  const size_t bits = image->bits;
  const size_t width = image->width;
  for (size_t y = 0; y < image->height; y++) {
    const uint8_t *above = raw->bytes + before(y, image->height) * raw->step;
    const uint8_t *level = raw->bytes + y * raw->step;
    const uint8_t *below = raw->bytes + after(y, image->height) * raw->step;
    uint8_t *row = bore_image_own_row(image, y);
    const bool has_red = y % 2 == raw->encoding->places[1];
    const size_t in_row = has_red ? 0 : 2;  // The channel that this row has beside green.
    const size_t green_parity = raw->encoding->places[0] ^ has_red;
    for (size_t x = 0; x < width; x++) {
      const size_t left = before(x, width);
      const size_t right = after(x, width);
      const unsigned own = bore_row_value(level, bits, x);
      const unsigned across =
          bore_row_value(level, bits, left) + bore_row_value(level, bits, right);
      const unsigned upright = bore_row_value(above, bits, x) + bore_row_value(below, bits, x);
      const unsigned corners =
          bore_row_value(above, bits, left) + bore_row_value(above, bits, right) +
          bore_row_value(below, bits, left) + bore_row_value(below, bits, right);
      const bool is_green = x % 2 == green_parity;
      put_value(row, bits, 3 * x + in_row, is_green ? (across + 1) / 2 : own);
      put_value(row, bits, 3 * x + 1, is_green ? own : (across + upright + 2) / 4);
      put_value(row, bits, 3 * x + 2 - in_row, is_green ? (upright + 1) / 2 : (corners + 2) / 4);
    }
  }
  return 0;
}

// The colours below are in 65,536ths of a level.
static inline uint8_t to_byte(int value) {
  const int level = (value + (1 << 15)) >> 16;
  const int raised = level & ~(level >> 31);  // Without a branch, which noise would make costly.
  return (uint8_t)(raised < 255 ? raised : 255);
}

static inline void put_colour(uint8_t *pixel, int luma, const int chroma[3]) {
  const int grey = 76284 * (luma > 16 ? luma - 16 : 0);
  for (size_t k = 0; k < 3; k++) pixel[k] = to_byte(grey + chroma[k]);
}

// ITU-R BT.601, with luma from 16 to 235.
static size_t convert_yuv(const bore_raw_pixels *raw, const bore_image *image) {
  const bore_encoding from = *raw->encoding;
  for (size_t y = 0; y < image->height; y++) {
    const uint8_t *pair = raw->bytes + y * raw->step;
    uint8_t *row = bore_image_own_row(image, y);
    for (size_t x = 0, width = image->width; x < width; x += 2, pair += 4) {
      const int u = pair[from.places[1]] - 128;
      const int v = pair[from.places[2]] - 128;
      const int chroma[3] = {104595 * v, -25625 * u - 53281 * v, 132252 * u};
      put_colour(row + 3 * x, pair[from.places[0]], chroma);
      if (x + 1 < width) put_colour(row + 3 * x + 3, pair[from.places[0] + 2], chroma);
    }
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
    for (size_t x = 0; x < image->width; x++) {
      float depth_m = 0;
      memcpy(&depth_m, raw->bytes + y * raw->step + x * sizeof depth_m, sizeof depth_m);
      put_value(bore_image_own_row(image, y), 16, x, bore_depth_in_mm(depth_m, &beyond));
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
