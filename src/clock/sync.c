// Tells a wrap, a late message, a stray stamp and a reset apart, and feeds the rest to the model.
#include "clock/sync.h"

#include <stdlib.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "base/status.h"
#include "clock/counter.h"
#include "clock/model.h"

// A message may be overtaken by this much more than the usual delay.
#define LATEST_S 1.0

// Arrivals that stay far above the line for this long show that a clock was set.
#define LONGEST_SPELL_S 5.0

// A run of arrivals far above the line: a stall, or a clock that was set.
typedef struct {
  size_t count;
  int64_t start_ns;
  double tolerance_s, lowest_s;
} spell;

struct bore_clock_sync {
  bore_clock_options options;
  bore_clock_model model;
  bore_stamp_pair origin, newest;  // Of the arrivals in the model.
  double period_ns, wrapped_ns;    // What the newest stamp lacks, through wraps.
  spell high;
  bool follows_stray;

  int64_t last_corrected_ns;
  size_t rows, events[BORE_STAMP_RESET + 1];
  size_t first_held_row;  // From 1, of those that had to be held back by long; 0 if none.
};

// Where a message lies in the model, if the counter has wrapped by so much.
typedef struct {
  double period_ns, wrapped_ns;
  bore_arrival arrival;
  double height_s, tolerance_s;  // Above the line.
} placing;

const char *bore_clock_method_name(bore_clock_method method) {
  static const char *const names[] = {"auto", "envelope", "least-squares", "kalman"};
  return (size_t)method < BORE_COUNT_OF(names) ? names[method] : NULL;
}

const char *bore_stamp_event_name(bore_stamp_event event) {
  static const char *const names[] = {"plain", "wrapped", "late", "stray", "reset"};
  return (size_t)event < BORE_COUNT_OF(names) ? names[event] : NULL;
}

bore_status bore_clock_sync_create(const bore_clock_options *options, bore_clock_sync **sync,
                                   bore_reason *reason) {
  const bore_clock_options chosen = options ? *options : (bore_clock_options){0};
  *sync = NULL;
  if (!bore_clock_method_name(chosen.method) || !(chosen.window_s >= 0) || chosen.wrap_ns < 0 ||
      !isfinite(chosen.latency_s)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the method must be known, the window and the wrap 0 or more, and the latency "
                     "finite");
  }
  *sync = aligned_alloc(_Alignof(bore_clock_sync), sizeof **sync);
  if (!*sync) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  **sync = (bore_clock_sync){.options = chosen, .period_ns = (double)chosen.wrap_ns};
  return BORE_OK;
}

void bore_clock_sync_destroy(bore_clock_sync *sync) {
  free(sync);
}

// A message leaves once its exposure has ended, so that is the moment that the model follows.
static double time_to_end_s(const bore_clock_sync *sync, bore_stamp_pair pair) {
  return sync->options.stamps_at_end ? 0 : pair.exposure_s;
}

static inline placing place(const bore_clock_sync *sync, bore_stamp_pair pair, double wrapped_ns) {
  const double x = (bore_ns_between(sync->origin.sensor_ns, pair.sensor_ns) + wrapped_ns) / 1e9;
  const double host_s = bore_seconds_between(sync->origin.host_ns, pair.host_ns);
  const double y = host_s - x - time_to_end_s(sync, pair);
  return (placing){sync->period_ns,
                   wrapped_ns,
                   {x, y},
                   y - bore_line_at(&sync->model.line, x),
                   bore_clock_model_tolerance_s(&sync->model, x)};
}

// The host's clock says how often the counter has wrapped. A period is taken on trust only if it
// puts the message on the line.
static placing unwrap(const bore_clock_sync *sync, bore_stamp_pair pair) {
  const placing plain = place(sync, pair, sync->wrapped_ns);
  const double fall_ns = bore_ns_between(pair.sensor_ns, sync->newest.sensor_ns);
  double period_ns = sync->period_ns;
  if (period_ns == 0 && fall_ns > 0) {
    period_ns = bore_usual_period_ns(fmax(fall_ns, (double)sync->newest.sensor_ns));
    if (fall_ns < 0.5 * period_ns && 1e9 * plain.height_s < 0.9 * period_ns) period_ns = 0;
  }
  if (period_ns == 0) return plain;
  const double wraps = floor(1e9 * plain.height_s / period_ns + 0.25);
  if (wraps == 0) return plain;
  placing wrapped = place(sync, pair, sync->wrapped_ns + wraps * period_ns);
  wrapped.period_ns = period_ns;
  const double slack_s = sync->period_ns > 0 ? LATEST_S : fmin(LATEST_S, 0.1e-9 * period_ns);
  const bool fits =
      wrapped.height_s > -wrapped.tolerance_s && wrapped.height_s < wrapped.tolerance_s + slack_s;
  return fits ? wrapped : plain;
}

