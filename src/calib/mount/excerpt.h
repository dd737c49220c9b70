// A lively minute of a long recording, for trials that are too many to run on all of it.
#ifndef BORE_CALIB_MOUNT_EXCERPT_H
#define BORE_CALIB_MOUNT_EXCERPT_H

#include "calib/mount/job.h"

// Writes the job's sides, cut to the same stretch and thinned. Unless `is_timed`, the shorter side
// is taken to lie within the longer. False if the recording is short as it is, or out of memory.
bool bore_job_excerpt(const bore_mount_job *job, const bore_pairing *pairing, bool is_timed,
                      bore_mount_poses sides[2]);

#endif
