#include "clock/window.h"

#include <string.h>

// Chan's update: sums about the means lose no digits, however long the run.
static bore_arrival_sums joined(bore_arrival_sums a, bore_arrival_sums b) {
  const double count = a.count + b.count, share = b.count / count;
  const double dx = b.mean.x - a.mean.x, dy = b.mean.y - a.mean.y, weight = a.count * share;
  return (bore_arrival_sums){count,
                             {a.mean.x + share * dx, a.mean.y + share * dy},
                             a.xx + b.xx + weight * dx * dx,
                             a.xy + b.xy + weight * dx * dy,
                             a.yy + b.yy + weight * dy * dy,
                             a.steps + b.steps};
}

void bore_window_start(bore_arrival_window *window, double span_s, double least_count) {
  *window = (bore_arrival_window){.span_s = span_s, .least_count = least_count, .bucket_size = 1};
}

static void merge_pairs(bore_arrival_window *window, double slope) {
  for (size_t b = 0; b < BORE_CLOCK_BUCKETS / 2; b++) {
    const bore_arrival_bucket first = window->buckets[2 * b], second = window->buckets[2 * b + 1];
    window->buckets[b] = (bore_arrival_bucket){
        joined(first.sums, second.sums),
        bore_is_lower(second.lowest, first.lowest, slope) ? second.lowest : first.lowest,
        first.first_x};
  }
  window->bucket_count = BORE_CLOCK_BUCKETS / 2;
  window->bucket_size *= 2;
}

static void make_room(bore_arrival_window *window, double now_x, double slope) {
  bore_arrival_bucket *buckets = window->buckets;
  if (now_x - buckets[0].first_x < 0.9 * window->span_s ||
      window->count < 0.9 * window->least_count) {
    merge_pairs(window, slope);
  } else {
    memmove(buckets, buckets + 1, --window->bucket_count * sizeof *buckets);
  }
}

bore_arrival_sums bore_bucket_sums(const bore_arrival_window *window, size_t bucket) {
  if (bucket + 1 < window->bucket_count) return window->buckets[bucket].sums;
  bore_arrival_sums sums = window->open;
  const bore_arrival total = window->open_total;
  const double share = 1 / sums.count;
  sums.mean.x += share * total.x;
  sums.mean.y += share * total.y;
  sums.xx -= share * total.x * total.x;
  sums.xy -= share * total.x * total.y;
  sums.yy -= share * total.y * total.y;
  return sums;
}

bore_arrival_sums bore_window_sums(const bore_arrival_window *window) {
  return joined(window->closed, bore_bucket_sums(window, window->bucket_count - 1));
}

void bore_window_open_bucket(bore_arrival_window *window, bore_arrival first, double slope) {
  const size_t count = window->bucket_count;
  if (count > 0) window->buckets[count - 1].sums = bore_bucket_sums(window, count - 1);
  if (count == BORE_CLOCK_BUCKETS) make_room(window, first.x, slope);
  window->closed = (bore_arrival_sums){0};
  for (size_t b = 0; b < window->bucket_count; b++)
    window->closed = joined(window->closed, window->buckets[b].sums);
  window->count = window->closed.count;
  window->open = (bore_arrival_sums){.mean = first};
  window->open_total = (bore_arrival){0};
  window->buckets[window->bucket_count++] = (bore_arrival_bucket){.first_x = first.x};
}
