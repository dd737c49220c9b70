#include "report/picture.h"

#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/image/formats.h"

enum { LONGEST_SIDE = 2048, DOT = 3 };

// Green stands in for the grey of a colour image.
static unsigned grey_at(const bore_image *image, size_t x, size_t y) {
  return bore_row_value(bore_image_row(image, y), image->bits,
                        x * image->channels + (image->channels >= 3));
}

bool bore_picture_from(const bore_image *image, bore_arena *arena, bore_picture *picture) {
  const size_t shrink = (bore_max_size(image->width, image->height) - 1) / LONGEST_SIDE + 1;
  const size_t width = (image->width - 1) / shrink + 1, height = (image->height - 1) / shrink + 1;
  *picture = (bore_picture){bore_arena_take(arena, width * height, 3), width, height, shrink};
  if (!picture->pixels) return false;
  size_t darkest = UINT16_MAX, brightest = 0;
  for (size_t i = 0; i < width * height; i++) {
    const size_t grey = grey_at(image, i % width * shrink, i / width * shrink);
    darkest = bore_min_size(darkest, grey);
    brightest = bore_max_size(brightest, grey);
  }
  for (size_t i = 0; i < width * height; i++) {
    const size_t grey = grey_at(image, i % width * shrink, i / width * shrink);
    memset(picture->pixels + 3 * i, (int)(255 * (grey - darkest) / (brightest - darkest + 1)), 3);
  }
  return true;
}

void bore_picture_dot(const bore_picture *picture, bore_vec2 pixel, bore_ink ink) {
  const size_t side = picture->width > LONGEST_SIDE / 2 ? DOT + 1 : DOT - 1;
  const double left = (pixel.x + 0.5) / (double)picture->shrink + 0.5 - (double)side / 2;
  const double top = (pixel.y + 0.5) / (double)picture->shrink + 0.5 - (double)side / 2;
  if (!(left >= 0 && left + (double)side < (double)picture->width && top >= 0 &&
        top + (double)side < (double)picture->height))
    return;
  const unsigned long colour = strtoul(bore_ink_colour(ink) + 1, NULL, 16);
  const uint8_t channels[3] = {(uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour};
  for (size_t y = (size_t)top; y < (size_t)top + side; y++) {
    for (size_t x = (size_t)left; x < (size_t)left + side; x++) {
      memcpy(picture->pixels + 3 * (y * picture->width + x), channels, 3);
    }
  }
}

// RFC 4648, section 4.
static void write_base64(FILE *html, const uint8_t *bytes, size_t size) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t i = 0; i < size; i += 3) {
    const size_t count = bore_min_size(size - i, 3);
    uint32_t group = 0;
    for (size_t k = 0; k < count; k++) group |= (uint32_t)bytes[i + k] << (16 - 8 * k);
    for (size_t k = 0; k < 4; k++)
      fputc(k <= count ? digits[group >> (18 - 6 * k) & 63] : '=', html);
  }
}

bore_status bore_page_picture(bore_page *page, const bore_picture *picture, const char *caption,
                              bore_reason *reason) {
  char *bytes = NULL;
  size_t size = 0;
  const bore_output output = {
      .path = "a picture", .stream = open_memstream(&bytes, &size), .reason = reason};
  if (!output.stream) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  const bore_image image =
      bore_image_packed(picture->pixels, picture->width, picture->height, 3, 8);
  bore_status status = bore_jpeg.write(&output, &image);
  if (fclose(output.stream) != 0) status = bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  if (status == BORE_OK) {
    fputs("<p><b>", page->html);
    bore_page_text(page, caption);
    fputs("</b><br><img alt=\"\" style=\"width:100%\" src=\"data:image/jpeg;base64,", page->html);
    write_base64(page->html, (const uint8_t *)bytes, size);
    fputs("\"></p>\n", page->html);
  }
  free(bytes);
  return status;
}
