// The page of `sync offset`.
#include <boresight/report.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "calib/offset/match.h"
#include "calib/offset/search.h"
#include "describe/summary.h"
#include "math/mat3.h"
#include "report/plot.h"

// The angular velocities are shown for up to this long, so that their shapes can be seen.
#define LONGEST_SHOWN_S 60

enum { MOST_LINES = 3000 };

typedef struct {
  const bore_offset_call *call;
  bore_rates rates[2];
  size_t level;
  bore_arena *arena;
} scene;

// Joins the points, or evenly spaced runs of them by their highest.
static void join(const bore_plot *plot, const bore_xy *points, size_t count, bore_ink ink,
                 bore_arena *arena) {
  const size_t run = bore_divide_up(count, MOST_LINES);
  bore_xy *ends = BORE_NEW(arena, bore_xy, 2 * MOST_LINES);
  size_t made = 0;
  for (size_t first = 0; ends && first < count; first += run, made += 2) {
    bore_xy top = points[first];
    for (size_t i = first + 1; i < first + run && i < count; i++) {
      if (points[i].y > top.y) top = points[i];
    }
    ends[made] = made ? ends[made - 1] : top;
    ends[made + 1] = top;
  }
  bore_plot_lines(plot, ends, made / 2, ink);
}

static double start_offset_s(const scene *both) {
  return bore_seconds_between(both->rates[1].first_ns, both->rates[0].first_ns);
}

// The second stream's time, on the first's clock and from the first's start.
static double second_start_s(const scene *both) {
  const double offset_s = both->call->result->time_offset_s;
  return isfinite(offset_s) ? offset_s - start_offset_s(both) : 0;
}

static void draw_search(bore_page *page, const scene *both) {
  const double step_s = both->rates[0].step_s;
  bore_lag_curve curve;
  if (!bore_correlate_rates(&both->rates[0], &both->rates[1], both->level, both->arena, &curve)) {
    return;
  }
  bore_xy *points = BORE_NEW(both->arena, bore_xy, curve.count + 1);
  if (!points || curve.count < 2) return;
  for (size_t k = 0; k < curve.count; k++) {
    const double lag_s = (curve.first_lag + (double)k * curve.spacing) * step_s;
    points[k] = (bore_xy){lag_s - second_start_s(both), curve.correlations[k]};
  }
  bore_page_section(page, "Search",
                    "How well the streams match at every offset. One peak should stand out. "
                    "Towards the ends they share only moments, which match by chance.");
  bore_page_begin_row(page);
  const bore_plot_axis shift = {"seconds from the offset", points[0].x, points[curve.count - 1].x};
  const bore_plot plot =
      bore_plot_begin(page, (bore_axes){"", shift, {"correlation", 0, 1.05}, .wide = true});
  join(&plot, points, curve.count, BORE_INK_BLUE, both->arena);
  bore_plot_end(&plot);
  bore_page_end_row(page);
}

// One part of a stream's angular velocity, along the first's axes. Returns how many points it has.
static size_t trace(const scene *both, size_t stream, int axis, bore_plot_axis time,
                    bore_xy *points) {
  const bore_rates *rates = &both->rates[stream];
  const bore_mat3 turn = stream ? both->call->result->rotation : bore_mat3_identity();
  size_t count = 0;
  for (size_t k = 0; k < rates->count; k++) {
    const double time_s = (double)(k + 1) * rates->step_s + (stream ? second_start_s(both) : 0);
    const double rate = bore_dot(bore_mat3_row(turn, axis), rates->levels[both->level][k]);
    if (time_s >= time.low && time_s <= time.high)
      points[count++] = (bore_xy){time_s, rate * 180 / M_PI};
  }
  return count;
}

