// Which corners and views are mistakes of the detector, and how noisy the rest are.
#ifndef BORE_CALIB_CAMERAS_OUTLIERS_H
#define BORE_CALIB_CAMERAS_OUTLIERS_H

#include "calib/cameras/adjust.h"

// Sets each camera's noise from the errors last measured.
void bore_update_noises(const bore_bundle *bundle);

// A camera's first fit: a rough one to all corners, in which large errors count less. It then
// leaves out the corners with such errors, and removes the snapshots that fit far worse than the
// others.
bool bore_adjust_robustly(bore_bundle *bundle, bore_fit fit);

// Judges the corners of an adjusted bundle and fits the rest, in turn, and leaves no lens folding.
// Sets `refitted`, which may be NULL, if that moved the estimate.
bool bore_settle_outliers(bore_bundle *bundle, bore_fit fit, bool *refitted);

#endif
