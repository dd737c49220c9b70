#include <boresight/report.h>
#include <math.h>

#include "describe/check.h"
#include "report/plot.h"

static const struct {
  const char *label;
  double per_unit;
} SCALES[BORE_ASPECTS] = {{"rotation, deg", 180 / M_PI},
                          {"position, mm", 1e3},
                          {"clock, ms", 1e3},
                          {"focal length, %", 100}};

static const bore_key KEYS[] = {{BORE_INK_GREY, "would raise an alarm"},
                                {BORE_INK_BLUE, "holds"},
                                {BORE_INK_ORANGE, "suspect"},
                                {BORE_INK_RED, "drifted"}};

static void draw_timeline(bore_page *page, const bore_check_call *call, size_t sensor,
                          bore_aspect aspect) {
  const bore_check_moment *first = call->history->moments, *end = first + call->history->count;
  const double per_unit = SCALES[aspect].per_unit;
  const bore_phrase title =
      bore_phrase_from("%s of %s", bore_aspect_name(aspect), call->rig->sensors[sensor].name);
  bore_axes axes = {
      title.text, {"seconds", 0, call->result->duration_s + 1}, .y = {SCALES[aspect].label, 0, 0}};
  for (const bore_check_moment *at = first; at < end; at++) {
    if (at->sensor != sensor || at->aspect != aspect) continue;
    bore_plot_widen(&axes.y, 1.1 * per_unit * at->size);
    if (at->state == BORE_HOLDS) bore_plot_widen(&axes.y, 1.1 * per_unit * at->limit);
  }
  if (!(axes.y.high > 0)) return;
  const bore_plot plot = bore_plot_begin(page, axes);
  for (const bore_check_moment *at = first; at < end; at++) {
    if (at->sensor != sensor || at->aspect != aspect || isnan(at->size)) continue;
    if (at->state == BORE_HOLDS)
      bore_plot_dots(&plot, &(bore_xy){at->time_s, per_unit * at->limit}, 1, 3, KEYS->ink);
    bore_plot_dots(&plot, &(bore_xy){at->time_s, per_unit * at->size}, 1, 4, KEYS[at->state].ink);
  }
  bore_plot_end(&plot);
}

static void write_findings(bore_page *page, const bore_check_result *result) {
  bore_page_section(page, "Findings", "What is untested may have drifted as well.");
  bore_page_begin_table(page);
  const char *cells[1 + BORE_ASPECTS] = {"Sensor", "Rotation", "Position", "Clock", "Focal length"};
  bore_page_table_row(page, cells, 1 + BORE_ASPECTS, false);
  for (size_t s = 0; s < result->sensor_count; s++) {
    const bore_sensor_check *sensor = result->sensors + s;
    bore_phrase phrases[BORE_ASPECTS];
    for (int k = 0; k < BORE_ASPECTS; k++) {
      phrases[k] = bore_phrase_finding(sensor->findings + k);
      cells[1 + k] =
          k != BORE_ASPECT_FOCAL || sensor->kind == BORE_SENSOR_CAMERA ? phrases[k].text : "";
    }
    cells[0] = sensor->name;
    bore_page_table_row(page, cells, 1 + BORE_ASPECTS, false);
  }
  bore_page_end_table(page);
}

bore_status bore_report_check(const char *path, const bore_check_call *call, bore_reason *reason) {
  bore_page page;
  const bore_status status = bore_page_begin(&page, reason, "Check of a rig");
  if (status != BORE_OK) return status;
  bore_page_verdict(&page, call->status, &call->result->reason);
  write_findings(&page, call->result);
  bore_page_section(
      &page, "Over time",
      "The size of each change, as the seconds before show it. A knock or a slip rises "
      "within eight seconds, and creep or warming more slowly. Gaps were not tested.");
  bore_page_legend(&page, KEYS, 4);
  bore_page_begin_row(&page);
  for (bore_aspect aspect = 0; aspect < BORE_ASPECTS; aspect++) {
    for (size_t sensor = 0; sensor < call->rig->count; sensor++)
      draw_timeline(&page, call, sensor, aspect);
  }
  bore_page_end_row(&page);
  bore_page_summary(&page, &bore_check_description, call->result, call->status,
                    (bore_frame_names){call->name, "the rig"});
  return bore_page_end(&page, path, reason);
}
