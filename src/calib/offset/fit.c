// The model is a = scale R b + bias. For a given lag, R, the scale and the bias have a closed form,
// which leaves one equation in the lag. Its slope is taken from products of one stream with the
// other, never with itself: noise then adds nothing to it, and so cannot pass for motion.
#include "calib/offset/fit.h"

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/mat3.h"

// One moment. The slopes are per cell.
typedef struct {
  size_t cell;  // Of `a`.
  bore_vec3 a, b, slope_a, slope_b;
  double weight;  // Its trust, faded out towards a gap or an end.
  double fade;
} sample;

typedef struct {
  sample *samples;
  size_t count;
  double *trusts, *squares;  // By cell of `a`, over 2^level.
  double *scores, *bends;    // By sample: its part in the equation, and in that equation's slope.
  size_t level;
  double noise;  // The usual square residual.
} comparison;

// Lagrange's cubic through four cells, and its slope, `share` of the way from the second on.
static void cubic_taps(double share, double value[4], double slope[4]) {
  const double p = share + 1, q = share, r = share - 1, s = share - 2;
  value[0] = -q * r * s / 6;
  value[1] = p * r * s / 2;
  value[2] = -p * q * s / 2;
  value[3] = p * q * r / 6;
  slope[0] = -(q * r + q * s + r * s) / 6;
  slope[1] = (p * r + p * s + r * s) / 2;
  slope[2] = -(p * q + p * s + q * s) / 2;
  slope[3] = (p * q + p * r + q * r) / 6;
}

static inline bore_vec3 blend(const bore_vec3 *cells, const double taps[4]) {
  return bore_add(bore_add(bore_scale(taps[0], cells[0]), bore_scale(taps[1], cells[1])),
                  bore_add(bore_scale(taps[2], cells[2]), bore_scale(taps[3], cells[3])));
}

// The noise of poses cancels from one rate to the next, except where a run of samples stops short.
static void fade_ends(comparison *both) {
  enum { FADED = 8 };
  const size_t spacing = (size_t)1 << both->level;
  sample *samples = both->samples;
  for (size_t start = 0, end; start < both->count; start = end) {
    end = start + 1;
    while (end < both->count && samples[end].cell == samples[end - 1].cell + spacing) end++;
    for (size_t i = start; i < end; i++) {
      const size_t inward = bore_min_size(bore_min_size(i - start + 1, end - i), FADED);
      const double share = (double)inward / FADED;
      samples[i].fade = share * share * (3 - 2 * share);
      samples[i].weight = samples[i].fade * both->trusts[samples[i].cell >> both->level];
    }
  }
}

static void take_samples(const bore_rates *a, const bore_rates *b, double lag, comparison *both) {
  const bore_vec3 *cells_a = a->levels[both->level], *cells_b = b->levels[both->level];
  const size_t spacing = (size_t)1 << both->level;
  const double whole = ceil(lag);
  double value[4], slope[4];
  cubic_taps(whole - lag, value, slope);
  both->count = 0;
  for (size_t k = spacing; k + 1 < a->count; k += spacing) {
    const double first = (double)k - whole - 1;
    if (first < 0 || first + 4 > (double)b->count) continue;
    const sample moment = {.cell = k,
                           cells_a[k],
                           blend(cells_b + (size_t)first, value),
                           bore_scale(0.5, bore_subtract(cells_a[k + 1], cells_a[k - 1])),
                           blend(cells_b + (size_t)first, slope)};
    if (!isnan(moment.a.x + moment.b.x + moment.slope_a.x)) both->samples[both->count++] = moment;
  }
  fade_ends(both);
}

