// The page of `sync stamps`.
#include <boresight/report.h>
#include <stdlib.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "base/status.h"
#include "describe/summary.h"
#include "math/quantile.h"
#include "report/plot.h"

enum { MOST_DOTS = 8000 };

typedef struct {
  const bore_stamps_call *call;
  bore_xy dots[MOST_DOTS];
  double values[MOST_DOTS];
} canvas;

typedef double row_value(const bore_stamps_call *call, size_t row);

static double elapsed_s(const bore_stamps_call *call, size_t row) {
  return bore_seconds_between(call->pairs[0].host_ns, call->pairs[row].host_ns);
}

static double delay_ms(const bore_stamps_call *call, size_t row) {
  return 1e3 * bore_seconds_between(call->corrected[row].estimate_ns, call->pairs[row].host_ns);
}

static double sigma_ms(const bore_stamps_call *call, size_t row) {
  return 1e3 * call->corrected[row].sigma_s;
}

static void mark_events(const bore_plot *plot, const bore_stamps_call *call) {
  enum { MOST_MARKS = 200 };
  for (size_t row = 0, marks = 0; row < call->count && marks < MOST_MARKS; row++) {
    const bore_stamp_event event = call->corrected[row].event;
    if (event != BORE_STAMP_RESET && event != BORE_STAMP_WRAPPED) continue;
    const double x = elapsed_s(call, row);
    const double margin = 0.01 * (plot->axes.y.high - plot->axes.y.low);
    bore_plot_segment(plot, (bore_xy){x, plot->axes.y.low + margin},
                      (bore_xy){x, plot->axes.y.high - margin},
                      event == BORE_STAMP_RESET ? BORE_INK_RED : BORE_INK_GREY);
    marks++;
  }
}

// The axis leaves out the highest few values, which would flatten the rest.
static void draw_series(bore_page *page, canvas *room, const char *label, row_value *value_of) {
  const bore_stamps_call *call = room->call;
  size_t count = 0;
  for (size_t row = 0; row < call->count; row += bore_divide_up(call->count, MOST_DOTS)) {
    room->dots[count] = (bore_xy){elapsed_s(call, row), value_of(call, row)};
    room->values[count] = room->dots[count].y;
    count += isfinite(room->values[count]) != 0;
  }
  if (count == 0) return;
  const double low = fmin(0, bore_quantile(room->values, count, 0.001));
  const double height = fmax(bore_quantile(room->values, count, 0.98) - low, 1e-6);
  const bore_plot_axis time = {"arrival (s)", 0, fmax(elapsed_s(call, call->count - 1), 1e-3)};
  bore_page_begin_row(page);
  const bore_plot plot = bore_plot_begin(
      page, (bore_axes){"", time, {label, low - 0.05 * height, low + 1.2 * height}, .wide = true});
  bore_plot_dots(&plot, room->dots, count, 2, BORE_INK_BLUE);
  mark_events(&plot, call);
  bore_plot_end(&plot);
  bore_page_end_row(page);
}

static void write_cards(bore_page *page, const bore_clock_result *result) {
  const bore_phrase skew = bore_phrase_from("%.2f ppm", result->skew_ppm);
  const bore_phrase jitter = bore_phrase_time(result->jitter_s);
  const bore_phrase sigma = bore_phrase_time(result->sigma_s);
  const bore_phrase resets = bore_phrase_from("%zu", result->resets);
  const bore_card cards[] = {{"Skew", skew.text},
                             {"Scatter of the arrivals", jitter.text},
                             {"Corrected, one sigma", sigma.text},
                             {"Resets", resets.text}};
  bore_page_cards(page, cards, BORE_COUNT_OF(cards));
}

static void write_plots(bore_page *page, canvas *room) {
  const bore_key keys[] = {
      {BORE_INK_BLUE, "messages"}, {BORE_INK_RED, "a reset"}, {BORE_INK_GREY, "a wrap"}};
  bore_page_section(page, "Delays",
                    "How long after its corrected stamp each message arrived. One-sided delays "
                    "should rest on a level floor. If the floor bends, shorten the window.");
  bore_page_legend(page, keys, BORE_COUNT_OF(keys));
  draw_series(page, room, "delay (ms)", delay_ms);
  bore_page_section(page, "Uncertainty",
                    "One sigma of each corrected stamp. It falls until the window is full.");
  draw_series(page, room, "sigma (ms)", sigma_ms);
}

bore_status bore_report_stamps(const char *path, const bore_stamps_call *call,
                               bore_reason *reason) {
  canvas *room = malloc(sizeof *room);
  if (!room) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  room->call = call;
  bore_page page;
  bore_status status = bore_page_begin(&page, reason, "The stamps of %s", call->name);
  if (status == BORE_OK) {
    bore_page_verdict(&page, call->status, &call->result->reason);
    if (call->status == BORE_OK) write_cards(&page, call->result);
    if (bore_status_has_result(call->status)) {
      write_plots(&page, room);
      bore_page_summary(&page, &bore_clock_description, call->result, call->status,
                        (bore_frame_names){.source = call->name});
    }
    status = bore_page_end(&page, path, reason);
  }
  free(room);
  return status;
}
