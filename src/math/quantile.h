// Order statistics, without allocating.
#ifndef BORE_MATH_QUANTILE_H
#define BORE_MATH_QUANTILE_H

#include <boresight/base.h>

// The value that sorting would put at `rank`. Reorders the values, so that none before `rank` is
// larger and none after it is smaller. None may be NaN.
double bore_select_rank(double *values, size_t count, size_t rank);

// The value with a `share` of the others below it; 0.5 gives the median. Reorders the values.
double bore_quantile(double *values, size_t count, double share);

#endif
