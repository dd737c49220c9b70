// How the IMU's motion carries a state's errors on.
#ifndef BORE_FUSE_CARRY_H
#define BORE_FUSE_CARRY_H

#include "base/simd.h"
#include "fuse/kinds.h"

// Rows of errors are worked on in whole groups of columns.
enum { BORE_COLUMN_GROUP = BORE_MAX_LANES / 2 };

// The derivatives of the moving errors at the end of a motion, by each error at its start.
typedef struct {
  double by[BORE_ERROR_SCALE][BORE_MOVING_ERRORS];
} bore_transition;

typedef struct {
  bore_transition transition;
  double covariance[BORE_MOVING_ERRORS][BORE_KALMAN_STATES];  // Its first rows, up to BORE_ERRORS.
} bore_carried_errors;

BORE_DECLARE_KERNEL(void, bore_carry_errors,
                    (const bore_gaussian *errors, const bore_preintegration *motion,
                     const bore_mat3 *world_from_start, bore_carried_errors *carried));

// Each column holds one value for each error. `moved` gets the moving rows, and may be `columns`.
BORE_DECLARE_KERNEL(void, bore_carry_columns,
                    (const bore_transition *transition, const double *columns, size_t stride,
                     size_t count, double *moved));

#endif
