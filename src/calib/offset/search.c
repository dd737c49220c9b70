#include "calib/offset/search.h"

#include "base/sizes.h"
#include "math/best_trace.h"
#include "math/fourier.h"
#include "math/parabola.h"

enum { LEAST_OVERLAP = 12 };

// What is correlated of each stream. In a gap all are zero.
enum { X, Y, Z, PRESENT, SQUARE, CHANNELS };

// Two real channels of `a` travel as one complex array, and so do their sums.
enum { CHANNEL_PAIRS = 3 };

typedef struct {
  const double *of[CHANNELS + 1][CHANNELS];  // Of a channel of `a` times one of `b`, by lag.
  double least_variation[2];                 // Below this, a sum of squares is only rounding.
} lag_sums;

// Returns the sum of the squares.
static double fill_channels(const bore_rates *rates, size_t level, double *channels[CHANNELS]) {
  double total = 0;
  for (size_t k = 0; k << level < rates->count; k++) {
    const bore_vec3 rate = rates->levels[level][k << level];
    if (isnan(rate.x)) continue;
    channels[X][k] = rate.x;
    channels[Y][k] = rate.y;
    channels[Z][k] = rate.z;
    channels[PRESENT][k] = 1;
    total += channels[SQUARE][k] = bore_dot(rate, rate);
  }
  return total;
}

static bool is_needed(size_t pair_of_a, size_t channel_of_b) {
  if (pair_of_a == SQUARE / 2) return channel_of_b == PRESENT;
  return channel_of_b != SQUARE || pair_of_a == PRESENT / 2;
}

static bool sum_by_lag(const bore_rates *a, const bore_rates *b, size_t level,
                       const bore_fourier *plan, bore_arena *arena, lag_sums *sums) {
  bore_complex_array of_a[CHANNEL_PAIRS], of_b[CHANNELS];
  double *channels_a[CHANNELS], *channels_b[CHANNELS];
  for (size_t p = 0; p < CHANNEL_PAIRS; p++) of_a[p] = bore_fourier_array(plan, arena);
  for (size_t c = 0; c < CHANNELS; c++) {
    of_b[c] = bore_fourier_array(plan, arena);
    channels_a[c] = c % 2 ? of_a[c / 2].im : of_a[c / 2].re;
    channels_b[c] = of_b[c].re;
  }
  if (arena->exhausted) return false;
  sums->least_variation[0] = 1e-9 * fill_channels(a, level, channels_a);
  sums->least_variation[1] = 1e-9 * fill_channels(b, level, channels_b);
  for (size_t p = 0; p < CHANNEL_PAIRS; p++) bore_fourier_transform(plan, of_a[p]);
  for (size_t c = 0; c < CHANNELS; c++) {
    bore_fourier_transform(plan, of_b[c]);
    for (size_t p = 0; p < CHANNEL_PAIRS; p++) {
      if (!is_needed(p, c)) continue;
      const bore_complex_array both = bore_fourier_array(plan, arena);
      if (arena->exhausted) return false;
      bore_fourier_correlate(plan, of_a[p], of_b[c], both);
      sums->of[2 * p][c] = both.re;
      sums->of[2 * p + 1][c] = both.im;
    }
  }
  return true;
}

// Each stream is taken about its own mean, which removes a gyro's bias and a steady spin.
static double correlation_at(const lag_sums *sums, size_t lag) {
  const double count = sums->of[PRESENT][PRESENT][lag];
  if (count < LEAST_OVERLAP - 0.5) return 0;
  const double share = 1 / count;
  double variation_a = sums->of[SQUARE][PRESENT][lag], variation_b = sums->of[PRESENT][SQUARE][lag];
  bore_mat3 cross;
  for (int i = 0; i < 3; i++) {
    const double sum_a = sums->of[i][PRESENT][lag], sum_b = sums->of[PRESENT][i][lag];
    variation_a -= share * sum_a * sum_a;
    variation_b -= share * sum_b * sum_b;
    for (int j = 0; j < 3; j++) {
      cross.m[i][j] = sums->of[i][j][lag] - share * sum_a * sums->of[PRESENT][j][lag];
    }
  }
  if (variation_a <= sums->least_variation[0] || variation_b <= sums->least_variation[1]) return 0;
  return fmin(1, bore_best_trace_of(&cross, INFINITY).value / sqrt(variation_a * variation_b));
}

