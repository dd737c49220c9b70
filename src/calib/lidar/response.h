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

// A mark's threshold over the usual contrast is this, times the root of its reach: rays that lie
// far apart differ more by chance.
#define BORE_EDGE_GAIN 1.5F

// From a mark's middle to its second ray, in the level's pixels.
static inline double bore_edge_reach(const bore_edge_level *level, const bore_mark *mark) {
  return fmax(mark->half_gap_px / level->grey.scale, 1);
}

// All that a match is judged on.
typedef struct {
  bore_simd simd;
  const bore_camera *camera;
  const bore_edge_image *images;  // By scene.
  size_t scene_count;
  bore_marks marks;  // By patch, and then by scene.
  size_t patch_starts[BORE_PATCHES + 1];
} bore_evidence;

#endif
