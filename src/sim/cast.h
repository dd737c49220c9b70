// Casts rays from a sensor into solids. Neighbouring rays share a short list of those in reach.
#ifndef BORE_SIM_CAST_H
#define BORE_SIM_CAST_H

#include "sim/solid.h"

// A solid as the sensor sees it.
typedef struct {
  const bore_solid *solid;
  bore_pose solid_from_sensor;
  bore_vec3 centre_m;  // Of a ball around it, in the sensor's frame.
  double radius_m;
} bore_placed_solid;

bore_placed_solid bore_place_solid(const bore_solid *solid, bore_pose world_from_sensor);

// The rays along forward + slope * across, for any slope. `across` is a unit vector.
typedef struct {
  bore_vec3 forward, across;
} bore_fan;

// These keep the solids whose balls reach a fan's half plane, or come within an angle of a unit
// axis. They return their number.
size_t bore_cull_to_fan(const bore_placed_solid *solids, size_t count, bore_fan rays,
                        const bore_placed_solid **kept);
size_t bore_cull_to_cone(const bore_placed_solid *solids, size_t count, bore_vec3 axis,
                         double angle_rad, const bore_placed_solid **kept);

typedef struct {
  const bore_placed_solid *on;  // NULL, at an infinite range, if the ray meets nothing.
  double range_m;
} bore_hit;

bore_hit bore_cast(const bore_placed_solid *const *solids, size_t count, bore_vec3 direction);

#endif
