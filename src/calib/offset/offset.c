#include "base/nanoseconds.h"
#include "base/status.h"
#include "calib/offset/match.h"
#include "frames/stamps.h"
#include "math/mat3.h"

#define DEGREES_PER_RADIAN (180 / M_PI)
#define MORE_MOTION "record ten seconds or more of turning to and fro, irregularly"

enum { LONGEST_HOURS = 12 };

static const char *const ordinals[] = {"first", "second"};

typedef struct {
  const bore_motion_stream *streams[2];
  bore_rates rates[2];
  size_t shorter;  // Which of them is `a` of the match.
  bore_lag_match match;
} reading;

static bore_status check_stream(const bore_motion_stream *stream, const char *ordinal,
                                bore_reason *reason) {
  size_t count;
  const int64_t *stamps_ns = bore_stream_stamps(stream, &count);
  const bool has_values = bore_stream_has_poses(stream) ? stream->trajectory.poses != NULL
                                                        : stream->imu.gyro_rad_s != NULL;
  if (count < 2 || !has_values) {
    return bore_fail(reason, BORE_BAD_INPUT, "the %s stream has %zu samples; " MORE_MOTION, ordinal,
                     has_values ? count : 0);
  }
  if (!stamps_ns) {
    return bore_fail(reason, BORE_BAD_INPUT, "the %s stream has no stamps; give each row its time",
                     ordinal);
  }
  const size_t back = bore_first_step_back(stamps_ns, count);
  if (back < count) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "stamp %zu of the %s stream is earlier than the one before; sort the samples",
                     back, ordinal);
  }
  const double hours = bore_seconds_between(stamps_ns[0], stamps_ns[count - 1]) / 3600;
  if (hours <= LONGEST_HOURS) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the %s stream spans %.4g hours, and up to %d are searched; check the unit of "
                   "its stamps, as in t_ms, and look for a stray one; or give a part",
                   ordinal, hours, LONGEST_HOURS);
}

// The offset is the difference of the first stamps, and this many seconds for each cell of lag.
static double seconds_per_lag(const reading *both) {
  return both->shorter == 0 ? both->rates[0].step_s : -both->rates[0].step_s;
}

static double start_offset_s(const reading *both) {
  return bore_seconds_between(both->rates[1].first_ns, both->rates[0].first_ns);
}

static bool match(reading *both, double max_offset_s, bore_work *work) {
  const double middle = -start_offset_s(both) / seconds_per_lag(both);
  const double reach = max_offset_s > 0 ? max_offset_s / both->rates[0].step_s : INFINITY;
  return bore_match_rates(&both->rates[both->shorter], &both->rates[1 - both->shorter],
                          middle - reach, middle + reach, work, &both->match);
}

// Poses may be a target's in a camera rather than a body's in the world. Inverting either stream
// mends that, whichever is the odd one.
static bool try_inverted(reading *both, double max_offset_s, bore_work *work, bool *inverted) {
  const size_t which = bore_stream_to_invert(both->streams[1]);
  const bool is_beyond_doubt = both->match.is_real && both->match.likest.correlation > 0.995;
  if (is_beyond_doubt || !bore_stream_has_poses(both->streams[which])) return true;
  reading other = *both;
  if (!bore_rates_of(both->streams[which], true, both->rates[0].step_s, work->arena,
                     &other.rates[which])) {
    return false;
  }
  if (both->match.is_real) {  // Then the moment is right, and one fit there shows which way is.
    const bore_lag_fit *own = &both->match.likest;
    bore_lag_fit fit;
    if (!bore_fit_lag(&other.rates[other.shorter], &other.rates[1 - other.shorter], own->level,
                      own->lag, INFINITY, work->arena, &fit)) {
      return false;
    }
    if (fit.correlation <= own->correlation) return true;
  }
  if (!match(&other, max_offset_s, work)) return false;
  *inverted = other.match.is_real != both->match.is_real
                  ? other.match.is_real
                  : other.match.score > 1.05 * both->match.score;
  if (*inverted) *both = other;
  return true;
}

static void fill_in(const reading *both, bore_offset_result *result) {
  const bore_lag_fit *fit = &both->match.best;
  const double step_s = both->rates[0].step_s;
  const double lag_s = fit->lag * seconds_per_lag(both);
  const double sign = both->shorter == 0 ? 1 : -1;
  const uint64_t start_ns = (uint64_t)both->rates[0].first_ns - (uint64_t)both->rates[1].first_ns;
  result->time_offset_s = start_offset_s(both) + lag_s;
  result->time_offset_ns = bore_stamp_after((int64_t)start_ns, lag_s);
  result->alternative_s = start_offset_s(both) + both->match.rival_lag * seconds_per_lag(both);

  const double grid_error = 1e-3;  // In cells: what interpolation may leave in perfect data.
  const double wander =
      fabs(fit->drift) > BORE_DRIFT_SIGMAS * fit->drift_sigma ? fit->drift * fit->spread : 0;
  result->sigma_s = step_s * hypot(hypot(fit->sigma, grid_error), wander);
  result->drift_ppm = 1e6 * sign * fit->drift;
  result->drift_sigma_ppm = 1e6 * fit->drift_sigma;
  result->correlation = both->match.likest.correlation;
  result->overlap_s = ldexp((double)fit->samples * step_s, (int)fit->level);
  result->smoothing_s = bore_smoothing_s(&both->rates[0], fit->level);
  result->rotation = sign > 0 ? fit->a_from_b : bore_mat3_transpose(fit->a_from_b);
}

