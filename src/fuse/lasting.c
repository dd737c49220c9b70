#include "fuse/lasting.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "math/cholesky.h"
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

void bore_lasting_add_mount(bore_lasting_errors *lasting, size_t stream,
                            const bore_mat6 *covariance) {
  for (size_t i = 0; i < lasting->mount_count; i++) {
    if (lasting->mounts[i].stream == stream) return;
  }
  lasting->mounts[lasting->mount_count].stream = stream;
  find_axes(*covariance, lasting->mounts[lasting->mount_count++].axes);
}

static double dot(const double *a, const double *b, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

// Random bits that are the same at each sight of a landmark.
static uint64_t bits_of(bore_vec3 landmark_m) {
  uint64_t words[3], bits = 0;
  memcpy(words, &landmark_m, sizeof words);
  for (size_t i = 0; i < 3; i++) bits = bore_random_bits(&(bore_random){bits ^ words[i]});
  return bits;
}

static void compare_with_last(bore_lasting_errors *lasting, uint64_t key,
                              const bore_innovation *innovation) {
  double white[BORE_KALMAN_ROWS];
  memcpy(white, innovation->value, sizeof white);
  bore_cholesky_forward(innovation->rows, innovation->factor, white);
  const size_t slot = key % BORE_ECHOES;
  for (size_t i = 0; i < 2; i++) {
    if (lasting->last[slot].key == key) {
      lasting->products += white[i] * lasting->last[slot].white[i];
      lasting->squares += white[i] * white[i];
      lasting->pairs++;
    }
    lasting->last[slot].white[i] = (float)white[i];
  }
  lasting->last[slot].key = key;
}

// The share of the pixels' variance that a landmark keeps, less what chance could explain.
static double kept_share(const bore_lasting_errors *lasting) {
  if (lasting->squares == 0) return 0;
  return fmax(0, fmin(lasting->products / lasting->squares, 1) - 3 / sqrt(lasting->pairs));
}

// Each error and its effect so far show in the residuals. The filter takes its usual share of that.
void bore_lasting_update(bore_lasting_errors *lasting, const bore_gaussian *errors,
                         const bore_entry *entry, const bore_measurement *measurement,
                         const bore_innovation *innovation) {
  const bool is_sight = bore_kind_is_sight(entry->seen.kind);
  const uint64_t signs = is_sight ? bits_of(entry->seen.landmark_m) : 0;
  if (is_sight) compare_with_last(lasting, signs + entry->stream, innovation);
  lasting->has_draws |= is_sight;
  if (bore_first_effect(lasting) == bore_effects_end(lasting)) return;

  bore_innovation shown = *innovation;
  for (size_t k = bore_first_effect(lasting); k < bore_effects_end(lasting); k++) {
    double *effect = lasting->effects[k], taken[BORE_KALMAN_STATES];
    const double *axis = NULL;
    if (k >= BORE_DRAWS && lasting->mounts[(k - BORE_DRAWS) / 6].stream == entry->stream)
      axis = lasting->mounts[(k - BORE_DRAWS) / 6].axes[(k - BORE_DRAWS) % 6];
    for (size_t i = 0; i < measurement->rows; i++) {
      const double *row = measurement->jacobian[i];
      shown.value[i] = dot(row, effect, BORE_ERRORS);
      if (axis) shown.value[i] += dot(row + BORE_ERROR_MOUNT, axis, 6);
      if (is_sight && k < BORE_DRAWS) shown.value[i] += signs >> (3 * k + i) & 1 ? 1 : -1;
    }
    bore_kalman_mean(errors, &shown, taken);
    for (size_t i = 0; i < BORE_ERRORS; i++) effect[i] -= taken[i];
  }
}

static void carry(const bore_transition *transition, const double *effect,
                  double moved[BORE_MOVING_ERRORS]) {
  for (size_t i = 0; i < BORE_MOVING_ERRORS; i++)
    moved[i] = dot(transition->m[i], effect, BORE_ERRORS);
}

void bore_lasting_carry(bore_lasting_errors *lasting, const bore_transition *transition) {
  for (size_t k = bore_first_effect(lasting); k < bore_effects_end(lasting); k++) {
    double moved[BORE_MOVING_ERRORS];
    carry(transition, lasting->effects[k], moved);
    memcpy(lasting->effects[k], moved, sizeof moved);
  }
}

static void add_effect(bore_fused_state *state, double factor, const double *effect) {
  const double *velocity = effect + BORE_ERROR_VELOCITY;
  bore_mat6_add_outer(&state->covariance, factor, effect);
  for (size_t i = 0; i < 9; i++)
    state->velocity_covariance.m[i / 3][i % 3] += factor * (velocity[i / 3] * velocity[i % 3]);
}

// Mounts may share a link, as the eyes of a stereo pair do. With each one's covariance divided by
// its share of the whole, the sum holds however their errors are related.
static void widen_for_mounts(const bore_lasting_errors *lasting, const bore_transition *transition,
                             bore_fused_state *state) {
  const size_t count = 6 * lasting->mount_count;
  double moved[6 * BORE_MAX_STREAMS][BORE_MOVING_ERRORS];
  double squares[BORE_MAX_STREAMS] = {0}, whole = 0;
  for (size_t k = 0; k < count; k++) {
    carry(transition, lasting->effects[BORE_DRAWS + k], moved[k]);
    squares[k / 6] += dot(moved[k], moved[k], 6);
  }
  for (size_t i = 0; i < lasting->mount_count; i++) whole += sqrt(squares[i]);
  for (size_t k = 0; k < count; k++)
    add_effect(state, squares[k / 6] > 0 ? whole / sqrt(squares[k / 6]) : 1, moved[k]);
}

void bore_lasting_widen(const bore_lasting_errors *lasting, const bore_transition *transition,
                        bore_fused_state *state) {
  if (lasting->mount_count > 0) widen_for_mounts(lasting, transition, state);

  // With this divisor, the inverse of the draws' covariance in six dimensions has no bias.
  const double factor = kept_share(lasting) / (BORE_DRAWS - 7);
  for (size_t k = 0; factor > 0 && k < BORE_DRAWS; k++) {
    double moved[BORE_MOVING_ERRORS];
    carry(transition, lasting->effects[k], moved);
    add_effect(state, factor, moved);
  }
}
