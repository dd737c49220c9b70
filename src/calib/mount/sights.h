// The poses of a board, from the corners that a camera saw.
#ifndef BORE_CALIB_MOUNT_SIGHTS_H
#define BORE_CALIB_MOUNT_SIGHTS_H

#include "calib/mount/job.h"

// Makes the job's second side from its views, with NaN for a view that gives no pose. A chessboard
// that looks the same upside down may be numbered from either end: the job gets the views as the
// hand's turns say that they are numbered, and `renumbered` counts those that changed.
bore_status bore_job_sight_board(bore_mount_job *job, size_t *renumbered, bore_reason *reason);

#endif
