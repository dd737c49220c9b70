// Plots of dots of two kinds, in blue and in orange, on axes that fit them.
#ifndef BORE_REPORT_SCATTER_H
#define BORE_REPORT_SCATTER_H

#include "report/plot.h"

enum { BORE_MOST_DOTS = 4000 };

typedef struct {
  bore_xy dots[2][BORE_MOST_DOTS];
  size_t counts[2];
} bore_scatter;

// Passes over a dot that is not finite, or for which there is no room.
void bore_scatter_add(bore_scatter *room, bool is_orange, bore_xy dot);

// Draws the dots, and empties the scatter.
void bore_scatter_draw(bore_page *page, bore_scatter *room, bore_axes axes);

bore_axes bore_image_axes(const char *title, const char *x, const char *y);

// Writes a page about a call, whose title is `topic` and then `name`.
bore_status bore_scatter_page(const char *path, const char *topic, const char *name,
                              const void *call,
                              void (*write)(bore_page *page, const void *call, bore_scatter *room),
                              bore_reason *reason);

#endif
