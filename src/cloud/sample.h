// A fair share of a cloud, and the robust statistics that it gives cheaply.
#ifndef BORE_CLOUD_SAMPLE_H
#define BORE_CLOUD_SAMPLE_H

#include <boresight/cloud.h>

#include "base/work.h"

// Writes up to `most` returns, drawn from all over the cloud, and counts them.
size_t bore_sample_returns(const bore_points *points, size_t most, bore_vec3 *sample);

// Where the bulk of a cloud lies. Wild points do not move it.
typedef struct {
  bore_vec3 centre_m;  // The median of each coordinate.
  double radius_m;     // Three quarters of the points are this near. 0 if there are no returns.
} bore_bulk;

bore_bulk bore_bulk_of(const bore_points *points);

#endif
