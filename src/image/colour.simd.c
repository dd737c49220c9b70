// Mostly plain loops with no branches, which the compiler turns into vectors. They fill a plane for
// each colour, and the planes are then interleaved.
#include "image/colour.h"

#include "base/lanes.h"
#include "base/sizes.h"

enum { BLOCK = 512 };  // Pixels. Even.

typedef uint8_t plane[BLOCK * sizeof(uint16_t)];

BORE_INLINE unsigned get(const uint8_t *values, size_t bytes, size_t index) {
  if (bytes == 1) return values[index];
  uint16_t wide;
  memcpy(&wide, values + 2 * index, sizeof wide);
  return wide;
}

BORE_INLINE void put(uint8_t *values, size_t bytes, size_t index, unsigned value) {
  const uint16_t wide = (uint16_t)value;
  if (bytes == 1) values[index] = (uint8_t)value;
  if (bytes == 2) memcpy(values + 2 * index, &wide, sizeof wide);
}

BORE_INLINE void interleave(const uint8_t *red, const uint8_t *green, const uint8_t *blue,
                            size_t bytes, size_t count, uint8_t *restrict rgb) {
  size_t i = 0;
  for (; bytes == 1 && i + sizeof(bore_bytes) <= count; i += sizeof(bore_bytes)) {
    const bore_bytes planes[3] = {bore_load_bytes(red + i), bore_load_bytes(green + i),
                                  bore_load_bytes(blue + i)};
    bore_interleave_bytes(planes, rgb + 3 * i);
  }
  for (; i < count; i++) {
    put(rgb, bytes, 3 * i, get(red, bytes, i));
    put(rgb, bytes, 3 * i + 1, get(green, bytes, i));
    put(rgb, bytes, 3 * i + 2, get(blue, bytes, i));
  }
}

BORE_INLINE void pick_colours(bore_colour_row row, size_t bytes, size_t step, uint8_t *rgb) {
  for (size_t first = 0; first < row.width; first += BLOCK) {
    const size_t count = bore_min_size(BLOCK, row.width - first);
    const uint8_t *values = row.values + step * bytes * first;
    plane planes[3];
    for (size_t i = 0; i < count; i++) {
      for (size_t k = 0; k < 3; k++) put(planes[k], bytes, i, get(values, bytes, step * i + k));
    }
    interleave(planes[row.starts_blue ? 2 : 0], planes[1], planes[row.starts_blue ? 0 : 2], bytes,
               count, rgb + 3 * bytes * first);
  }
}

// Each byte comes from its own place, or from two before or after it. Three vectors hold whole
// pixels.
BORE_INLINE void swap_red_and_blue(const uint8_t *bgr, uint8_t *rgb) {
#pragma GCC unroll 3
  for (size_t i = 0; i < 3 * sizeof(bore_bytes); i += sizeof(bore_bytes)) {
    bore_bytes is_red, is_blue;
#pragma GCC unroll 64
    for (size_t k = 0; k < sizeof is_red; k++) {
      is_red[k] = (i + k) % 3 == 0 ? 255 : 0;
      is_blue[k] = (i + k) % 3 == 2 ? 255 : 0;
    }
    const bore_bytes mixed = (bore_load_bytes(bgr + i + 2) & is_red) |
                             (bore_load_bytes(bgr + i - 2) & is_blue) |
                             (bore_load_bytes(bgr + i) & ~(is_red | is_blue));
    memcpy(rgb + i, &mixed, sizeof mixed);
  }
}

static void convert_bgr(const uint8_t *bgr, size_t width, uint8_t *rgb) {
  const size_t step = sizeof(bore_bytes);
  for (size_t x = 0; x + 1 < width; x += step) {
    const size_t first = 3 * bore_min_size(bore_max_size(x, 1), width - 1 - step);
    swap_red_and_blue(bgr + first, rgb + first);
  }
  for (size_t k = 0, last = 3 * (width - 1); k < 3; k++) {
    rgb[k] = bgr[2 - k];
    rgb[last + k] = bgr[last + 2 - k];
  }
}

void BORE_DEFINE_KERNEL(bore_rgb_from_colours)(const bore_colour_row *row, uint8_t *rgb) {
  if (row->bits == 16) {
    pick_colours(*row, 2, row->has_alpha ? 4 : 3, rgb);
  } else if (row->has_alpha) {
    pick_colours(*row, 1, 4, rgb);
  } else if (row->starts_blue && row->width >= sizeof(bore_bytes) + 2) {
    convert_bgr(row->values, row->width, rgb);
  } else {
    pick_colours(*row, 1, 3, rgb);
  }
}

typedef struct {
  unsigned in_row, green, other;  // `in_row` is the colour that the row has beside green.
} mosaic_colour;

BORE_INLINE mosaic_colour colour_at(bore_mosaic_row row, size_t bytes, size_t left, size_t x,
                                    size_t right, bool is_green) {
  const unsigned own = get(row.level, bytes, x);
  const unsigned across = get(row.level, bytes, left) + get(row.level, bytes, right);
  const unsigned upright = get(row.above, bytes, x) + get(row.below, bytes, x);
  const unsigned corners = get(row.above, bytes, left) + get(row.above, bytes, right) +
                           get(row.below, bytes, left) + get(row.below, bytes, right);
  const mosaic_colour if_green = {(across + 1) / 2, own, (upright + 1) / 2};
  const mosaic_colour if_not = {own, (across + upright + 2) / 4, (corners + 2) / 4};
  return is_green ? if_green : if_not;
}

