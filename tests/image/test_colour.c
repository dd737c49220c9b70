#include <math.h>
#include <string.h>

#include "base/sizes.h"
#include "image/colour.h"
#include "support/check.h"

enum { WIDEST = 1101 };

static const size_t widths[] = {2, 3, 18, 34, 65, 66, 70, 513, 514, 515, WIDEST};

static uint8_t *noise(void) {
  static uint8_t bytes[1 + 8 * WIDEST];
  uint32_t word = 1;
  for (size_t i = 0; i < sizeof bytes; i++) {
    word = 1664525 * word + 1013904223;
    bytes[i] = (uint8_t)(word >> 24);
  }
  return bytes + 1;  // Not aligned.
}

static unsigned value_at(const uint8_t *values, size_t bits, size_t index) {
  uint16_t value = 0;
  memcpy(&value, values + index * bits / 8, bits / 8);
  return value;
}

static void colours_come_in_order(void **state) {
  const uint8_t *bytes = noise();
  FOR_EACH_SIMD(simd) {
    for (size_t n = 0; n < 8 * BORE_COUNT_OF(widths); n++) {
      const bore_colour_row row = {bytes, widths[n / 8], n & 1 ? 16 : 8, n & 2, n & 4};
      uint8_t rgb[6 * WIDEST + 2] = {0};
      BORE_KERNEL(simd, bore_rgb_from_colours)(&row, rgb);
      for (size_t i = 0; i < 3 * row.width; i++) {
        const size_t from = i / 3 * (3 + row.has_alpha) + (row.starts_blue ? 2 - i % 3 : i % 3);
        assert_int_equal(value_at(rgb, row.bits, i), value_at(bytes, row.bits, from));
      }
      assert_int_equal(value_at(rgb, row.bits, 3 * row.width), 0);
    }
  }
}

static size_t channel_at(const bore_mosaic_row *row, size_t x, size_t y) {
  if (((x + y) % 2 == 1) == row->starts_green) return 1;
  return (y == 1) == row->has_red ? 0 : 2;
}

// The pixel's own value, or else the mean of those around it that have the colour.
static unsigned nearest_mean(const bore_mosaic_row *row, size_t x, size_t channel) {
  if (channel_at(row, x, 1) == channel) return value_at(row->level, row->bits, x);
  const uint8_t *rows[] = {row->above, row->level, row->below};
  const size_t columns[] = {x > 0 ? x - 1 : 1, x, x + 1 < row->width ? x + 1 : x - 1};
  double sum = 0, count = 0;
  for (size_t i = 0; i < 9; i++) {
    if (channel_at(row, columns[i % 3], i / 3) != channel) continue;
    sum += value_at(rows[i / 3], row->bits, columns[i % 3]);
    count++;
  }
  return (unsigned)round(sum / count);
}

static void a_mosaic_gets_the_means_of_neighbours(void **state) {
  const uint8_t *bytes = noise();
  const size_t step = (size_t)2 * WIDEST;
  FOR_EACH_SIMD(simd) {
    for (size_t n = 0; n < 8 * BORE_COUNT_OF(widths); n++) {
      const bore_mosaic_row row = {
          bytes, bytes + step, bytes + 2 * step, widths[n / 8], n & 1 ? 16 : 8, n & 2, n & 4};
      uint8_t rgb[6 * WIDEST + 2] = {0};
      BORE_KERNEL(simd, bore_rgb_from_mosaic)(&row, rgb);
      for (size_t i = 0; i < 3 * row.width; i++) {
        assert_int_equal(value_at(rgb, row.bits, i), nearest_mean(&row, i / 3, i % 3));
      }
      assert_int_equal(value_at(rgb, row.bits, 3 * row.width), 0);
    }
  }
}

static void yuv_follows_bt601(void **state) {
  static const uint8_t orders[2][3] = {{1, 0, 2}, {0, 1, 3}};
  const uint8_t *bytes = noise();
  FOR_EACH_SIMD(simd) {
    for (size_t n = 0; n < 2 * BORE_COUNT_OF(widths); n++) {
      const uint8_t *places = orders[n % 2];
      const size_t width = widths[n / 2];
      uint8_t rgb[3 * WIDEST + 1] = {0};
      BORE_KERNEL(simd, bore_rgb_from_yuv)(bytes, places, width, rgb);
      for (size_t x = 0; x < width; x++) {
        const double grey = 1.164 * fmax(bytes[2 * x + places[0]] - 16, 0);
        const uint8_t *pair = bytes + x / 2 * 4;
        const double u = pair[places[1]] - 128, v = pair[places[2]] - 128;
        const double chroma[] = {1.596 * v, -0.391 * u - 0.813 * v, 2.018 * u};
        for (size_t k = 0; k < 3; k++) {
          assert_between(rgb[3 * x + k] - fmin(fmax(grey + chroma[k], 0), 255), -0.51, 0.51);
        }
      }
      assert_int_equal(rgb[3 * width], 0);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(colours_come_in_order),
      cmocka_unit_test(a_mosaic_gets_the_means_of_neighbours),
      cmocka_unit_test(yuv_follows_bt601),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
