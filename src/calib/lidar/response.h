// How well an image shows the edge that a mark expects.
#ifndef BORE_CALIB_LIDAR_RESPONSE_H
#define BORE_CALIB_LIDAR_RESPONSE_H

#include "calib/lidar/marks.h"
#include "image/pyramid.h"

enum { BORE_EDGE_LEVELS = 3 };  // The first is the coarsest.

// An image at one size, and the contrast that is usual around each place in it.
typedef struct {
  bore_plane grey, contrast;
  float least_contrast;
} bore_edge_level;

typedef struct {
  bore_edge_level levels[BORE_EDGE_LEVELS];
} bore_edge_image;

bool bore_edge_image_build(bore_work *work, const bore_image *image, double focal_px,
                           bore_edge_image *edges);

// The contrast between a mark's two rays that counts as half an edge, near a pixel.
float bore_edge_threshold(const bore_edge_level *level, const bore_mark *mark, bore_vec2 pixel);

// Up to about 1 on an edge, and 0 on average and outside the image. It levels off, so that a faint
// edge in an even place counts as much as a strong one, and more than any in foliage. Paint that is
// bright to the LiDAR must be bright in the image; an outline may have either sign.
static inline float bore_edge_response(const bore_edge_level *level, const bore_mark *mark,
                                       bore_vec2 pixel, float threshold) {
  const bore_plane *grey = &level->grey;
  const bore_vec2 at = bore_plane_from_image(grey, pixel);
  const double half = mark->half_gap_px > grey->scale ? mark->half_gap_px / grey->scale : 1;
  const bore_vec2 step = {half * mark->across.x, half * mark->across.y};
  const float rise = bore_plane_sample(grey, (bore_vec2){at.x + step.x, at.y + step.y}) -
                     bore_plane_sample(grey, (bore_vec2){at.x - step.x, at.y - step.y});
  const float square = rise * rise + threshold * threshold;
  if (!(square > 0)) return 0;
  return mark->cue == BORE_CUE_DEPTH ? rise * rise / square - 0.15F : rise / sqrtf(square);
}

// All that a match is judged on.
typedef struct {
  const bore_camera *camera;
  const bore_edge_image *images;  // By scene.
  bore_marks marks;               // By patch.
  size_t patch_starts[BORE_PATCHES + 1];
} bore_evidence;

#endif
