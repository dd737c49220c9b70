// How late the attitudes are: the shift in time that best takes the gimbal's swings out of the
// target's direction. Where the gimbal only follows the target nothing tells, and the prior stands.
#ifndef BORE_ARMOR_LAG_H
#define BORE_ARMOR_LAG_H

#include <stddef.h>

#define BORE_LAG_TICK_S 0.005

// The lags that are tried, a tick apart, from 80 ms early to 120 ms late.
enum {
  BORE_EARLY_LAGS = 16,
  BORE_LATE_LAGS = 24,
  BORE_LAGS = BORE_EARLY_LAGS + BORE_LATE_LAGS + 1
};

// What one angle shows in one band of frequencies. All zeros to start.
typedef struct {
  double seconds;  // That the fading sums below rest on.
  double misfits[BORE_LAGS];
  double swing_rad2, rate_rad2_s2;  // The camera's.
} bore_lag_sums;

// Adds `span_s` worth of one moment. The camera's angles are of the ticks around it, one for each
// lag, and the target's is as the attitude of that moment has it.
void bore_lag_add(bore_lag_sums *sums, const double camera_rad[BORE_LAGS], double target_rad,
                  double span_s);

// Adds to each lag's log likelihood. The band's time constant says how long its errors last.
void bore_lag_weigh(const bore_lag_sums *sums, double band_s, double scores[BORE_LAGS]);

// The attitudes are too old by the mean.
typedef struct {
  double mean_s, sigma_s;
} bore_lag;

// From those scores, and the deviation that is stated for the clocks, or 0.
bore_lag bore_lag_believe(const double scores[BORE_LAGS], double stated_sigma_s);

#endif
