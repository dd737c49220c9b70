#include <boresight/io.h>

#include "cloud/points.h"

static inline void widen(double *low, double *high, double value) {
  *low = value < *low ? value : *low;
  *high = value > *high ? value : *high;
}

bore_point_census bore_census_of(bore_points points) {
  bore_point_census census = {0};
  // Sums are taken from the first point, so that they keep their digits far from the origin.
  bore_vec3 first = {0};
  bore_vec3 sum = {0};
  for (size_t i = 0; i < points.count; i++) {
    const bore_vec3 p = bore_point_at(&points, i);
    if (!bore_is_finite(p)) continue;
    if (census.finite++ == 0) first = census.low = census.high = p;
    census.zeros += !bore_is_return(p);
    sum = bore_add(sum, bore_subtract(p, first));
    widen(&census.low.x, &census.high.x, p.x);
    widen(&census.low.y, &census.high.y, p.y);
    widen(&census.low.z, &census.high.z, p.z);
  }
  if (census.finite) census.centroid = bore_add(first, bore_scale(1 / (double)census.finite, sum));
  return census;
}
