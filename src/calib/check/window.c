#include "calib/check/window.h"

#include <string.h>

#include "math/cholesky.h"
#include "math/loss.h"
#include "math/quantile.h"
#include "math/vec3.h"

enum { LEAST_BLOCKS = 8, MOST_STEPS = 8, LEFT_OUT_BLOCKS = 3, NOISE_ROWS_A_BLOCK = 32 };
static const double CAUCHY_SQUARE_SIGMAS = 9, SIGMA_PER_MEDIAN = 1.4826;

// Each wrong match pulls a little under Cauchy's loss, and many pull the same way.
static const double WILD_SIGMAS = 30;

// Far beyond any drift for the pair's own terms, and the datasheet's for a gyro's.
static double prior_sigma(size_t term) {
  return term < BORE_PAIR_TERMS ? 0.2 : term < BORE_TERM_GYRO_MATRIX ? 0.05 : 0.02;
}

size_t bore_pair_window_room(const bore_pair_window *window) {
  return BORE_BLOCK_ROWS - window->counts[window->closed_blocks % BORE_WINDOW_BLOCKS];
}

void bore_pair_window_add(bore_pair_window *window, const bore_residual_row *row) {
  double square = row->value * row->value;
  for (size_t i = 0; i < window->model.terms; i++) square += row->by[i] * row->by[i];
  if (!isfinite(square) || bore_pair_window_room(window) == 0) return;
  const size_t block = window->closed_blocks % BORE_WINDOW_BLOCKS;
  window->rows[block][window->counts[block]++] = *row;
}

void bore_pair_window_forget(bore_pair_window *window) {
  memset(window->past, 0, sizeof window->past);
  window->past_count = 0;
  window->changes[BORE_SPAN_LONG].is_known = false;
}

static double residual_of(const bore_pair_window *window, const bore_residual_row *row) {
  double residual = row->value;
  for (size_t i = 0; i < window->model.terms; i++) residual -= row->by[i] * window->fit[i];
  return residual;
}

static double noise_of(const bore_pair_window *window) {
  double sizes[BORE_WINDOW_BLOCKS * BORE_BLOCK_ROWS];
  size_t count = 0;
  for (size_t block = 0; block < BORE_WINDOW_BLOCKS; block++) {
    // Rows come in threes and sixes, which a stride of seven visits evenly.
    const size_t stride = window->counts[block] > 4 * NOISE_ROWS_A_BLOCK ? 7 : 1;
    for (size_t i = 0; i < window->counts[block]; i += stride) {
      sizes[count++] = fabs(residual_of(window, &window->rows[block][i]));
    }
  }
  return fmax(window->model.least_noise, SIGMA_PER_MEDIAN * bore_quantile(sizes, count, 0.5));
}

// Only the lower triangle.
static void sum_block(const bore_pair_window *window, size_t block, double noise,
                      bore_normal_sums *sums) {
  const size_t n = window->model.terms;
  *sums = (bore_normal_sums){0};
  for (size_t r = 0; r < window->counts[block]; r++) {
    const bore_residual_row *row = &window->rows[block][r];
    const double sigmas = residual_of(window, row) / noise;
    if (fabs(sigmas) > WILD_SIGMAS) continue;
    const double weight = bore_cauchy(sigmas * sigmas, CAUCHY_SQUARE_SIGMAS).weight / noise / noise;
    for (size_t i = 0; i < n; i++) {
      const double weighted = weight * row->by[i];
      if (weighted == 0) continue;
      sums->vector[i] += weighted * row->value;
      for (size_t j = 0; j <= i; j++) sums->matrix[i * n + j] += weighted * row->by[j];
    }
  }
}

// Stretches of time, in a ring.
typedef struct {
  const bore_normal_sums *sums;
  size_t count, terms;
} stretches;

