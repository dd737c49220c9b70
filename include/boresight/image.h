/// Images.
#ifndef BORESIGHT_IMAGE_H
#define BORESIGHT_IMAGE_H

#include <boresight/base.h>

BORE_BEGIN_API

enum { BORE_MAX_IMAGE_SIDE = 1 << 15, BORE_MAX_IMAGE_PIXELS = 1 << 28 };

/// A view of the caller's pixels, at any alignment. Nothing is copied or kept. Within a row the
/// pixels are packed, and so are the channels of a pixel.
typedef struct {
  const void *data;  ///< The top left pixel.
  size_t width, height;
  size_t channels;       ///< 1 for grey, or 3 for red, green and blue. A fourth is alpha.
  size_t bits;           ///< Of a channel: 8, or 16 in the machine's byte order.
  ptrdiff_t row_stride;  ///< In bytes.
} bore_image;

/// A view of rows with no padding between them.
bore_image bore_image_packed(const void *data, size_t width, size_t height, size_t channels,
                             size_t bits);

bore_status bore_image_check(const bore_image *image, bore_reason *reason);

BORE_END_API

#endif
