// What each image format provides, and what their readers share.
#ifndef BORE_IO_IMAGE_FORMATS_H
#define BORE_IO_IMAGE_FORMATS_H

#include <boresight/pictures.h>

#include "image/image.h"
#include "io/file.h"

typedef struct {
  const char *name;
  const char *extensions[2];
  const char *signatures[2];  // A file starts with one of them.
  size_t most_bits, fewest_channels, most_channels;
  bore_status (*read)(const bore_input *input, bore_image_reading reading, bore_image *image);
  bore_status (*write)(const bore_output *output, const bore_image *image);
} bore_image_format;

extern const bore_image_format bore_png, bore_jpeg, bore_pgm, bore_ppm, bore_bmp;

// Whether the input's bytes start as one of these formats does.
bool bore_is_image(const bore_input *input);

// Decodes the input's bytes, and frees them.
bore_status bore_read_image_bytes(const bore_input *input, bore_image_reading reading,
                                  bore_image_data *data);

// Gives packed pixels to an image whose shape is set. Refuses a shape beyond the limits, or one
// that the file is too short for, as each of its bytes holds at most `most_pixels_per_byte`.
bore_status bore_image_allocate(const bore_input *input, size_t most_pixels_per_byte,
                                bore_image *image);

// A row of such an image.
static inline uint8_t *bore_image_own_row(const bore_image *image, size_t y) {
  return (uint8_t *)bore_image_row(image, y);
}

bore_status bore_refuse_damaged_image(const bore_input *input, const char *fault);

#endif
