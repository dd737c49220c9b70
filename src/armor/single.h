// Estimates that rest on one sighting, and how sure they are.
#ifndef BORE_ARMOR_SINGLE_H
#define BORE_ARMOR_SINGLE_H

#include "armor/moment.h"

void bore_estimate_by_ippe(const bore_moment *moment);
void bore_estimate_by_frame(const bore_moment *moment);

// Fills in an estimate from a pose at the plate's nominal tilt. The covariance is what the
// moment's sighting alone can vouch for, and allows for a rival pose if there is one.
void bore_estimate_upright(const bore_moment *moment, size_t index, bore_pose world_from_plate,
                           const bore_pose *rival);

#endif
