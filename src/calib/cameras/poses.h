// How varied the board's poses are.
#ifndef BORE_CALIB_CAMERAS_POSES_H
#define BORE_CALIB_CAMERAS_POSES_H

#include "calib/cameras/bundle.h"

// Labels the poses from 0, so that those which are much the same share a label, and returns how
// many labels there are. Errors repeat when a pose does, so the labels count the evidence.
// `scratch` has room for a label for each pose.
size_t bore_label_poses(const bore_bundle *bundle, size_t *labels, size_t *scratch);

// How the board was tilted before one camera.
typedef struct {
  double range_rad[2];  // About the camera's x and y axes.
  double sure_rad;      // The widest angle between two of its planes, less what noise could make.
} bore_tilts;

// For each camera.
bool bore_measure_tilts(const bore_bundle *bundle, bore_tilts *tilts);

#endif
