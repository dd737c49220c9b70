// Poses from three points.
#ifndef BORE_POSE_P3P_H
#define BORE_POSE_P3P_H

#include <boresight/pose.h>

// bore_p3p(). Three points on a line, or nearly, give one of their endless poses.
size_t bore_poses_of_triple(const bore_vec3 points_m[3], const bore_vec3 rays[3],
                            bore_pose poses[4]);

#endif
