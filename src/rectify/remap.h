// The kernels that make and apply a row of a remap.
#ifndef BORE_RECTIFY_REMAP_H
#define BORE_RECTIFY_REMAP_H

#include <boresight/rectify.h>

#include "base/simd.h"

// Positions in the source for one row of the ideal image, padded to BORE_MAX_LANES. They lie
// between the centres of its outermost pixels, or else x is negative.
typedef struct {
  float *x, *y;
  size_t count;
} bore_remap_row;

// Both cameras have their sizes.
BORE_DECLARE_KERNEL(void, bore_trace_row,
                    (const bore_rectification *view, size_t row, bore_remap_row positions));

// The image has 2 x 2 pixels or more, and rows that run forward within 2 GiB.
BORE_DECLARE_KERNEL(void, bore_sample_row,
                    (const bore_image *image, bore_remap_row positions, void *pixels));

#endif
