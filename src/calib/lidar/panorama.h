// A scan's returns sorted into rows of elevation and columns of azimuth, to find their neighbours.
#ifndef BORE_CALIB_LIDAR_PANORAMA_H
#define BORE_CALIB_LIDAR_PANORAMA_H

#include <math.h>

#include "base/simd.h"
#include "calib/lidar/sweep.h"

#define BORE_NEIGHBOUR_REACH_RAD 0.09  // Wider than any two rings lie apart.

typedef struct {
  int columns, rows;
  float cell_rad, lowest_rad;
  uint32_t *starts;
  float *azimuths, *elevations;  // With a vector's worth of zeros after the last.
  bore_return *returns;
} bore_panorama;

static inline int bore_panorama_column(const bore_panorama *view, float azimuth) {
  const int column = (int)((azimuth + (float)M_PI) / view->cell_rad);
  return column < view->columns ? column : view->columns - 1;
}

static inline int bore_panorama_row(const bore_panorama *view, float elevation) {
  return (int)((elevation - view->lowest_rad) / view->cell_rad);
}

// Sets the neighbours of a chunk of the panorama's returns.
BORE_DECLARE_KERNEL(void, bore_link_returns, (void *panorama, bore_chunk chunk));

#endif
