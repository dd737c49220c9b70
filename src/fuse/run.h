// A whole recording on its way through the filter.
#ifndef BORE_FUSE_RUN_H
#define BORE_FUSE_RUN_H

#include "base/work.h"
#include "fuse/tape.h"

#define BORE_STRETCH_S 15.0  // The longest that a trial usually takes of a recording.

typedef struct {
  int64_t stamp_ns;  // On the IMU's clock.
  const bore_observation *seen;
  size_t stream;
  bool is_taped;
} bore_arrival;

typedef struct {
  const bore_imu_samples *imu;
  bore_timeline *roster;  // It holds only the observations' streams, which each filter starts with.
  bore_arrival *arrivals;  // In order, and within the span of the samples.
  size_t count;
  bool has_unknown[BORE_OBSERVATION_KINDS]
                  [BORE_NOISE_PARTS];  // Whether some observation needs this sigma.
  double pose_offset_s;  // What an earlier pass found for the poses that are not timed.
  double accel_excess, accel_excess_sigma;  // What the last pass found.
  bool has_fixes;
  bool lacks_heading;  // Whether the first start was searched for among beacons, in vain.
  const bore_fused_state *first_lost;  // Of the states whose heading is too unsure, or NULL.

  bore_fusion_options options;
  bore_fusion_start start;
  bore_work *work;
  bore_status status;  // The first failure. Nothing more runs after it.
  bore_reason *reason;
} bore_fuse_run;

// Marks the arrivals that tapes are to have.
void bore_run_choose_taped(bore_fuse_run *run);

// Records some samples and the observations among them, in the work's arena. On failure the tape
// is empty.
void bore_run_record(bore_fuse_run *run, size_t from, size_t to, bore_tape *tape);

// Plays a tape under the run's noise, and from the run's start if it has one.
bore_trial bore_run_try(bore_fuse_run *run, const bore_tape *tape, bore_filter_setup setup);

// A filter that has just started would believe any range or speed, so wild first ones are rejected
// here.
void bore_run_screen_first_values(bore_fuse_run *run);

// Sets the start at a sample, unless it is given or comes from fixes.
void bore_run_find_start(bore_fuse_run *run, size_t from);

// Sets the noise that makes the observations most likely, and the doubts that the streams earn.
void bore_run_learn(bore_fuse_run *run, bore_imu_noise floor);

// The first arrival at or after a stamp.
size_t bore_run_first_arrival(const bore_fuse_run *run, int64_t stamp_ns);

// The first sample that lies over some time after another.
size_t bore_run_sample_after(const bore_fuse_run *run, size_t from, double seconds);

#endif
