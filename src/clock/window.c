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

static bool is_lower(bore_arrival a, bore_arrival b, double slope) {
  return a.y - b.y < slope * (a.x - b.x);
}

void bore_window_start(bore_arrival_window *window, double span_s, double least_count) {
  *window = (bore_arrival_window){.span_s = span_s, .least_count = least_count, .bucket_size = 1};
}

static void merge_pairs(bore_arrival_window *window, double slope) {
  for (size_t b = 0; b < BORE_CLOCK_BUCKETS / 2; b++) {
    const bore_arrival_bucket first = window->buckets[2 * b], second = window->buckets[2 * b + 1];
    window->buckets[b] = (bore_arrival_bucket){
        joined(first.sums, second.sums),
        is_lower(second.lowest, first.lowest, slope) ? second.lowest : first.lowest, first.first_x};
  }
  window->bucket_count = BORE_CLOCK_BUCKETS / 2;
  window->bucket_size *= 2;
}

static void make_room(bore_arrival_window *window, double now_x, double slope) {
  bore_arrival_bucket *buckets = window->buckets;
  if (now_x - buckets[0].first_x < 0.9 * window->span_s ||
      window->all.count < 0.9 * window->least_count) {
    merge_pairs(window, slope);
  } else {
    memmove(buckets, buckets + 1, --window->bucket_count * sizeof *buckets);
  }
}

static bool is_full(const bore_arrival_window *window, double now_x) {
  const bore_arrival_bucket *last = &window->buckets[window->bucket_count - 1];
  const bool has_its_share = BORE_CLOCK_BUCKETS * (now_x - last->first_x) >= window->span_s &&
                             BORE_CLOCK_BUCKETS * last->sums.count >= window->least_count;
  return has_its_share || last->sums.count >= window->bucket_size;
}

bool bore_window_add(bore_arrival_window *window, bore_arrival arrival, double slope) {
  const double step = window->bucket_count ? arrival.y - window->newest.y : 0;
  const bore_arrival_sums one = {.count = 1, .mean = arrival, .steps = step * step};
  bool is_new = window->bucket_count == 0 || is_full(window, arrival.x);
  if (is_new) {
    if (window->bucket_count == BORE_CLOCK_BUCKETS) make_room(window, arrival.x, slope);
    window->closed = (bore_arrival_sums){0};
    for (size_t b = 0; b < window->bucket_count; b++) {
      window->closed = joined(window->closed, window->buckets[b].sums);
    }
    window->buckets[window->bucket_count++] = (bore_arrival_bucket){.first_x = arrival.x};
  }
  bore_arrival_bucket *last = &window->buckets[window->bucket_count - 1];
  last->sums = joined(last->sums, one);
  is_new = is_new || is_lower(arrival, last->lowest, slope);
  if (is_new) last->lowest = arrival;
  window->all = joined(window->closed, last->sums);
  window->newest = arrival;
  return is_new;
}
