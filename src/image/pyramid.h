// An image in grey, at its own size and at each half of that.
#ifndef BORE_IMAGE_PYRAMID_H
#define BORE_IMAGE_PYRAMID_H

#include <boresight/image.h>
#include <boresight/math.h>
#include <math.h>

#include "base/simd.h"
#include "base/work.h"

// Packed rows. A vector's worth of values may be read past the last.
typedef struct {
  uint16_t *values;
  int width, height;
  double scale;  // A pixel's side, in those of the full image.
} bore_plane;

enum { BORE_MOST_LEVELS = 12 };

typedef struct {
  bore_plane levels[BORE_MOST_LEVELS];
  int count;
} bore_pyramid;

// Halves while the shorter side stays at least `least_side`.
bool bore_pyramid_build(bore_work *work, const bore_image *image, int least_side,
                        bore_pyramid *pyramid);

BORE_DECLARE_KERNEL(void, bore_make_grey, (const bore_image *image, const bore_plane *grey));
BORE_DECLARE_KERNEL(void, bore_halve_plane, (const bore_plane *whole, const bore_plane *half));

static inline const uint16_t *bore_plane_row(const bore_plane *plane, int y) {
  return plane->values + (ptrdiff_t)y * plane->width;
}

static inline bore_vec2 bore_plane_from_image(const bore_plane *plane, bore_vec2 pixel) {
  return (bore_vec2){(pixel.x + 0.5) / plane->scale - 0.5, (pixel.y + 0.5) / plane->scale - 0.5};
}

static inline bore_vec2 bore_image_from_plane(const bore_plane *plane, bore_vec2 point) {
  return (bore_vec2){(point.x + 0.5) * plane->scale - 0.5, (point.y + 0.5) * plane->scale - 0.5};
}

// Bilinear, at a point in the plane's own pixels. NaN outside.
static inline float bore_plane_sample(const bore_plane *plane, bore_vec2 point) {
  if (!(point.x >= 0 && point.y >= 0 && point.x < plane->width - 1 &&
        point.y < plane->height - 1)) {
    return NAN;
  }
  const int x = (int)point.x, y = (int)point.y;
  const float right = (float)(point.x - x), down = (float)(point.y - y);
  const uint16_t *above = bore_plane_row(plane, y) + x, *below = above + plane->width;
  const float upper = (float)above[0] + right * (float)(above[1] - above[0]);
  const float lower = (float)below[0] + right * (float)(below[1] - below[0]);
  return upper + down * (lower - upper);
}

#endif
