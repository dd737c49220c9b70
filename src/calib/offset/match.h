// From two angular velocities to the lag that fits best, and to any other that fits as well.
#ifndef BORE_CALIB_OFFSET_MATCH_H
#define BORE_CALIB_OFFSET_MATCH_H

#include "base/work.h"
#include "calib/offset/fit.h"

// The search compares motion at about this width: noise is small there, and a hand's moves remain.
#define BORE_SEARCH_SMOOTHING_S 0.14

typedef struct {
  bool has_peak;        // If not, the rest is unset.
  bool is_real;         // Unrelated motions would not match so well by chance.
  bore_lag_fit best;    // At the level that gives the smallest sigma.
  bore_lag_fit likest;  // At the level where the streams are most alike.
  double score;         // Of the peak, to compare with another reading of the same streams.
  double rival_lag;     // NaN if there is none.
} bore_lag_match;

// `a` is the shorter stream. Looks between two lags.
bool bore_match_rates(const bore_rates *a, const bore_rates *b, double low_lag, double high_lag,
                      bore_work *work, bore_lag_match *match);

#endif
