// One call of a mount's calibration, as its steps see it.
#ifndef BORE_CALIB_MOUNT_JOB_H
#define BORE_CALIB_MOUNT_JOB_H

#include <boresight/mount.h>

#include "base/work.h"
#include "calib/mount/pairing.h"
#include "calib/mount/start.h"

typedef struct {
  bore_loop_kind kind;
  bore_mount_poses sides[2];
  const bore_board_views *views;  // What the second side was found from, or NULL.
  const bore_mount_options *options;
  bore_work *work;
} bore_mount_job;

// A side in a sentence, such as "the hand", and in an option, such as "hand".
const char *bore_job_side_name(const bore_mount_job *job, int side);
const char *bore_job_option_name(const bore_mount_job *job, int side);

// Inverts the sides that ask for it, and chooses between rows and time. False if out of memory.
bool bore_job_pairing(const bore_mount_job *job, const bore_mount_poses sides[2],
                      bore_pairing *pairing);

// The span of motions that last about this long, as far as the recording allows.
size_t bore_pairing_span(const bore_pairing *pairing, double duration_s);

typedef struct {
  bool is_found;
  bool repeats;       // Another offset fits as well.
  bore_reason doubt;  // Why it is not found.
} bore_mount_timing;

// Sets the offset of a pairing by time: the known one, or the one that the turns show. If they
// repeat, it is the repeat that whole poses single out. Failing both, it is whichever fits better
// of 0 and their best attempt.
bore_mount_timing bore_job_find_offset(const bore_mount_job *job, bore_pairing *pairing);

// A start on a sample of some loops, and what to judge it by.
typedef struct {
  bore_mount_start start;
  size_t count;    // Of the sample. With fewer than BORE_MOUNT_FEWEST the misses are infinite.
  double reach_m;  // The median distance to the target, or length of a motion.
  bool are_motions;
  double worst_misfit;  // Like bore_trial_misfit(), of the loop that misses most.
} bore_mount_trial;

bore_mount_trial bore_mount_try(const bore_loops *loops, size_t most, bool with_scale);

// The same on a few loops of a pairing, whose memory it gives back.
bore_mount_trial bore_job_try(const bore_mount_job *job, const bore_pairing *pairing,
                              bool with_scale);

// Whether the misses could be those of a sensor, however poor.
bool bore_trial_fits(const bore_mount_trial *trial);

// One number to compare trials by: the geometric mean of the two typical misses.
double bore_trial_misfit(const bore_mount_trial *trial);

#endif
