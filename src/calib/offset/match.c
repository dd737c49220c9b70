#include "calib/offset/match.h"

#include <math.h>

#include "base/sizes.h"
#include "calib/offset/search.h"

// Some lag always shares a few moments that look alike, so a rival must share this much of what
// the best peak does.
#define LEAST_RIVAL_OVERLAP 0.25

// Smoothing must leave the motion this many independent numbers.
#define LEAST_FREEDOM 10

static bool may_rival(const bore_lag_peak *peak, const bore_lag_peak *best) {
  return peak->overlap >= LEAST_RIVAL_OVERLAP * best->overlap &&
         peak->misfit < fmin(2 * best->misfit + 0.02, 0.5 * (1 + best->misfit));
}

// Fits the peaks that could be the best, and keeps the winner and a rival that it cannot beat.
static bool choose_peak(const bore_rates *a, const bore_rates *b, size_t level,
                        const bore_lag_peak *peaks, size_t count, bore_work *work,
                        bore_lag_match *match) {
  bore_lag_fit fits[BORE_MOST_PEAKS];
  size_t fitted = 0, winner = 0;
  for (size_t p = 0; p < count; p++) {
    if (p > 0 && !may_rival(&peaks[p], &peaks[0])) continue;
    if (!bore_fit_lag(a, b, level, peaks[p].lag, INFINITY, work->arena, &fits[fitted]))
      return false;
    if (bore_compare_fits(&fits[fitted], &fits[winner]) > 0) winner = fitted;
    fitted++;
  }
  match->best = match->likest = fits[winner];
  for (size_t f = fitted; f-- > 0;) {
    const bool is_apart = fabs(fits[f].lag - fits[winner].lag) > ldexp(1, (int)level);
    if (is_apart && bore_compare_fits(&fits[winner], &fits[f]) <= 0) match->rival_lag = fits[f].lag;
  }
  return bore_work_continues(work);
}

// Noisy poses want much smoothing and a gyro little. Goes from level to level while that pays.
static bool try_levels(const bore_rates *a, const bore_rates *b, ptrdiff_t way, bore_work *work,
                       bore_lag_match *match) {
  const double least_gain = 0.8;  // A smaller gain may be luck, and would flatter the sigma.
  for (size_t level = match->best.level + (size_t)way; level < a->level_count;
       level += (size_t)way) {
    bore_lag_fit fit;
    if (!bore_fit_lag(a, b, level, match->best.lag, match->best.sigma, work->arena, &fit))
      return false;
    const bool is_liker = fit.correlation > match->likest.correlation && isfinite(fit.sigma);
    const bool is_surer = fit.sigma < least_gain * match->best.sigma && fit.freedom > LEAST_FREEDOM;
    if (is_liker && fit.freedom > LEAST_FREEDOM) match->likest = fit;
    if (is_surer) match->best = fit;
    if (!is_surer && isfinite(match->best.sigma) && match->likest.correlation > 0.9) break;
  }
  return bore_work_continues(work);
}

// The rotation and the scale use up four of the motion's numbers. The rest must agree
// better than any of the lags that were tried would by chance. Unrelated motions of a similar
// rhythm leave a misfit well below 1, the more so under robust weights, so only less than that
// counts.
static bool is_real(const bore_lag_fit *fit, size_t lags) {
  const double chance_misfit = 0.25;
  const double misfit = fmax(1 - fit->correlation * fit->correlation, 1e-6);
  const double evidence = 0.5 * fmax(0, fit->freedom - 4) * log(chance_misfit / misfit);
  return evidence > log((double)lags) + 1;
}

static bool match_at(const bore_rates *a, const bore_rates *b, size_t level, const double lags[2],
                     bore_work *work, bore_lag_match *match) {
  *match = (bore_lag_match){.rival_lag = NAN};
  bore_lag_curve curve;
  bore_lag_peak peaks[BORE_MOST_PEAKS];
  if (!bore_correlate_rates(a, b, level, work->arena, &curve)) return false;
  const size_t count = bore_find_peaks(&curve, lags[0], lags[1], peaks);
  if (count == 0) return bore_work_continues(work);
  if (!choose_peak(a, b, level, peaks, count, work, match)) return false;
  if (!try_levels(a, b, 1, work, match)) return false;
  if (match->best.level == level && !try_levels(a, b, -1, work, match)) return false;
  match->has_peak = true;
  match->score = peaks[0].score * curve.spacing;
  match->is_real = is_real(&match->likest, curve.count) || is_real(&match->best, curve.count);
  return true;
}

bool bore_match_rates(const bore_rates *a, const bore_rates *b, double low_lag, double high_lag,
                      bore_work *work, bore_lag_match *match) {
  const double lags[2] = {low_lag, high_lag};
  const size_t usual = bore_level_for(a, BORE_SEARCH_SMOOTHING_S);
  if (!match_at(a, b, usual, lags, work, match)) return false;

  // Slow motion under much noise, and then a brief or a fast one.
  const size_t others[] = {bore_min_size(usual + 2, a->level_count - 1), usual > 2 ? usual - 2 : 0};
  for (size_t k = 0; k < BORE_COUNT_OF(others) && !match->is_real; k++) {
    bore_lag_match other;
    if (others[k] == usual || (match->has_peak && match->likest.correlation > 0.95)) continue;
    if (!match_at(a, b, others[k], lags, work, &other)) return false;
    if (other.is_real || !match->has_peak) *match = other;
  }
  return true;
}
