// JPEG, through libjpeg, which must be left by longjmp() when it fails.
#include <setjmp.h>
#include <stdio.h>

// These need stdio.h, and the second needs the first.
#include <jpeglib.h>

#include <jerror.h>

#include "io/image/formats.h"

enum { MOST_PIXELS_PER_BYTE = 8 * 64, QUALITY = 95 };  // A block takes a bit at least.

typedef struct {
  struct jpeg_error_mgr manager;
  struct jpeg_progress_mgr progress;
  jmp_buf way_out;
  char text[JMSG_LENGTH_MAX];
} failure;

static void leave(j_common_ptr codec) {
  failure *own = (failure *)codec->err;
  own->manager.format_message(codec, own->text);
  longjmp(own->way_out, 1);
}

// libjpeg only warns when it invents pixels. Webcams' stray bytes between markers do no harm.
static void judge_message(j_common_ptr codec, int level) {
  const int code = codec->err->msg_code;
  const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                           code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !is_harmless) leave(codec);
}

// Each scan of a progressive file goes over all pixels, however few bytes it has. Ten are usual.
static void limit_scans(j_common_ptr codec) {
  enum { MOST_SCANS = 100 };
  if (((j_decompress_ptr)codec)->input_scan_number <= MOST_SCANS) return;
  failure *own = (failure *)codec->err;
  snprintf(own->text, sizeof own->text, "it has over %d scans", MOST_SCANS);
  longjmp(own->way_out, 1);
}

static struct jpeg_error_mgr *watch(failure *own) {
  jpeg_std_error(&own->manager);
  own->manager.error_exit = leave;
  own->manager.emit_message = judge_message;
  return &own->manager;
}

static bore_status decode(j_decompress_ptr codec, const bore_input *input,
                          bore_image_reading reading, bore_image *image) {
  jpeg_create_decompress(codec);
  codec->progress = &((failure *)codec->err)->progress;
  codec->progress->progress_monitor = limit_scans;
  jpeg_mem_src(codec, (const unsigned char *)input->bytes, input->size);
  jpeg_read_header(codec, TRUE);
  if (codec->num_components != 1 && codec->num_components != 3) {
    return bore_refuse(input, 0, "its colours are CMYK; save it as RGB or grey");
  }
  const bool is_grey = codec->num_components == 1 ||
                       (reading == BORE_READ_FOR_GREY && codec->jpeg_color_space == JCS_YCbCr);
  codec->out_color_space = is_grey ? JCS_GRAYSCALE : JCS_RGB;
  *image = bore_image_packed(NULL, codec->image_width, codec->image_height, is_grey ? 1 : 3, 8);
  const bore_status status = bore_image_allocate(input, MOST_PIXELS_PER_BYTE, image);
  if (status != BORE_OK) return status;
  jpeg_start_decompress(codec);
  while (codec->output_scanline < codec->output_height) {
    JSAMPROW row = bore_image_own_row(image, codec->output_scanline);
    jpeg_read_scanlines(codec, &row, 1);
  }
  return BORE_OK;
}

static bore_status try_to_decode(j_decompress_ptr codec, const bore_input *input,
                                 bore_image_reading reading, bore_image *image) {
  if (setjmp(((failure *)codec->err)->way_out) == 0) return decode(codec, input, reading, image);
  if (codec->err->msg_code == JERR_OUT_OF_MEMORY) return BORE_NO_MEMORY;
  return bore_refuse_damaged_image(input, ((failure *)codec->err)->text);
}

static bore_status read_jpeg(const bore_input *input, bore_image_reading reading,
                             bore_image *image) {
  failure own;
  struct jpeg_decompress_struct codec = {.err = watch(&own)};
  const bore_status status = try_to_decode(&codec, input, reading, image);
  jpeg_destroy_decompress(&codec);
  return status;
}

static void encode(j_compress_ptr codec, FILE *stream, const bore_image *image) {
  jpeg_create_compress(codec);
  jpeg_stdio_dest(codec, stream);
  codec->image_width = (JDIMENSION)image->width;
  codec->image_height = (JDIMENSION)image->height;
  codec->input_components = (int)image->channels;
  codec->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(codec);
  jpeg_set_quality(codec, QUALITY, TRUE);
  jpeg_start_compress(codec, TRUE);
  for (size_t y = 0; y < image->height; y++) {
    JSAMPROW row = bore_image_own_row(image, y);  // It is only read.
    jpeg_write_scanlines(codec, &row, 1);
  }
  jpeg_finish_compress(codec);
}

static bool try_to_encode(j_compress_ptr codec, FILE *stream, const bore_image *image) {
  if (setjmp(((failure *)codec->err)->way_out) != 0) return false;
  encode(codec, stream, image);
  return true;
}

static bore_status write_jpeg(const bore_output *output, const bore_image *image) {
  failure own;
  struct jpeg_compress_struct codec = {.err = watch(&own)};
  const bool is_written = try_to_encode(&codec, output->stream, image);
  jpeg_destroy_compress(&codec);
  if (is_written) return BORE_OK;
  if (own.manager.msg_code == JERR_OUT_OF_MEMORY) return BORE_NO_MEMORY;
  return bore_system_failure(output->reason, "write", output->path);
}

const bore_image_format bore_jpeg = {"jpeg", {".jpg", ".jpeg"}, {"\xFF\xD8\xFF"}, 8, 1,
                                     3,      read_jpeg,         write_jpeg};
