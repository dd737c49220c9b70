// The filter's state in the public form.
#ifndef BORE_ARMOR_VEHICLE_OUTPUT_H
#define BORE_ARMOR_VEHICLE_OUTPUT_H

#include "armor/vehicle/state.h"

bore_plate bore_output_plate(const bore_gaussian *state, const bore_plate_shape *shape,
                             size_t plate);

void bore_output_vehicle(const bore_gaussian *state, const bore_plate_shape *shape,
                         bore_vehicle *vehicle);

#endif