static bore_status explain_no_match(const reading *both, double max_offset_s,
                                    bore_offset_result *result) {
  const double least_spread_deg_s = 2;
  bore_reason *reason = &result->reason;
  result->sigma_s = INFINITY;
  result->alternative_s = NAN;
  for (size_t s = 0; s < 2; s++) {
    const bore_rates *rates = &both->rates[s];
    const double spread = DEGREES_PER_RADIAN * bore_rate_spread(rates, bore_level_for(rates, 0.4));
    if (isnan(spread) || (double)rates->count * rates->step_s < 3) {
      return bore_fail(reason, BORE_UNDERDETERMINED,
                       "the %s stream is too short, or broken by too many gaps; " MORE_MOTION,
                       ordinals[s]);
    }
    if (spread < least_spread_deg_s) {
      return bore_fail(reason, BORE_UNDERDETERMINED,
                       "the %s stream's rate of turn varies by only %.2g degrees a second, and the "
                       "offset is found from turning; " MORE_MOTION,
                       ordinals[s], spread);
    }
  }
  if (result->correlation > 0.9) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the streams share too little motion, or too even a one, to fix the "
                     "offset; " MORE_MOTION);
  }
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the streams do not turn alike at any offset%s: their best correlation is %.2f; "
                   "check that they are of one rigid body and one run, the unit of their stamps, "
                   "and the convention of their rotations",
                   max_offset_s > 0 ? " within the limit" : "", result->correlation);
}

// Two sensors on one body turn equally fast.
static bore_status check_scale(const reading *both, bore_reason *reason) {
  const bore_lag_fit *fit = &both->match.likest;
  const double tolerance = 1.4;
  if (fit->least_scale < tolerance && fit->most_scale > 1 / tolerance) return BORE_OK;
  const bool a_is_faster = fit->least_scale > 1;
  const size_t faster = a_is_faster ? both->shorter : 1 - both->shorter;
  const double factor = pow(fit->least_scale * fit->most_scale, a_is_faster ? 0.5 : -0.5);
  bore_fail(reason, BORE_INCONSISTENT, "the %s stream turns %.3g times as fast as the %s",
            ordinals[faster], factor, ordinals[1 - faster]);
  if (fabs(log(factor / DEGREES_PER_RADIAN)) > log(tolerance)) {
    bore_reason_append(reason, "; check the units of both, and a gyro's range");
  } else if (bore_stream_has_poses(both->streams[faster])) {
    bore_reason_append(reason, ", so its angles are in degrees; name the unit, deg");
  } else {
    bore_reason_append(reason,
                       ", so its gyro is in degrees a second; give radians a second, or name the "
                       "unit in the header, as in wx [deg/s]");
  }
  return BORE_INCONSISTENT;
}

static bore_status judge(const reading *both, double max_offset_s, bore_offset_result *result) {
  if (both->match.has_peak) fill_in(both, result);
  if (!both->match.is_real || isinf(result->sigma_s)) {
    return explain_no_match(both, max_offset_s, result);
  }
  const bore_status status = check_scale(both, &result->reason);
  if (status != BORE_OK || isnan(result->alternative_s)) return status;
  return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                   "the motion repeats, so offsets of %.4f s and %.4f s fit equally; " MORE_MOTION
                   ", or bound the offset with --max-offset",
                   result->time_offset_s, result->alternative_s);
}

static bore_status estimate(reading *both, double max_offset_s, bore_work *work,
                            bore_offset_result *result) {
  const double step_s = bore_common_step_s(both->streams[0], both->streams[1]);
  for (size_t s = 0; s < 2; s++) {
    if (!bore_rates_of(both->streams[s], false, step_s, work->arena, &both->rates[s])) {
      return BORE_NO_MEMORY;
    }
  }
  both->shorter = both->rates[1].count < both->rates[0].count;
  if (!match(both, max_offset_s, work) ||
      !try_inverted(both, max_offset_s, work, &result->inverted)) {
    return BORE_NO_MEMORY;
  }
  return judge(both, max_offset_s, result);
}

bore_status bore_sync_offset(const bore_motion_stream *first, const bore_motion_stream *second,
                             const bore_offset_options *options, bore_offset_result *result) {
  const bore_offset_options defaults = {0};
  if (!options) options = &defaults;
  *result = (bore_offset_result){.time_offset_s = NAN,
                                 .sigma_s = INFINITY,
                                 .drift_sigma_ppm = INFINITY,
                                 .alternative_s = NAN,
                                 .rotation = bore_mat3_identity()};
  if (!(options->max_offset_s >= 0)) {
    return bore_fail(&result->reason, BORE_BAD_INPUT, "max_offset_s must be 0 or more");
  }
  bore_work work;
  bore_status status = check_stream(first, ordinals[0], &result->reason);
  if (status == BORE_OK) status = check_stream(second, ordinals[1], &result->reason);
  if (status == BORE_OK) status = bore_work_begin(&work, &options->compute, &result->reason);
  if (status != BORE_OK) return status;
  reading both = {.streams = {first, second}};
  status = estimate(&both, options->max_offset_s, &work, result);
  return bore_work_end(&work, status, &result->reason);
}
