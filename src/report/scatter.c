#include "report/scatter.h"

#include <math.h>
#include <stdlib.h>

#include "base/status.h"

void bore_scatter_add(bore_scatter *room, bool is_orange, bore_xy dot) {
  if (room->counts[is_orange] == BORE_MOST_DOTS) return;
  if (fabs(dot.x) + fabs(dot.y) < 1e12) room->dots[is_orange][room->counts[is_orange]++] = dot;
}

void bore_scatter_draw(bore_page *page, bore_scatter *room, bore_axes axes) {
  axes.x = bore_plot_empty_axis(axes.x.label);
  axes.y = bore_plot_empty_axis(axes.y.label);
  for (int kind = 0; kind < 2; kind++) bore_plot_hold(&axes, room->dots[kind], room->counts[kind]);
  bore_plot_pad(&axes.x);
  bore_plot_pad(&axes.y);
  const bore_plot plot = bore_plot_begin(page, axes);
  const double size_px = room->counts[0] + room->counts[1] > 300 ? 2.5 : 5;
  bore_plot_dots(&plot, room->dots[1], room->counts[1], size_px, BORE_INK_ORANGE);
  bore_plot_dots(&plot, room->dots[0], room->counts[0], size_px, BORE_INK_BLUE);
  bore_plot_end(&plot);
  room->counts[0] = room->counts[1] = 0;
}

bore_axes bore_image_axes(const char *title, const char *x, const char *y) {
  return (bore_axes){title, {.label = x}, {.label = y}, .y_stretch = 1, .y_down = true};
}

bore_status bore_scatter_page(const char *path, const char *topic, const char *name,
                              const void *call,
                              void (*write)(bore_page *page, const void *call, bore_scatter *room),
                              bore_reason *reason) {
  bore_scatter *room = calloc(1, sizeof *room);
  if (!room) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  bore_page page;
  bore_status status = bore_page_begin(&page, reason, "%s %s", topic, name);
  if (status == BORE_OK) {
    write(&page, call, room);
    status = bore_page_end(&page, path, reason);
  }
  free(room);
  return status;
}
