// A whole recording of stamps, which also shows whether their units agree.
#include <boresight/clock.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "base/status.h"
#include "clock/sync.h"
#include "math/quantile.h"

// The host's seconds for each of the device's: the median over some parts of the recording, so that
// wraps, resets and stalls do not count. 1 if nothing shows it.
static double usual_ratio(const bore_stamp_pair *pairs, size_t count) {
  enum { MOST_PARTS = 31, LEAST_STEPS = 7, MOST_STEPS = 2048 };
  double ratios[MOST_PARTS];
  size_t found = 0;
  const size_t steps = bore_max_size(bore_divide_up(count, MOST_PARTS), LEAST_STEPS);
  for (size_t start = 0; start + steps < count; start += steps) {
    double sensor_ns = 0, host_ns = 0;
    for (size_t i = start + 1; i <= start + bore_min_size(steps, MOST_STEPS); i++) {
      const double step_ns = bore_ns_between(pairs[i - 1].sensor_ns, pairs[i].sensor_ns);
      if (step_ns < 0) continue;
      sensor_ns += step_ns;
      host_ns += bore_ns_between(pairs[i - 1].host_ns, pairs[i].host_ns);
    }
    if (sensor_ns > 0 && host_ns > 0) ratios[found++] = host_ns / sensor_ns;
  }
  return found ? bore_quantile(ratios, found, 0.5) : 1;
}

// Bursts and late messages also move the ratio, so it must be far off to overrule a sound fit.
static bore_status check_units(const bore_stamp_pair *pairs, size_t count, bore_status status,
                               bore_clock_result *result) {
  const double ratio = usual_ratio(pairs, count);
  const double factor = fmax(ratio, 1 / ratio);
  if (factor < (status == BORE_OK && fabs(result->skew_ppm) < 4e5 ? 8 : 1.4)) return status;
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "the %s stamps run %.4g times as fast as the %s; name their units in a header, "
                   "as in sensor_us,host_ns, and turn ticks into one of s, ms, us or ns",
                   ratio > 1 ? "host's" : "device's", factor, ratio > 1 ? "device's" : "host's");
}

bore_status bore_sync_stamps(const bore_stamp_pair *pairs, size_t count,
                             const bore_clock_options *options, bore_corrected_stamp *corrected,
                             bore_clock_result *result) {
  *result = (bore_clock_result){0};
  if (count == 0) return bore_fail(&result->reason, BORE_BAD_INPUT, "there are no stamps");
  for (size_t i = 0; i < count; i++) {
    const double longest_s = 10;
    if (pairs[i].exposure_s >= 0 && pairs[i].exposure_s <= longest_s) continue;
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "the exposure of row %zu is %g s; give 0 to %g s, and name any other unit, as "
                     "in exposure_us",
                     i + 1, pairs[i].exposure_s, longest_s);
  }
  bore_clock_sync *sync = NULL;
  bore_status status = bore_clock_sync_create(options, &sync, &result->reason);
  if (status != BORE_OK) return status;
  bore_clock_sync_update_all(sync, pairs, count, corrected);
  status = bore_clock_sync_result(sync, result);
  bore_clock_sync_destroy(sync);
  return check_units(pairs, count, status, result);
}
