// Puts points into the order of a k-d tree. That order depends only on where they lie: ties along
// an axis are broken by bore_is_before().
#ifndef BORE_CLOUD_SPLIT_H
#define BORE_CLOUD_SPLIT_H

#include "base/sizes.h"
#include "cloud/block.h"

typedef struct {
  bore_entry *entries;
  size_t count;
} bore_entry_span;

static inline int bore_widest_axis(float x_m, float y_m, float z_m) {
  if (z_m > x_m && z_m > y_m) return 2;
  return y_m > x_m;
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
