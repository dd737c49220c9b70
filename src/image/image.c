#include "image/image.h"

#include "base/sizes.h"
#include "base/status.h"

bore_image bore_image_packed(const void *data, size_t width, size_t height, size_t channels,
                             size_t bits) {
  bore_image image = {data, width, height, channels, bits, 0};
  image.row_stride = (ptrdiff_t)bore_image_row_bytes(&image);
  return image;
}

bore_status bore_image_check(const bore_image *image, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  if (!image || !image->data || image->width == 0 || image->height == 0) {
    return bore_fail(reason, BORE_BAD_INPUT, "the image has no pixels");
  }
  if (bore_max_size(image->width, image->height) > BORE_MAX_IMAGE_SIDE ||
      image->width * image->height > BORE_MAX_IMAGE_PIXELS) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the image has %zux%zu pixels, and the limits are %d a side and %d million "
                     "in all; scale it down",
                     image->width, image->height, BORE_MAX_IMAGE_SIDE,
                     BORE_MAX_IMAGE_PIXELS / 1000000);
  }
  const bool has_known_channels =
      image->channels == 1 || image->channels == 3 || image->channels == 4;
  if (!has_known_channels || (image->bits != 8 && image->bits != 16)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the image has %zu channels of %zu bits; give 1, 3 or 4 of 8 or 16 bits",
                     image->channels, image->bits);
  }
  const size_t row_bytes = bore_image_row_bytes(image);
  if (image->row_stride < (ptrdiff_t)row_bytes && image->row_stride > -(ptrdiff_t)row_bytes) {
    return bore_fail(reason, BORE_BAD_INPUT, "the image's rows are %td bytes apart, but %zu long",
                     image->row_stride, row_bytes);
  }
  return BORE_OK;
}
