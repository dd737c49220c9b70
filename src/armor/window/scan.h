// The Cauchy cost of a window at many yaws at once.
#ifndef BORE_ARMOR_WINDOW_SCAN_H
#define BORE_ARMOR_WINDOW_SCAN_H

#include "base/simd.h"

// With w = (cos yaw, sin yaw, 1), a corner lies (u.w, v.w) / (depth.w) Cauchy scales from its
// detection. The depth is about 1.
typedef struct {
  float u[3], v[3], depth[3];
} bore_corner_path;

typedef struct {
  bore_corner_path corners[4];
} bore_plate_path;

typedef struct {
  double first_rad, step_rad;  // A step is a fraction of a degree.
  size_t count;
} bore_yaw_grid;

// Writes a score for each yaw, and returns the least. `scores` is padded to BORE_MAX_LANES. A score
// rises with the cost, by about 1 for each doubling of the product of 1 + error^2.
BORE_DECLARE_KERNEL(float, bore_scan_window,
                    (const bore_plate_path *plates, size_t plate_count, bore_yaw_grid grid,
                     float *scores));

#endif
