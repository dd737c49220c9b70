// From how many sides a vehicle has shown itself, and how sure its yaw can be if from only one.
//
// From one angle of view, a plate's tilt and its bars' length pass for yaw, in proportion to that
// angle. Each new linearization makes the filter a little surer than that, so the yaw's deviation
// has a floor until the vehicle has shown another side.
#ifndef BORE_ARMOR_VEHICLE_SIDES_H
#define BORE_ARMOR_VEHICLE_SIDES_H

#include "armor/sighting.h"

// All zeros to start.
typedef struct {
  double sightings;
  double least_view_rad, most_view_rad;
  double shear_excess;         // Of late: the shear that was seen, less that of the filter's yaw.
  double least_yaw_sigma_rad;  // 0 once it has shown another side.
} bore_sides;

// Takes in a sighting, with the yaw and the bars' stretch that the filter gave its plate.
void bore_sides_learn(bore_sides *sides, const bore_sighting *sighting, double yaw_rad,
                      double stretch, bool knows_gravity);

#endif
