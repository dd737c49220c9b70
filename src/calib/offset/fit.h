// The lag between two angular velocities, to a small part of a cell, and how sure it is.
#ifndef BORE_CALIB_OFFSET_FIT_H
#define BORE_CALIB_OFFSET_FIT_H

#include "calib/offset/rates.h"

typedef struct {
  size_t level;
  double lag, sigma;          // In cells. The sigma is infinite if the motion does not fix the lag.
  double drift, drift_sigma;  // How fast the lag grows.
  double spread;              // The deviation of the cells that were compared.

  bore_mat3 a_from_b;
  double correlation;
  double least_scale, most_scale;  // Of a against b, if all the noise is in b, and if it is in a.

  size_t samples;  // That the streams share.
  double freedom;  // About how many independent numbers the shared motion has.

  // For every 2^level-th cell of `a`, its square residual. NaN where the streams do not overlap.
  const double *squares;
  size_t square_count;
} bore_lag_fit;

// Starts from a lag that is within about a kernel's width. It does not settle the lag once its
// sigma turns out to exceed `useful_sigma`. False if out of memory.
bool bore_fit_lag(const bore_rates *a, const bore_rates *b, size_t level, double lag,
                  double useful_sigma, bore_arena *arena, bore_lag_fit *fit);

// Compares two fits at one level, on the cells that both cover: 1 if the first is clearly better,
// -1 if the second is, and else 0.
int bore_compare_fits(const bore_lag_fit *first, const bore_lag_fit *second);

#endif
