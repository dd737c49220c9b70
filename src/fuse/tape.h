// A stretch of a recording, with the IMU's samples preintegrated once. A filter can then run over
// it under any noise and from any start, for the cost of its observations alone.
#ifndef BORE_FUSE_TAPE_H
#define BORE_FUSE_TAPE_H

#include "fuse/filter.h"

// A motion, and the observations at its end.
typedef struct {
  bore_preintegration motion;  // With no bias, and with the noise of the gyro alone.
  bore_imu_feed imu;
  int64_t end_ns;
  size_t entries_end;
} bore_tape_leg;

typedef struct bore_tape {
  bore_imu_reading first_sample;
  const bore_stream *streams;
  bore_tape_leg *legs;
  bore_entry *entries;
  size_t leg_count, entry_count;
} bore_tape;

// That of the filter which records a tape.
bore_filter_setup bore_tape_setup(void);

// Takes the filter's motion from it, and then the entry, unless that is NULL.
void bore_tape_add(bore_tape *tape, bore_filter *filter, const bore_entry *entry);

// The cost of a filter that has run over the tape.
double bore_tape_cost(const bore_tape *tape, const bore_filter_setup *setup);

#endif