bool bore_correlate_rates(const bore_rates *a, const bore_rates *b, size_t level, bore_arena *arena,
                          bore_lag_curve *curve) {
  const size_t spacing = (size_t)1 << level;
  const size_t count_b = bore_divide_up(b->count, spacing);
  const size_t count = bore_divide_up(a->count, spacing) + count_b;
  *curve = (bore_lag_curve){-(double)(count_b * spacing), (double)spacing, count,
                            BORE_NEW(arena, double, count + 1), BORE_NEW(arena, double, count + 1)};
  const bore_arena_mark mark = arena->top;
  const bore_fourier plan = bore_fourier_plan(count, arena);
  lag_sums sums = {0};
  if (!sum_by_lag(a, b, level, &plan, arena, &sums)) return false;
  for (size_t k = 0; k < count; k++) {
    const size_t lag = (k + plan.size - count_b) & (plan.size - 1);
    curve->correlations[k] = correlation_at(&sums, lag);
    curve->overlaps[k] = round(sums.of[PRESENT][PRESENT][lag]);
  }
  bore_arena_rewind(arena, mark);
  return true;
}

// Whether the curve falls clearly, going this way, before it rises past the peak. Otherwise the
// peak is only noise on the flank of another.
static bool stands_out(const bore_lag_curve *curve, size_t peak, ptrdiff_t way) {
  enum { FARTHEST = 200 };
  const double top = curve->correlations[peak];
  const double valley = top - 0.2 * (1 - top) - 0.01;
  size_t k = peak + (size_t)way;
  for (int steps = 0; k < curve->count && steps < FARTHEST; steps++, k += (size_t)way) {
    if (curve->correlations[k] > top) return false;
    if (curve->correlations[k] < valley) return true;
  }
  return true;
}

// The top of the parabola through three samples, unless one of them shares too little.
static bore_lag_peak peak_near(const bore_lag_curve *curve, size_t k) {
  const double least_misfit = 1e-3;  // The parabola is no more exact than this.
  const double *at = curve->correlations + k;
  const bore_parabola parabola = bore_parabola_through(at - 1);
  const double shift = at[-1] > 0 && at[1] > 0 ? bore_parabola_vertex(parabola) : 0;
  const double top = at[0] + 0.5 * parabola.slope * shift;
  const double misfit = fmax(1 - top * top, least_misfit);
  return (bore_lag_peak){curve->first_lag + ((double)k + shift) * curve->spacing, misfit,
                         curve->overlaps[k], -curve->overlaps[k] * log(misfit)};
}

size_t bore_find_peaks(const bore_lag_curve *curve, double low_lag, double high_lag,
                       bore_lag_peak peaks[BORE_MOST_PEAKS]) {
  size_t count = 0;
  for (size_t k = 1; k + 1 < curve->count; k++) {
    const double *at = curve->correlations + k;
    if (!(at[0] > at[-1] && at[0] >= at[1])) continue;
    const bore_lag_peak peak = peak_near(curve, k);
    if (peak.lag < low_lag - curve->spacing || peak.lag > high_lag + curve->spacing) continue;
    if (count == BORE_MOST_PEAKS && peak.score <= peaks[count - 1].score) continue;
    if (!stands_out(curve, k, -1) || !stands_out(curve, k, 1)) continue;
    count = bore_min_size(count + 1, BORE_MOST_PEAKS);
    size_t place = count - 1;
    for (; place > 0 && peaks[place - 1].score < peak.score; place--)
      peaks[place] = peaks[place - 1];
    peaks[place] = peak;
  }
  return count;
}
