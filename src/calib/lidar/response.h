// How well an image shows the edge that a mark expects.
#ifndef BORE_CALIB_LIDAR_RESPONSE_H
#define BORE_CALIB_LIDAR_RESPONSE_H

#include "calib/lidar/marks.h"
#include "image/pyramid.h"
#include "math/vec2.h"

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

// A mark's threshold over the usual contrast. Rays that lie far apart differ more by chance.
static inline float bore_edge_gain(const bore_edge_level *level, const bore_mark *mark) {
  const float half = (float)(mark->half_gap_px / level->grey.scale);
  return 1.5F * (half > 1 ? sqrtf(half) : 1);
}

// The contrast between a mark's two rays that counts as half an edge, near a pixel.
float bore_edge_threshold(const bore_edge_level *level, const bore_mark *mark, bore_vec2 pixel);

// From a mark's middle to its second ray, in the level's pixels: at least one.
static inline bore_vec2 bore_edge_reach(const bore_edge_level *level, const bore_mark *mark) {
  return bore_vec2_scale(fmax(mark->half_gap_px / level->grey.scale, 1), mark->across);
}

// All that a match is judged on.
typedef struct {
  bore_simd simd;
  const bore_camera *camera;
  const bore_edge_image *images;  // By scene.
  bore_marks marks;               // By patch.
  size_t patch_starts[BORE_PATCHES + 1];
} bore_evidence;

#endif
