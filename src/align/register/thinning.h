// Chooses how finely to thin a registration's clouds, and prepares them.
#ifndef BORE_ALIGN_REGISTER_THINNING_H
#define BORE_ALIGN_REGISTER_THINNING_H

#include "align/register/scan.h"

// With a `voxel_m` of 0, these choose it. A scan that is left with too few points has no levels.
bore_status bore_prepare_pair(bore_work *work, const bore_cloud *source, const bore_cloud *target,
                              double voxel_m, bore_scan scans[2], bore_reason *reason);
bore_status bore_prepare_target(bore_work *work, bore_arena *home, const bore_cloud *target,
                                double voxel_m, bore_scan *scan, bore_reason *reason);

// Thins a source like the target that it will meet.
bool bore_prepare_like(bore_work *work, const bore_cloud *source, bore_thinning thinning,
                       bore_scan *scan);

#endif
