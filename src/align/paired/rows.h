// The caller's pairs, checked and copied.
#ifndef BORE_ALIGN_PAIRED_ROWS_H
#define BORE_ALIGN_PAIRED_ROWS_H

#include <boresight/align.h>

#include "base/work.h"

// The usable rows, and what is to be fitted to them.
typedef struct {
  size_t count;
  bore_vec3 *source, *target;
  double *weights;    // Positive, and at most 1.
  uint32_t *numbers;  // Among the caller's rows.
  bool *repeats;      // An earlier row measures the same thing, so this one confirms nothing.

  bool with_scale;
  double threshold_m;  // 0 unless the caller gave one.
  bore_align_method method;
} bore_rows;

// Refuses sets that cannot be paired, and weights that mean nothing.
bore_status bore_check_pairs(const bore_points *source, const bore_points *target,
                             const double *weights, bore_reason *reason);

// Refuses input of which every row was dropped.
bore_status bore_fail_without_rows(size_t dropped, bore_reason *reason);

bool bore_rows_load(bore_work *work, const bore_points *source, const bore_points *target,
                    const bore_align_options *options, bore_rows *rows);

// The same rows with the source reflected through its origin.
bool bore_rows_mirror(bore_work *work, const bore_rows *rows, bore_rows *mirrored);

#endif
