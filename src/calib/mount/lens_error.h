// What the error of a lens does to a mount that was found through it. All views share that error,
// so their gaps hardly show it.
#ifndef BORE_CALIB_MOUNT_LENS_ERROR_H
#define BORE_CALIB_MOUNT_LENS_ERROR_H

#include <boresight/mount.h>

#include "base/work.h"
#include "calib/mount/fit.h"

// Calibrates the lens anew, from the views alone. Writes how fx, fy, cx and cy would change, or
// zeros unless that is beyond doubt. False if the work was cut short.
bool bore_find_lens_change(const bore_board_views *views, bore_work *work, double change_px[4]);

// Asks the gaps of the loops whether the lens is wrong, and adds to `lens` what they find or cannot
// rule out. Returns the change of fx if that is beyond doubt, and otherwise 0. It takes the board
// to be seen wherever the fit puts it.
double bore_mount_doubt_lens(const bore_board_views *views, const bore_loops *sample,
                             const bore_mount_fit *fit, bore_intrinsics_covariance *lens);

// Adds to the mount's covariance, likewise.
void bore_mount_allow_for_lens(const bore_board_views *views,
                               const bore_intrinsics_covariance *lens, const bore_loops *sample,
                               const bore_mount_fit *fit, bore_mat6 *covariance);

#endif
