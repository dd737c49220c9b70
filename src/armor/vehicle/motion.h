// The ways in which a vehicle moves, from standing still to dodging.
#ifndef BORE_ARMOR_VEHICLE_MOTION_H
#define BORE_ARMOR_VEHICLE_MOTION_H

#include "armor/vehicle/state.h"

typedef enum {
  BORE_MOTION_STILL,
  BORE_MOTION_STEADY,
  BORE_MOTION_DRIVING,
  BORE_MOTION_FEINTING,  // It stays in its place, and keeps changing its spin.
  BORE_MOTION_DODGING,
  BORE_MOTIONS
} bore_motion_model;

// From one stamp to the next.
typedef struct {
  double elapsed_s;
  double jitter_s2;        // The variance of the second stamp's error.
  bore_vec3 shake_rad2_s;  // As in bore_sighting.
} bore_interval;

void bore_motion_predict(bore_motion_model model, bore_plate_type type, bore_interval interval,
                         bore_gaussian *state);

#endif
