// What the errors of the rig's mounts do to the estimate. They stay the same from one observation
// to the next, so they do not average out as noise does.
#include <math.h>
#include <string.h>

#include "fuse/filter.h"
#include "math/mat6.h"

// Takes the columns of Cholesky's factor, and zeros where the covariance has no rank left.
static void find_axes(bore_mat6 rest, double axes[6][6]) {
  const bore_mat6 whole = rest;
  for (size_t k = 0; k < 6; k++) {
    const double scale = rest.m[k][k] > 1e-12 * whole.m[k][k] ? 1 / sqrt(rest.m[k][k]) : 0;
    for (size_t i = 0; i < 6; i++) axes[k][i] = scale * rest.m[k][i];
    bore_mat6_add_outer(&rest, -1, axes[k]);
  }
}

void bore_mounts_enter(bore_mount_errors *mounts, size_t stream, const bore_mat6 *covariance) {
  const size_t known = mounts->count / 6;
  for (size_t i = 0; i < known; i++) {
    if (mounts->each[i].stream == stream) return;
  }
  mounts->each[known].stream = stream;
  find_axes(*covariance, mounts->each[known].axes);
  memset(mounts->effects + mounts->count, 0, 6 * sizeof *mounts->effects);
  mounts->count += 6;
}

static double dot(const double *a, const double *b, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

// Each effect shows in the residuals, and the filter takes its usual share of that.
void bore_mounts_update(bore_filter *filter, size_t stream, const bore_measurement *measurement,
                        const bore_innovation *innovation) {
  bore_mount_errors *mounts = &filter->mounts;
  if (mounts->count == 0) return;
  bore_innovation shown = *innovation;
  for (size_t k = 0; k < mounts->count; k++) {
    double *effect = mounts->effects[k], taken[BORE_KALMAN_STATES];
    const bool is_own = mounts->each[k / 6].stream == stream;
    for (size_t i = 0; i < measurement->rows; i++) {
      const double *row = measurement->jacobian[i];
      shown.value[i] = dot(row, effect, BORE_ERRORS);
      if (is_own) shown.value[i] += dot(row + BORE_ERROR_MOUNT, mounts->each[k / 6].axes[k % 6], 6);
    }
    bore_kalman_mean(&filter->errors, &shown, taken);
    for (size_t i = 0; i < BORE_ERRORS; i++) effect[i] -= taken[i];
  }
}

static void carry(const bore_transition *transition, const double *effect,
                  double moved[BORE_MOVING_ERRORS]) {
  for (size_t i = 0; i < BORE_MOVING_ERRORS; i++)
    moved[i] = dot(transition->m[i], effect, BORE_ERRORS);
}

void bore_mounts_carry(bore_mount_errors *mounts, const bore_transition *transition) {
  for (size_t k = 0; k < mounts->count; k++) {
    double moved[BORE_MOVING_ERRORS];
    carry(transition, mounts->effects[k], moved);
    memcpy(mounts->effects[k], moved, sizeof moved);
  }
}

// Mounts may share a link, as the eyes of a stereo pair do. With each one's covariance divided by
// its share of the whole, the sum holds however their errors are related.
void bore_mounts_widen(const bore_mount_errors *mounts, const bore_transition *transition,
                       bore_fused_state *state) {
  double moved[6 * BORE_MAX_STREAMS][BORE_MOVING_ERRORS], squares[BORE_MAX_STREAMS] = {0},
                                                          whole = 0;
  for (size_t k = 0; k < mounts->count; k++) {
    carry(transition, mounts->effects[k], moved[k]);
    squares[k / 6] += dot(moved[k], moved[k], 6);
  }
  for (size_t i = 0; i < mounts->count / 6; i++) whole += sqrt(squares[i]);
  for (size_t k = 0; k < mounts->count; k++) {
    const double factor = squares[k / 6] > 0 ? whole / sqrt(squares[k / 6]) : 1;
    const double *velocity = moved[k] + BORE_ERROR_VELOCITY;
    bore_mat6_add_outer(&state->covariance, factor, moved[k]);
    for (size_t i = 0; i < 9; i++)
      state->velocity_covariance.m[i / 3][i % 3] += factor * (velocity[i / 3] * velocity[i % 3]);
  }
}
