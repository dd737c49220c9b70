// Uncompressed BMP, as machine-vision cameras save it: with a palette, or with 24 or 32 bits.
#include "base/sizes.h"
#include "io/image/formats.h"

// Where the header's fields start.
enum {
  FILE_SIZE = 2,
  PIXELS_START = 10,
  INFO_SIZE = 14,
  WIDTH = 18,
  HEIGHT = 22,
  PLANES = 26,
  DEPTH = 28,
  COMPRESSION = 30,
  COLOUR_COUNT = 46,
  HEADER_END = 54,  // The masks of red, green and blue follow, if there are any.
};

enum { UNCOMPRESSED = 0, MASKED = 3 };

static uint32_t field_at(const uint8_t *bytes, size_t start) {
  const uint8_t *at = bytes + start;
  return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static void set_field(uint8_t *bytes, size_t start, size_t value) {
  for (size_t i = 0; i < 4; i++) bytes[start + i] = (uint8_t)(value >> 8 * i);
}

static size_t padded_row_bytes(size_t width, size_t depth) {
  return bore_round_up(width * depth, 32) / 8;
}

static bool has_plain_pixels(const uint8_t *bytes, size_t size, size_t depth) {
  if (field_at(bytes, INFO_SIZE) < HEADER_END - INFO_SIZE) return false;
  if (field_at(bytes, COMPRESSION) == MASKED) {
    return depth == 32 && size >= HEADER_END + 12 && field_at(bytes, HEADER_END) == 0xFF0000 &&
           field_at(bytes, HEADER_END + 4) == 0xFF00 && field_at(bytes, HEADER_END + 8) == 0xFF;
  }
  return field_at(bytes, COMPRESSION) == UNCOMPRESSED &&
         (depth == 1 || depth == 4 || depth == 8 || depth == 24 || depth == 32);
}

typedef struct {
  uint8_t colours[256][4];  // Blue, green, red and a filler.
  bool is_grey;
} palette;

static bore_status read_palette(const bore_input *input, size_t depth, palette *found) {
  const uint8_t *bytes = (const uint8_t *)input->bytes;
  const size_t start = (size_t)INFO_SIZE + field_at(bytes, INFO_SIZE);
  const size_t stated = field_at(bytes, COLOUR_COUNT), most = (size_t)1 << depth;
  const size_t count = stated ? bore_min_size(stated, most) : most;
  const bore_status status = bore_expect_records(input, start, count, 4, "colours");
  if (status != BORE_OK) return status;
  memcpy(found->colours, bytes + start, 4 * count);
  found->is_grey = true;
  for (size_t i = 0; i < count; i++) {
    const uint8_t *colour = found->colours[i];
    found->is_grey &= colour[0] == colour[1] && colour[1] == colour[2];
  }
  return BORE_OK;
}

static void read_row(const uint8_t *stored, size_t depth, const palette *colours,
                     const bore_image *image, uint8_t *row) {
  for (size_t x = 0; x < image->width; x++) {
    const uint8_t *colour = stored + x * depth / 8;
    if (depth <= 8) {
      colour = colours->colours[*colour >> (8 - depth - x * depth % 8) & ((1U << depth) - 1)];
    }
    for (size_t c = 0; c < image->channels; c++) *row++ = colour[2 - c];
  }
}

static bore_status read_bmp(const bore_input *input, bore_image_reading reading,
                            bore_image *image) {
  (void)reading;
  const uint8_t *bytes = (const uint8_t *)input->bytes;
  if (input->size < HEADER_END) return bore_refuse_damaged_image(input, "its header ends early");
  const size_t depth = field_at(bytes, DEPTH) & 0xFFFF, start = field_at(bytes, PIXELS_START);
  if (!has_plain_pixels(bytes, input->size, depth)) {
    return bore_refuse(input, 0, "this BMP is compressed, or of a rare kind; convert it to PNG");
  }
  palette colours = {0};
  bore_status status = depth <= 8 ? read_palette(input, depth, &colours) : BORE_OK;
  const int64_t height = (int32_t)field_at(bytes, HEIGHT);  // Negative if the top row comes first.
  *image = (bore_image){.width = field_at(bytes, WIDTH),
                        .height = (size_t)(height < 0 ? -height : height),
                        .channels = colours.is_grey ? 1 : 3,
                        .bits = 8};
  if (status == BORE_OK) status = bore_image_allocate(input, 8, image);
  const size_t row_bytes = padded_row_bytes(image->width, depth);
  if (status == BORE_OK)
    status = bore_expect_records(input, start, image->height, row_bytes, "rows");
  for (size_t y = 0; status == BORE_OK && y < image->height; y++) {
    read_row(bytes + start + y * row_bytes, depth, &colours, image,
             bore_image_own_row(image, height < 0 ? y : image->height - 1 - y));
  }
  return status;
}

static bore_status write_bmp(const bore_output *output, const bore_image *image) {
  const size_t channels = image->channels, row_bytes = padded_row_bytes(image->width, 8 * channels);
  uint8_t header[HEADER_END + 4 * 256] = {'B', 'M'};
  const size_t start = channels == 1 ? sizeof header : HEADER_END;
  set_field(header, FILE_SIZE, start + row_bytes * image->height);
  set_field(header, PIXELS_START, start);
  set_field(header, INFO_SIZE, HEADER_END - INFO_SIZE);
  set_field(header, WIDTH, image->width);
  set_field(header, HEIGHT, image->height);
  header[PLANES] = 1;
  header[DEPTH] = (uint8_t)(8 * channels);
  for (size_t grey = 0; grey < 256; grey++)
    set_field(header, HEADER_END + 4 * grey, grey * 0x10101);
  fwrite(header, 1, start, output->stream);

  for (size_t y = image->height; y-- > 0;) {
    const uint8_t *row = bore_image_row(image, y);
    for (size_t x = 0; x < image->width; x++) {
      for (size_t c = channels; c-- > 0;) putc_unlocked(row[x * channels + c], output->stream);
    }
    fwrite("\0\0\0", 1, row_bytes - image->width * channels, output->stream);
  }
  return BORE_OK;
}

const bore_image_format bore_bmp = {"bmp", {".bmp"}, {"BM"}, 8, 1, 3, read_bmp, write_bmp};
