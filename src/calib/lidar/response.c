#include "calib/lidar/response.h"

#include <stdlib.h>

static const double COARSEST_RAD = 0.005;  // The most that a pixel of the first level spans.
enum { BLOCK = 8 };                        // Pixels of a level to one of its contrast.

// The mean of the steps between pixels two apart, over a block and half of each neighbour.
static uint16_t block_contrast(const bore_plane *grey, int column, int row) {
  const int left = column > 0 ? BLOCK * column - BLOCK / 2 : 0;
  const int top = row > 0 ? BLOCK * row - BLOCK / 2 : 0;
  uint32_t sum = 0, count = 0;
  for (int y = top; y < top + 2 * BLOCK && y + 2 < grey->height; y += 2) {
    const uint16_t *here = bore_plane_row(grey, y), *below = bore_plane_row(grey, y + 2);
    for (int x = left; x < left + 2 * BLOCK && x + 2 < grey->width; x += 2) {
      sum += (uint32_t)(abs(here[x + 2] - here[x]) + abs(below[x] - here[x]));
      count += 2;
    }
  }
  return (uint16_t)(count ? sum / count : 0);
}

static bool measure_contrast(bore_arena *arena, bore_edge_level *level) {
  const bore_plane *grey = &level->grey;
  const int columns = grey->width / BLOCK + 2, rows = grey->height / BLOCK + 2;
  uint16_t *values = BORE_NEW(arena, uint16_t, (size_t)columns * (size_t)rows);
  if (!values) return false;
  level->contrast = (bore_plane){values, columns, rows, BLOCK * grey->scale};
  double sum = 0;
  for (int i = 0; i < columns * rows; i++) {
    values[i] = block_contrast(grey, i % columns, i / columns);
    sum += values[i];
  }
  level->least_contrast = (float)(1 + 0.5 * sum / (columns * rows));
  return true;
}

bool bore_edge_image_build(bore_work *work, const bore_image *image, double focal_px,
                           bore_edge_image *edges) {
  bore_pyramid pyramid;
  if (!bore_pyramid_build(work, image, 32, &pyramid)) return false;
  int coarsest = pyramid.count - 1;
  while (coarsest > 0 && pyramid.levels[coarsest].scale > COARSEST_RAD * focal_px) coarsest--;
  for (int i = 0; i < BORE_EDGE_LEVELS; i++) {
    edges->levels[i].grey = pyramid.levels[coarsest > i ? coarsest - i : 0];
    if (!measure_contrast(work->arena, &edges->levels[i])) return false;
  }
  return true;
}
