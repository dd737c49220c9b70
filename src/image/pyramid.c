#include "image/pyramid.h"

#include <string.h>

static bool create_plane(bore_arena *arena, int width, int height, double scale,
                         bore_plane *plane) {
  const size_t count = (size_t)width * (size_t)height;
  *plane =
      (bore_plane){BORE_NEW(arena, uint16_t, count + 2 * BORE_MAX_LANES), width, height, scale};
  if (plane->values) memset(plane->values + count, 0, sizeof(uint16_t[2 * BORE_MAX_LANES]));
  return plane->values;
}

bool bore_pyramid_build(bore_work *work, const bore_image *image, int least_side,
                        bore_pyramid *pyramid) {
  bore_plane *last = pyramid->levels;
  if (!create_plane(work->arena, (int)image->width, (int)image->height, 1, last)) return false;
  BORE_KERNEL(work->simd, bore_make_grey)(image, last);
  for (pyramid->count = 1; pyramid->count < BORE_MOST_LEVELS; pyramid->count++, last++) {
    const int width = last->width / 2, height = last->height / 2;
    if (width < least_side || height < least_side) break;
    if (!create_plane(work->arena, width, height, 2 * last->scale, last + 1)) return false;
    BORE_KERNEL(work->simd, bore_halve_plane)(last, last + 1);
  }
  return true;
}
