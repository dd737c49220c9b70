// Signatures of histograms of orientations (Tombari, Salti and Di Stefano, 2010).
#ifndef BORE_CLOUD_SHOT_H
#define BORE_CLOUD_SHOT_H

#include <boresight/cloud.h>

#include "cloud/surface.h"

// Writes a row of BORE_SHOT_SIZE values for each slot of the tree: of unit length, or all zeros for
// a point with fewer than five neighbours. The normals' signs matter.
bool bore_shot(bore_work *work, const bore_surface *surface, double radius_m, float *descriptors);

typedef struct {
  const bore_surface *surface;
  float radius_m;
  float *descriptors;
} bore_shot_job;

BORE_DECLARE_KERNEL(void, bore_shot_rows, (void *job, bore_chunk leaves));

#endif
