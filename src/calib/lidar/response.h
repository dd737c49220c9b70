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

// The contrast between a mark's two rays that counts as half an edge, near a pixel.
float bore_edge_threshold(const bore_edge_level *level, const bore_mark *mark, bore_vec2 pixel);

// From a mark's middle to its second ray, in the level's pixels: at least one.
static inline bore_vec2 bore_edge_reach(const bore_edge_level *level, const bore_mark *mark) {
  return bore_vec2_scale(fmax(mark->half_gap_px / level->grey.scale, 1), mark->across);
}

// NaN outside the image.
static inline float bore_edge_rise(const bore_plane *grey, bore_vec2 at, bore_vec2 reach) {
  return bore_plane_sample(grey, bore_vec2_add(at, 1, reach)) -
         bore_plane_sample(grey, bore_vec2_sub(at, reach));
}

// Up to about 1 on an edge, and 0 on average and outside the image. It levels off, so that a faint
// edge in an even place counts as much as a strong one, and more than any in foliage. Paint that is
// bright to the LiDAR must be bright in the image; an outline may have either sign.
static inline float bore_edge_response(bore_cue cue, float rise, float threshold) {
  const float square = rise * rise + threshold * threshold;
  if (!(square > 0)) return 0;
  return cue == BORE_CUE_DEPTH ? rise * rise / square - 0.15F : rise / sqrtf(square);
}

// Its derivative by the rise.
static inline float bore_edge_response_slope(bore_cue cue, float rise, float threshold) {
  const float inverse = 1 / (rise * rise + threshold * threshold);
  return threshold * threshold * inverse *
         (cue == BORE_CUE_DEPTH ? 2 * rise * inverse : sqrtf(inverse));
}

// All that a match is judged on.
typedef struct {
  const bore_camera *camera;
  const bore_edge_image *images;  // By scene.
  bore_marks marks;               // By patch.
  size_t patch_starts[BORE_PATCHES + 1];
} bore_evidence;

#endif
