// How well two angular velocities match at every lag, each under the rotation that suits it best.
// Vectors tell apart what speeds alone confuse, such as a move and its return.
#ifndef BORE_CALIB_OFFSET_SEARCH_H
#define BORE_CALIB_OFFSET_SEARCH_H

#include "calib/offset/rates.h"

// At a lag, cell k + lag of `a` and cell k of `b` stand for the same moment.
typedef struct {
  double first_lag, spacing;  // In cells.
  size_t count;
  double *correlations;  // 0 where the streams share too little.
  double *overlaps;      // How many samples they share.
} bore_lag_curve;

// False if out of memory.
bool bore_correlate_rates(const bore_rates *a, const bore_rates *b, size_t level, bore_arena *arena,
                          bore_lag_curve *curve);

typedef struct {
  double lag;
  double misfit;  // 1 less the square of the correlation.
  double overlap;
  double score;  // Grows with the overlap and with the fit, as a log-likelihood does.
} bore_lag_peak;

enum { BORE_MOST_PEAKS = 8 };

// The best separate peaks between two lags, by falling score. Returns how many there are.
size_t bore_find_peaks(const bore_lag_curve *curve, double low_lag, double high_lag,
                       bore_lag_peak peaks[BORE_MOST_PEAKS]);

#endif
