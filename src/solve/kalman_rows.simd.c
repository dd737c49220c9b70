#include "solve/kalman_rows.h"

#include "base/lanes.h"

enum { STATES = BORE_KALMAN_STATES, ROWS = BORE_KALMAN_ROWS, WIDTH = BORE_LANES / 2 };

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
  for (size_t j = 0; j < state->size; j += WIDTH) {
    bore_doubles sums[ROWS] = {{0}};
    for (size_t u = 0; u < used.count; u++) {
      const bore_doubles row = bore_load_doubles(&state->covariance[used.states[u]][j]);
      for (size_t r = 0; r < ROWS; r++) sums[r] += used.slopes[u][r] * row;
    }
    for (size_t r = 0; r < ROWS; r++) bore_store_doubles(&innovation->cross[r][j], sums[r]);
  }
  double expected[ROWS][ROWS];
  for (size_t c = 0; c < ROWS; c += WIDTH) {
    bore_doubles sums[ROWS] = {{0}};
    for (size_t u = 0; u < used.count; u++) {
      const bore_doubles slopes = bore_load_doubles(&used.slopes[u][c]);
      for (size_t r = 0; r < ROWS; r++) sums[r] += innovation->cross[r][used.states[u]] * slopes;
    }
    for (size_t r = 0; r < ROWS; r++) bore_store_doubles(&expected[r][c], sums[r]);
  }
  // Each row's tail is overwritten by the next.
  for (size_t r = 0; r < measurement->rows; r++) {
    memcpy(&innovation->expected[r * measurement->rows], expected[r], sizeof expected[r]);
  }
}

// P -= W' W with W = L^-1 H P, which keeps P symmetric to the bit. W is padded to `most` rows.
BORE_INLINE void shrink(bore_gaussian *state, const bore_innovation *innovation, size_t most) {
  const size_t rows = innovation->rows, size = state->size;
  double white[ROWS][STATES];
  for (size_t r = 0; r < rows; r++) {
    const double *factor = &innovation->factor[r * rows], inverse = 1 / factor[r];
    for (size_t j = 0; j < size; j += WIDTH) {
      bore_doubles left = bore_load_doubles(&innovation->cross[r][j]);
      for (size_t c = 0; c < r; c++) left -= factor[c] * bore_load_doubles(&white[c][j]);
      bore_store_doubles(&white[r][j], inverse * left);
    }
  }
  for (size_t r = rows; r < most; r++) memset(white[r], 0, sizeof white[r]);
  for (size_t j = 0; j < size; j += WIDTH) {
    bore_doubles columns[ROWS];
    for (size_t r = 0; r < most; r++) columns[r] = bore_load_doubles(&white[r][j]);
    for (size_t i = 0; i < size; i++) {
      bore_doubles left = bore_load_doubles(&state->covariance[i][j]);
      for (size_t r = 0; r < most; r++) left -= white[r][i] * columns[r];
      bore_store_doubles(&state->covariance[i][j], left);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_kalman_shrink)(bore_gaussian *state,
                                            const bore_innovation *innovation) {
  if (innovation->rows <= 2) {
    shrink(state, innovation, 2);
  } else if (innovation->rows <= 6) {
    shrink(state, innovation, 6);
  } else {
    shrink(state, innovation, ROWS);
  }
}

void BORE_DEFINE_KERNEL(bore_kalman_copy_rows)(bore_gaussian *to, const bore_gaussian *from) {
  enum { LINE = 8 };
  const size_t size = from->size;
  for (size_t j = 0; j < size; j += LINE) {
    for (size_t i = 0; i < size; i++)
      memcpy(&to->covariance[i][j], &from->covariance[i][j], LINE * sizeof(double));
  }
}

void BORE_DEFINE_KERNEL(bore_kalman_absorb)(bore_gaussian *state, double share,
                                            const bore_gaussian *other) {
  double apart[STATES];
  const double own = 1 - share, spread = sqrt(share * own);
  for (size_t j = 0; j < state->size; j += WIDTH) {
    const bore_doubles mean = bore_load_doubles(&state->mean[j]),
                       difference = bore_load_doubles(&other->mean[j]) - mean;
    bore_store_doubles(&state->mean[j], mean + share * difference);
    bore_store_doubles(&apart[j], spread * difference);
  }
  for (size_t i = 0; i < state->size; i++) {
    for (size_t j = 0; j < state->size; j += WIDTH) {
      const bore_doubles mixed = own * bore_load_doubles(&state->covariance[i][j]) +
                                 share * bore_load_doubles(&other->covariance[i][j]);
      bore_store_doubles(&state->covariance[i][j], mixed + apart[i] * bore_load_doubles(&apart[j]));
    }
  }
}
