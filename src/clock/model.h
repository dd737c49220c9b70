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
  double variance, lasting_variance;
  bool is_one_sided;
  bore_gaussian filter;  // y and its slope at the newest arrival. Its size is 0 until it starts.
} bore_clock_model;

void bore_clock_model_start(bore_clock_model *model, const bore_clock_options *options);

// No arrival's x is less than the one before.
void bore_clock_model_add(bore_clock_model *model, double x, double y);

// These need an arrival.
bore_clock_method bore_clock_model_method(const bore_clock_model *model);
bore_clock_line bore_clock_model_line(const bore_clock_model *model);
bore_clock_line bore_clock_model_whole_line(const bore_clock_model *model);

// How far from the line an arrival may lie without a clock having jumped.
double bore_clock_model_tolerance_s(const bore_clock_model *model, double x);

#endif
