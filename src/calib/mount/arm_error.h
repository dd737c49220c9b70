// An arm's links are not quite as its controller takes them, so its error is a smooth function of
// its pose. More poses do not average that out, and the mount takes up its mean, unseen.
#ifndef BORE_CALIB_MOUNT_ARM_ERROR_H
#define BORE_CALIB_MOUNT_ARM_ERROR_H

#include "calib/mount/fit.h"
#include "calib/mount/pairing.h"

typedef struct {
  double slope_sigma;  // How fast the error grows with the pose, as in metres per metre.
  bore_mat6 mount;     // The covariance of what the mount takes up.
} bore_arm_error;

// Zero unless the gaps show such an error, and for motions and gimbals. Noise that lasts for
// `lasting_loops` is not taken for it.
bore_arm_error bore_find_arm_error(bore_loop_kind kind, const bore_loops *loops,
                                   const bore_mount_fit *fit, double lasting_loops);

#endif