// Fits `count` stretches from `first` on. The solution's matrix is Cholesky's factor.
static bool fit_stretches(stretches all, size_t first, size_t count, bore_normal_sums *solution) {
  const size_t n = all.terms;
  *solution = (bore_normal_sums){0};
  for (size_t i = 0; i < n; i++) solution->matrix[i * n + i] = pow(prior_sigma(i), -2);
  for (size_t k = first; k < first + count; k++) {
    const bore_normal_sums *sums = all.sums + k % all.count;
    for (size_t i = 0; i < n * n; i++) solution->matrix[i] += sums->matrix[i];
    for (size_t i = 0; i < n; i++) solution->vector[i] += sums->vector[i];
  }
  if (!bore_cholesky_factor(n, solution->matrix)) return false;
  bore_cholesky_solve(n, solution->matrix, solution->vector);
  return true;
}

// The square of a vector in sigmas, under the information whose factor is given.
static double chi_square_of(size_t n, const double *factor, const double *vector) {
  double sum = 0;
  for (size_t j = 0; j < n; j++) {
    double whitened = 0;
    for (size_t i = j; i < n; i++) whitened += factor[i * n + j] * vector[i];
    sum += whitened * whitened;
  }
  return sum;
}

// Adds a multiple of an n x n covariance.
static void widen(bore_pair_change *change, double factor, const double *covariance, size_t n) {
  for (size_t i = 0; i < BORE_PAIR_TERMS; i++) {
    for (size_t j = 0; j < BORE_PAIR_TERMS; j++)
      change->covariance[i][j] += factor * covariance[i * n + j];
  }
}

// Real errors run on in time, so the covariance comes from leaving out each run of `left_out`
// stretches in turn (Kuensch, 1989). Few stretches give that a low rank, so the textbook
// covariance, scaled to match, is added to it.
static bore_pair_change jackknife(stretches all, size_t left_out, const bore_normal_sums *whole,
                                  const double *textbook) {
  bore_pair_change change = {.is_known = true};
  memcpy(change.mean, whole->vector, sizeof change.mean);
  const double share = (double)(all.count - left_out) / (double)(all.count * left_out);
  for (size_t first = 0; first < all.count; first++) {
    bore_normal_sums rest;
    if (!fit_stretches(all, first, all.count - left_out, &rest)) return (bore_pair_change){0};
    for (size_t i = 0; i < BORE_PAIR_TERMS; i++) {
      for (size_t j = 0; j < BORE_PAIR_TERMS; j++) {
        change.covariance[i][j] +=
            share * (rest.vector[i] - change.mean[i]) * (rest.vector[j] - change.mean[j]);
      }
    }
  }
  double ratios = 0, seen = 0;
  for (size_t i = 0; i < BORE_PAIR_TERMS; i++) {
    ratios += change.covariance[i][i] / textbook[i * all.terms + i];
    seen += change.covariance[i][i] > 0;
  }
  const double scale = fmax(1, ratios / fmax(1, seen));
  widen(&change, scale, textbook, all.terms);
  return change;
}

// Keeps the recent change as a stretch of the long span, and fits that anew.
static void remember(bore_pair_window *window, bore_pair_change recent) {
  enum { N = BORE_PAIR_TERMS };
  bore_normal_sums *sums = &window->past[window->past_count++ % BORE_PAST_WINDOWS];
  *sums = (bore_normal_sums){0};
  if (recent.is_known && bore_cholesky_factor(N, *recent.covariance)) {
    bore_cholesky_invert(N, *recent.covariance, sums->matrix);
    bore_cholesky_solve(N, *recent.covariance, recent.mean);
    memcpy(sums->vector, recent.mean, sizeof recent.mean);
  }
  const stretches all = {window->past, BORE_PAST_WINDOWS, N};
  bore_normal_sums whole;
  window->changes[BORE_SPAN_LONG].is_known = false;
  if (!fit_stretches(all, 0, all.count, &whole)) return;
  double textbook[N * N];
  bore_cholesky_invert(N, whole.matrix, textbook);
  window->changes[BORE_SPAN_LONG] = jackknife(all, 1, &whole, textbook);
}

