#include "armor/lag.h"

#include <math.h>

static const struct {
  double memory_s;
  double samples;                 // That are independent, in a band's time constant.
  double least_sigma_s;           // For the lags that are tried to resolve it.
  double usual_s, usual_sigma_s;  // Of clocks that nobody has calibrated.
  double stale_share;             // Of stated clocks, those that are no better.
} rules = {
    .memory_s = 4,
    .samples = 0.8,
    .least_sigma_s = 0.002,
    .usual_s = 0.015,
    .usual_sigma_s = 0.033,
    .stale_share = 0.01,
};

static double lag_at(size_t index) {
  return BORE_LAG_TICK_S * ((double)index - BORE_EARLY_LAGS);
}

void bore_lag_add(bore_lag_sums *sums, const double camera_rad[BORE_LAGS], double target_rad,
                  double span_s) {
  const double kept = 1 - span_s / rules.memory_s, now_rad = camera_rad[BORE_EARLY_LAGS];
  const double in_image_rad = target_rad - now_rad;
  for (size_t i = 0; i < BORE_LAGS; i++) {
    const double left_rad = in_image_rad + camera_rad[i];
    sums->misfits[i] = kept * sums->misfits[i] + left_rad * left_rad;
  }
  const double rate_rad_s = (camera_rad[BORE_EARLY_LAGS + 1] - now_rad) / BORE_LAG_TICK_S;
  sums->swing_rad2 = kept * sums->swing_rad2 + now_rad * now_rad;
  sums->rate_rad2_s2 = kept * sums->rate_rad2_s2 + rate_rad_s * rate_rad_s;
  sums->seconds = kept * sums->seconds + span_s;
}

// What the best lag leaves is noise and the target's own motion. Noise averages out. Motion that
// the gimbal follows does not: it shifts the best lag by up to its share of the swing, as a phase.
void bore_lag_weigh(const bore_lag_sums *sums, double band_s, double scores[BORE_LAGS]) {
  double left = sums->misfits[0];
  for (size_t i = 1; i < BORE_LAGS; i++) left = sums->misfits[i] < left ? sums->misfits[i] : left;
  const double samples = rules.samples * sums->seconds / band_s - 1;  // The lag takes one.
  if (samples <= 0) return;
  const double luck = 1 + 5 / samples;  // Few samples say little of their own noise.
  const double shared = luck * left;
  if (!(shared < sums->swing_rad2)) return;
  const double phase_rad = shared / (sums->swing_rad2 - shared);
  const double spread = luck * luck * left / samples + phase_rad * phase_rad * sums->swing_rad2 +
                        rules.least_sigma_s * rules.least_sigma_s * sums->rate_rad2_s2;
  for (size_t i = 0; i < BORE_LAGS; i++) scores[i] -= (sums->misfits[i] - left) / (2 * spread);
}

static double log_density(double offset, double sigma) {
  return -offset * offset / (2 * sigma * sigma) - log(sigma);
}

bore_lag bore_lag_believe(const double scores[BORE_LAGS], double stated_sigma_s) {
  double odds[BORE_LAGS], best = -INFINITY;
  for (size_t i = 0; i < BORE_LAGS; i++) {
    odds[i] = log_density(lag_at(i) - rules.usual_s, rules.usual_sigma_s);
    if (stated_sigma_s > 0) {
      odds[i] = fmax(odds[i] + log(rules.stale_share),
                     log_density(lag_at(i), fmax(stated_sigma_s, rules.least_sigma_s)));
    }
    odds[i] += scores[i];
    best = odds[i] > best ? odds[i] : best;
  }
  double total = 0, sum_s = 0, squares_s2 = 0;
  for (size_t i = 0; i < BORE_LAGS; i++) {
    const double weight = exp(odds[i] - best);
    total += weight;
    sum_s += weight * lag_at(i);
    squares_s2 += weight * lag_at(i) * lag_at(i);
  }
  const double mean_s = sum_s / total;
  return (bore_lag){mean_s, sqrt(fabs(squares_s2 / total - mean_s * mean_s))};
}
