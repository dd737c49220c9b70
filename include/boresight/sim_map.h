/// A robot with a LiDAR and a depth camera, that drives round a circle in BORE_SCENE_ROOM.
#ifndef BORESIGHT_SIM_MAP_H
#define BORESIGHT_SIM_MAP_H

#include <boresight/rig.h>
#include <boresight/sim_scan.h>

BORE_BEGIN_API

/// world_from_base, a `share` of the way round. The base is 1 m above the floor.
bore_pose bore_sim_round(double share);

/// Makes the rig of "base", "lidar" and "depth". The width of the images is a multiple of 4.
bore_status bore_sim_map_rig(size_t width, bore_rig *rig, bore_reason *reason);

/// Writes an image of that rig's camera, in millimetres. `noise_m` is the sigma at 1 m, and grows
/// with the depth's square. A `wild_share` of the pixels are holes, and as many have any depth.
/// Fails only with BORE_NO_MEMORY.
bore_status bore_sim_depths(bore_scene scene, const bore_camera *camera,
                            bore_pose world_from_camera, double noise_m, double wild_share,
                            uint64_t seed, uint16_t *depths_mm);

BORE_END_API

#endif