// A device that restarts soon after it started may count further than before. Unlike a stall, that
// skips messages, and leaves a count no longer than the silence.
static bool may_have_restarted(const bore_clock_sync *sync, bore_stamp_pair pair, double step_s) {
  const bore_arrival_window *whole = &sync->model.whole;
  const double silence_ns = bore_ns_between(sync->newest.host_ns, pair.host_ns);
  return (double)pair.sensor_ns < silence_ns && step_s > 4 * whole->newest.x / whole->count;
}

// True once the spell has lasted too long for a stall.
static bool follow_spell(spell *high, bore_stamp_pair pair, const placing *at) {
  if (high->count == 0) *high = (spell){0, pair.host_ns, at->tolerance_s, at->height_s};
  high->count = at->height_s > high->tolerance_s ? high->count + 1 : 0;
  if (at->height_s < high->lowest_s) high->lowest_s = at->height_s;
  return high->count >= BORE_LEAST_ARRIVALS &&
         bore_seconds_between(high->start_ns, pair.host_ns) > LONGEST_SPELL_S;
}

static bore_stamp_event classify(bore_clock_sync *sync, bore_stamp_pair pair, const placing *at) {
  const double step_s = at->arrival.x - sync->model.recent.newest.x;
  const bool is_far_above = at->height_s > at->tolerance_s + LATEST_S;
  const bool is_stray = at->height_s < -at->tolerance_s ||
                        (is_far_above && (step_s < 0 || may_have_restarted(sync, pair, step_s)));
  if (is_stray) return sync->follows_stray ? BORE_STAMP_RESET : BORE_STAMP_STRAY;
  if (follow_spell(&sync->high, pair, at)) return BORE_STAMP_RESET;
  if (step_s < 0) return BORE_STAMP_LATE;
  return at->wrapped_ns > sync->wrapped_ns ? BORE_STAMP_WRAPPED : BORE_STAMP_PLAIN;
}

static placing start_afresh(bore_clock_sync *sync, bore_stamp_pair pair) {
  bore_clock_model_start(&sync->model, &sync->options);
  sync->origin = pair;
  sync->high.count = 0;
  return (placing){sync->period_ns, .arrival = {0, -time_to_end_s(sync, pair)}};
}

static void estimate(const bore_clock_sync *sync, bore_stamp_pair pair, const placing *at,
                     bore_corrected_stamp *stamp) {
  const bore_clock_line line = sync->model.line;
  const bool is_known =
      stamp->event != BORE_STAMP_STRAY && sync->model.whole.count >= BORE_LEAST_ARRIVALS;
  double delay_s = at->arrival.y - bore_line_at(&line, at->arrival.x);
  if (bore_clock_model_method(&sync->model) == BORE_CLOCK_ENVELOPE)
    delay_s = delay_s > 0 ? delay_s : 0;
  if (stamp->event == BORE_STAMP_STRAY) delay_s = 0;
  delay_s += sync->options.latency_s + 0.5 * pair.exposure_s;
  stamp->estimate_ns = bore_stamp_after(pair.host_ns, -delay_s);
  stamp->sigma_s = is_known ? bore_line_sigma_at(&line, at->arrival.x) : INFINITY;
  if (sync->high.count >= BORE_LEAST_ARRIVALS) {
    stamp->sigma_s = fmax(stamp->sigma_s, sync->high.lowest_s);
  }
}

static void keep_order(bore_clock_sync *sync, bore_corrected_stamp *stamp) {
  stamp->corrected_ns = stamp->estimate_ns;
  if (sync->rows == 0 || stamp->estimate_ns >= sync->last_corrected_ns) return;
  const double held_s = bore_seconds_between(stamp->estimate_ns, sync->last_corrected_ns);
  stamp->corrected_ns = sync->last_corrected_ns;
  stamp->sigma_s = hypot(stamp->sigma_s, held_s);
  if (held_s > LATEST_S && stamp->event == BORE_STAMP_RESET && !sync->first_held_row) {
    sync->first_held_row = sync->rows;
  }
}

// After a pause that outlasts the window, what came before says little about the offset.
static bool ends_pause(const bore_clock_sync *sync, const placing *at) {
  const bore_arrival_window *recent = &sync->model.recent;
  const double covered_s = recent->newest.x - recent->buckets[0].first_x;
  const double pause_s = at->arrival.x - recent->newest.x;
  return pause_s > recent->span_s && pause_s > covered_s && recent->count >= BORE_LEAST_ARRIVALS;
}

