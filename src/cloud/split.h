// Puts points into the order of a k-d tree.
#ifndef BORE_CLOUD_SPLIT_H
#define BORE_CLOUD_SPLIT_H

#include <math.h>

#include "base/sizes.h"
#include "cloud/block.h"

typedef struct {
  bore_entry *entries;
  size_t count;
} bore_entry_span;

static inline int bore_widest_axis(bore_entry_span points) {
  const size_t stride = points.count / 32 + 1;  // A sample serves as well.
  float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (size_t i = 0; i < points.count; i += stride) {
    for (int axis = 0; axis < 3; axis++) {
      const float value = points.entries[i].xyz[axis];
      low[axis] = low[axis] < value ? low[axis] : value;
      high[axis] = high[axis] > value ? high[axis] : value;
    }
  }
  const int wider = high[1] - low[1] > high[0] - low[0];
  return high[2] - low[2] > high[wider] - low[wider] ? 2 : wider;
}

// Where a span is split: between two whole children of the node that it fills.
static inline size_t bore_first_part(size_t count) {
  size_t child = count > BORE_BLOCK ? BORE_BLOCK : 4;
  while (child * BORE_BLOCK < count) child *= BORE_BLOCK;
  return bore_divide_up(count, child) / 2 * child;
}

// Splits more than four points near their median, across their widest axis, and returns the size of
// the first part. That size keeps the leaves and the nodes of cloud/tree.h full.
BORE_DECLARE_KERNEL(size_t, bore_split_once, (bore_entry_span points));

// Splits again and again, down to one vector of points.
BORE_DECLARE_KERNEL(void, bore_split_fully, (bore_entry_span points));

#endif
