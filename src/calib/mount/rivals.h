// Tries the other conventions that the poses may be in. A wrong one can fit well enough to pass for
// a poor sensor, but the right one then fits many times better.
#ifndef BORE_CALIB_MOUNT_RIVALS_H
#define BORE_CALIB_MOUNT_RIVALS_H

#include "calib/mount/job.h"

// BORE_INCONSISTENT, naming the option, if another convention or unit fits decisively better than
// `given` does. With `is_timed`, the pairing's offset holds for every convention.
bore_status bore_check_conventions(const bore_mount_job *job, const bore_pairing *pairing,
                                   bool is_timed, const bore_mount_trial *given,
                                   bore_reason *reason);

// The refusal of a second side whose translations need this factor.
bore_status bore_fail_as_scaled(const bore_mount_job *job, double scale, bore_reason *reason);

// How much the poses look like a camera's sights of a target, from -1 to 1: the mean cosine between
// the camera's axis and the target's bearing.
double bore_aim_of(const bore_trajectory *sights, bool inverted);

#endif
