#include "fuse/carry.h"

#include "base/lanes.h"
#include "math/mat3.h"

enum { MOVING = BORE_MOVING_ERRORS, CAUSES = BORE_ERROR_SCALE, WIDTH = BORE_LANES / 2 };

BORE_INLINE bore_doubles load(const double *values) {
  bore_doubles lanes;
  memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

// Where a transition is not zero. Unrolled loops lose the other terms as they are compiled.
BORE_INLINE bool depends(int error, int cause) {
  const int part = error / 3 * 3, axis = error % 3, causing = cause / 3 * 3;
  if (cause == error || causing == BORE_ERROR_GYRO) return true;
  if (part == BORE_ERROR_ROTATION) return false;
  return causing == BORE_ERROR_ROTATION || causing == BORE_ERROR_ACCEL ||
         cause == BORE_ERROR_VELOCITY + axis || cause == BORE_ERROR_GRAVITY + axis;
}

BORE_INLINE void carry(const bore_transition *transition, const double *columns, size_t stride,
                       size_t count, double *moved) {
  for (size_t j = 0; j < count; j += WIDTH) {
    bore_doubles sums[MOVING];
#pragma GCC unroll 9
    for (int i = 0; i < MOVING; i++) sums[i] = load(columns + (size_t)i * stride + j);
#pragma GCC unroll 18
    for (int k = 0; k < CAUSES; k++) {
      const bore_doubles cause = load(columns + (size_t)k * stride + j);
#pragma GCC unroll 9
      for (int i = 0; i < MOVING; i++) {
        if (k != i && depends(i, k)) sums[i] += transition->by[k][i] * cause;
      }
    }
#pragma GCC unroll 9
    for (size_t i = 0; i < MOVING; i++) memcpy(moved + i * stride + j, &sums[i], sizeof *sums);
  }
}

void BORE_DEFINE_KERNEL(bore_carry_columns)(const bore_transition *transition,
                                            const double *columns, size_t stride, size_t count,
                                            double *moved) {
  carry(transition, columns, stride, count, moved);
}

BORE_INLINE bore_mat3 block_at(const double *corner, size_t stride) {
  return bore_mat3_from_rows(bore_vec3_from(corner), bore_vec3_from(corner + stride),
                             bore_vec3_from(corner + 2 * stride));
}

BORE_INLINE void set_block(bore_transition *transition, size_t error, size_t cause,
                           bore_mat3 block) {
  for (size_t i = 0; i < 3; i++) {
    for (size_t k = 0; k < 3; k++) transition->by[cause + k][error + i] = block.m[i][k];
  }
}

BORE_INLINE void find_transition(const bore_preintegration *motion, bore_mat3 rotation,
                                 bore_transition *transition) {
  const bore_vec3 moved = bore_mat3_apply(rotation, motion->start_from_end.translation);
  const bore_vec3 gained = bore_mat3_apply(rotation, motion->velocity_m_s);
  const double duration_s = motion->duration_s;
  *transition = (bore_transition){0};
  set_block(transition, BORE_ERROR_POSITION, BORE_ERROR_ROTATION,
            bore_mat3_cross(bore_scale(-1, moved)));
  set_block(transition, BORE_ERROR_VELOCITY, BORE_ERROR_ROTATION,
            bore_mat3_cross(bore_scale(-1, gained)));
#pragma GCC unroll 3
  for (size_t error = 0; error < MOVING; error += 3) {
    const double *by_bias = &motion->by_bias[0][0] + 6 * error;
    set_block(transition, error, BORE_ERROR_GYRO,
              bore_mat3_multiply(rotation, block_at(by_bias, 6)));
    if (error == BORE_ERROR_ROTATION) continue;
    set_block(transition, error, BORE_ERROR_ACCEL,
              bore_mat3_multiply(rotation, block_at(by_bias + 3, 6)));
  }
  for (size_t i = 0; i < MOVING; i++) transition->by[i][i] = 1;
  for (size_t i = 0; i < 3; i++) {
    transition->by[BORE_ERROR_VELOCITY + i][BORE_ERROR_POSITION + i] = duration_s;
    transition->by[BORE_ERROR_GRAVITY + i][BORE_ERROR_POSITION + i] = duration_s * duration_s / 2;
    transition->by[BORE_ERROR_GRAVITY + i][BORE_ERROR_VELOCITY + i] = duration_s;
  }
}

// The lower triangle of F P F', from the rows of F P.
BORE_INLINE void close_corner(const bore_carried_errors *half, double corner[MOVING][MOVING]) {
  enum { LAST = MOVING - 1 };
  for (size_t j = 0; j < LAST; j += WIDTH) {
    bore_doubles sums[MOVING] = {{0}};
    for (size_t k = 0; k < CAUSES; k++) {
      const bore_doubles slopes = load(&half->transition.by[k][j]);
#pragma GCC unroll 9
      for (size_t i = 0; i < MOVING; i++) sums[i] += half->covariance[i][k] * slopes;
    }
#pragma GCC unroll 9
    for (size_t i = 0; i < MOVING; i++) memcpy(&corner[i][j], &sums[i], sizeof *sums);
  }
  double last = 0;
#pragma GCC unroll 18
  for (int k = 0; k < CAUSES; k++) {
    if (depends(LAST, k)) last += half->covariance[LAST][k] * half->transition.by[k][LAST];
  }
  corner[LAST][LAST] = last;
}

void BORE_DEFINE_KERNEL(bore_carry_errors)(const bore_gaussian *errors,
                                           const bore_preintegration *motion,
                                           const bore_mat3 *world_from_start,
                                           bore_carried_errors *carried) {
  const bore_mat3 rotation = *world_from_start;
  double corner[MOVING][MOVING];
  find_transition(motion, rotation, &carried->transition);
  carry(&carried->transition, &errors->covariance[0][0], BORE_KALMAN_STATES, BORE_ERRORS,
        &carried->covariance[0][0]);
  close_corner(carried, corner);

  // The motion's own noise is turned onto the world's axes, and added.
#pragma GCC unroll 3
  for (size_t row = 0; row < MOVING; row += 3) {
#pragma GCC unroll 3
    for (size_t column = 0; column <= row; column += 3) {
      const bore_mat3 own = block_at(&motion->covariance[0][0] + MOVING * row + column, MOVING);
      const bore_mat3 added =
          bore_mat3_multiply(bore_mat3_multiply(rotation, own), bore_mat3_transpose(rotation));
#pragma GCC unroll 9
      for (size_t cell = 0; cell < 9; cell++) {
        const size_t i = row + cell / 3, j = column + cell % 3;
        if (j > i) continue;
        carried->covariance[i][j] = corner[i][j] + added.m[cell / 3][cell % 3];
        carried->covariance[j][i] = carried->covariance[i][j];
      }
    }
  }
}
