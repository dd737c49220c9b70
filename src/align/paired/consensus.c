#include "align/paired/consensus.h"

#include <float.h>
#include <string.h>

#include "base/random.h"
#include "base/sizes.h"

enum { MAX_ROUNDS = 30, UNIFORM_SAMPLE = 96 };

bool bore_consensus_init(bore_work *work, const bore_rows *rows, bore_consensus *consensus) {
  *consensus = (bore_consensus){0};
  consensus->weights = BORE_NEW_ZEROS(work->arena, double, rows->count);
  consensus->squares = BORE_NEW(work->arena, double, rows->count);
  return bore_work_continues(work);
}

static void measure(const bore_rows *rows, bore_consensus *consensus) {
  const bore_similarity fit = consensus->fit;
  double misfit = 0;
  size_t distinct = 0;
  for (size_t i = 0; i < rows->count; i++) {
    const bore_vec3 residual =
        bore_subtract(rows->target[i], bore_similarity_apply(&fit, rows->source[i]));
    const double square = bore_dot(residual, residual), weight = consensus->weights[i];
    consensus->squares[i] = square;
    misfit += weight * square;
    distinct += (weight > 0) & !rows->repeats[i];
  }
  consensus->misfit = misfit;
  consensus->distinct = distinct;
}

static void refit(bore_work *work, const bore_rows *rows, bore_consensus *consensus) {
  const bore_pairs pairs = {.source = bore_points_from_doubles(&rows->source->x, rows->count),
                            .target = bore_points_from_doubles(&rows->target->x, rows->count),
                            .weights = consensus->weights};
  bore_moments *moments = &consensus->moments;
  bore_moments_of(&pairs, work->pool, work->simd, moments);
  consensus->fit = bore_fit_moments(moments, rows->with_scale);
  measure(rows, consensus);

  // Without this floor, exact data would be sorted by its rounding errors.
  const double offset_m =
      bore_norm(moments->target_mean) + consensus->fit.scale * bore_norm(moments->source_mean);
  const double rounding_m = DBL_EPSILON * offset_m + 1e-11 * bore_consensus_spread_m(consensus);
  const double least = moments->weight * rounding_m * rounding_m;
  if (consensus->misfit < least) consensus->misfit = least;
}

void bore_consensus_fit(bore_work *work, const bore_rows *rows, const double *weights,
                        bore_consensus *consensus) {
  memmove(consensus->weights, weights, rows->count * sizeof *weights);
  refit(work, rows, consensus);
}

// Takes the rows within the threshold, which widens for rows that are lighter than `light`.
// Returns whether that changed anything.
static bool choose(const bore_rows *rows, double threshold_m, double light,
                   bore_consensus *consensus) {
  const double limit = threshold_m * threshold_m;
  bool changed = false;
  for (size_t i = 0; i < rows->count; i++) {
    const double square = consensus->squares[i], weight = rows->weights[i];
    const bool within = (square <= limit) | (square * weight < limit * light);
    const double chosen = weight * within;
    changed |= chosen != consensus->weights[i];
    consensus->weights[i] = chosen;
  }
  consensus->threshold_m = threshold_m;
  return changed;
}

void bore_consensus_within(bore_work *work, const bore_rows *rows, const bore_similarity *start,
                           double threshold_m, bore_consensus *consensus) {
  consensus->fit = *start;
  measure(rows, consensus);
  for (int round = 0; round < MAX_ROUNDS; round++) {
    if (!choose(rows, threshold_m, 0, consensus) && round > 0) return;
    refit(work, rows, consensus);
  }
}

static double mean_weight(const bore_consensus *consensus) {
  return consensus->moments.weight / (double)consensus->moments.count;
}

bool bore_consensus_find_gap(bore_work *work, const bore_rows *rows, double reach_m,
                             bore_consensus *consensus) {
  for (int round = 0; round < MAX_ROUNDS; round++) {
    const double threshold_m = bore_consensus_noise_limit_m(rows, consensus);
    if (!(threshold_m <= reach_m)) return false;
    if (!choose(rows, threshold_m, mean_weight(consensus), consensus)) break;
    refit(work, rows, consensus);
  }
  return true;
}