// Takes the weighted means away, and with them the bias.
static void centre(comparison *both) {
  sample sum = {0};
  double total = 0;
  for (const sample *at = both->samples; at < both->samples + both->count; at++) {
    const double weight = at->weight;
    total += weight;
    sum.a = bore_add(sum.a, bore_scale(weight, at->a));
    sum.b = bore_add(sum.b, bore_scale(weight, at->b));
    sum.slope_a = bore_add(sum.slope_a, bore_scale(weight, at->slope_a));
    sum.slope_b = bore_add(sum.slope_b, bore_scale(weight, at->slope_b));
  }
  const double share = 1 / total;
  for (sample *at = both->samples; at < both->samples + both->count; at++) {
    at->a = bore_subtract(at->a, bore_scale(share, sum.a));
    at->b = bore_subtract(at->b, bore_scale(share, sum.b));
    at->slope_a = bore_subtract(at->slope_a, bore_scale(share, sum.slope_a));
    at->slope_b = bore_subtract(at->slope_b, bore_scale(share, sum.slope_b));
  }
}

// Turns and scales b onto a. False if they have nothing in common.
static bool superpose(comparison *both, bore_lag_fit *fit) {
  bore_mat3 cross = {{{0}}};
  double squares_a = 0, squares_b = 0;
  for (const sample *at = both->samples; at < both->samples + both->count; at++) {
    const double weight = at->weight;
    cross = bore_mat3_add(cross, weight, bore_mat3_outer(at->a, at->b));
    squares_a += weight * bore_dot(at->a, at->a);
    squares_b += weight * bore_dot(at->b, at->b);
  }
  fit->a_from_b = bore_rotation_repair(cross);
  const double shared = bore_mat3_dot(fit->a_from_b, cross);
  if (!(shared > 0)) return false;
  fit->correlation = fmin(1, shared / sqrt(squares_a * squares_b));
  fit->least_scale = shared / squares_b;
  fit->most_scale = squares_a / shared;
  const bore_mat3 map = bore_mat3_add((bore_mat3){{{0}}}, fit->least_scale, fit->a_from_b);
  for (sample *at = both->samples; at < both->samples + both->count; at++) {
    at->b = bore_mat3_apply(map, at->b);
    at->slope_b = bore_mat3_apply(map, at->slope_b);
  }
  return true;
}

// Student's t. The noise is judged where the streams move, since a rest would make it seem small.
static void reweigh(comparison *both) {
  const double freedom = 8;
  double activity = 0, noise = 0;
  for (const sample *at = both->samples; at < both->samples + both->count; at++) {
    const bore_vec3 residual = bore_subtract(at->a, at->b);
    const double square = both->squares[at->cell >> both->level] = bore_dot(residual, residual);
    const double shared = bore_dot(at->a, at->b) > 0 ? bore_dot(at->a, at->b) : 0;
    activity += shared * at->fade;
    noise += shared * at->weight * square;
  }
  both->noise = noise / activity + 1e-12 * activity / (double)both->count;
  const double per_noise = 3 / both->noise;
  for (sample *at = both->samples; at < both->samples + both->count; at++) {
    const double square = both->squares[at->cell >> both->level];
    const double trust = (freedom + 3) / (freedom + per_noise * square);
    both->trusts[at->cell >> both->level] = trust;
    at->weight = at->fade * trust;
  }
}

// The small rotation that does most of what a shift by one cell does. In a coning motion it does
// all of it, and the lag is then free.
static bore_vec3 rotation_like_a_shift(const comparison *both) {
  bore_mat3 moments = {{{0}}};
  bore_vec3 coupling = {0, 0, 0};
  for (const sample *at = both->samples; at < both->samples + both->count; at++) {
    const double weight = at->weight;
    moments = bore_mat3_add(moments, weight, bore_mat3_outer(at->b, at->b));
    coupling = bore_add(coupling, bore_scale(weight, bore_cross(at->b, at->slope_b)));
  }
  const double ridge = 1e-6;  // A lone axis of turn leaves one direction free.
  const bore_mat3 negated = bore_mat3_add((bore_mat3){{{0}}}, -1, moments);
  bore_mat3 information =
      bore_mat3_add(negated, (1 + ridge) * bore_mat3_trace(moments), bore_mat3_identity());
  double turn[3];
  bore_vec3_to(coupling, turn);
  if (!bore_cholesky_factor(3, &information.m[0][0])) return (bore_vec3){0, 0, 0};
  bore_cholesky_solve(3, &information.m[0][0], turn);
  return bore_vec3_from(turn);
}

