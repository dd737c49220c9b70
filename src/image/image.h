// Reaching the pixels of a view.
#ifndef BORE_IMAGE_IMAGE_H
#define BORE_IMAGE_IMAGE_H

#include <boresight/image.h>
#include <string.h>

static inline size_t bore_image_row_bytes(const bore_image *image) {
  return image->width * image->channels * (image->bits / 8);
}

static inline const uint8_t *bore_image_row(const bore_image *image, size_t y) {
  return (const uint8_t *)image->data + (ptrdiff_t)y * image->row_stride;
}

// Value number `index` of a row, where each channel counts.
static inline unsigned bore_row_value(const uint8_t *row, size_t bits, size_t index) {
  if (bits == 8) return row[index];
  uint16_t value = 0;
  memcpy(&value, row + 2 * index, sizeof value);
  return value;
}

#endif
