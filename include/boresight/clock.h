/// Puts a device's stamps on the host's clock, from when its messages arrive. It is causal: each
/// stamp is corrected from itself and those before it.
#ifndef BORESIGHT_CLOCK_H
#define BORESIGHT_CLOCK_H

#include <boresight/base.h>

BORE_BEGIN_API

typedef enum {
  /// The envelope while the delay is one-sided, and least squares while it is not.
  BORE_CLOCK_AUTO,
  /// The line under the arrivals: a message can be late, but never early.
  BORE_CLOCK_ENVELOPE,
  /// These two go through the middle of the arrivals, and so include the mean delay.
  BORE_CLOCK_LEAST_SQUARES,
  BORE_CLOCK_KALMAN,
} bore_clock_method;

/// Such as "least-squares"; NULL past the last.
const char *bore_clock_method_name(bore_clock_method method);

/// All zeros are the defaults.
typedef struct {
  bore_clock_method method;
  double window_s;  ///< How long the skew holds steady. 0 is a minute, or 512 stamps if longer.

  /// The period of the device's counter. With 0, the usual ones are recognised: 16, 24, 31, 32, 40
  /// or 48 bits of ns, us or ms; a second, minute, hour, day or week. Any other counts as a reset.
  int64_t wrap_ns;

  double latency_s;    ///< The least delay, which arrivals cannot show. It is subtracted.
  bool stamps_at_end;  ///< The device stamps the end of an exposure, and not its start.
} bore_clock_options;

/// One message, as the two clocks saw it.
typedef struct {
  int64_t sensor_ns, host_ns;
  double exposure_s;  ///< If above 0, the corrected stamp is that of the exposure's middle.
} bore_stamp_pair;

typedef enum {
  BORE_STAMP_PLAIN,
  BORE_STAMP_WRAPPED,  ///< The counter started over, and the fit goes on.
  BORE_STAMP_LATE,     ///< It was overtaken by a later message.
  BORE_STAMP_STRAY,    ///< It fits nothing before it, so its arrival stands in for it.
  BORE_STAMP_RESET,    ///< The device restarted or a clock was set, and the fit starts afresh.
} bore_stamp_event;

/// Such as "wrapped"; NULL past the last.
const char *bore_stamp_event_name(bore_stamp_event event);

typedef struct {
  int64_t corrected_ns;  ///< On the host's clock, and never earlier than the one before.
  int64_t estimate_ns;   ///< The same, without that promise: the right time of a late message.

  /// Of `corrected_ns`, apart from the constant part of the delay. Infinite while too few stamps
  /// have come.
  double sigma_s;
  bore_stamp_event event;
} bore_corrected_stamp;

typedef struct {
  /// How much faster the host's clock runs than the device's, over all since the last reset.
  double skew_ppm, skew_sigma_ppm;
  double time_offset_s;  ///< t_host = t_sensor + time_offset_s, at the newest stamp.
  double sigma_s;        ///< Of the newest stamp.
  double jitter_s;       ///< The deviation of the arrivals about their line.
  bool one_sided;        ///< Whether they have a floor, as delays do.
  const char *method;    ///< The name of what corrects the stamps now.

  size_t rows, resets, wraps, late, strays;
  double wrap_s;  ///< The counter's period. 0 if it is not known.
  bore_reason reason;
} bore_clock_result;

/// Follows one device. It serves one thread at a time.
typedef struct bore_clock_sync bore_clock_sync;

bore_status bore_clock_sync_create(const bore_clock_options *options, bore_clock_sync **sync,
                                   bore_reason *reason);
void bore_clock_sync_destroy(bore_clock_sync *sync);

/// Takes messages in the order of their arrival. Takes constant time and allocates nothing.
bore_corrected_stamp bore_clock_sync_update(bore_clock_sync *sync, bore_stamp_pair pair);

/// How things stand. BORE_UNDERDETERMINED while too few stamps have come, and BORE_INCONSISTENT if
/// they keep no steady relation, or if the host's clock went back.
bore_status bore_clock_sync_result(const bore_clock_sync *sync, bore_clock_result *result);

/// All of the above for a recording. `corrected` has room for `count`. Stamps whose units differ
/// are BORE_INCONSISTENT, and the reason names the factor.
bore_status bore_sync_stamps(const bore_stamp_pair *pairs, size_t count,
                             const bore_clock_options *options, bore_corrected_stamp *corrected,
                             bore_clock_result *result);

BORE_END_API

#endif
