// Fast point feature histograms (Rusu, Blodow and Beetz, 2009).
#ifndef BORE_CLOUD_FPFH_H
#define BORE_CLOUD_FPFH_H

#include <boresight/cloud.h>

#include "cloud/surface.h"

// Writes a row of BORE_FPFH_SIZE values for each slot of the tree. The normals' signs matter.
bool bore_fpfh(bore_work *work, const bore_surface *surface, double radius_m, float *descriptors);

typedef struct {
  const bore_surface *surface;
  float square_radius;
  float *simple;  // Each point's histograms over its own neighbours.
  float *descriptors;
} bore_fpfh_job;

BORE_DECLARE_KERNEL(void, bore_fpfh_count, (void *job, bore_chunk leaves));
BORE_DECLARE_KERNEL(void, bore_fpfh_blend, (void *job, bore_chunk leaves));

#endif
