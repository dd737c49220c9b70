// Simulated scans with a known pose, to test the registration on.
#ifndef BORE_TESTS_SCANS_H
#define BORE_TESTS_SCANS_H

#include <boresight/register.h>
#include <boresight/sim.h>

#include "math/pose.h"
#include "support/check.h"

// The seed chooses the scene, the viewpoints and the noise, which is 1 cm. Free the pair with
// bore_scan_pair_free().
bore_scan_pair make_scans(bore_scene_kind scene, bore_scanner_kind scanner, size_t rays,
                          uint64_t seed);

// A furnished room, as a LiDAR sees it.
bore_scan_pair make_room(size_t rays, uint64_t seed);

// The points of a simulated cloud, to change.
bore_vec3 *points_of(const bore_cloud *cloud);

// Multiplies each point by a matrix, which need be no rotation, and then shifts it.
void move_cloud(const bore_cloud *cloud, bore_pose moved_from_cloud);

// The pose, turned about and shifted along random directions at the source's origin.
bore_pose disturbed(bore_random *random, bore_pose pose, double metres, double radians);

// Registers, and checks the status and what every result promises.
bore_register_result register_expecting(const bore_scan_pair *pair,
                                        const bore_register_options *options, bore_status status);

#endif
