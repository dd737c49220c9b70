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

// Which point is lowest is judged along `slope`. Returns whether it began a bucket.
bool bore_window_add(bore_arrival_window *window, double x, double y, double slope);

// The sums of the whole window, which has an arrival.
bore_arrival_sums bore_window_sums(const bore_arrival_window *window);

// Those of one bucket.
bore_arrival_sums bore_bucket_sums(const bore_arrival_window *window, size_t bucket);

#endif
