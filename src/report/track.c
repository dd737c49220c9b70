#include <boresight/report.h>
#include <math.h>

#include "base/sizes.h"
#include "base/work.h"
#include "describe/summary.h"
#include "math/vec3.h"
#include "report/plot.h"

enum { METHODS = 4, MOST_DOTS = 3000, OVERLAYS = 6 };

// A method's run over the rows that are drawn.
typedef struct {
  bore_track_row *rows;
  bore_track_result result;
  bool has_result;
} method_run;

typedef struct {
  const bore_track_call *call;
  bore_track_table shown;  // The first rows.
  method_run runs[METHODS];
  bore_xy *dots;
  bore_page page;
} sheet;

static void run_method(sheet *report, bore_track_method method) {
  bore_track_options options = *report->call->options;
  options.method = method;
  options.ahead_s = 0;
  options.tilt_in_camera &= method != BORE_TRACK_VEHICLE;
  method_run *run = &report->runs[method];
  const bore_status status =
      bore_track(report->call->camera, &report->shown, &options, NULL, run->rows, &run->result);
  run->has_result = bore_status_has_result(status);
}

static double time_s(const bore_track_table *table, size_t row) {
  return 1e-9 * ((double)table->stamps_ns[row] - (double)table->stamps_ns[0]);
}

// An axis that holds the dots' x or y with a margin.
static bore_plot_axis axis_around(const char *label, const bore_xy *dots, size_t count, bool is_y) {
  bore_plot_axis axis = bore_plot_empty_axis(label);
  for (size_t i = 0; i < count; i++) bore_plot_widen(&axis, is_y ? dots[i].y : dots[i].x);
  bore_plot_pad(&axis);
  return axis;
}

// Yaw is wrapped about its mean, so that a run near half a turn stays in one piece.
static size_t yaw_dots(sheet *report, const method_run *run, double zero_rad) {
  size_t count = 0;
  for (size_t i = 0; i < report->shown.count; i++) {
    if (run->rows[i].skipped) continue;
    const double yaw_rad = zero_rad + remainder(run->rows[i].yaw_rad - zero_rad, 2 * M_PI);
    report->dots[count++] = (bore_xy){time_s(&report->shown, i), yaw_rad * 180 / M_PI};
  }
  return count;
}

static void draw_yaws(sheet *report) {
  const bore_track_method chosen = report->call->options->method;
  bore_page_section(&report->page, "Yaw over time, by each method",
                    "A standing vehicle should give a level line, and a spinning one straight "
                    "slopes. The figures include its real motion.");
  bore_vec3 sum = {0};
  for (const bore_track_row *row = report->runs[chosen].rows;
       row < report->runs[chosen].rows + report->shown.count; row++) {
    if (!row->skipped) sum = bore_add(sum, (bore_vec3){cos(row->yaw_rad), sin(row->yaw_rad), 0});
  }
  const double zero_rad = atan2(sum.y, sum.x);
  size_t count = yaw_dots(report, &report->runs[BORE_TRACK_IPPE], zero_rad);
  const bore_plot_axis x = axis_around("time (s)", report->dots, count, false);
  const bore_plot_axis y = axis_around("yaw (deg)", report->dots, count, true);
  for (bore_track_method method = 0; bore_track_method_name(method); method++) {
    const method_run *run = &report->runs[method];
    if (!run->has_result) continue;
    const bore_phrase title =
        bore_phrase_from("%s: corners %.2f px (rms), standard deviation %s, 95%% of steps below %s",
                         bore_track_method_name(method), run->result.rmse_px,
                         bore_phrase_angle(run->result.yaw_std_rad).text,
                         bore_phrase_angle(run->result.yaw_step_p95_rad).text);
    const bore_plot plot =
        bore_plot_begin(&report->page, (bore_axes){title.text, x, y, .wide = true});
    count = yaw_dots(report, run, zero_rad);
    bore_plot_dots(&plot, report->dots, count, 3,
                   method == chosen ? BORE_INK_BLUE : BORE_INK_ORANGE);
    bore_plot_end(&plot);
  }
}

static void draw_rate(sheet *report) {
  const method_run *run = &report->runs[BORE_TRACK_VEHICLE];
  size_t count = 0;
  for (size_t i = 0; run->has_result && i < report->shown.count; i++) {
    if (!(run->rows[i].frames_seen >= BORE_CONFIRMING_FRAMES)) continue;
    report->dots[count++] = (bore_xy){time_s(&report->shown, i), run->rows[i].yaw_rate_rad_s};
  }
  if (count == 0) return;
  bore_page_section(&report->page, "Spin", "Each vehicle's yaw rate, on which a forecast rests.");
  const bore_axes axes = {"", axis_around("time (s)", report->dots, count, false),
                          axis_around("yaw rate (rad/s)", report->dots, count, true), .wide = true};
  const bore_plot plot = bore_plot_begin(&report->page, axes);
  bore_plot_dots(&plot, report->dots, count, 3, BORE_INK_BLUE);
  bore_plot_end(&plot);
}

