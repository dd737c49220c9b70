// Whether an estimate of a mount can be trusted, and what to do if not.
#ifndef BORE_CALIB_MOUNT_VERDICT_H
#define BORE_CALIB_MOUNT_VERDICT_H

#include "calib/mount/estimate.h"

// Writes the result's reason.
bore_status bore_judge_mount(const bore_mount_job *job, const bore_mount_trial *trial,
                             const bore_mount_estimate *estimate, const bore_mount_timing *timing,
                             bore_mount_result *result);

#endif
