// The recent arrivals, in a fixed number of buckets. A bucket keeps the sums that least squares
// needs and the lowest point, which is all that the envelope needs.
#ifndef BORE_CLOCK_WINDOW_H
#define BORE_CLOCK_WINDOW_H

#include <boresight/base.h>

// x is the device's time, and y the host's less the device's: seconds since the first arrival.
typedef struct {
  double x, y;
} bore_arrival;

typedef struct {
  double count;
  bore_arrival mean;
  double xx, xy, yy;  // Sums of products, about the mean.
  double steps;       // The sum of the squares of the changes in y.
} bore_arrival_sums;

typedef struct {
  bore_arrival_sums sums;  // Set once it is full.
  bore_arrival lowest;
  double first_x;
} bore_arrival_bucket;

enum { BORE_CLOCK_BUCKETS = 32 };

// Buckets start small, and merge in pairs until they cover the span. From then on the oldest goes.
typedef struct {
  double span_s;
  double least_count;  // It reaches back further if the span holds fewer arrivals than this.

  bore_arrival_bucket buckets[BORE_CLOCK_BUCKETS];  // The last one is being filled.
  size_t bucket_count;
  double bucket_size;
  double count;
  bore_arrival_sums closed;  // Of all buckets but the last.
  bore_arrival_sums open;    // Of the last; plain sums about its first arrival, which `mean` holds.
  bore_arrival open_total;   // The sum of its arrivals, likewise.
  bore_arrival newest;
} bore_arrival_window;

void bore_window_start(bore_arrival_window *window, double span_s, double least_count);

void bore_window_open_bucket(bore_arrival_window *window, bore_arrival first, double slope);

static inline bool bore_is_lower(bore_arrival a, bore_arrival b, double slope) {
  return a.y - b.y < slope * (a.x - b.x);
}

static inline bool bore_window_is_full(const bore_arrival_window *window, double now_x) {
  const bore_arrival_bucket *last = &window->buckets[window->bucket_count - 1];
  const bool has_its_share = BORE_CLOCK_BUCKETS * (now_x - last->first_x) >= window->span_s &&
                             BORE_CLOCK_BUCKETS * window->open.count >= window->least_count;
  return has_its_share || window->open.count >= window->bucket_size;
}

// Which point is lowest is judged along `slope`. Returns whether it began a bucket.
static inline bool bore_window_add(bore_arrival_window *window, double x, double y, double slope) {
  const bore_arrival arrival = {x, y};
  const double step = window->bucket_count ? arrival.y - window->newest.y : 0;
  const bool is_first = window->bucket_count == 0 || bore_window_is_full(window, arrival.x);
  if (is_first) bore_window_open_bucket(window, arrival, slope);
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
  if (is_first || bore_is_lower(arrival, *lowest, slope)) *lowest = arrival;
  return is_first;
}

// The sums of the whole window, which has an arrival.
bore_arrival_sums bore_window_sums(const bore_arrival_window *window);

// Those of one bucket.
bore_arrival_sums bore_bucket_sums(const bore_arrival_window *window, size_t bucket);

#endif
