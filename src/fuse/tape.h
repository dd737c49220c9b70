// A stretch of a recording, with the IMU's samples integrated once. A filter can then run over it
// under any noise and from any start, for the cost of its observations alone.
#ifndef BORE_FUSE_TAPE_H
#define BORE_FUSE_TAPE_H

#include "fuse/filter.h"

// A motion, and the observations at its end.
typedef struct {
  // Against a frame that had the IMU's pose and velocity at the start, and that falls freely.
  bore_imu_state end;
  double by_imu[BORE_MOVING_ERRORS][BORE_IMU_ERRORS];
  double duration_s, gyro_gap_variance, accel_gap_variance;
  bore_imu_feed imu;
  int64_t end_ns;
  size_t entries_end;
} bore_tape_leg;

typedef struct bore_tape {
  // Of the leg that is being recorded.
  _Alignas(64) double by_imu[BORE_CAUSES][BORE_IMU_ERRORS];
  double gyro_gap_variance, accel_gap_variance;

  bore_imu_reading first_sample;
  const bore_stream *streams;
  bore_tape_leg *legs;
  bore_entry *entries;
  size_t leg_count, entry_count;
} bore_tape;

// As bore_filter_carry(), for the filter that records the tape.
void bore_tape_carry(bore_tape *tape, const bore_filter *filter, const bore_error_step *step);

// Takes the filter's motion from it, and then the entry, unless that is NULL.
void bore_tape_add(bore_tape *tape, bore_filter *filter, const bore_entry *entry);

// Moves a filter and its errors over a leg.
void bore_take_leg(const bore_tape_leg *leg, bore_filter *filter);

typedef struct {
  double cost;
  bore_nominal last;
} bore_trial;

// Runs a filter over the tape.
bore_trial bore_tape_play(const bore_tape *tape, const bore_filter_setup *setup);

#endif
