#include "calib/check/stream.h"

#include <string.h>

#include "base/nanoseconds.h"
#include "base/random.h"

enum { FROZEN_SAMPLES = 5 };
static const double GAP_INTERVALS = 4.5, LEAP_S = 2, SLOWEST_INTERVAL_S = 10;

uint64_t bore_fingerprint(uint64_t fingerprint, const double *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) {
    bore_random mixer;
    memcpy(&mixer.state, numbers + i, sizeof mixer.state);
    mixer.state ^= fingerprint;
    fingerprint = bore_random_bits(&mixer);
  }
  return fingerprint;
}

static double leap_s(const bore_sample_stream *stream) {
  return fmax(LEAP_S, GAP_INTERVALS * fmin(stream->interval_s, SLOWEST_INTERVAL_S));
}

bool bore_stream_is_silent(const bore_sample_stream *stream, double now_s) {
  return stream->seen > 0 && now_s - stream->heard_s > leap_s(stream);
}

// A stamp far from the last is believed once the next one follows it. If the other streams went on
// for as long meanwhile, this one was only silent.
static bool accept_leap(bore_sample_stream *stream, int64_t stamp_ns, bore_sensor_check *sensor,
                        double now_s) {
  const double step_s = bore_seconds_between(stream->stray_ns, stamp_ns);
  const bool follows = stream->has_stray && step_s > 0 && step_s < SLOWEST_INTERVAL_S;
  if (!stream->has_stray) {
    const double missed_s = bore_seconds_between(stream->last_ns, stamp_ns);
    const bool was_silent = fabs(missed_s - (now_s - stream->heard_s)) < LEAP_S;
    ++*(was_silent ? &sensor->dropouts : &sensor->jumps);
  }
  stream->stray_ns = stamp_ns;
  stream->has_stray = !follows;
  if (follows) stream->interval_s = fmax(stream->interval_s, step_s);
  return follows;
}

static void accept_step(bore_sample_stream *stream, double step_s, bore_sensor_check *sensor) {
  if (stream->interval_s == 0) stream->interval_s = step_s;
  if (step_s > GAP_INTERVALS * stream->interval_s) {
    sensor->dropouts++;
    stream->is_broken = true;
  }
  stream->interval_s +=
      0.1 * (fmin(step_s, 2 * GAP_INTERVALS * stream->interval_s) - stream->interval_s);
  stream->elapsed_s += step_s;
  stream->has_stray = false;
}

bore_sample_verdict bore_screen_sample(bore_sample_stream *stream, int64_t stamp_ns,
                                       uint64_t fingerprint, bore_sensor_check *sensor,
                                       double *now_s) {
  const double step_s = bore_seconds_between(stream->last_ns, stamp_ns);
  const bool is_first = stream->seen++ == 0;
  if (is_first || fabs(step_s) > leap_s(stream)) {
    if (!is_first && !accept_leap(stream, stamp_ns, sensor, *now_s)) return BORE_SAMPLE_UNUSABLE;
    stream->elapsed_s = *now_s;
    stream->is_broken = true;
  } else if (step_s <= 0) {
    sensor->repeats++;
    return BORE_SAMPLE_UNUSABLE;
  } else {
    accept_step(stream, step_s, sensor);
  }
  stream->last_ns = stamp_ns;
  stream->heard_s = *now_s = fmax(*now_s, stream->elapsed_s);

  stream->unchanged = fingerprint == stream->fingerprint ? stream->unchanged + 1 : 0;
  stream->fingerprint = fingerprint;
  if (stream->unchanged == FROZEN_SAMPLES) {
    sensor->freezes++;
    stream->is_broken = true;
  }
  if (stream->unchanged > 0) return BORE_SAMPLE_UNUSABLE;
  const bool resumes = stream->is_broken;
  stream->is_broken = false;
  return resumes ? BORE_SAMPLE_RESUMES : BORE_SAMPLE_FOLLOWS;
}
