// The flat things in a scan that stand free and have about the size of a board.
#ifndef BORE_CALIB_LIDAR_PANELS_H
#define BORE_CALIB_LIDAR_PANELS_H

#include "calib/lidar/sweep.h"

enum { BORE_MOST_PANELS = 8, BORE_MOST_RIMS = 160 };

// The points p with slope . p = 1. Inverse range is linear in the slope, so noise along the rays
// leaves its fit unbiased at any angle.
typedef struct {
  bore_vec3 slope;
  bore_mat3 information;  // Of the slope, for a noise of 1 m.
  double noise_m;
} bore_ranged_plane;

// The outline passes between a ray that hit and one that missed.
typedef struct {
  bore_vec3 middle_m;
  bore_vec3 step_m;  // From the first to the second, in the plane.
} bore_rim;

typedef struct {
  bore_ranged_plane plane;
  size_t points;
  bore_pose lidar_from_panel;  // At the middle of the least rectangle: x is long, and z faces away.
  double likeness;             // Of that rectangle to the board's, up to 1.
  size_t rim_count;
  bore_rim rims[BORE_MOST_RIMS];
} bore_panel;

typedef struct {
  size_t count;
  bore_panel panels[BORE_MOST_PANELS];
} bore_panels;

// `size_m` is that of the printed pattern, with the longer side first.
bool bore_find_panels(bore_work *work, const bore_points *points, bore_vec2 size_m,
                      bore_panels *found);

#endif
