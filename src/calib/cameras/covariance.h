// The covariance of all lenses and mounts together.
//
// The textbook covariance takes each corner's error as independent. Real errors run through a whole
// view: blur, a rolling shutter, a board that flexes. So the views are left out in turn, and the
// covariance is widened by as much as they disagree beyond what independent errors would cause.
#ifndef BORE_CALIB_CAMERAS_COVARIANCE_H
#define BORE_CALIB_CAMERAS_COVARIANCE_H

#include "calib/cameras/bundle.h"

typedef struct {
  size_t size;
  double *matrix;  // NaN if the views leave some unknown quite free.
  // Where each camera's unknowns begin: those of its lens, and then any of its mount. Any
  // bends of the board come before them.
  size_t first[BORE_MAX_CALIBRATED_CAMERAS];
  double inflation;  // Of the standard deviations; 1 or more.
  // What the errors of known lenses add to each camera's mount. The matrix goes without, as those
  // errors and the mount's mostly cancel in what the cameras measure.
  bore_mat6 *from_known_lenses;
} bore_joint_covariance;

// An unknown that the fit held at zero may be among the roles' unknowns, or in `shape`. The step
// that freeing it would cause then counts as an error too.
bool bore_estimate_covariance(const bore_bundle *bundle, bore_board_shape shape,
                              bore_joint_covariance *covariance);

#endif
