// Reading the caller's points.
#ifndef BORE_CLOUD_POINTS_H
#define BORE_CLOUD_POINTS_H

#include <boresight/cloud.h>
#include <string.h>

#include "math/vec3.h"

static inline double bore_coordinate_at(const char *bytes, bore_precision precision) {
  if (precision == BORE_FLOAT32) {
    float narrow;
    memcpy(&narrow, bytes, sizeof narrow);
    return narrow;
  }
  double wide;
  memcpy(&wide, bytes, sizeof wide);
  return wide;
}

static inline bore_vec3 bore_point_at(const bore_points *points, size_t index) {
  const char *x = (const char *)points->data + (ptrdiff_t)index * points->point_stride;
  return (bore_vec3){bore_coordinate_at(x, points->precision),
                     bore_coordinate_at(x + points->axis_stride, points->precision),
                     bore_coordinate_at(x + 2 * points->axis_stride, points->precision)};
}

// Whether a scan's point is a measurement, and not a mark for a ray with no return.
static inline bool bore_is_return(bore_vec3 point) {
  const double size = fabs(point.x) + fabs(point.y) + fabs(point.z);
  return size > 0 && size < INFINITY;
}

// Some sensors mark a ray with no return by a huge number, and such marks may be most of a scan.
static inline bool bore_is_measured(bore_vec3 point) {
  const double size = fabs(point.x) + fabs(point.y) + fabs(point.z);
  return (size > 0) & (size < 1e15);
}

// An order for breaking ties that does not depend on the rows: by x, then y, then z.
static inline bool bore_is_before(bore_vec3 a, bore_vec3 b) {
  if (a.x != b.x) return a.x < b.x;
  return a.y != b.y ? a.y < b.y : a.z < b.z;
}

// Refuses a view with no data, or with more points than 32-bit indices can count.
bore_status bore_check_points(const bore_points *points, const char *name, bore_reason *reason);

// Refuses a length whose powers single precision cannot hold.
bore_status bore_check_length(double length_m, const char *name, bore_reason *reason);

#endif