// (a + b + c + d + 2) / 4 from means of two, which need no wider lanes than bytes.
BORE_INLINE bore_bytes mean_of_four(bore_bytes a, bore_bytes b, bore_bytes c, bore_bytes d) {
  const bore_bytes first = bore_mean_bytes(a, b), second = bore_mean_bytes(c, d);
  const bore_bytes rounded_twice = ((a ^ b) | (c ^ d)) & (first ^ second) & 1;
  return bore_mean_bytes(first, second) - rounded_twice;
}

// As colour_at(), for a vector of 8-bit pixels from `x` on.
BORE_INLINE void convert_bytes(bore_mosaic_row row, size_t x, uint8_t *rgb) {
  const bore_bytes is_green =
      (bore_bytes)((bore_ints){0} + (x % 2 != row.starts_green ? 0x00FF00FF : ~0x00FF00FF));
  const bore_bytes own = bore_load_bytes(row.level + x);
  const bore_bytes west = bore_load_bytes(row.level + x - 1),
                   east = bore_load_bytes(row.level + x + 1);
  const bore_bytes north = bore_load_bytes(row.above + x), south = bore_load_bytes(row.below + x);
  const bore_bytes corners =
      mean_of_four(bore_load_bytes(row.above + x - 1), bore_load_bytes(row.above + x + 1),
                   bore_load_bytes(row.below + x - 1), bore_load_bytes(row.below + x + 1));
  const bore_bytes in_row = (is_green & bore_mean_bytes(west, east)) | (~is_green & own);
  const bore_bytes green = (is_green & own) | (~is_green & mean_of_four(west, east, north, south));
  const bore_bytes other = (is_green & bore_mean_bytes(north, south)) | (~is_green & corners);
  const bore_bytes planes[3] = {row.has_red ? in_row : other, green, row.has_red ? other : in_row};
  bore_interleave_bytes(planes, rgb + 3 * x);
}

BORE_INLINE void convert_edge(bore_mosaic_row row, size_t bytes, size_t x, uint8_t *rgb) {
  const mosaic_colour colour =
      colour_at(row, bytes, bore_mirrored_before(x, row.width), x,
                bore_mirrored_after(x, row.width), x % 2 != row.starts_green);
  put(rgb, bytes, 3 * x, row.has_red ? colour.in_row : colour.other);
  put(rgb, bytes, 3 * x + 1, colour.green);
  put(rgb, bytes, 3 * x + 2, row.has_red ? colour.other : colour.in_row);
}

BORE_INLINE void convert_mosaic(bore_mosaic_row row, size_t bytes, uint8_t *rgb) {
  const size_t step = sizeof(bore_bytes);
  const bool by_bytes = bytes == 1 && row.width >= step + 2;
  for (size_t x = 0; by_bytes && x + 1 < row.width; x += step) {
    convert_bytes(row, bore_min_size(bore_max_size(x, 1), row.width - 1 - step), rgb);
  }
  for (size_t first = 1; !by_bytes && first + 1 < row.width; first += BLOCK) {
    const size_t count = bore_min_size(BLOCK, row.width - 1 - first);
    plane in_row, green, other;
    uint8_t phase = row.starts_green;  // Narrow, so that it takes no wider lanes than the values.
    for (size_t i = 0; i < count; i++, phase++) {
      const size_t x = first + i;
      const mosaic_colour colour = colour_at(row, bytes, x - 1, x, x + 1, phase % 2 == 0);
      put(in_row, bytes, i, colour.in_row);
      put(green, bytes, i, colour.green);
      put(other, bytes, i, colour.other);
    }
    interleave(row.has_red ? in_row : other, green, row.has_red ? other : in_row, bytes, count,
               rgb + 3 * bytes * first);
  }
  if (row.width == 0) return;
  convert_edge(row, bytes, 0, rgb);
  convert_edge(row, bytes, row.width - 1, rgb);
}

void BORE_DEFINE_KERNEL(bore_rgb_from_mosaic)(const bore_mosaic_row *row, uint8_t *rgb) {
  if (row->bits == 8) {
    convert_mosaic(*row, 1, rgb);
  } else {
    convert_mosaic(*row, 2, rgb);
  }
}

// The colours below are in 65,536ths of a level.
BORE_INLINE int32_t to_level(int32_t value) {
  const int32_t level = value >> 16;
  const int32_t raised = level > 0 ? level : 0;
  return raised < 255 ? raised : 255;
}

// With half a level for the rounding.
BORE_INLINE int32_t grey_of(int32_t luma) {
  return 76284 * (luma > 16 ? luma : 16) - 76284 * 16 + (1 << 15);
}

BORE_INLINE int32_t byte_of(uint32_t word, unsigned place) {
  return (int32_t)(word >> 8 * place & 255);
}

void BORE_DEFINE_KERNEL(bore_rgb_from_yuv)(const uint8_t *pairs, const uint8_t places[3],
                                           size_t width, uint8_t *rgb) {
  for (size_t first = 0; first < width; first += BLOCK) {
    const size_t count = bore_min_size(BLOCK, width - first);
    plane planes[3];
    for (size_t i = 0; 2 * i < count; i++) {
      uint32_t pair;
      memcpy(&pair, pairs + 2 * first + 4 * i, sizeof pair);
      const int32_t left = grey_of(byte_of(pair, places[0]));
      const int32_t right = grey_of(byte_of(pair, places[0] + 2U));
      const int32_t u = byte_of(pair, places[1]) - 128;
      const int32_t v = byte_of(pair, places[2]) - 128;
      const int32_t chroma[3] = {104595 * v, -25625 * u - 53281 * v, 132252 * u};
      for (size_t k = 0; k < 3; k++) {
        const int32_t both = to_level(left + chroma[k]) | to_level(right + chroma[k]) << 8;
        put(planes[k], 2, i, (unsigned)both);
      }
    }
    interleave(planes[0], planes[1], planes[2], 1, count, rgb + 3 * first);
  }
}
