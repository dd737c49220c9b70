// The four corners of a rectangle, and their rays.
#ifndef BORE_POSE_CORNERS_H
#define BORE_POSE_CORNERS_H

#include <boresight/pose.h>

static inline void bore_rectangle_corners(double width_m, double height_m, bore_vec3 corners_m[4]) {
  const double x = width_m / 2, y = height_m / 2;
  corners_m[0] = (bore_vec3){-x, -y, 0};
  corners_m[1] = (bore_vec3){-x, y, 0};
  corners_m[2] = (bore_vec3){x, y, 0};
  corners_m[3] = (bore_vec3){x, -y, 0};
}

// bore_check_corners(), which also writes how the outline turns at each corner: the triple product
// of its ray and its neighbours', positive for a turn to the right.
bore_status bore_corner_turns(const bore_vec3 rays[4], double turns[4], bore_reason *reason);

#endif
