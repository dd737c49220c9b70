// Puts points into the order of a k-d tree.
#ifndef BORE_CLOUD_SPLIT_H
#define BORE_CLOUD_SPLIT_H

#include "cloud/block.h"

typedef struct {
  bore_entry *entries;
  size_t count;
} bore_entry_span;

// Splits more than four points near their median, across their widest axis, and returns the size of
// the first part. That size keeps the leaves and the nodes of cloud/tree.h full.
BORE_DECLARE_KERNEL(size_t, bore_split_once, (bore_entry_span points));

// Splits again and again, down to one vector of points.
BORE_DECLARE_KERNEL(void, bore_split_fully, (bore_entry_span points));

#endif
