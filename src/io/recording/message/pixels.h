// ROS's encodings of pixels, and turning each into grey or into red, green and blue.
#ifndef BORE_IO_RECORDING_MESSAGE_PIXELS_H
#define BORE_IO_RECORDING_MESSAGE_PIXELS_H

#include <boresight/image.h>

typedef struct bore_encoding bore_encoding;

// Rows as they were recorded, but in the machine's byte order.
typedef struct {
  const bore_encoding *encoding;
  const uint8_t *bytes;
  size_t step;
} bore_raw_pixels;

struct bore_encoding {
  const char *name;
  size_t value_bytes, values;  // Of each pixel, as recorded.
  size_t channels, bits;       // Of the result.

  // Where red, green and blue lie within a pixel. For a mosaic, the column and the row of the first
  // red pixel. For YUV, where Y, U and V lie within a pair of pixels.
  uint8_t places[3];

  // Fills in the pixels of an image of the same size, and returns how many it could not hold.
  size_t (*convert)(const bore_raw_pixels *raw, const bore_image *image);
};

// NULL if there is none of this name.
const bore_encoding *bore_encoding_named(const char *name);

// The name for an image's own channels and bits, or NULL.
const char *bore_encoding_of(const bore_image *image);

bool bore_is_mosaic(const bore_encoding *encoding);

// The fewest bytes that a row of this width takes.
size_t bore_encoded_row_bytes(const bore_encoding *encoding, size_t width);

// 0, which means no reading, also for a depth that 16 bits cannot hold. `beyond` counts those.
uint16_t bore_depth_in_mm(float depth_m, size_t *beyond);

#endif
