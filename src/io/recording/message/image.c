// Decoding Image and CompressedImage.
#include "io/image/formats.h"
#include "io/recording/message/pixels.h"
#include "io/recording/message/wire.h"

// Before a compressedDepth's PNG stand a number for its kind, and two floats.
enum { DEPTH_HEADER_BYTES = 12 };

static void warn_of_far_depths(const bore_input *input, size_t beyond) {
  if (beyond == 0) return;
  bore_add_warning(&input->storage->warning, "%s: %zu depths beyond 65.535 m count as no reading",
                   input->path, beyond);
}

static bore_status convert(const bore_input *input, const bore_raw_pixels *raw, bore_image *image) {
  image->channels = raw->encoding->channels;
  image->bits = raw->encoding->bits;
  const bore_status status = bore_image_allocate(input, SIZE_MAX, image);
  if (status == BORE_OK) warn_of_far_depths(input, raw->encoding->convert(raw, image));
  return status;
}

// A copy among the input's file bytes, with a zero after it. NULL if out of memory.
static char *copy_bytes(const bore_input *input, bore_bytes bytes) {
  char *copy = BORE_NEW(&input->storage->file, char, bytes.size + 1);
  if (!copy) return NULL;
  copy[bytes.size] = '\0';
  return memcpy(copy, bytes.at, bytes.size);
}

static bore_status decode_raw(bore_wire *wire, const bore_input *input, bore_image_data *data) {
  char name[BORE_FRAME_BYTES];
  bore_image *image = &data->image;
  image->height = bore_wire_whole(wire);
  image->width = bore_wire_whole(wire);
  bore_wire_text(wire, name);
  const bool is_big_endian = bore_wire_byte(wire);
  bore_raw_pixels raw = {bore_encoding_named(name), NULL, bore_wire_whole(wire)};
  const bore_bytes bytes = bore_wire_bytes(wire);
  const bore_status status = bore_wire_close(wire);
  if (status != BORE_OK) return status;
  if (!raw.encoding) {
    return bore_wire_refuse(wire,
                            "the encoding \"%s\" is not supported; record it as mono, rgb, bgr, "
                            "Bayer, yuv422, 16UC1 or 32FC1",
                            name);
  }
  const size_t row_bytes = bore_encoded_row_bytes(raw.encoding, image->width);
  if (raw.step < row_bytes || raw.step * image->height > bytes.size) {
    return bore_wire_refuse(wire, "%zu bytes in rows of %zu are too few for %zu x %zu pixels of %s",
                            bytes.size, raw.step, image->width, image->height, name);
  }
  raw.bytes = (const uint8_t *)bytes.at;
  const size_t size = raw.encoding->value_bytes;
  if (is_big_endian && size > 1 && row_bytes > 0) {
    char *turned = copy_bytes(input, bytes);
    if (!turned) return BORE_NO_MEMORY;
    for (size_t y = 0; y < image->height; y++) {
      bore_swap_bytes(turned + y * raw.step, row_bytes / size, size);
    }
    raw.bytes = (const uint8_t *)turned;
  }
  data->format = raw.encoding->name;
  return convert(input, &raw, image);
}

// Depth in metres is stored as the whole number a / depth + b.
static void invert_depths(const bore_input *input, const char *header, const bore_image *image) {
  float terms[2];
  memcpy(terms, header + DEPTH_HEADER_BYTES - sizeof terms, sizeof terms);
  size_t beyond = 0;
  for (size_t y = 0; y < image->height; y++) {
    uint8_t *row = bore_image_own_row(image, y);
    for (size_t x = 0; x < image->width; x++) {
      const float stored = (float)bore_row_value(row, 16, x);
      const uint16_t mm =
          stored > 0 ? bore_depth_in_mm(terms[0] / (stored - terms[1]), &beyond) : 0;
      memcpy(row + x * sizeof mm, &mm, sizeof mm);
    }
  }
  warn_of_far_depths(input, beyond);
}

// The format is "jpeg" or "png", or as "rgb8; jpeg compressed bgr8" or "32FC1; compressedDepth".
static bore_status decode_file(bore_wire *wire, bore_input *input, bore_image_reading reading,
                               bore_image_data *data) {
  char format[BORE_FRAME_BYTES];
  bore_wire_text(wire, format);
  bore_bytes file = bore_wire_bytes(wire);
  bore_status status = bore_wire_close(wire);
  if (status != BORE_OK) return status;
  const bool is_depth = strstr(format, "compressedDepth");
  const bore_bytes header = bore_take_bytes(&file, is_depth ? DEPTH_HEADER_BYTES : 0);
  input->bytes = copy_bytes(input, file);
  input->size = file.size;
  if (!input->bytes) return BORE_NO_MEMORY;
  if (!bore_is_image(input)) {
    return bore_wire_refuse(wire, "\"%s\" holds no PNG or JPEG; record the images as one", format);
  }
  status = bore_read_image_bytes(input, reading, data);
  bore_image *image = &data->image;
  if (status != BORE_OK || image->channels != 1) return status;

  format[strcspn(format, ";")] = '\0';
  if (is_depth && image->bits == 16 && strcmp(format, "32FC1") == 0) {
    invert_depths(input, header.at, image);
  }
  const bore_raw_pixels raw = {bore_encoding_named(format), image->data, (size_t)image->row_stride};
  if (!raw.encoding || !bore_is_mosaic(raw.encoding) || raw.encoding->bits != image->bits) {
    return BORE_OK;
  }
  return convert(input, &raw, image);
}

bore_status bore_decode_image(const bore_message *message, bore_image_reading reading,
                              bore_image_data *data, bore_reason *reason) {
  *data = (bore_image_data){0};
  bore_wire wire;
  bore_header header;
  bore_status status = bore_wire_open(&wire, message, BORE_MESSAGE_IMAGE, &header, reason);
  if (status != BORE_OK) return status;
  const bore_reason name = bore_name_of_message(message);
  bore_input input;
  status = bore_input_start(&input, name.text, reason);
  if (status == BORE_OK) {
    status = message->topic->layout->has & BORE_HAS_IMAGE_FILE
                 ? decode_file(&wire, &input, reading, data)
                 : decode_raw(&wire, &input, data);
  }
  if (status != BORE_OK) *data = (bore_image_data){0};
  return bore_input_finish(&input, status, &data->storage);
}
