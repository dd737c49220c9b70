// The last fit of a hand-eye calibration from corners, to their pixels.
#ifndef BORE_CALIB_MOUNT_REPROJECT_H
#define BORE_CALIB_MOUNT_REPROJECT_H

#include <boresight/mount.h>

#include "calib/mount/fit.h"

// Each loop's row is its view. Views whose poses the fit counts as wrong stay out.
typedef struct {
  bore_mount_task poses;
  const bore_board_views *views;
  double loss_px;  // Errors beyond this count for less and less.
} bore_pixel_task;

bore_problem bore_pixel_problem(bore_pixel_task *task);

typedef struct {
  bore_mount_state state;
  double start_rms_px, rms_px, heldout_rms_px;
} bore_reprojection;

// Starts from the fit's state, and holds what the fit holds. False if out of memory.
bool bore_mount_reproject(const bore_board_views *views, const bore_loops *loops, bore_arena *arena,
                          const bore_mount_fit *fit, bore_reprojection *result);

#endif
