// PGM and PPM, as text (P2, P3) or binary (P5, P6). Values are not scaled by the header's maximum.
#include "io/image/formats.h"
#include "io/text/span.h"

// Skips space and comments. False if no number of a sensible size follows.
static bool take_number(const char **text, size_t *number) {
  const char *at = *text + strspn(*text, " \t\r\n\v\f");
  while (*at == '#') {
    at += strcspn(at, "\r\n");
    at += strspn(at, " \t\r\n\v\f");
  }
  const char *start = at;
  for (*number = 0; bore_is_digit(*at) && *number < 1000000000; at++) {
    *number = 10 * *number + (size_t)(*at - '0');
  }
  *text = at;
  return at > start && !bore_is_digit(*at);
}

static void set_value(const bore_image *image, size_t index, size_t value) {
  if (image->bits == 8) {
    ((uint8_t *)image->data)[index] = (uint8_t)value;
  } else {
    ((uint16_t *)image->data)[index] = (uint16_t)value;
  }
}

static bore_status read_text(const bore_input *input, const char *text, size_t largest,
                             const bore_image *image) {
  for (size_t i = 0; i < image->width * image->height * image->channels; i++) {
    size_t value = 0;
    if (!take_number(&text, &value) || value > largest) {
      return bore_refuse_damaged_image(input, "a value is missing or too large");
    }
    set_value(image, i, value);
  }
  return BORE_OK;
}

static bore_status read_binary(const bore_input *input, size_t start, const bore_image *image) {
  const size_t row_bytes = bore_image_row_bytes(image), size = row_bytes * image->height;
  const bore_status status = bore_expect_records(input, start, image->height, row_bytes, "rows");
  if (status != BORE_OK) return status;
  const uint8_t *bytes = (const uint8_t *)input->bytes + start;
  if (image->bits == 8) memcpy(bore_image_own_row(image, 0), bytes, size);
  for (size_t i = 0; image->bits == 16 && i < size / 2; i++) {
    set_value(image, i, (size_t)bytes[2 * i] << 8 | bytes[2 * i + 1]);
  }
  return BORE_OK;
}

static bore_status read_netpbm(const bore_input *input, bore_image_reading reading,
                               bore_image *image) {
  (void)reading;
  const char kind = input->bytes[1], *text = input->bytes + 2;
  size_t largest = 0;
  if (!take_number(&text, &image->width) || !take_number(&text, &image->height) ||
      !take_number(&text, &largest) || largest == 0 || largest > UINT16_MAX) {
    return bore_refuse_damaged_image(input, "its header lacks a size or the largest value");
  }
  image->channels = kind == '3' || kind == '6' ? 3 : 1;
  image->bits = largest > UINT8_MAX ? 16 : 8;
  const bore_status status = bore_image_allocate(input, 1, image);
  if (status != BORE_OK) return status;
  if (kind < '5') return read_text(input, text, largest, image);
  return read_binary(input, (size_t)(text + 1 - input->bytes), image);
}

static bore_status write_netpbm(const bore_output *output, const bore_image *image) {
  fprintf(output->stream, "P%d\n%zu %zu\n%d\n", image->channels == 1 ? 5 : 6, image->width,
          image->height, (1 << image->bits) - 1);
  for (size_t y = 0; y < image->height; y++) {
    const uint8_t *row = bore_image_row(image, y);
    if (image->bits == 8) fwrite(row, image->channels, image->width, output->stream);
    for (size_t i = 0; image->bits == 16 && i < image->width * image->channels; i++) {
      const unsigned value = bore_row_value(row, 16, i);
      putc_unlocked((int)(value >> 8), output->stream);
      putc_unlocked((int)(value & 0xFF), output->stream);
    }
  }
  return BORE_OK;
}

const bore_image_format bore_pgm = {"pgm", {".pgm"}, {"P2", "P5"}, 16,
                                    1,     1,        read_netpbm,  write_netpbm};
const bore_image_format bore_ppm = {"ppm", {".ppm"}, {"P3", "P6"}, 16,
                                    3,     3,        read_netpbm,  write_netpbm};
