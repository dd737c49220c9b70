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
      window->count < 0.9 * window->least_count) {
    merge_pairs(window, slope);
  } else {
    memmove(buckets, buckets + 1, --window->bucket_count * sizeof *buckets);
  }
}

static bool is_full(const bore_arrival_window *window, double now_x) {
  const bore_arrival_bucket *last = &window->buckets[window->bucket_count - 1];
  const bool has_its_share = BORE_CLOCK_BUCKETS * (now_x - last->first_x) >= window->span_s &&
                             BORE_CLOCK_BUCKETS * window->open.count >= window->least_count;
  return has_its_share || window->open.count >= window->bucket_size;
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

static void open_bucket(bore_arrival_window *window, bore_arrival first, double slope) {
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

bool bore_window_add(bore_arrival_window *window, double x, double y, double slope) {
  const bore_arrival arrival = {x, y};
  const double step = window->bucket_count ? arrival.y - window->newest.y : 0;
  const bool is_first = window->bucket_count == 0 || is_full(window, arrival.x);
  if (is_first) open_bucket(window, arrival, slope);
  bore_arrival_sums *open = &window->open;
  const double dx = arrival.x - open->mean.x, dy = arrival.y - open->mean.y;
  window->count++;
  window->newest = arrival;
  window->open_total.x += dx;
  window->open_total.y += dy;
  open->count++;
  open->xx += dx * dx;
  open->xy += dx * dy;
  open->yy += dy * dy;
  open->steps += step * step;
  bore_arrival *lowest = &window->buckets[window->bucket_count - 1].lowest;
  if (is_first || is_lower(arrival, *lowest, slope)) *lowest = arrival;
  return is_first;
}
