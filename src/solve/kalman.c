#include "solve/kalman.h"

#include <math.h>
#include <string.h>

#include "math/cholesky.h"
#include "solve/kalman_rows.h"

enum { STATES = BORE_KALMAN_STATES, ROWS = BORE_KALMAN_ROWS };

static void add_row(size_t size, double *restrict sum, double factor, const double *restrict row) {
  for (size_t i = 0; i < size; i++) sum[i] += factor * row[i];
}

void bore_innovation_from(const bore_gaussian *state, const bore_measurement *measurement,
                          bore_innovation *innovation) {
  innovation->rows = measurement->rows;
  BORE_KERNEL(state->simd, bore_kalman_project)(state, measurement, innovation);
  double predicted[ROWS];
  memcpy(predicted, measurement->residual, sizeof predicted);
  for (size_t i = 0; i < state->size; i++) {
    const double away = state->mean[i] - measurement->at[i];
    if (away == 0) continue;
    for (size_t r = 0; r < ROWS; r++) predicted[r] += measurement->jacobian[r][i] * away;
  }
  for (size_t r = 0; r < ROWS; r++) innovation->value[r] = -predicted[r];
}

bool bore_innovation_weigh(bore_innovation *innovation, const double *variances) {
  const size_t rows = innovation->rows;
  memcpy(innovation->factor, innovation->expected, sizeof innovation->factor);
  for (size_t r = 0; r < rows; r++) innovation->factor[r * rows + r] += variances[r];
  if (!bore_cholesky_factor(rows, innovation->factor)) return false;

  double white[ROWS];
  memcpy(white, innovation->value, sizeof white);
  bore_cholesky_forward(rows, innovation->factor, white);
  innovation->chi_square = 0;
  for (size_t r = 0; r < rows; r++) innovation->chi_square += white[r] * white[r];
  return isfinite(innovation->chi_square);
}

double bore_innovation_log_density(const bore_innovation *innovation) {
  const size_t rows = innovation->rows;
  double volume = 1;
  for (size_t r = 0; r < rows; r++) volume *= innovation->factor[r * rows + r];
  return -0.5 * innovation->chi_square - log(volume);
}

// The innovation, times the inverse of its covariance.
static void weighted_value(const bore_innovation *innovation, double weighted[ROWS]) {
  memcpy(weighted, innovation->value, sizeof innovation->value);
  bore_cholesky_solve(innovation->rows, innovation->factor, weighted);
}

// With g the weighted innovation and A the pair's block of the inverse covariance, it is g' A^-1 g.
void bore_innovation_leave_pairs_out(const bore_innovation *innovation, double *chi_squares) {
  const size_t rows = innovation->rows;
  double g[ROWS];
  weighted_value(innovation, g);
  for (size_t r = 0; r + 1 < rows; r += 2) {
    double u[ROWS] = {0}, v[ROWS] = {0}, uu = 0, uv = 0, vv = 0;
    u[r] = v[r + 1] = 1;
    bore_cholesky_forward(rows, innovation->factor, u);
    bore_cholesky_forward(rows, innovation->factor, v);
    for (size_t i = r; i < rows; i++) {
      uu += u[i] * u[i];
      uv += u[i] * v[i];
      vv += v[i] * v[i];
    }
    const double form = vv * g[r] * g[r] - 2 * uv * g[r] * g[r + 1] + uu * g[r + 1] * g[r + 1];
    chi_squares[r / 2] = form / (uu * vv - uv * uv);
  }
}

void bore_kalman_mean(const bore_gaussian *state, const bore_innovation *innovation,
                      double mean[BORE_KALMAN_STATES]) {
  double weighted[ROWS], moved[STATES];
  weighted_value(innovation, weighted);
  memcpy(moved, state->mean, sizeof moved);
  for (size_t r = 0; r < innovation->rows; r++)
    add_row(state->size, moved, weighted[r], innovation->cross[r]);
  memcpy(mean, moved, sizeof moved);
}

void bore_kalman_update(bore_gaussian *state, const bore_innovation *innovation) {
  bore_kalman_mean(state, innovation, state->mean);
  BORE_KERNEL(state->simd, bore_kalman_shrink)(state, innovation);
}

void bore_gaussian_copy(bore_gaussian *to, const bore_gaussian *from) {
  memcpy(to->mean, from->mean, sizeof to->mean);
  to->size = from->size;
  to->simd = from->simd;
  BORE_KERNEL(from->simd, bore_kalman_copy_rows)(to, from);
}

void bore_gaussian_widen(bore_gaussian *state, size_t index, double variance) {
  const double own = state->covariance[index][index];
  if (!(own > 0 && own < variance)) return;
  double along[STATES] = {0};
  add_row(state->size, along, sqrt(variance - own) / own, state->covariance[index]);
  for (size_t i = 0; i < state->size; i++)
    add_row(state->size, state->covariance[i], along[i], along);
}

void bore_gaussian_absorb(bore_gaussian *state, double share, const bore_gaussian *other) {
  BORE_KERNEL(state->simd, bore_kalman_absorb)(state, share, other);
}
