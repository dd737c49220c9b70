// A stream's angular velocity along its own axes, on an even grid and at several widths of
// smoothing. Two sensors on one body have the same angular velocity, but for a fixed rotation, and
// smoothing both alike keeps that true.
#ifndef BORE_CALIB_OFFSET_RATES_H
#define BORE_CALIB_OFFSET_RATES_H

#include <boresight/offset.h>

#include "base/arena.h"

enum { BORE_RATE_LEVELS = 7 };

typedef struct {
  int64_t first_ns;  // Cell k stands for the time k + 1 steps after this.
  double step_s;
  size_t count;

  // Level l is smoothed by a cubic B-spline with knots 2^(l + 1) steps apart, and so every 2^l-th
  // cell is enough. A cell is NaN if that kernel reaches a gap or an end.
  const bore_vec3 *levels[BORE_RATE_LEVELS];
  size_t level_count;
} bore_rates;

static inline bool bore_stream_has_poses(const bore_motion_stream *stream) {
  return stream->trajectory.count > 0;
}

// 0 for the first stream and 1 for the second: whose poses are inverted, if any must be.
static inline size_t bore_stream_to_invert(const bore_motion_stream *second) {
  return bore_stream_has_poses(second);
}

// A view of the stream's stamps, and their number.
const int64_t *bore_stream_stamps(const bore_motion_stream *stream, size_t *count);

// A step that suits both streams.
double bore_common_step_s(const bore_motion_stream *first, const bore_motion_stream *second);

// The stream has two stamps or more, in order. False if out of memory.
bool bore_rates_of(const bore_motion_stream *stream, bool inverted, double step_s,
                   bore_arena *arena, bore_rates *rates);

// The deviation of a level's kernel.
double bore_smoothing_s(const bore_rates *rates, size_t level);

// The smoothest level whose kernel is no wider than this, or else level 0.
size_t bore_level_for(const bore_rates *rates, double smoothing_s);

// The root mean square of a level about its mean. NaN if all of it is.
double bore_rate_spread(const bore_rates *rates, size_t level);

#endif
