// Finds where two lists of paired poses slip against each other, as they do after a missing row.
#ifndef BORE_CALIB_MOUNT_SLIPS_H
#define BORE_CALIB_MOUNT_SLIPS_H

#include "calib/mount/job.h"

// BORE_INCONSISTENT, naming the rows, if clearly more pairs fit once a few rows are left out.
// `given` is the fit to the lists as they are, or NULL if their lengths differ.
bore_status bore_check_slips(const bore_mount_job *job, const bore_pairing *pairing,
                             const bore_mount_state *given, bore_reason *reason);

#endif
