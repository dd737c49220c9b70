// Simulated recordings for the calibrations of a mount, and ways to spoil them.
#ifndef BORE_TESTS_MOUNTS_H
#define BORE_TESTS_MOUNTS_H

#include <boresight/sim_mount.h>

#include "support/check.h"

typedef enum { ON_HAND = BORE_MOUNT_HAND, FIXED = BORE_MOUNT_FIXED, ODOMETRY } mount_case;

// Paired rows with the usual noise.
bore_mount_scene rows_of(size_t count, uint64_t seed);

bore_mount_recording record(mount_case kind, bore_mount_scene scene);

bore_status calibrate(mount_case kind, const bore_mount_recording *recording,
                      const bore_mount_options *options, bore_mount_result *result);

// A recording owns its poses, so a test may change them.
bore_pose *poses_of(const bore_mount_poses *side);

void shake_poses(const bore_mount_poses *side, double sigma_m, double sigma_rad, uint64_t seed);
void scale_poses(const bore_mount_poses *side, double factor);
void remove_pose(bore_mount_poses *side, size_t row);

#endif
