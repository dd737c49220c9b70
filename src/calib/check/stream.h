// Screens one stream's samples for dropouts, freezes, repeats and jumps in time.
#ifndef BORE_CALIB_CHECK_STREAM_H
#define BORE_CALIB_CHECK_STREAM_H

#include <boresight/check.h>

// All zeros has seen nothing.
typedef struct {
  size_t seen, unchanged;
  int64_t last_ns, stray_ns;
  bool has_stray, is_broken;
  uint64_t fingerprint;
  double interval_s;  // The usual one, or 0.
  double elapsed_s;   // Where it stands in the monitor's time, which has no jumps.
  double heard_s;     // The monitor's time at its last sample.
} bore_sample_stream;

typedef enum {
  BORE_SAMPLE_UNUSABLE,
  BORE_SAMPLE_FOLLOWS,
  BORE_SAMPLE_RESUMES,  // Usable, but nothing may be carried over from the samples before it.
} bore_sample_verdict;

// Of the numbers in a sample. Start from 0, and pass each result on to the next call.
uint64_t bore_fingerprint(uint64_t fingerprint, const double *numbers, size_t count);

// Counts the faults in `sensor`, and moves the monitor's time on.
bore_sample_verdict bore_screen_sample(bore_sample_stream *stream, int64_t stamp_ns,
                                       uint64_t fingerprint, bore_sensor_check *sensor,
                                       double *now_s);

// Whether it has stopped, while others went on.
bool bore_stream_is_silent(const bore_sample_stream *stream, double now_s);

#endif
