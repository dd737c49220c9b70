// Plain loops, which the compiler makes vectors of.
#include "image/pyramid.h"
#include "base/lanes.h"
#include "image/image.h"

// Red and blue weigh the same, so that their order does not matter.
BORE_INLINE void grey_row(const uint8_t *restrict row, size_t bits, size_t channels, size_t width,
                          uint16_t *restrict grey) {
  const size_t step = channels > 1;
  for (size_t x = 0; x < width; x++) {
    const unsigned sum = bore_row_value(row, bits, channels * x) +
                         2 * bore_row_value(row, bits, channels * x + step) +
                         bore_row_value(row, bits, channels * x + 2 * step);
    grey[x] = (uint16_t)(bits == 8 ? sum << 6 : sum >> 2);
  }
}

BORE_INLINE void grey_rows(const bore_image *image, size_t bits, const bore_plane *grey) {
  for (size_t y = 0; y < image->height; y++) {
    const uint8_t *row = bore_image_row(image, y);
    uint16_t *out = grey->values + y * image->width;
    if (image->channels == 1) grey_row(row, bits, 1, image->width, out);
    if (image->channels == 3) grey_row(row, bits, 3, image->width, out);
    if (image->channels == 4) grey_row(row, bits, 4, image->width, out);
  }
}

void BORE_DEFINE_KERNEL(bore_make_grey)(const bore_image *image, const bore_plane *grey) {
  if (image->bits == 8) {
    grey_rows(image, 8, grey);
  } else {
    grey_rows(image, 16, grey);
  }
}

void BORE_DEFINE_KERNEL(bore_halve_plane)(const bore_plane *whole, const bore_plane *half) {
  const size_t width = (size_t)half->width;
  for (int y = 0; y < half->height; y++) {
    const uint16_t *restrict above = bore_plane_row(whole, 2 * y);
    const uint16_t *restrict below = above + whole->width;
    uint16_t *restrict out = half->values + (size_t)y * width;
    for (size_t x = 0; x < width; x++) {
      uint32_t upper = 0, lower = 0;  // Two neighbours each.
      memcpy(&upper, above + 2 * x, sizeof upper);
      memcpy(&lower, below + 2 * x, sizeof lower);
      out[x] =
          (uint16_t)(((upper >> 16) + (upper & 0xFFFF) + (lower >> 16) + (lower & 0xFFFF) + 2) / 4);
    }
  }
}