static void draw_axis(bore_page *page, const scene *both, int axis, bore_plot_axis time) {
  bore_xy *points[2];
  size_t counts[2];
  double reach = 1;
  for (size_t s = 0; s < 2; s++) {
    points[s] = BORE_NEW(both->arena, bore_xy, both->rates[s].count + 1);
    counts[s] = points[s] ? trace(both, s, axis, time, points[s]) : 0;
    for (size_t k = 0; k < counts[s]; k++) reach = fmax(reach, 1.05 * fabs(points[s][k].y));
  }
  const bore_phrase label = bore_phrase_from("about %c (deg/s)", "xyz"[axis]);
  bore_page_begin_row(page);
  const bore_plot plot =
      bore_plot_begin(page, (bore_axes){"", time, {label.text, -reach, reach}, .wide = true});
  join(&plot, points[0], counts[0], BORE_INK_BLUE, both->arena);
  join(&plot, points[1], counts[1], BORE_INK_ORANGE, both->arena);
  bore_plot_end(&plot);
  bore_page_end_row(page);
}

static void draw_rates(bore_page *page, const scene *both) {
  const double step_s = both->rates[0].step_s;
  const double start_s = fmax(0, second_start_s(both));
  const double end_s = fmin((double)both->rates[0].count * step_s,
                            (double)both->rates[1].count * step_s + second_start_s(both));
  const double shown_s = fmax(1, fmin(end_s - start_s, LONGEST_SHOWN_S));
  const double middle_s = 0.5 * (start_s + end_s);
  const bore_plot_axis time = {"seconds into the first stream", middle_s - 0.5 * shown_s,
                               middle_s + 0.5 * shown_s};
  const bore_key keys[] = {{BORE_INK_BLUE, both->call->names.target},
                           {BORE_INK_ORANGE, both->call->names.source}};
  bore_page_section(page, "Angular velocities",
                    "Both along the first's axes and on its clock. They should coincide. "
                    "Brisk, irregular turning makes the offset surer.");
  bore_page_legend(page, keys, BORE_COUNT_OF(keys));
  for (int axis = 0; axis < 3; axis++) draw_axis(page, both, axis, time);
}

static void write_cards(bore_page *page, const bore_offset_result *result) {
  const bore_phrase offset = bore_phrase_from("%.4f s", result->time_offset_s);
  const bore_phrase sigma = bore_phrase_time(result->sigma_s);
  const bore_phrase correlation = bore_phrase_from("%.4f", result->correlation);
  const bore_phrase overlap = bore_phrase_time(result->overlap_s);
  const bore_card cards[] = {{"Offset", offset.text},
                             {"One sigma", sigma.text},
                             {"Correlation", correlation.text},
                             {"Shared motion", overlap.text}};
  bore_page_cards(page, cards, BORE_COUNT_OF(cards));
}

static void write_result(bore_page *page, const bore_offset_call *call, bore_arena *arena) {
  const bore_motion_stream *streams[] = {call->first, call->second};
  const double step_s = bore_common_step_s(call->first, call->second);
  scene both = {call, .arena = arena};
  for (size_t s = 0; s < 2; s++) {
    const bool inverted = call->result->inverted && s == bore_stream_to_invert(call->second);
    if (!bore_rates_of(streams[s], inverted, step_s, arena, &both.rates[s])) return;
  }
  both.level = bore_level_for(&both.rates[0], BORE_SEARCH_SMOOTHING_S);
  if (call->status == BORE_OK) write_cards(page, call->result);
  draw_rates(page, &both);
  draw_search(page, &both);
  bore_page_summary(page, &bore_offset_description, call->result, call->status, call->names);
}

bore_status bore_report_offset(const char *path, const bore_offset_call *call,
                               bore_reason *reason) {
  bore_work work;
  bore_status status = bore_work_begin(&work, NULL, reason);
  if (status != BORE_OK) return status;
  bore_page page;
  status = bore_page_begin(&page, reason, "The offset of %s from %s", call->names.target,
                           call->names.source);
  if (status == BORE_OK) {
    bore_page_verdict(&page, call->status, &call->result->reason);
    if (bore_status_has_result(call->status)) write_result(&page, call, work.arena);
    status = bore_page_end(&page, bore_work_continues(&work) ? path : NULL, reason);
  }
  return bore_work_end(&work, status, reason);
}
