// The first fit of one camera, from no guess. It starts from rays, so any lens will do.
#ifndef BORE_CALIB_CAMERAS_START_H
#define BORE_CALIB_CAMERAS_START_H

#include "calib/cameras/bundle.h"

// Gives a bundle of one camera a lens, poses, a noise and outliers. The lens is the known one, or
// else a simple wide one. Snapshots that fix no pose, or that fit none, are removed.
bool bore_start_camera(bore_bundle *bundle, const bore_camera_setup *setup);

#endif
