// Chooses voxel sizes from the data.
#ifndef BORE_CLOUD_RESOLUTION_H
#define BORE_CLOUD_RESOLUTION_H

#include <boresight/cloud.h>

#include "base/work.h"

// How many voxels a cloud fills at one size. As surfaces fill four times as many at half the size,
// that gives the size for any other count.
typedef struct {
  double voxel_m;  // 0 if the cloud has no extent.
  double filled;
  double returns;      // How many points of the cloud are returns.
  bore_vec3 centre_m;  // Of their bulk.
} bore_resolution;

// Measures where the cloud fills about `wanted` voxels, or fewer if it has few returns.
bool bore_resolution_of(bore_work *work, const bore_points *points, size_t wanted,
                        bore_resolution *resolution);

double bore_voxel_for_count(bore_resolution resolution, double count);

// One size for two clouds that would each choose their own. The smaller cloud keeps at least a
// quarter of its voxels, however large the other is.
double bore_common_voxel(double a_m, double b_m);

#endif