static void update(bore_clock_sync *sync, bore_stamp_pair pair, bore_corrected_stamp *corrected) {
  if (!(pair.exposure_s > 0 && pair.exposure_s < 1e9)) pair.exposure_s = 0;
  bore_corrected_stamp stamp = {0};
  placing at = sync->rows ? unwrap(sync, pair) : start_afresh(sync, pair);
  if (sync->rows) stamp.event = classify(sync, pair, &at);
  const bool is_used = stamp.event != BORE_STAMP_STRAY && stamp.event != BORE_STAMP_LATE;
  if (stamp.event == BORE_STAMP_RESET || (is_used && ends_pause(sync, &at))) {
    sync->period_ns = at.period_ns;
    at = start_afresh(sync, pair);
  }
  if (is_used) {
    bore_clock_model_add(&sync->model, at.arrival.x, at.arrival.y);
    sync->newest = pair;
    sync->period_ns = at.period_ns;
    sync->wrapped_ns = at.wrapped_ns;
  }
  estimate(sync, pair, &at, &stamp);
  keep_order(sync, &stamp);

  // The stray stamp that a reset confirms was the first of the new run.
  sync->events[BORE_STAMP_STRAY] -= stamp.event == BORE_STAMP_RESET && sync->follows_stray;
  sync->follows_stray = stamp.event == BORE_STAMP_STRAY;
  sync->events[stamp.event]++;
  sync->rows++;
  sync->last_corrected_ns = stamp.corrected_ns;
  *corrected = stamp;
}

__attribute__((flatten)) void bore_clock_sync_update_all(bore_clock_sync *sync,
                                                         const bore_stamp_pair *pairs, size_t count,
                                                         bore_corrected_stamp *corrected) {
  for (size_t i = 0; i < count; i++) update(sync, pairs[i], &corrected[i]);
}

bore_corrected_stamp bore_clock_sync_update(bore_clock_sync *sync, bore_stamp_pair pair) {
  bore_corrected_stamp stamp;
  bore_clock_sync_update_all(sync, &pair, 1, &stamp);
  return stamp;
}

static bore_status judge(const bore_clock_sync *sync, bore_clock_result *result) {
  if (sync->rows < BORE_LEAST_ARRIVALS ||
      (result->resets == 0 && sync->model.whole.newest.x == 0)) {
    return bore_fail(
        &result->reason, BORE_UNDERDETERMINED,
        "%zu stamps over %.3g s of the device's time do not show how the delay varies; "
        "give at least %d that differ",
        sync->rows, sync->model.whole.newest.x, BORE_LEAST_ARRIVALS);
  }
  if (sync->first_held_row) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "the host's clock goes back at row %zu, and corrected stamps must not; split "
                     "the file there, or take arrivals from a monotonic clock",
                     sync->first_held_row);
  }
  if (result->resets + result->strays <= 2 + sync->rows / 20 && 2 * result->late < sync->rows) {
    return BORE_OK;
  }
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "the stamps keep no steady relation: %zu resets, %zu stray and %zu late in %zu "
                   "rows; give one device's rows in the order of arrival, and the period of its "
                   "counter with --wrap",
                   result->resets, result->strays, result->late, sync->rows);
}

bore_status bore_clock_sync_result(const bore_clock_sync *sync, bore_clock_result *result) {
  *result = (bore_clock_result){.method = bore_clock_method_name(sync->options.method),
                                .rows = sync->rows,
                                .resets = sync->events[BORE_STAMP_RESET],
                                .wraps = sync->events[BORE_STAMP_WRAPPED],
                                .late = sync->events[BORE_STAMP_LATE],
                                .strays = sync->events[BORE_STAMP_STRAY],
                                .wrap_s = sync->period_ns / 1e9,
                                .sigma_s = INFINITY,
                                .skew_sigma_ppm = INFINITY};
  if (sync->rows == 0) return judge(sync, result);
  const bore_clock_model *model = &sync->model;
  const bore_clock_line whole = bore_clock_model_whole_line(model);
  const bore_clock_line line = model->line;
  result->skew_ppm = 1e6 * whole.slope;
  result->skew_sigma_ppm = 1e6 * whole.slope_sigma;
  result->time_offset_s = bore_seconds_between(sync->origin.sensor_ns, sync->origin.host_ns) +
                          sync->wrapped_ns / 1e9 + bore_line_at(&line, model->recent.newest.x) -
                          sync->options.latency_s;
  if (model->whole.count >= BORE_LEAST_ARRIVALS) {
    result->sigma_s = bore_line_sigma_at(&line, model->recent.newest.x);
  }
  result->jitter_s = model->jitter_s;
  result->one_sided = model->is_one_sided;
  result->method = bore_clock_method_name(bore_clock_model_method(model));
  return judge(sync, result);
}
