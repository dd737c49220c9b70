// The vehicles in view: which sighting is whose plate, and when a vehicle is new or lost.
#ifndef BORE_ARMOR_VEHICLE_FLEET_H
#define BORE_ARMOR_VEHICLE_FLEET_H

#include "armor/moment.h"
#include "armor/swing.h"

typedef struct bore_fleet bore_fleet;

// The options outlive the fleet. NULL if out of memory.
bore_fleet *bore_fleet_create(const bore_track_options *options, bore_arena *arena);

// Forgets every vehicle.
void bore_fleet_clear(bore_fleet *fleet);

// Shows `swing` the vehicles, if the frame has an attitude.
void bore_fleet_update(bore_fleet *fleet, const bore_moment *moment, bore_swing *swing);

// As bore_tracker_predict().
bool bore_fleet_predict(const bore_fleet *fleet, size_t track_number, int64_t stamp_ns,
                        bore_vehicle_forecast *forecast);

#endif