// Reweights the rows until the fit rests. It starts from the last block's, so once is the rule.
static bool fit_rows(bore_pair_window *window, bore_normal_sums *sums, bore_normal_sums *whole,
                     double *noise) {
  const size_t n = window->model.terms;
  for (int steps = 0; steps < MOST_STEPS; steps++) {
    *noise = noise_of(window);
    for (size_t b = 0; b < BORE_WINDOW_BLOCKS; b++) sum_block(window, b, *noise, sums + b);
    if (!fit_stretches((stretches){sums, BORE_WINDOW_BLOCKS, n}, 0, BORE_WINDOW_BLOCKS, whole))
      return false;
    double step[BORE_ROW_TERMS];
    for (size_t i = 0; i < n; i++) step[i] = whole->vector[i] - window->fit[i];
    memcpy(window->fit, whole->vector, sizeof window->fit);
    if (chi_square_of(n, whole->matrix, step) < (double)n) break;
  }
  return true;
}

// What the rows' linear model leaves out, as a share of the change: it grows with the change.
static double second_order_share(const double *fit) {
  const double usual_rad_s = 5;  // Of the waves in a body's motion.
  const double size = bore_norm(bore_vec3_from(fit + BORE_TERM_TURN)) +
                      usual_rad_s * fabs(fit[BORE_TERM_DELAY]) + fabs(fit[BORE_TERM_FOCAL_A]) +
                      fabs(fit[BORE_TERM_FOCAL_B]);
  return fmin(0.1, size / 2);
}

static void estimate(bore_pair_window *window, size_t rows) {
  const size_t n = window->model.terms;
  bore_normal_sums sums[BORE_WINDOW_BLOCKS], whole;
  double noise, textbook[BORE_ROW_TERMS * BORE_ROW_TERMS];
  if (!fit_rows(window, sums, &whole, &noise)) return;
  window->is_misfit = noise > window->model.most_noise;
  if (window->is_misfit) return;
  bore_cholesky_invert(n, whole.matrix, textbook);
  bore_pair_change *recent = &window->changes[BORE_SPAN_RECENT];
  *recent = jackknife((stretches){sums, BORE_WINDOW_BLOCKS, n}, LEFT_OUT_BLOCKS, &whole, textbook);

  // These errors last. They count once for each window of the long span, so that it keeps them.
  double change[BORE_ROW_TERMS] = {0};
  memcpy(change, window->fit, sizeof recent->mean);
  const double lasting =
      (double)rows * pow(window->model.pattern / noise, 2) +
      chi_square_of(n, whole.matrix, change) * pow(second_order_share(window->fit), 2);
  if (window->closed_blocks % BORE_WINDOW_BLOCKS == 0) {
    bore_pair_change kept = *recent;
    widen(&kept, BORE_PAST_WINDOWS * lasting, textbook, n);
    remember(window, kept);
  }
  widen(recent, lasting, textbook, n);
}

void bore_pair_window_close_block(bore_pair_window *window) {
  size_t blocks = 0, rows = 0;
  for (size_t block = 0; block < BORE_WINDOW_BLOCKS; block++) {
    blocks += window->counts[block] > 0;
    rows += window->counts[block];
  }
  window->closed_blocks++;
  window->is_misfit = window->changes[BORE_SPAN_RECENT].is_known = false;
  if (blocks >= LEAST_BLOCKS && rows >= 4 * window->model.terms) estimate(window, rows);
  if (!window->changes[BORE_SPAN_RECENT].is_known) {
    bore_pair_window_forget(window);
    memset(window->fit, 0, sizeof window->fit);
  }
  window->counts[window->closed_blocks % BORE_WINDOW_BLOCKS] = 0;
}
