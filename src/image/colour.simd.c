// Plain loops with no branches, which the compiler turns into vectors. Each fills a plane for each
// colour, and the planes are then interleaved.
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
  for (size_t i = 0; i < count; i++) {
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

void BORE_DEFINE_KERNEL(bore_rgb_from_colours)(const bore_colour_row *row, uint8_t *rgb) {
  if (row->bits == 8 && !row->has_alpha) pick_colours(*row, 1, 3, rgb);
  if (row->bits == 8 && row->has_alpha) pick_colours(*row, 1, 4, rgb);
  if (row->bits == 16) pick_colours(*row, 2, row->has_alpha ? 4 : 3, rgb);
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

BORE_INLINE void convert_edge(bore_mosaic_row row, size_t bytes, size_t x, uint8_t *rgb) {
  const mosaic_colour colour =
      colour_at(row, bytes, bore_mirrored_before(x, row.width), x,
                bore_mirrored_after(x, row.width), x % 2 != row.starts_green);
  put(rgb, bytes, 3 * x, row.has_red ? colour.in_row : colour.other);
  put(rgb, bytes, 3 * x + 1, colour.green);
  put(rgb, bytes, 3 * x + 2, row.has_red ? colour.other : colour.in_row);
}

BORE_INLINE void convert_mosaic(bore_mosaic_row row, size_t bytes, uint8_t *rgb) {
  for (size_t first = 1; first + 1 < row.width; first += BLOCK) {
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
