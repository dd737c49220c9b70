#include "align/paired/consensus.h"

#include <float.h>
#include <string.h>

#include "base/random.h"
#include "math/repeats.h"

enum { MAX_ROUNDS = 30, TAPER_ROUNDS = 3, LEAST_TAPERED_ROWS = 40 };

// Of the residuals of real matches, which spread along surfaces more than across them.
static const double RESIDUAL_DIMENSIONS = 2.5;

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
  bore_moments_of(work, &pairs, moments);
  consensus->fit = bore_fit_moments(moments, rows->with_scale);
  measure(rows, consensus);

  // Without this floor, exact data would be sorted by its rounding errors.
  const double offset_m =
      bore_norm(moments->target_mean) + consensus->fit.scale * bore_norm(moments->source_mean);
  const double rounding_m = DBL_EPSILON * offset_m + 1e-11 * bore_consensus_spread_m(consensus);
  const double least = moments->weight * rounding_m * rounding_m;
  consensus->exact = consensus->misfit <= least;
  if (consensus->exact) consensus->misfit = least;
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
  consensus->tapered = false;
  return changed;
}

void bore_consensus_take(bore_work *work, const bore_rows *rows, const bore_similarity *start,
                         double threshold_m, bore_consensus *consensus) {
  consensus->fit = *start;
  measure(rows, consensus);
  choose(rows, threshold_m, 0, consensus);
  refit(work, rows, consensus);
}

void bore_consensus_within(bore_work *work, const bore_rows *rows, const bore_similarity *start,
                           double threshold_m, bore_consensus *consensus) {
  bore_consensus_take(work, rows, start, threshold_m, consensus);
  for (int round = 0; round < MAX_ROUNDS && choose(rows, threshold_m, 0, consensus); round++) {
    refit(work, rows, consensus);
  }
}

// What the biweight at some threshold would make of the present residuals.
typedef struct {
  size_t rows;
  double slope;     // Of the rows' pull, as the fit moves.
  double variance;  // Of the fit, up to a constant.
} taper_effect;

static taper_effect effect_of_taper(const bore_rows *rows, const double *squares,
                                    double threshold_m) {
  const double per_square = 1 / (threshold_m * threshold_m);
  taper_effect effect = {0};
  double pull = 0;
  for (size_t i = 0; i < rows->count; i++) {
    const double used = squares[i] * per_square, left = 1 - used;
    if (!(left > 0)) continue;
    const double weight = rows->weights[i] * left * left;
    effect.rows++;
    effect.slope += weight - 4 / RESIDUAL_DIMENSIONS * rows->weights[i] * used * left;
    pull += weight * weight * squares[i];
  }
  effect.variance = effect.slope > 0 ? pull / (effect.slope * effect.slope) : INFINITY;
  return effect;
}

static void taper_at(bore_work *work, const bore_rows *rows, double threshold_m,
                     bore_consensus *consensus) {
  const double per_square = 1 / (threshold_m * threshold_m);
  for (int round = 0; round < TAPER_ROUNDS; round++) {
    for (size_t i = 0; i < rows->count; i++) {
      const double left = 1 - consensus->squares[i] * per_square;
      consensus->weights[i] = left > 0 ? rows->weights[i] * left * left : 0;
    }
    refit(work, rows, consensus);
  }
  consensus->threshold_m = threshold_m;
  consensus->tapered = true;
}

// The outer rows of real matches are biased as well as noisy, which the variance does not show. So
// a tie goes to the narrower threshold, and while rows crowd its edge, so does a small loss.
void bore_consensus_taper(bore_work *work, const bore_rows *rows, double radius_m,
                          bore_consensus *consensus) {
  double threshold_m = 1.5 * radius_m, least = INFINITY;
  for (int round = 0; round < 8; round++) {
    taper_at(work, rows, threshold_m, consensus);
    const taper_effect present = effect_of_taper(rows, consensus->squares, threshold_m);
    const taper_effect narrower = effect_of_taper(rows, consensus->squares, 0.75 * threshold_m);
    const bool crowded = threshold_m > 0.7 * radius_m && 6 * narrower.rows < 5 * present.rows;
    least = fmin(least, present.variance);
    if (narrower.rows < LEAST_TAPERED_ROWS) break;
    if (narrower.variance > (crowded ? 2.5 : 1.15) * least) break;
    threshold_m *= 0.75;
  }
  taper_at(work, rows, consensus->threshold_m, consensus);
}

double bore_consensus_firmness(const bore_rows *rows, const bore_consensus *consensus) {
  const double threshold_m = consensus->threshold_m, weight = consensus->moments.weight;
  const double least = 0.2;
  if (consensus->tapered) {
    return fmax(effect_of_taper(rows, consensus->squares, threshold_m).slope / weight, least);
  }
  if (consensus->moments.count == rows->count) return 1;
  double at_edge = 0, beyond = 0;
  for (size_t i = 0; i < rows->count; i++) {
    const double reach = consensus->squares[i] / (threshold_m * threshold_m);
    if (reach > 0.8 * 0.8 && reach < 1.2 * 1.2) at_edge += rows->weights[i];
    if (reach < 2 * 2 && consensus->weights[i] == 0) beyond += rows->weights[i];
  }
  // d log rows / d log radius. A search leaves the edge of a small set empty, so look further too.
  const double growth = fmax(at_edge / (0.4 * weight), log2(1 + beyond / weight));
  return fmax(1 - growth / RESIDUAL_DIMENSIONS, least);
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

uint64_t bore_patch_of(bore_vec3 point, double size_m) {
  return bore_hash_point(
      (bore_vec3){floor(point.x / size_m), floor(point.y / size_m), floor(point.z / size_m)});
}
