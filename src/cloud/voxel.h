// Replaces the points in each voxel with their centroid.
#ifndef BORE_CLOUD_VOXEL_H
#define BORE_CLOUD_VOXEL_H

#include <boresight/cloud.h>

#include "base/work.h"
#include "cloud/block.h"

typedef struct {
  bore_entries centroids;  // The number of each is that of its points.
  size_t dropped;  // Points that are no returns, or lie over a million voxels from the bulk.
} bore_voxels;

bool bore_voxelize(bore_work *work, const bore_points *points, double voxel_m, bore_voxels *voxels);

#endif