// Fills in the scores and the bends. Returns Newton's step, or NaN if the lag is free.
static double lag_step(comparison *both) {
  const bore_vec3 turn = rotation_like_a_shift(both);
  double score = 0, bend = 0, plain_bend = 0, chance = 0;
  for (size_t i = 0; i < both->count; i++) {
    const sample *at = &both->samples[i];
    const double weight = at->weight;
    const bore_vec3 change_a = bore_subtract(at->slope_a, bore_cross(turn, at->a));
    const bore_vec3 change_b = bore_subtract(at->slope_b, bore_cross(turn, at->b));
    const bore_vec3 residual = bore_subtract(at->a, at->b);
    score += both->scores[i] = -0.5 * weight * bore_dot(residual, bore_add(change_a, change_b));
    bend += both->bends[i] = weight * bore_dot(change_a, change_b);
    plain_bend += weight * bore_dot(at->slope_a, at->slope_b);
    const bore_vec3 mismatch = bore_subtract(change_a, change_b);
    chance += weight * weight * bore_dot(mismatch, mismatch) * bore_dot(change_b, change_b) / 3;
  }
  const bool is_fixed = bend > 1e-3 * fabs(plain_bend) && bend > 3 * sqrt(chance);
  return is_fixed ? score / bend : NAN;
}

// The variance of a sum of values that have mean zero and may be correlated with their neighbours:
// from their sums under a sliding triangle, `width` wide at half height.
static double variance_within(const double *values, size_t count, size_t width) {
  double box = 0, triangle = 0, squares = 0;
  for (size_t i = 0; i < count + 2 * width; i++) {
    if (i < count) box += values[i];
    if (i >= width && i - width < count) box -= 2 * values[i - width];
    if (i >= 2 * width) box += values[i - 2 * width];
    triangle += box;
    squares += triangle * triangle;
  }
  const double w = (double)width;
  const double lost_to_the_mean = fmin(0.5, 1.5 * w / (double)count);
  return squares / (w * (2 * w * w + 1) / 3) / (1 - lost_to_the_mean);
}

// A wide triangle sees errors that last, and a narrow one gives a steadier figure.
static double variance_of_sum(const double *values, size_t count) {
  return fmax(variance_within(values, count, bore_max_size(count / 8, 2)),
              variance_within(values, count, bore_max_size(count / 32, 3)));
}

// How many numbers the shared motion has: how often it swings while it lasts, on how many axes.
static double freedom_of(const comparison *both) {
  bore_mat3 cross = {{{0}}};
  double fourth = 0, slopes = 0;
  for (const sample *at = both->samples; at < both->samples + both->count; at++) {
    cross = bore_mat3_add(cross, 1, bore_mat3_outer(at->a, at->b));
    fourth += bore_dot(at->a, at->b) * bore_dot(at->a, at->b);
    slopes += bore_dot(at->slope_a, at->slope_b);
  }
  const double shared = bore_mat3_trace(cross);
  const double axes = shared * shared / bore_mat3_dot(cross, cross);
  const double steady_share = axes / (axes + 2);  // What random motion without rests has.
  const double samples = fmin((double)both->count, shared * shared / fourth / steady_share);
  return axes * ldexp(samples, (int)both->level) * sqrt(fmax(0, slopes / shared)) / M_PI;
}

static void assess(comparison *both, double step, bore_lag_fit *fit) {
  double bend = 0, moment = 0, mean = 0, square = 0;
  for (size_t i = 0; i < both->count; i++) {
    const double cell = (double)both->samples[i].cell;
    both->scores[i] -= step * both->bends[i];
    bend += both->bends[i];
    moment += both->bends[i] * cell;
    mean += cell / (double)both->count;
    square += cell * cell / (double)both->count;
  }
  fit->spread = sqrt(fmax(0, square - mean * mean));
  fit->freedom = freedom_of(both);
  // The variance is itself known only roughly, and the level with the least is the one chosen.
  const double caution = 1.25 + 5 / fmax(fit->freedom, 1);
  fit->sigma = caution * sqrt(variance_of_sum(both->scores, both->count)) / bend;

  double trend = 0, trend_bend = 0;
  for (size_t i = 0; i < both->count; i++) {
    const double lever = (double)both->samples[i].cell - moment / bend;
    trend += both->scores[i] *= lever;
    trend_bend += both->bends[i] *= lever * lever;
  }
  if (!(trend_bend > 0)) return;
  fit->drift = trend / trend_bend;
  for (size_t i = 0; i < both->count; i++) both->scores[i] -= fit->drift * both->bends[i];
  fit->drift_sigma = caution * sqrt(variance_of_sum(both->scores, both->count)) / trend_bend;
}

