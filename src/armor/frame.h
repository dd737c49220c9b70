// A plate's yaw and position from one sighting, at its known tilt.
#ifndef BORE_ARMOR_FRAME_H
#define BORE_ARMOR_FRAME_H

#include "armor/sighting.h"
#include "base/arena.h"

typedef struct {
  bore_vec3 from_camera_m;  // To the plate's middle.
  double yaw_rad;
} bore_upright;

bore_pose bore_upright_pose(const bore_sighting *sighting, bore_upright plate);

typedef struct {
  bore_upright plate;  // The global minimum of the square pixel error.
  double cost_px2;
  bore_upright mirror;  // The other local minimum, if its cost is finite.
  double mirror_cost_px2;
} bore_frame_fit;

// False if no plate that faces the camera fits.
bool bore_fit_frame(const bore_sighting *sighting, bore_arena *arena, bore_frame_fit *fit);

// The position alone under a Cauchy loss, within `limit_m` of the start along the camera's axes.
bore_upright bore_refit_position(const bore_sighting *sighting, bore_upright start,
                                 double cauchy_px, double limit_m, bore_arena *arena);

#endif
