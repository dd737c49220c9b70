// A plate's geometry, and its yaw.
#ifndef BORE_ARMOR_PLATE_H
#define BORE_ARMOR_PLATE_H

#include <boresight/armor.h>

#include "math/angles.h"
#include "math/pose.h"

// The error of a gimbal's attitude, about each axis.
#define BORE_ATTITUDE_SIGMA_RAD (0.08 * BORE_DEGREE)

// The filter has a state for an attitude that is early or late by about this much.
#define BORE_FILTERED_LAG_S 0.005

// Glare and a detector's threshold move each end of a light bar outwards or inwards.
#define BORE_BLOOM_SIGMA_PX 0.3

// In the plate's frame: bottom left, top left, top right, bottom right.
static inline bore_vec3 bore_plate_corner(const bore_plate_shape *shape, size_t corner) {
  return (bore_vec3){0, (corner < 2 ? 0.5 : -0.5) * shape->width_m,
                     (corner == 1 || corner == 2 ? 0.5 : -0.5) * shape->height_m};
}

// The rotation about axis 0, 1 or 2.
static inline bore_mat3 bore_turn_about(int axis, double angle_rad) {
  const int i = (axis + 1) % 3, j = (axis + 2) % 3;
  bore_mat3 turn = bore_mat3_identity();
  turn.m[i][i] = turn.m[j][j] = cos(angle_rad);
  turn.m[j][i] = sin(angle_rad);
  turn.m[i][j] = -turn.m[j][i];
  return turn;
}

// The attitude of a plate on level ground.
bore_mat3 bore_plate_attitude(double yaw_rad, double tilt_rad);

static inline double bore_azimuth(bore_vec3 direction) {
  return atan2(direction.y, direction.x);
}

// Adds the yaw and its deviation.
bore_plate bore_plate_from(bore_pose world_from_plate, const bore_mat6 *covariance);

// The same plate, with its pose and covariance along the axes of frame a.
bore_plate bore_plate_moved(bore_pose a_from_b, const bore_plate *plate_b);

#endif
