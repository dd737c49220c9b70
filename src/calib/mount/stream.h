// Reads a stream of noisy poses between its rows, as closely as a calibration needs it.
#ifndef BORE_CALIB_MOUNT_STREAM_H
#define BORE_CALIB_MOUNT_STREAM_H

#include <boresight/frames.h>

#include "calib/mount/loop.h"

bool bore_pose_is_usable(const bore_pose *pose);

// Whether three poses in a row show motion, and not just jitter or a wrong pose.
bool bore_poses_move(const bore_pose *before, const bore_pose *now, const bore_pose *after);

// Bends a pose that was interpolated straight onto the cubic through the four rows around it, if
// they are even and smooth. Straight steps all cut the corner, which no number of them averages
// out.
void bore_stream_bend(const bore_trajectory *side, int64_t stamp_ns, bore_pose *pose);

// How far before and after a pose to look for its rate.
int64_t bore_stream_reach_ns(const bore_trajectory *side);

#endif