void bore_consensus_clip(bore_work *work, const bore_rows *rows, bore_consensus *consensus) {
  for (int round = 0; round < MAX_ROUNDS; round++) {
    const double threshold_m = 3 * bore_consensus_rms_m(consensus);
    if (!choose(rows, threshold_m, mean_weight(consensus), consensus)) return;
    refit(work, rows, consensus);
  }
}

double bore_consensus_freedom(const bore_rows *rows, const bore_consensus *consensus) {
  const double freedom = 3 * (double)consensus->distinct - (rows->with_scale ? 7 : 6);
  return freedom > 1 ? freedom : 1;
}

double bore_consensus_rms_m(const bore_consensus *consensus) {
  return consensus->moments.count ? sqrt(consensus->misfit / consensus->moments.weight) : 0;
}

double bore_consensus_spread_m(const bore_consensus *consensus) {
  const bore_moments *moments = &consensus->moments;
  return moments->target_square > 0 ? sqrt(moments->target_square / moments->weight) : 0;
}

// Four times the RMS distance is seven sigmas of round noise, which leaves room for noise that
// grows with range or lies along one axis. Few residuals may be small by luck, so for them the
// limit widens about as the F distribution's tail of 1 in 10,000 does.
double bore_consensus_noise_limit_m(const bore_rows *rows, const bore_consensus *consensus) {
  const double freedom = bore_consensus_freedom(rows, consensus), square = freedom * freedom;
  const double unbiased = 3 * (double)consensus->distinct / freedom;
  const double luck = 1 + 6 / freedom + 2000 / (square * square);
  return 4 * bore_consensus_rms_m(consensus) * sqrt(unbiased * luck);
}

// Selection sampling (Knuth's Algorithm S): a fixed stride could fall in step with the data.
size_t bore_consensus_pick(const bore_rows *rows, const bore_consensus *consensus, bool inliers,
                           size_t limit, uint32_t *picked) {
  size_t left = 0, count = 0;
  for (size_t i = 0; i < rows->count; i++) {
    left += ((consensus->weights[i] > 0) == inliers) & !rows->repeats[i];
  }
  bore_random random = {0};
  for (size_t i = 0; i < rows->count && count < limit; i++) {
    if ((consensus->weights[i] > 0) != inliers || rows->repeats[i]) continue;
    if (left <= limit - count || bore_random_index(&random, left) < limit - count) {
      picked[count++] = (uint32_t)i;
    }
    left--;
  }
  return count;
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

// Outliers bend the fit and hide behind it, but leave the lengths between right points alone. So if
// many more lengths agree closely than the residuals would have it, the right points are a subset.
static bool has_tighter_subset(const bore_rows *rows, const bore_consensus *consensus) {
  const double tolerance_m = bore_consensus_rms_m(consensus) / 16;
  const double expected_share = 0.06;  // Of round noise, at that tolerance.
  uint32_t picked[UNIFORM_SAMPLE];
  const size_t count = bore_consensus_pick(rows, consensus, true, UNIFORM_SAMPLE, picked);
  const double scale_square = consensus->fit.scale * consensus->fit.scale;
  size_t close = 0, lengths = 0;
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 source = rows->source[picked[i]], target = rows->target[picked[i]];
    for (size_t j = 0; j < i; j++) {
      const bore_vec3 a = bore_subtract(rows->source[picked[j]], source);
      const bore_vec3 b = bore_subtract(rows->target[picked[j]], target);
      const double gap = scale_square * bore_dot(a, a) - bore_dot(b, b);
      close += gap * gap < 4 * tolerance_m * tolerance_m * bore_dot(b, b);
    }
    lengths += i;
  }
  const double expected = expected_share * (double)lengths;
  return (double)close > expected + 3 * sqrt(expected);
}

bool bore_consensus_is_uniform(const bore_rows *rows, const bore_consensus *consensus) {
  return !has_straggler(rows, consensus) && !has_tighter_subset(rows, consensus);
}
