// The products of the Kalman update that run along whole rows of the covariance.
#ifndef BORE_SOLVE_KALMAN_ROWS_H
#define BORE_SOLVE_KALMAN_ROWS_H

#include "base/simd.h"
#include "solve/kalman.h"

// Writes the innovation's `cross` and `expected`.
BORE_DECLARE_KERNEL(void, bore_kalman_project,
                    (const bore_gaussian *state, const bore_measurement *measurement,
                     bore_innovation *innovation));

// Takes from the covariance what the weighed innovation tells.
BORE_DECLARE_KERNEL(void, bore_kalman_shrink,
                    (bore_gaussian * state, const bore_innovation *innovation));

BORE_DECLARE_KERNEL(void, bore_kalman_copy_rows, (bore_gaussian * to, const bore_gaussian *from));

// As bore_gaussian_absorb().
BORE_DECLARE_KERNEL(void, bore_kalman_absorb,
                    (bore_gaussian * state, double share, const bore_gaussian *other));

#endif
