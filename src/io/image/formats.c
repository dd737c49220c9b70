#include "io/image/formats.h"

#include "base/status.h"
#include "io/recording/topic/readers.h"

static const bore_image_format *const formats[] = {&bore_png, &bore_jpeg, &bore_pgm,
                                                   &bore_ppm, &bore_bmp,  NULL};

bore_status bore_refuse_damaged_image(const bore_input *input, const char *fault) {
  return bore_refuse(input, 0, "the image is damaged or cut short (%s); copy or export it again",
                     fault);
}

bore_status bore_image_allocate(const bore_input *input, size_t most_pixels_per_byte,
                                bore_image *image) {
  bore_reason fault;
  *image = bore_image_packed(input, image->width, image->height, image->channels, image->bits);
  if (bore_image_check(image, &fault) != BORE_OK) return bore_refuse(input, 0, "%s", fault.text);
  if (image->width * image->height / most_pixels_per_byte > input->size) {
    return bore_refuse_damaged_image(input, "its header promises more pixels than it can hold");
  }
  image->data = bore_arena_take(input->arena, image->height, bore_image_row_bytes(image));
  return image->data ? BORE_OK : BORE_NO_MEMORY;
}

static const bore_image_format *format_of_content(const bore_input *input) {
  for (size_t i = 0; formats[i / 2]; i++) {
    const char *signature = formats[i / 2]->signatures[i % 2];
    if (signature && strncmp(input->bytes, signature, strlen(signature)) == 0)
      return formats[i / 2];
  }
  return NULL;
}

static const bore_image_format *format_of_path(const char *path) {
  for (size_t i = 0; formats[i / 2]; i++) {
    const char *extension = formats[i / 2]->extensions[i % 2];
    if (extension && bore_path_ends_with(path, extension)) return formats[i / 2];
  }
  return NULL;
}

bool bore_is_image_path(const char *path) {
  return format_of_path(path);
}

bool bore_is_image(const bore_input *input) {
  return format_of_content(input);
}

bore_status bore_read_image_bytes(const bore_input *input, bore_image_reading reading,
                                  bore_image_data *data) {
  const bore_image_format *format = format_of_content(input);
  if (!format) {
    return bore_refuse(input, 0, "it is no PNG, JPEG, PGM, PPM or BMP image; convert it to PNG");
  }
  data->format = format->name;
  const bore_status status = format->read(input, reading, &data->image);
  bore_arena_free(&input->storage->file);
  return status;
}

bore_status bore_read_image(const char *path, bore_image_reading reading, bore_image_data *data,
                            bore_reason *reason) {
  *data = (bore_image_data){0};
  if (bore_is_recording(path)) return bore_read_topic_image(path, reading, data, reason);
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = bore_read_image_bytes(&input, reading, data);
  return bore_input_finish(&input, status, &data->storage);
}

bore_status bore_write_image(const char *path, const bore_image *image, bore_reason *reason) {
  bore_status status = bore_image_check(image, reason);
  if (status != BORE_OK) return status;
  const bore_image_format *format = format_of_path(path);
  if (!format) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%s: an image's name must end in .png, .jpg, .pgm, .ppm or .bmp", path);
  }
  if (image->bits > format->most_bits || image->channels < format->fewest_channels ||
      image->channels > format->most_channels) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%s: %s cannot hold %zu channel%s of %zu bits; end the name in .png", path,
                     format->name, image->channels, image->channels > 1 ? "s" : "", image->bits);
  }
  bore_output output;
  status = bore_output_open(&output, path, reason);
  return status == BORE_OK ? bore_output_finish(&output, format->write(&output, image)) : status;
}
