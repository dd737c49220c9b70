// How the host's clock relates to the device's, since the last reset.
#ifndef BORE_CLOCK_MODEL_H
#define BORE_CLOCK_MODEL_H

#include <boresight/clock.h>

#include "clock/lines.h"
#include "solve/kalman.h"

typedef struct {
  bore_clock_method method;
  bore_arrival_window recent, whole;
  bore_clock_line envelope, least_squares;
  bore_clock_line line;  // The one that corrects the stamps.
  double variance, lasting_variance, jitter_s;
  bool is_one_sided;
  bore_gaussian filter;  // y and its slope at the newest arrival. Its size is 0 until it starts.
} bore_clock_model;

void bore_clock_model_start(bore_clock_model *model, const bore_clock_options *options);

static inline bore_clock_method bore_clock_model_method(const bore_clock_model *model) {
  if (model->method != BORE_CLOCK_AUTO) return model->method;
  return model->is_one_sided ? BORE_CLOCK_ENVELOPE : BORE_CLOCK_LEAST_SQUARES;
}

// For the newest arrival, which came a step after the one before.
void bore_clock_model_refit(bore_clock_model *model, bool floor_moved, double step_s);

// No arrival's x is less than the one before.
static inline void bore_clock_model_add(bore_clock_model *model, double x, double y) {
  const double step_s = x - model->recent.newest.x;
  bore_window_add(&model->whole, x, y, model->envelope.slope);
  const bool window_moved = bore_window_add(&model->recent, x, y, model->envelope.slope);
  const bool floor_moved = window_moved || y < bore_line_at(&model->envelope, x);
  // While the envelope corrects the stamps, the other line only bounds them, and can wait too.
  if (floor_moved || bore_clock_model_method(model) != BORE_CLOCK_ENVELOPE)
    bore_clock_model_refit(model, floor_moved, step_s);
}

// It needs an arrival.
bore_clock_line bore_clock_model_whole_line(const bore_clock_model *model);

enum { BORE_SETTLED_ARRIVALS = 32 };

// How far from the line an arrival may lie without a clock having jumped.
static inline double bore_clock_model_tolerance_s(const bore_clock_model *model, double x) {
  const double least_s = 2e-3;  // Above the tick of a clock that counts milliseconds.
  const double unsettled_s = model->whole.count < BORE_SETTLED_ARRIVALS ? 2 : 0;
  const double wander = 20e-6;  // What warming may add to the skew during a pause.
  const double pause_s = fabs(x - model->recent.newest.x);
  return least_s + unsettled_s + wander * pause_s + 10 * model->jitter_s +
         5 * bore_line_sigma_at(&model->least_squares, x);
}

#endif
