// Replaces the points in each voxel with their centroid.
#ifndef BORE_CLOUD_VOXEL_H
#define BORE_CLOUD_VOXEL_H

#include <boresight/cloud.h>

#include "base/work.h"
#include "cloud/block.h"
#include "cloud/grid.h"

typedef struct {
  bore_entries centroids;  // The number of each is that of its points.
  size_t dropped;          // Points that are no returns, or that the grid does not reach.
} bore_voxels;

bool bore_voxelize(bore_work *work, const bore_points *points, bore_grid grid, bore_voxels *voxels);

#endif
