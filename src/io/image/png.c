// PNG, through libpng, which leaves by longjmp() when it fails.
#include <png.h>
#include <zlib.h>

#include "base/status.h"
#include "io/image/formats.h"

enum { MOST_PIXELS_PER_BYTE = 8 * 1032 };  // One bit each, deflated as far as can be.

static void leave(png_structp png, const char *message) {
  bore_fail(png_get_error_ptr(png), BORE_BAD_INPUT, "%s", message);
  png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message) {
  (void)png;
  (void)message;
}

static void use_native_byte_order(png_structp png) {
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
}

typedef struct {
  const bore_input *input;
  size_t taken;
} source;

static void take_bytes(png_structp png, png_bytep bytes, size_t count) {
  source *from = png_get_io_ptr(png);
  if (count > from->input->size - from->taken) png_error(png, "the file ends early");
  memcpy(bytes, from->input->bytes + from->taken, count);
  from->taken += count;
}

static bore_status decode(png_structp png, png_infop info, const bore_input *input,
                          bore_image *image) {
  // Text and colour profiles are of no use here, and may expand to gigabytes.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_read_info(png, info);
  png_set_expand(png);
  png_set_strip_alpha(png);
  use_native_byte_order(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  *image = (bore_image){.width = png_get_image_width(png, info),
                        .height = png_get_image_height(png, info),
                        .channels = png_get_channels(png, info),
                        .bits = png_get_bit_depth(png, info)};
  const bore_status status = bore_image_allocate(input, MOST_PIXELS_PER_BYTE, image);
  for (int pass = 0; status == BORE_OK && pass < passes; pass++) {
    for (size_t y = 0; y < image->height; y++)
      png_read_row(png, bore_image_own_row(image, y), NULL);
  }
  return status;
}

static bore_status try_to_decode(png_structp png, png_infop info, const bore_input *input,
                                 bore_image *image) {
  if (setjmp(png_jmpbuf(png)) == 0) return decode(png, info, input, image);
  const bore_reason *fault = png_get_error_ptr(png);
  if (strstr(fault->text, " memory")) return BORE_NO_MEMORY;  // It gives no codes.
  return bore_refuse_damaged_image(input, fault->text);
}

static bore_status read_png(const bore_input *input, bore_image_reading reading,
                            bore_image *image) {
  (void)reading;
  bore_reason fault;
  source from = {input, 0};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &fault, leave, ignore_warning);
  png_infop info = png_create_info_struct(png);
  png_set_read_fn(png, &from, take_bytes);
  const bore_status status = info ? try_to_decode(png, info, input, image) : BORE_NO_MEMORY;
  png_destroy_read_struct(&png, &info, NULL);
  return status;
}

// bore_output_finish() notices a stream that failed, and knows why.
static void put_bytes(png_structp png, png_bytep bytes, size_t count) {
  fwrite(bytes, 1, count, png_get_io_ptr(png));
}

static void encode(png_structp png, png_infop info, const bore_image *image) {
  static const int colours[] = {
      [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGB_ALPHA};
  png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, (int)image->bits,
               colours[image->channels], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_strategy(png, Z_RLE);  // In photographs, a search finds only false matches.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_write_info(png, info);
  use_native_byte_order(png);
  for (size_t y = 0; y < image->height; y++) png_write_row(png, bore_image_row(image, y));
  png_write_end(png, info);
}

static bool try_to_encode(png_structp png, png_infop info, const bore_image *image) {
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  encode(png, info, image);
  return true;
}

static bore_status write_png(const bore_output *output, const bore_image *image) {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, leave, ignore_warning);
  png_infop info = png_create_info_struct(png);
  png_set_write_fn(png, output->stream, put_bytes, NULL);
  const bool is_written = info && try_to_encode(png, info, image);
  png_destroy_write_struct(&png, &info);
  return is_written ? BORE_OK : BORE_NO_MEMORY;
}

const bore_image_format bore_png = {"png", {".png"}, {"\x89PNG"}, 16, 1, 4, read_png, write_png};
