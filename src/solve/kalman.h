// The one Kalman update, in two steps, so that a measurement can be judged before it is used.
#ifndef BORE_SOLVE_KALMAN_H
#define BORE_SOLVE_KALMAN_H

#include <boresight/base.h>

enum { BORE_KALMAN_STATES = 48, BORE_KALMAN_ROWS = 8 };

// A state of `size` numbers. The mean and the first `size` rows are padded with zeros to a multiple
// of eight, and nothing past that is used. Each row starts a cache line.
typedef struct {
  _Alignas(64) double mean[BORE_KALMAN_STATES];
  double covariance[BORE_KALMAN_STATES][BORE_KALMAN_STATES];
  size_t size;
  bore_simd simd;  // For the work on it. Zero gives the baseline.
} bore_gaussian;

// Rows with independent noise, linearized at a state that need not be the mean.
typedef struct {
  size_t rows;
  double at[BORE_KALMAN_STATES];
  double residual[BORE_KALMAN_ROWS];  // Predicted from `at`, less measured.
  double jacobian[BORE_KALMAN_ROWS][BORE_KALMAN_STATES];
} bore_measurement;

// What a measurement says that a state does not know yet.
typedef struct {
  _Alignas(64) double cross[BORE_KALMAN_ROWS][BORE_KALMAN_STATES];  // H P.
  size_t rows;
  double value[BORE_KALMAN_ROWS];                        // Measured, less predicted from the mean.
  double expected[BORE_KALMAN_ROWS * BORE_KALMAN_ROWS];  // H P H'; the lower triangle, by rows.
  double factor[BORE_KALMAN_ROWS * BORE_KALMAN_ROWS];    // Cholesky's, of H P H' + R.
  double chi_square;
} bore_innovation;

void bore_innovation_from(const bore_gaussian *state, const bore_measurement *measurement,
                          bore_innovation *innovation);

// Sets the noise of each row, which the functions below need. It may be set again. False if the
// innovation is not finite.
bool bore_innovation_weigh(bore_innovation *innovation, const double *variances);

// The logarithm of the measurement's density, but for a constant.
double bore_innovation_log_density(const bore_innovation *innovation);

// For each pair of rows, such as a pixel's, its chi-square when predicted from the state and all
// the other rows.
void bore_innovation_leave_pairs_out(const bore_innovation *innovation, double *chi_squares);

// The mean that an update would give: the next place to linearize at, in an iterated filter.
void bore_kalman_mean(const bore_gaussian *state, const bore_innovation *innovation,
                      double mean[BORE_KALMAN_STATES]);

void bore_kalman_update(bore_gaussian *state, const bore_innovation *innovation);

// Cheaper than an assignment, as it leaves out what is not used.
void bore_gaussian_copy(bore_gaussian *to, const bore_gaussian *from);

// Raises one state's variance to at least this, and the others' as far as they go with it.
void bore_gaussian_widen(bore_gaussian *state, size_t index, double variance);

// Makes `state` the Gaussian with the moments of a mixture that has this share of `other`.
void bore_gaussian_absorb(bore_gaussian *state, double share, const bore_gaussian *other);

#endif
