// Makes loops from the two sides' poses, by row or by time.
#ifndef BORE_CALIB_MOUNT_PAIRING_H
#define BORE_CALIB_MOUNT_PAIRING_H

#include <boresight/frames.h>

#include "base/arena.h"
#include "calib/mount/stream.h"

typedef enum { BORE_LOOP_HAND, BORE_LOOP_FIXED, BORE_LOOP_MOTION } bore_loop_kind;

typedef struct {
  bore_loop_kind kind;
  bore_trajectory first, second;  // With their `max_gap_ns` set. Paired by row, equally long.
  bool by_time;
  double offset_s;       // t_first = t_second + offset.
  bore_vec3 pitch_axis;  // In the first side's own frame, if that is a gimbal; otherwise zero.
  size_t span;           // How many pairs a motion reaches across.
} bore_pairing;

// Leaves out what is not finite, and what stands still: such loops would all repeat one error, or
// have none. Of a long recording it takes about `most`, evenly spaced. False if out of memory.
bool bore_pair_loops(const bore_pairing *pairing, size_t most, bore_arena *arena,
                     bore_loops *loops);

// Of the interpolated side, in m/s^2 and rad/s^2, at up to BORE_MOUNT_SAMPLE of the pairing's
// loops.
bore_loop_miss bore_usual_acceleration(const bore_pairing *pairing, const bore_loops *sample);

// The side whose rows the loops are at. The other is interpolated.
const bore_trajectory *bore_pairing_lead(const bore_pairing *pairing);

// The loop of any row of each side, or of the motions from there across `span` rows.
bore_loop bore_loop_at_rows(const bore_pairing *pairing, size_t first, size_t second, size_t span);

#endif
