// The two lines through a window of arrivals, and which of them suits it.
#ifndef BORE_CLOCK_LINES_H
#define BORE_CLOCK_LINES_H

#include <math.h>

#include "clock/window.h"

// With fewer arrivals, their scatter is not known.
enum { BORE_LEAST_ARRIVALS = 8 };

// At the pivot, the errors of the height and of the slope are independent.
typedef struct {
  bore_arrival pivot;
  double slope;
  double sigma, slope_sigma;
} bore_clock_line;

static inline double bore_line_at(const bore_clock_line *line, double x) {
  return line->pivot.y + line->slope * (x - line->pivot.x);
}

static inline double bore_line_sigma_at(const bore_clock_line *line, double x) {
  const double tilt = line->slope_sigma * (x - line->pivot.x);
  return sqrt(line->sigma * line->sigma + tilt * tilt);
}

// The variance of the arrivals about a line of this slope through their mean.
double bore_arrival_variance(const bore_arrival_sums *sums, double slope);

// The same as the buckets' means show it, which is more if delays come in spells.
double bore_lasting_variance(const bore_arrival_window *window);

// Both lines keep to the skew of a usual crystal until the arrivals show better.
bore_clock_line bore_least_squares_line(const bore_arrival_sums *sums, double lasting_variance);
bore_clock_line bore_envelope_line(const bore_arrival_window *window);

// About 0 if the arrivals crowd against their envelope, as delays do, and 1 for normal noise.
double bore_two_sidedness(const bore_arrival_sums *sums, const bore_clock_line *envelope,
                          double variance);

#endif
