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

// The least squares of the corners that then prove to be no outliers, with no lens folding.
bool bore_adjust_without_outliers(bore_bundle *bundle, bore_fit fit);

#endif
