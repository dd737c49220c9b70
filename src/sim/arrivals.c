// A device's messages, and when they reach the host.
#include <boresight/sim_streams.h>

#include "base/nanoseconds.h"
#include "base/random.h"

double bore_sim_arrivals(const bore_arrival_setup *setup, uint64_t seed, size_t count,
                         bore_stamp_pair *pairs, int64_t *true_ns) {
  const int64_t unix_time_ns = 1800000000000000000;
  bore_random random = {seed};
  const double skew = bore_random_between(&random, -100e-6, 100e-6);
  const int64_t uptime_ns = bore_stamp_after(0, bore_random_between(&random, 10, 1000));
  for (size_t i = 0; i < count; i++) {
    const double sensor_s = (double)i / setup->rate_hz;
    const double host_s = sensor_s * (1 + skew + 0.5e-6 * setup->warming_ppm_s * sensor_s);
    const double delay = setup->two_sided ? bore_random_normal(&random)
                                          : -log(1 - bore_random_between(&random, 0, 1));
    true_ns[i] = bore_stamp_after(unix_time_ns, host_s);
    pairs[i] = (bore_stamp_pair){.sensor_ns = bore_stamp_after(uptime_ns, sensor_s),
                                 .host_ns = bore_stamp_after(true_ns[i], setup->jitter_s * delay)};
  }
  return 1e6 * skew;
}
