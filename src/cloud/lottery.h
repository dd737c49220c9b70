// Draws a sample of a cloud that is the same in any order of its rows, so that what is chosen from
// the sample is too. It takes one pass over all points; cloud/sample.h is quicker.
#ifndef BORE_CLOUD_LOTTERY_H
#define BORE_CLOUD_LOTTERY_H

#include "cloud/sample.h"

typedef struct {
  bore_vec3 *points;  // No two are the same.
  size_t count;
  size_t returns;  // In the whole cloud.
  bore_bulk bulk;
} bore_lottery;

// Draws up to `most` returns, into the work's memory. A cloud of just that many yields two thirds.
bool bore_draw_lottery(bore_work *work, const bore_points *points, size_t most,
                       bore_lottery *drawn);

// Draws only enough to find the bulk.
bool bore_draw_bulk(bore_work *work, const bore_points *points, bore_bulk *bulk);

#endif
