// The filter measures corner pixels, not poses: their noise is simple, and they never flip.
#ifndef BORE_ARMOR_VEHICLE_MEASUREMENT_H
#define BORE_ARMOR_VEHICLE_MEASUREMENT_H

#include "armor/vehicle/state.h"

enum { BORE_CORNER_ROWS = 8 };

// The errors of the sighting's corners as this plate's, linearized at `measurement->at`.
void bore_measure_plate(const bore_sighting *sighting, size_t plate, bore_measurement *measurement);

// The errors alone, in the detection's order.
void bore_measure_residuals(const bore_sighting *sighting, const double *state,
                            bore_pose world_from_plate, bore_vec2 residuals_px[4]);

#endif
