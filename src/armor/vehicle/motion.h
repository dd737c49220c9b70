// The ways in which a vehicle moves, from standing still to dodging.
#ifndef BORE_ARMOR_VEHICLE_MOTION_H
#define BORE_ARMOR_VEHICLE_MOTION_H

#include "armor/vehicle/state.h"

typedef enum {
  BORE_MOTION_STILL,
  BORE_MOTION_STEADY,
  BORE_MOTION_DRIVING,
  BORE_MOTION_DODGING,
  BORE_MOTIONS
} bore_motion_model;

void bore_motion_predict(bore_motion_model model, bore_plate_type type, double elapsed_s,
                         bore_gaussian *state);

#endif
