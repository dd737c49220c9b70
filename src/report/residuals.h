// How large the residuals of points in space are, and where the large ones lie.
#ifndef BORE_REPORT_RESIDUALS_H
#define BORE_REPORT_RESIDUALS_H

#include "report/views.h"

typedef struct {
  const bore_vec3 *points;
  const float *distances_m;  // NaN for a point that has none.
  size_t count;
  const char *guide;      // What a distance is.
  const char *unmatched;  // What the points without one are.
} bore_residuals;

// A section with a histogram, and the points from three sides in the same colours.
void bore_page_residuals(bore_page *page, const bore_residuals *residuals, bore_bounds bounds,
                         bore_arena *arena);

#endif
