#include "report/views.h"

#include "base/sizes.h"
#include "describe/summary.h"
#include "math/mat3.h"
#include "math/quantile.h"
#include "report/plot.h"

static double coordinate(bore_vec3 point, int axis) {
  return (const double[]){point.x, point.y, point.z}[axis];
}

// Widens `low` and `high` to one layer: its bulk, and the tails that lie near that.
static void cover(const bore_layer *layer, int axis, double *values, double *low, double *high) {
  const double tail_share = 0.02;
  const size_t count = layer->count;
  for (size_t i = 0; i < count; i++) values[i] = coordinate(layer->points[i], axis);
  const size_t tail = (size_t)(tail_share * (double)count);
  const double first = bore_select_rank(values, count, tail);
  const double last = bore_select_rank(values, count, count - 1 - tail);
  const double reach = 0.15 * (last - first);
  for (size_t i = 0; i < count; i++) {
    if (values[i] < first - reach || values[i] > last + reach) continue;
    *low = fmin(*low, values[i]);
    *high = fmax(*high, values[i]);
  }
}

bore_bounds bore_bounds_of(const bore_layer *layers, size_t count, bore_arena *arena) {
  double low[3] = {INFINITY, INFINITY, INFINITY};
  double high[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (const bore_layer *layer = layers; layer < layers + count; layer++) {
    double *values = BORE_NEW(arena, double, layer->count);
    if (!values || !layer->count) continue;
    for (int axis = 0; axis < 3; axis++) cover(layer, axis, values, &low[axis], &high[axis]);
  }
  const bore_bounds tight = {bore_vec3_from(low), bore_vec3_from(high)};
  const double size = bore_distance(tight.low, tight.high);
  if (!isfinite(size)) return (bore_bounds){{-1, -1, -1}, {1, 1, 1}};
  const double margin = fmax(size > 0 ? 0.02 * size : 1, 1e-12 * bore_norm(tight.low));
  const bore_vec3 corner = {margin, margin, margin};
  return (bore_bounds){bore_subtract(tight.low, corner), bore_add(tight.high, corner)};
}

typedef struct {
  const char *title;
  int across, up;
} side;

static const side sides[] = {{"Along z", 0, 1}, {"Along y", 0, 2}, {"Along x", 1, 2}};

static bore_xy project(side view, bore_vec3 point) {
  return (bore_xy){coordinate(point, view.across), coordinate(point, view.up)};
}

static bore_plot_axis axis_of(bore_bounds bounds, int axis) {
  static const char *const labels[] = {"x (m)", "y (m)", "z (m)"};
  return (bore_plot_axis){labels[axis], coordinate(bounds.low, axis),
                          coordinate(bounds.high, axis)};
}

// Seen from the side, a street scan is a thin strip that would hide an error in height or tilt.
static bore_plot begin_view(bore_page *page, side view, bore_bounds bounds) {
  const bore_plot_axis across = axis_of(bounds, view.across);
  const bore_plot_axis up = axis_of(bounds, view.up);
  const double stretch = floor(0.5 * (across.high - across.low) / (up.high - up.low));
  if (stretch < 3)
    return bore_plot_begin(page, (bore_axes){view.title, across, up, .y_stretch = 1});
  const bore_phrase title =
      bore_phrase_from("%s, with %c stretched %.0f times", view.title, "xyz"[view.up], stretch);
  return bore_plot_begin(page, (bore_axes){title.text, across, up, .y_stretch = stretch});
}

// Each is drawn through the point of its axis that is nearest to the data.
static void draw_free_directions(const bore_plot *plot, side view,
                                 const bore_pose_uncertainty *uncertainty) {
  const double width_m = plot->axes.x.high - plot->axes.x.low;
  const double height_m = plot->axes.y.high - plot->axes.y.low;
  for (size_t i = 0; i < uncertainty->unobservable_count; i++) {
    const bore_free_direction *direction = &uncertainty->unobservable[i];
    bore_vec3 middle = uncertainty->centre_m;
    if (direction->kind == BORE_FREE_ROTATION) {
      const double along_m = bore_dot(bore_subtract(middle, direction->through_m), direction->axis);
      middle = bore_add(direction->through_m, bore_scale(along_m, direction->axis));
    }
    const double rise = fabs(project(view, direction->axis).y);
    const bore_vec3 half = bore_scale(0.2 / fmax(1 / width_m, rise / height_m), direction->axis);
    bore_plot_segment(plot, project(view, bore_subtract(middle, half)),
                      project(view, bore_add(middle, half)), BORE_INK_RED);
  }
}

static void draw_layer(const bore_plot *plot, side view, const bore_layer *layer, double size_px,
                       bore_arena *arena) {
  const bore_arena_mark mark = arena->top;
  bore_xy *dots = BORE_NEW(arena, bore_xy, layer->count);
  if (!dots) return;
  for (size_t i = 0; i < layer->count; i++) dots[i] = project(view, layer->points[i]);
  bore_plot_dots(plot, dots, layer->count, size_px, layer->ink);
  bore_arena_rewind(arena, mark);
}

void bore_page_views(bore_page *page, const bore_layer *layers, size_t count, bore_bounds bounds,
                     const bore_pose_uncertainty *uncertainty, bore_arena *arena) {
  size_t points = 1;
  for (size_t i = 0; i < count; i++) points += layers[i].count;
  const double size_px = fmin(7, fmax(1.5, 100 / sqrt((double)points)));  // Few points, large dots.

  bore_page_begin_row(page);
  for (const side *view = sides; view < sides + BORE_COUNT_OF(sides); view++) {
    const bore_plot plot = begin_view(page, *view, bounds);
    for (size_t i = 0; i < count; i++) {
      draw_layer(&plot, *view, &layers[i], layers[i].stands_out ? fmax(size_px, 4) : size_px,
                 arena);
    }
    if (uncertainty) draw_free_directions(&plot, *view, uncertainty);
    bore_plot_end(&plot);
  }
  bore_page_end_row(page);
}

static void draw_frame(const bore_plot *plot, side view, const bore_frame *frame, double axis_m) {
  static const bore_ink inks[3] = {BORE_INK_RED, BORE_INK_FIRST_GRADE + 2, BORE_INK_BLUE};
  const bore_vec3 origin = frame->world_from_frame.translation;
  for (int axis = 0; axis < 3; axis++) {
    const bore_vec3 along = bore_mat3_column(frame->world_from_frame.rotation, axis);
    const bore_vec3 tip = bore_add(origin, bore_scale(axis_m, along));
    bore_plot_segment(plot, project(view, origin), project(view, tip), inks[axis]);
  }
  bore_plot_label(plot, project(view, origin), frame->name);
}

void bore_page_frames(bore_page *page, const bore_frame *frames, size_t count, bore_layer points,
                      bore_arena *arena) {
  bore_layer *layers = BORE_NEW(arena, bore_layer, count + 1);
  if (!layers) return;
  layers[count] = points;
  for (size_t i = 0; i < count; i++) {
    layers[i] = (bore_layer){&frames[i].world_from_frame.translation, 1, BORE_INK_GREY, false};
  }
  const bore_bounds tight = bore_bounds_of(layers, count + 1, arena);
  const double axis_m = 0.08 * bore_distance(tight.low, tight.high);
  const bore_vec3 margin = {1.5 * axis_m, 1.5 * axis_m, 1.5 * axis_m};
  const bore_bounds bounds = {bore_subtract(tight.low, margin), bore_add(tight.high, margin)};

  bore_page_begin_row(page);
  for (const side *view = sides; view < sides + BORE_COUNT_OF(sides); view++) {
    const bore_axes axes = {view->title, axis_of(bounds, view->across), axis_of(bounds, view->up),
                            .y_stretch = 1, .y_down = view->up == 1};
    const bore_plot plot = bore_plot_begin(page, axes);
    draw_layer(&plot, *view, &points, 5, arena);
    for (size_t i = 0; i < count; i++) draw_frame(&plot, *view, frames + i, axis_m);
    bore_plot_end(&plot);
  }
  bore_page_end_row(page);
}
