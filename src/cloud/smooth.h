// Thins the sheets that voxel centroids form. Noise spreads a wall over several layers of voxels,
// and a voxel that caught one stray point would count as much as one that caught a hundred. Then
// normals are poor, and two thick sheets hardly resist being pushed through each other.
#ifndef BORE_CLOUD_SMOOTH_H
#define BORE_CLOUD_SMOOTH_H

#include "cloud/tree.h"

// Moves each centroid to the mean of those around it, weighted by the points that they stand for.
// `centroids` are those of cloud/voxel.h, from which the tree was built; both are updated.
void bore_smooth(const bore_work *work, bore_entries centroids, double voxel_m, bore_tree *tree);

static inline float bore_smooth_radius_m(double voxel_m) {
  return (float)(1.5 * voxel_m);
}

typedef struct {
  const bore_tree *tree;
  float radius_m;
  bore_entry *smoothed;
} bore_smooth_job;

BORE_DECLARE_KERNEL(void, bore_smooth_leaves, (void *job, bore_chunk leaves));

#endif
