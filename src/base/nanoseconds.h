// Arithmetic on stamps, which must not be rounded before they are subtracted.
#ifndef BORE_BASE_NANOSECONDS_H
#define BORE_BASE_NANOSECONDS_H

#include <math.h>
#include <stdint.h>

// Cannot overflow, however far apart the two are.
static inline double bore_ns_between(int64_t from_ns, int64_t to_ns) {
  const uint64_t from = (uint64_t)from_ns, to = (uint64_t)to_ns;
  return to_ns >= from_ns ? (double)(to - from) : -(double)(from - to);
}

static inline double bore_seconds_between(int64_t from_ns, int64_t to_ns) {
  return bore_ns_between(from_ns, to_ns) / 1e9;
}

// Stops at the ends of the range of stamps.
static inline int64_t bore_stamp_after(int64_t stamp_ns, double seconds) {
  const double wanted_ns = 1e9 * seconds;
  const double held_ns = fabs(wanted_ns) < 9.2e18 ? wanted_ns : wanted_ns < 0 ? -9.2e18 : 9.2e18;
  const int64_t whole_ns = (int64_t)held_ns;
  const int64_t step_ns = whole_ns + (int64_t)(2 * (held_ns - (double)whole_ns));  // Rounded.
  int64_t sum_ns;
  if (!__builtin_add_overflow(stamp_ns, step_ns, &sum_ns)) return sum_ns;
  return step_ns > 0 ? INT64_MAX : INT64_MIN;
}

#endif