static void draw_overlay(sheet *report, size_t row) {
  const bore_track_call *call = report->call;
  bore_xy corners[8];
  for (size_t c = 0; c < 4; c++) {
    const bore_vec2 seen = call->table->detections[row].corners[c];
    const bore_vec2 error = call->rows[row].residuals_px[c];
    corners[c] = (bore_xy){seen.x, seen.y};
    corners[4 + c] = (bore_xy){seen.x + error.x, seen.y + error.y};
  }
  const bore_phrase title =
      bore_phrase_from("%.2f s: %.2f px", time_s(call->table, row), call->rows[row].rmse_px);
  const bore_plot plot = bore_plot_begin(
      &report->page,
      (bore_axes){title.text, axis_around("u (px)", corners, 8, false),
                  axis_around("v (px)", corners, 8, true), .y_stretch = 1, .y_down = true});
  bore_plot_dots(&plot, corners, 4, 11, BORE_INK_ORANGE);
  for (size_t c = 0; c < 4; c++) {
    bore_plot_segment(&plot, corners[4 + c], corners[4 + (c + 1) % 4], BORE_INK_BLUE);
  }
  bore_plot_end(&plot);
}

// The worst row of each of some equal parts of the run.
static void draw_overlays(sheet *report) {
  const bore_track_call *call = report->call;
  bore_page_section(&report->page, "Corners",
                    "The worst fit in each sixth of the run. The estimate should lie within a "
                    "pixel or two of all the corners, or of three if one strays.");
  const bore_key keys[] = {{BORE_INK_ORANGE, "detected"}, {BORE_INK_BLUE, "estimated"}};
  bore_page_legend(&report->page, keys, BORE_COUNT_OF(keys));
  bore_page_begin_row(&report->page);
  const size_t count = call->table->count, part = bore_divide_up(count, OVERLAYS);
  for (size_t first = 0; first < count; first += part) {
    size_t worst = first;
    for (size_t i = first; i < bore_min_size(first + part, count); i++) {
      if (call->rows[worst].skipped || call->rows[i].rmse_px > call->rows[worst].rmse_px) worst = i;
    }
    if (!call->rows[worst].skipped) draw_overlay(report, worst);
  }
  bore_page_end_row(&report->page);
}

static void draw_result(sheet *report) {
  const bore_track_call *call = report->call;
  const bore_track_result *result = call->result;
  const bore_phrase corners = bore_phrase_from("%.2f px", result->rmse_px);
  const bore_phrase spread = bore_phrase_angle(result->yaw_std_rad);
  const bore_phrase steps = bore_phrase_angle(result->yaw_step_p95_rad);
  const bore_card cards[] = {{"Method", bore_track_method_name(call->options->method)},
                             {"Reprojection RMSE", corners.text},
                             {"Yaw's standard deviation", spread.text},
                             {"Yaw's step, 95th percentile", steps.text}};
  bore_page_cards(&report->page, cards, BORE_COUNT_OF(cards));
  for (bore_track_method method = 0; bore_track_method_name(method); method++)
    run_method(report, method);
  draw_yaws(report);
  draw_rate(report);
  draw_overlays(report);
  bore_page_summary(&report->page, &bore_track_description, result, call->status,
                    (bore_frame_names){call->name, "the world"});
}

static bore_status write_page(const char *path, const bore_track_call *call, bore_arena *arena,
                              bore_reason *reason) {
  sheet report = {call, *call->table, .dots = BORE_NEW(arena, bore_xy, MOST_DOTS)};
  report.shown.count = bore_min_size(call->table->count, MOST_DOTS);
  for (size_t m = 0; m < METHODS; m++) {
    report.runs[m].rows = BORE_NEW_ZEROS(arena, bore_track_row, MOST_DOTS);
  }
  if (arena->exhausted) return BORE_NO_MEMORY;
  const bore_status status = bore_page_begin(&report.page, reason, "Track %s", call->name);
  if (status != BORE_OK) return status;
  bore_page_verdict(&report.page, call->status, &call->result->reason);
  if (bore_status_has_result(call->status) && call->result->skipped < call->result->rows) {
    draw_result(&report);
  }
  return bore_page_end(&report.page, path, reason);
}

bore_status bore_report_track(const char *path, const bore_track_call *call, bore_reason *reason) {
  bore_work work;
  const bore_status status = bore_work_begin(&work, NULL, reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&work, write_page(path, call, work.arena, reason), reason);
}
