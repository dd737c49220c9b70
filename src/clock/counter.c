#include "clock/counter.h"

#include <math.h>

#include "base/sizes.h"

double bore_usual_period_ns(double least_ns) {
  static const double ticks_ns[] = {1, 1e3, 1e6};
  static const int bits[] = {16, 24, 31, 32, 40, 48};
  static const double calendar_s[] = {1, 60, 3600, 86400, 604800};
  double shortest_ns = INFINITY;
  for (size_t k = 0; k < BORE_COUNT_OF(ticks_ns) * BORE_COUNT_OF(bits); k++) {
    const double period_ns =
        ldexp(ticks_ns[k / BORE_COUNT_OF(bits)], bits[k % BORE_COUNT_OF(bits)]);
    if (period_ns > least_ns) shortest_ns = fmin(shortest_ns, period_ns);
  }
  for (size_t k = 0; k < BORE_COUNT_OF(calendar_s); k++) {
    if (1e9 * calendar_s[k] > least_ns) shortest_ns = fmin(shortest_ns, 1e9 * calendar_s[k]);
  }
  return isinf(shortest_ns) ? 0 : shortest_ns;
}
