// Turning one row of a camera's own pixels into red, green and blue.
#ifndef BORE_IMAGE_COLOUR_H
#define BORE_IMAGE_COLOUR_H

#include "base/simd.h"

// A row of a Bayer mosaic, with its neighbours. Values may lie at any alignment.
typedef struct {
  const uint8_t *above, *level, *below;
  size_t width, bits;
  bool has_red;  // Beside green. Otherwise it has blue.
  bool starts_green;
} bore_mosaic_row;

// The index before or after, mirrored at the edges, which keeps the colour of a neighbour.
static inline size_t bore_mirrored_before(size_t index, size_t count) {
  return index > 0 ? index - 1 : count > 1;
}

static inline size_t bore_mirrored_after(size_t index, size_t count) {
  return index + 1 < count ? index + 1 : bore_mirrored_before(index, count);
}

// A row of pixels with three values each, or with a fourth that is dropped.
typedef struct {
  const uint8_t *values;
  size_t width, bits;
  bool has_alpha, starts_blue;
} bore_colour_row;

BORE_DECLARE_KERNEL(void, bore_rgb_from_colours, (const bore_colour_row *row, uint8_t *rgb));

// Bilinear: each colour that a pixel lacks is the mean of its nearest pixels of that colour. Being
// symmetric, it shifts no edge.
BORE_DECLARE_KERNEL(void, bore_rgb_from_mosaic, (const bore_mosaic_row *row, uint8_t *rgb));

// ITU-R BT.601, with luma from 16 to 235. `places` says where the first Y, U and V lie within the
// four bytes of a pair of pixels.
BORE_DECLARE_KERNEL(void, bore_rgb_from_yuv,
                    (const uint8_t *pairs, const uint8_t places[3], size_t width, uint8_t *rgb));

#endif
