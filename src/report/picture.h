// An image within a report, with dots drawn on it.
#ifndef BORE_REPORT_PICTURE_H
#define BORE_REPORT_PICTURE_H

#include <boresight/image.h>
#include <boresight/math.h>

#include "base/arena.h"
#include "report/page.h"

// Packed red, green and blue.
typedef struct {
  uint8_t *pixels;
  size_t width, height;
  size_t shrink;  // The side of a pixel, in those of the image.
} bore_picture;

// The image in grey, from its darkest to its brightest, at about the width of a page. False if out
// of memory.
bool bore_picture_from(const bore_image *image, bore_arena *arena, bore_picture *picture);

// At a pixel of the image. One outside it is left out.
void bore_picture_dot(const bore_picture *picture, bore_vec2 pixel, bore_ink ink);

bore_status bore_page_picture(bore_page *page, const bore_picture *picture, const char *caption,
                              bore_reason *reason);

#endif
