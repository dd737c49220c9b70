#include "frames/stamps.h"

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "math/quantile.h"

size_t bore_stamps_up_to(const int64_t *stamps_ns, size_t count, int64_t stamp_ns) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (stamps_ns[middle] <= stamp_ns) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

size_t bore_first_step_back(const int64_t *stamps_ns, size_t count) {
  for (size_t i = 1; i < count; i++) {
    if (stamps_ns[i] < stamps_ns[i - 1]) return i;
  }
  return count;
}

int64_t bore_usual_interval_ns(const int64_t *stamps_ns, size_t count) {
  enum { MOST_STEPS = 255 };
  double steps_s[MOST_STEPS];
  size_t found = 0;
  const size_t tries = bore_min_size(count, MOST_STEPS);
  for (size_t k = 0; k < tries; k++) {
    const size_t from = k * count / tries;
    const size_t to = bore_stamps_up_to(stamps_ns, count, stamps_ns[from]);
    if (to < count) steps_s[found++] = bore_seconds_between(stamps_ns[from], stamps_ns[to]);
  }
  return found ? bore_stamp_after(0, bore_select_rank(steps_s, found, (found - 1) / 2)) : 0;
}

int64_t bore_usual_gap_ns(const int64_t *stamps_ns, size_t count) {
  return bore_stamp_after(0, 4.5e-9 * (double)bore_usual_interval_ns(stamps_ns, count));
}

bore_stamp_census bore_census_of_stamps(const int64_t *stamps_ns, size_t count) {
  bore_stamp_census census = {0};
  if (!stamps_ns || count == 0) return census;
  census.duration_s = bore_seconds_between(stamps_ns[0], stamps_ns[count - 1]);
  census.interval_s = bore_seconds_between(0, bore_usual_interval_ns(stamps_ns, count));
  const double gap_s = bore_seconds_between(0, bore_usual_gap_ns(stamps_ns, count));
  for (size_t i = 1; i < count; i++) {
    const double step_s = bore_seconds_between(stamps_ns[i - 1], stamps_ns[i]);
    census.gaps += step_s > gap_s;
    census.longest_step_s = fmax(census.longest_step_s, step_s);
  }
  return census;
}
