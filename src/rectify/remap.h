// The kernels that make and apply a part of a remap.
#ifndef BORE_RECTIFY_REMAP_H
#define BORE_RECTIFY_REMAP_H

#include <boresight/rectify.h>

#include "base/simd.h"

enum { BORE_RUN_PIXELS = BORE_MAX_LANES, BORE_STRETCH_RUNS = 32, BORE_UNSEEN = -1 };
enum { BORE_STRETCH_PIXELS = BORE_STRETCH_RUNS * BORE_RUN_PIXELS };

// Where a few neighbours on a row of the ideal image lie in the source. Applying a remap is bound
// by reading it, so each takes only 16 bits of x and 16 of y above them, counted from a pixel
// nearby. They lie between the centres of the source's outermost pixels.
typedef struct {
  uint16_t left, top;
  uint8_t columns, rows;            // The most whole pixels that any lies from there, up to 255.
  uint8_t fraction_bits;            // 11, unless the pixels spread over 31 of the source's or more.
  int32_t places[BORE_RUN_PIXELS];  // Or BORE_UNSEEN.
} bore_remap_run;

// Up to BORE_STRETCH_RUNS runs of one row.
typedef struct {
  size_t row, first, count;  // In pixels.
} bore_stretch;

// Both cameras have their sizes.
BORE_DECLARE_KERNEL(void, bore_trace_stretch,
                    (const bore_rectification *restrict view, bore_stretch stretch,
                     bore_remap_run *runs));

// The image has 2 x 2 pixels or more, and rows that run forward within 2 GiB.
BORE_DECLARE_KERNEL(void, bore_sample_stretch,
                    (const bore_image *image, const bore_remap_run *runs, size_t width,
                     void *pixels));

#endif
