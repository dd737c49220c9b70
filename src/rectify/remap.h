// The kernels that make and apply a row of a remap.
#ifndef BORE_RECTIFY_REMAP_H
#define BORE_RECTIFY_REMAP_H

#include <boresight/rectify.h>

#include "base/simd.h"

enum { BORE_RUN_PIXELS = BORE_MAX_LANES, BORE_UNSEEN = -1 };

// Where a few neighbours on a row of the ideal image lie in the source. Applying a remap is bound
// by reading it, so each takes only 16 bits of x and 16 of y above them, counted from a pixel
// nearby. They lie between the centres of the source's outermost pixels.
typedef struct {
  uint16_t left, top;
  uint8_t columns, rows;            // The most whole pixels that any lies from there, up to 255.
  uint8_t fraction_bits;            // 11, unless the pixels spread over 31 of the source's or more.
  int32_t places[BORE_RUN_PIXELS];  // Or BORE_UNSEEN.
} bore_remap_run;

// Both cameras have their sizes.
BORE_DECLARE_KERNEL(void, bore_trace_row,
                    (const bore_rectification *view, size_t row, bore_remap_run *runs));

// The image has 2 x 2 pixels or more, and rows that run forward within 2 GiB.
BORE_DECLARE_KERNEL(void, bore_sample_row,
                    (const bore_image *image, const bore_remap_run *runs, size_t width,
                     void *pixels));

#endif
