#include "solve/kalman_rows.h"

#include "base/lanes.h"

enum { STATES = BORE_KALMAN_STATES, ROWS = BORE_KALMAN_ROWS, WIDTH = BORE_LANES / 2 };

BORE_INLINE bore_doubles load(const double *values) {
  bore_doubles lanes;
  memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

BORE_INLINE void store(double *values, bore_doubles lanes) {
  memcpy(values, &lanes, sizeof lanes);
}

// The columns of a Jacobian that are not all zero, which are few, padded to the most rows.
typedef struct {
  size_t count, states[STATES];
  double slopes[STATES][ROWS];
} used_columns;

BORE_INLINE void find_used(const bore_measurement *measurement, size_t size, used_columns *used) {
  double sizes[STATES] = {0};
  for (size_t r = 0; r < measurement->rows; r++) {
    for (size_t i = 0; i < STATES; i++) sizes[i] += fabs(measurement->jacobian[r][i]);
  }
  size_t count = 0;
  for (size_t i = 0; i < size; i++) {
    if (sizes[i] == 0) continue;
    for (size_t r = 0; r < ROWS; r++) {
      used->slopes[count][r] = r < measurement->rows ? measurement->jacobian[r][i] : 0;
    }
    used->states[count++] = i;
  }
  used->count = count;
}

void BORE_DEFINE_KERNEL(bore_kalman_project)(const bore_gaussian *state,
                                             const bore_measurement *measurement,
                                             bore_innovation *innovation) {
  used_columns used;
  find_used(measurement, state->size, &used);
  for (size_t j = 0; j < STATES; j += WIDTH) {
    bore_doubles sums[ROWS] = {{0}};
    for (size_t u = 0; u < used.count; u++) {
      const bore_doubles row = load(&state->covariance[used.states[u]][j]);
      for (size_t r = 0; r < ROWS; r++) sums[r] += used.slopes[u][r] * row;
    }
    for (size_t r = 0; r < ROWS; r++) store(&innovation->cross[r][j], sums[r]);
  }
  double expected[ROWS][ROWS];
  for (size_t c = 0; c < ROWS; c += WIDTH) {
    bore_doubles sums[ROWS] = {{0}};
    for (size_t u = 0; u < used.count; u++) {
      const bore_doubles slopes = load(&used.slopes[u][c]);
      for (size_t r = 0; r < ROWS; r++) sums[r] += innovation->cross[r][used.states[u]] * slopes;
    }
    for (size_t r = 0; r < ROWS; r++) store(&expected[r][c], sums[r]);
  }
  // Each row's tail is overwritten by the next.
  for (size_t r = 0; r < measurement->rows; r++) {
    memcpy(&innovation->expected[r * measurement->rows], expected[r], sizeof expected[r]);
  }
}

// P -= W' W with W = L^-1 H P, which keeps P symmetric to the bit.
void BORE_DEFINE_KERNEL(bore_kalman_shrink)(bore_gaussian *state,
                                            const bore_innovation *innovation) {
  const size_t rows = innovation->rows;
  double white[ROWS][STATES];
  for (size_t r = 0; r < rows; r++) {
    const double *factor = &innovation->factor[r * rows], inverse = 1 / factor[r];
    for (size_t j = 0; j < STATES; j += WIDTH) {
      bore_doubles left = load(&innovation->cross[r][j]);
      for (size_t c = 0; c < r; c++) left -= factor[c] * load(&white[c][j]);
      store(&white[r][j], inverse * left);
    }
  }
  for (size_t r = rows; r < ROWS; r++) memset(white[r], 0, sizeof white[r]);
  for (size_t j = 0; j < state->size; j += WIDTH) {
    bore_doubles columns[ROWS];
    for (size_t r = 0; r < ROWS; r++) columns[r] = load(&white[r][j]);
    for (size_t i = 0; i < state->size; i++) {
      bore_doubles left = load(&state->covariance[i][j]);
      for (size_t r = 0; r < ROWS; r++) left -= white[r][i] * columns[r];
      store(&state->covariance[i][j], left);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_kalman_absorb)(bore_gaussian *state, double share,
                                            const bore_gaussian *other) {
  double apart[STATES];
  const double own = 1 - share, spread = sqrt(share * own);
  for (size_t j = 0; j < STATES; j += WIDTH) {
    const bore_doubles mean = load(&state->mean[j]), difference = load(&other->mean[j]) - mean;
    store(&state->mean[j], mean + share * difference);
    store(&apart[j], spread * difference);
  }
  for (size_t i = 0; i < state->size; i++) {
    for (size_t j = 0; j < STATES; j += WIDTH) {
      const bore_doubles mixed =
          own * load(&state->covariance[i][j]) + share * load(&other->covariance[i][j]);
      store(&state->covariance[i][j], mixed + apart[i] * load(&apart[j]));
    }
  }
}
