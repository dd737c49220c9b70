#include "align/paired/uniform.h"

#include "base/sizes.h"
#include "math/quantile.h"

enum { UNIFORM_SAMPLE = 96, SCALE_SAMPLE = 12 };

bool bore_is_no_accident(const bore_rows *rows, const bore_consensus *consensus) {
  const double explained = consensus->moments.target_square / consensus->misfit;
  return bore_consensus_freedom(rows, consensus) / 2 * log(explained) > 7;
}

// Whether the worst inlier lies beyond the noise of the others.
static bool has_straggler(const bore_rows *rows, const bore_consensus *consensus) {
  double worst = 0;
  for (size_t i = 0; i < rows->count; i++) {
    const double share = consensus->weights[i] * consensus->squares[i];
    worst = share > worst ? share : worst;
  }
  const double others = (consensus->misfit - worst) / bore_consensus_freedom(rows, consensus);
  return worst > 36 * others;
}

static double square_between(const bore_vec3 *points, size_t i, size_t j) {
  const bore_vec3 line = bore_subtract(points[i], points[j]);
  return bore_dot(line, line);
}

// A median of ratios of lengths, since outliers bend the fitted scale too.
static double typical_scale_square(const bore_rows *rows, const uint32_t *picked, size_t count) {
  double ratios[SCALE_SAMPLE * SCALE_SAMPLE / 2];
  size_t used = 0;
  const size_t step = bore_divide_up(count, SCALE_SAMPLE);
  for (size_t i = 0; i < count; i += step) {
    for (size_t j = 0; j < i; j += step) {
      const double source = square_between(rows->source, picked[i], picked[j]);
      if (source > 0) ratios[used++] = square_between(rows->target, picked[i], picked[j]) / source;
    }
  }
  return used ? bore_quantile(ratios, used, 0.5) : 1;
}

// Outliers bend the fit and hide behind it, but leave the lengths between right points alone. So if
// many more lengths agree closely than the residuals would have it, the right points are a subset.
static bool has_tighter_subset(const bore_rows *rows, const bore_consensus *consensus) {
  const double tolerance_m = bore_consensus_rms_m(consensus) / 16;
  const double expected_share = 0.06;  // Of round noise, at that tolerance.
  uint32_t picked[UNIFORM_SAMPLE];
  const size_t count = bore_consensus_pick(rows, consensus, true, UNIFORM_SAMPLE, picked);
  const double scale_square = rows->with_scale ? typical_scale_square(rows, picked, count) : 1;
  size_t close = 0, lengths = 0;
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < i; j++) {
      const double target = square_between(rows->target, picked[i], picked[j]);
      const double gap = scale_square * square_between(rows->source, picked[i], picked[j]) - target;
      close += gap * gap < 4 * tolerance_m * tolerance_m * target;
    }
    lengths += i;
  }
  const double expected = expected_share * (double)lengths;
  return (double)close > expected + 3 * sqrt(expected);
}

bool bore_is_uniform(const bore_rows *rows, const bore_consensus *consensus) {
  if (consensus->exact || consensus->moments.count <= 3) return true;
  return !has_straggler(rows, consensus) && !has_tighter_subset(rows, consensus);
}

bool bore_is_clean(const bore_rows *rows, const bore_consensus *consensus) {
  return consensus->misfit < 0.01 * consensus->moments.target_square &&
         bore_is_no_accident(rows, consensus) && bore_is_uniform(rows, consensus);
}
