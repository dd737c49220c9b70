// Plots in SVG: axes, and marks in the data's own units. Coordinates become pixels before they are
// written, so georeferenced data loses nothing, and marks outside the axes are left out.
#ifndef BORE_REPORT_PLOT_H
#define BORE_REPORT_PLOT_H

#include "report/page.h"

typedef struct {
  double x, y;
} bore_xy;

typedef struct {
  const char *label;  // NULL for an x axis that has no marks either.
  double low, high;   // Finite, and apart.
} bore_plot_axis;

typedef struct {
  const char *title;
  bore_plot_axis x, y;
  // If not 0, one axis is widened until a unit of y is this many times as long as one of x.
  double y_stretch;
  bool wide;    // A whole row, and not a third of one.
  bool y_down;  // As in an image.
} bore_axes;

typedef struct {
  bore_page *page;
  bore_axes axes;
  int width, height;  // Of the area inside the axes, in pixels.
} bore_plot;

// An axis that holds nothing yet. bore_plot_widen() takes values in, and bore_plot_pad() ends that.
bore_plot_axis bore_plot_empty_axis(const char *label);

// Passes over a value that is not finite.
void bore_plot_widen(bore_plot_axis *axis, double value);

// Adds a margin, and gives a length even to an axis that is still empty.
void bore_plot_pad(bore_plot_axis *axis);

// Widens both axes to the dots.
void bore_plot_hold(bore_axes *axes, const bore_xy *dots, size_t count);

bore_plot bore_plot_begin(bore_page *page, bore_axes axes);
void bore_plot_end(const bore_plot *plot);

// Dots that share a pixel are written once.
void bore_plot_dots(const bore_plot *plot, const bore_xy *dots, size_t count, double size_px,
                    bore_ink ink);

// The rectangle between two corners.
void bore_plot_bar(const bore_plot *plot, bore_xy low, bore_xy high, bore_ink ink);

// A line with a dot at each end, so that it also shows when it is seen end on.
void bore_plot_segment(const bore_plot *plot, bore_xy from, bore_xy to, bore_ink ink);

// Thin lines, each between two neighbours in `ends`. They may leave the axes a little.
void bore_plot_lines(const bore_plot *plot, const bore_xy *ends, size_t line_count, bore_ink ink);

// Text just above a point.
void bore_plot_label(const bore_plot *plot, bore_xy at, const char *text);

#endif