static void iterate(const bore_rates *a, const bore_rates *b, double useful_sigma, comparison *both,
                    bore_lag_fit *fit) {
  enum { LEAST_SAMPLES = 12, LEAST_STEPS = 2, MOST_STEPS = 12 };
  const double reach = ldexp(1, (int)both->level);
  for (int steps = 1; steps <= MOST_STEPS; steps++) {
    take_samples(a, b, fit->lag, both);
    fit->samples = both->count;
    if (both->count < LEAST_SAMPLES) return;
    centre(both);
    if (!superpose(both, fit)) return;
    reweigh(both);
    const double step = lag_step(both);
    if (isnan(step)) return;
    fit->lag += fmax(-reach, fmin(step, reach));
    const double below_sigma = reach * sqrt((1 - fit->correlation) / (double)both->count) + 1e-6;
    if (steps < LEAST_STEPS) continue;
    const bool is_last = steps == MOST_STEPS || fabs(step) <= below_sigma;
    const bool is_first_look = steps == LEAST_STEPS && isfinite(useful_sigma);
    bore_lag_fit assessed = *fit;
    if ((is_last || is_first_look) && fabs(step) < 0.1 * reach) assess(both, step, &assessed);
    if (is_last || (isfinite(assessed.sigma) && assessed.sigma > useful_sigma)) {
      *fit = assessed;
      return;
    }
  }
}

bool bore_fit_lag(const bore_rates *a, const bore_rates *b, size_t level, double lag,
                  double useful_sigma, bore_arena *arena, bore_lag_fit *fit) {
  const size_t most = (a->count >> level) + 1;
  comparison both = {.squares = BORE_NEW(arena, double, most), .level = level};
  const bore_arena_mark mark = arena->top;
  both.samples = BORE_NEW(arena, sample, most);
  both.trusts = BORE_NEW(arena, double, most);
  both.scores = BORE_NEW(arena, double, most);
  both.bends = BORE_NEW(arena, double, most);
  if (arena->exhausted) return false;
  for (size_t k = 0; k < most; k++) {
    both.trusts[k] = 1;
    both.squares[k] = NAN;
  }
  *fit = (bore_lag_fit){.level = level,
                        .lag = lag,
                        .sigma = INFINITY,
                        .drift_sigma = INFINITY,
                        .a_from_b = bore_mat3_identity(),
                        .squares = both.squares,
                        .square_count = most};
  iterate(a, b, useful_sigma, &both, fit);
  bore_arena_rewind(arena, mark);
  return true;
}

// Each cell votes between -1 and 1, so that a few wild ones decide nothing.
int bore_compare_fits(const bore_lag_fit *first, const bore_lag_fit *second) {
  const double cells_per_vote = 4;  // Neighbouring cells share their noise.
  const double least_lead = 0.1;    // Less than this may come from the grid alone.
  double floor = 0, votes = 0, count = 0;
  for (size_t k = 0; k < first->square_count; k++) {
    if (isnan(first->squares[k] + second->squares[k])) continue;
    floor += fmin(first->squares[k], second->squares[k]);
    count++;
  }
  for (size_t k = 0; k < first->square_count; k++) {
    const double total = first->squares[k] + second->squares[k] + floor / count;
    if (total > 0) votes += (second->squares[k] - first->squares[k]) / total;
  }
  const double needed = fmax(least_lead * count, 2 * sqrt(cells_per_vote * count));
  return (votes > needed) - (votes < -needed);
}
