// How the IMU's samples carry a state's errors on, and the products that other maps of them need.
#ifndef BORE_FUSE_CARRY_H
#define BORE_FUSE_CARRY_H

#include "base/simd.h"
#include "fuse/kinds.h"

enum { BORE_COLUMN_GROUP = BORE_MAX_LANES / 2 };

// A matrix whose columns are worked on side by side. Its rows have room for whole groups of them.
typedef struct {
  double *values;
  size_t stride, count;
} bore_columns;

// The time from one sample or observation to the next.
typedef struct {
  double duration_s;
  bore_mat3 world_from_imu;  // In its middle.
  bore_vec3 kick_m_s;        // What the accelerometer added to the velocity.
  bore_imu_reading level;
  double gyro_gap_variance, accel_gap_variance;  // Of the turn and the kick, for want of samples.
} bore_error_step;

// Moves the body on by a reading that has no errors, and gives the step its attitude and kick.
BORE_DECLARE_KERNEL(void, bore_step_body,
                    (const bore_imu_reading *mean, bore_nominal *state, bore_error_step *step));

// Each column holds one value for each error.
BORE_DECLARE_KERNEL(void, bore_step_columns, (const bore_error_step *step, bore_columns errors));

// Adds no noise.
BORE_DECLARE_KERNEL(void, bore_step_covariance,
                    (const bore_error_step *step, bore_gaussian *errors));

// Makes them the first columns, which leaves their corner transposed.
static inline void bore_transpose_moving_rows(bore_gaussian *errors) {
  double(*covariance)[BORE_KALMAN_STATES] = errors->covariance;
#pragma GCC unroll 9
  for (size_t i = 0; i < BORE_MOVING_ERRORS; i++) {
#pragma GCC unroll 9
    for (size_t j = 0; j < i; j++) {
      const double upper = covariance[j][i];
      covariance[j][i] = covariance[i][j];
      covariance[i][j] = upper;
    }
  }
  for (size_t j = BORE_MOVING_ERRORS; j < BORE_ERRORS; j++) {
#pragma GCC unroll 9
    for (size_t i = 0; i < BORE_MOVING_ERRORS; i++) covariance[j][i] = covariance[i][j];
  }
}

static inline void bore_fade_wander(bore_wandering wander, bore_columns errors) {
  for (size_t i = BORE_ERROR_WANDER; i < BORE_ERROR_WANDER + 3; i++) {
    for (size_t k = 0; k < errors.count; k++) errors.values[i * errors.stride + k] *= wander.kept;
  }
}

// With its steps exchanged, it is the transpose.
typedef struct {
  const double *values;
  size_t rows, columns, row_step, column_step;
} bore_matrix_view;

// Adds factor A B to `sum`, which has as many columns as B. It may be B itself only if A has as
// many rows as there are moving errors.
BORE_DECLARE_KERNEL(void, bore_add_product,
                    (double factor, const bore_matrix_view *a, const double *b, size_t b_stride,
                     bore_columns sum));

// Adds each column's outer product, times its weight, to the covariances of a state. The columns
// are whole groups.
BORE_DECLARE_KERNEL(void, bore_add_spread,
                    (const double *errors, size_t stride, const double *weights, size_t count,
                     bore_fused_state *state));

// As bore_cholesky_forward(), for each column.
BORE_DECLARE_KERNEL(void, bore_whiten_columns,
                    (size_t rows, const double *factor, bore_columns columns));

#endif
