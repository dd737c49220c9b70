#include "fuse/carry.h"

#include "base/lanes.h"
#include "imu/step.h"

enum { MOVING = BORE_MOVING_ERRORS, WIDTH = BORE_LANES / 2 };

#define UNROLLED _Pragma("GCC unroll 9")

void BORE_DEFINE_KERNEL(bore_step_body)(const bore_imu_reading *mean, bore_nominal *state,
                                        bore_error_step *step) {
  bore_imu_state body = state->body;
  const bore_imu_step taken =
      bore_take_imu_step(*mean, step->duration_s, &body.world_from_imu, &body.velocity_m_s);
  state->body = bore_fallen(body, state->gravity_m_s2, step->duration_s);
  step->world_from_imu = taken.middle;
  step->kick_m_s = taken.kick_m_s;
}

// The moving errors of some columns after the step. Half of the turn comes before the push.
BORE_INLINE void step_lanes(const bore_error_step *step, const double *errors, size_t stride,
                            bore_doubles moved[MOVING]) {
  double rate[3], force[3], kick[3];
  bore_vec3_to(step->level.gyro_rad_s, rate);
  bore_vec3_to(step->level.accel_m_s2, force);
  bore_vec3_to(step->kick_m_s, kick);
  bore_doubles gyro[3], accel[3], middle[3];
  UNROLLED for (size_t i = 0; i < 3; i++) {
    gyro[i] = bore_load_doubles(errors + (BORE_ERROR_GYRO + i) * stride);
    accel[i] = bore_load_doubles(errors + (BORE_ERROR_ACCEL + i) * stride);
    UNROLLED for (size_t j = 0; j < 3; j++) {
      gyro[i] += rate[j] * bore_load_doubles(errors + bore_gyro_matrix_error(i, j) * stride);
      accel[i] += force[j] * bore_load_doubles(errors + bore_accel_matrix_error(i, j) * stride);
    }
  }
  const double half_s = step->duration_s / 2;
  UNROLLED for (size_t i = 0; i < 3; i++) {
    const double *axis = step->world_from_imu.m[i];
    const bore_doubles turning = axis[0] * gyro[0] + axis[1] * gyro[1] + axis[2] * gyro[2];
    middle[i] = bore_load_doubles(errors + (BORE_ERROR_ROTATION + i) * stride) - half_s * turning;
    moved[BORE_ERROR_ROTATION + i] = middle[i] - half_s * turning;
  }
  UNROLLED for (size_t i = 0; i < 3; i++) {
    const size_t next = (i + 1) % 3, last = (i + 2) % 3;
    const double *axis = step->world_from_imu.m[i];
    const bore_doubles pushing = axis[0] * accel[0] + axis[1] * accel[1] + axis[2] * accel[2];
    const bore_doubles falling = bore_load_doubles(errors + (BORE_ERROR_GRAVITY + i) * stride);
    const bore_doubles swerve = middle[next] * kick[last] - middle[last] * kick[next];
    const bore_doubles before = bore_load_doubles(errors + (BORE_ERROR_VELOCITY + i) * stride);
    const bore_doubles after = before + swerve + step->duration_s * (falling - pushing);
    moved[BORE_ERROR_VELOCITY + i] = after;
    moved[BORE_ERROR_POSITION + i] =
        bore_load_doubles(errors + (BORE_ERROR_POSITION + i) * stride) + half_s * (before + after);
  }
}

BORE_INLINE void step_columns(bore_error_step step, bore_columns errors) {
  for (double *lanes = errors.values; lanes < errors.values + errors.count; lanes += WIDTH) {
    bore_doubles moved[MOVING];
    step_lanes(&step, lanes, errors.stride, moved);
    UNROLLED for (size_t i = 0; i < MOVING; i++)
        bore_store_doubles(lanes + i * errors.stride, moved[i]);
  }
}

void BORE_DEFINE_KERNEL(bore_step_columns)(const bore_error_step *step, bore_columns errors) {
  step_columns(*step, errors);
}

// F P F' is F (F P)', and F changes only the moving rows.
void BORE_DEFINE_KERNEL(bore_step_covariance)(const bore_error_step *step, bore_gaussian *errors) {
  double(*covariance)[BORE_KALMAN_STATES] = errors->covariance;
  step_columns(*step, (bore_columns){(double *)covariance, BORE_KALMAN_STATES, BORE_ERRORS});
  bore_transpose_moving_rows(errors);
  double corner[MOVING][2 * BORE_COLUMN_GROUP];
  for (size_t j = 0; j < MOVING; j += WIDTH) {
    bore_doubles moved[MOVING];
    step_lanes(step, (double *)covariance + j, BORE_KALMAN_STATES, moved);
    UNROLLED for (size_t i = 0; i < MOVING; i++) bore_store_doubles(&corner[i][j], moved[i]);
  }
  for (size_t i = 0; i < MOVING; i++) memcpy(covariance[i], corner[i], MOVING * sizeof(double));
}

// A few rows at once, whose sums stay in registers.
BORE_INLINE void add_rows(double factor, bore_matrix_view a, size_t first, size_t count,
                          const double *b, size_t b_stride, bore_columns sum) {
  const double *slopes = a.values + first * a.row_step;
  for (size_t j = 0; j < sum.count; j += WIDTH) {
    bore_doubles sums[MOVING] = {{0}};
    for (size_t k = 0; k < a.columns; k++) {
      const bore_doubles lanes = bore_load_doubles(b + k * b_stride + j);
      UNROLLED for (size_t i = 0; i < count; i++) {
        sums[i] += slopes[i * a.row_step + k * a.column_step] * lanes;
      }
    }
    UNROLLED for (size_t i = 0; i < count; i++) {
      double *values = sum.values + (first + i) * sum.stride + j;
      bore_store_doubles(values, bore_load_doubles(values) + factor * sums[i]);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_add_product)(double factor, const bore_matrix_view *a, const double *b,
                                          size_t b_stride, bore_columns sum) {
  size_t row = 0;
  for (; row + MOVING <= a->rows; row += MOVING)
    add_rows(factor, *a, row, MOVING, b, b_stride, sum);
  for (; row + 6 <= a->rows; row += 6) add_rows(factor, *a, row, 6, b, b_stride, sum);
  for (; row + 2 <= a->rows; row += 2) add_rows(factor, *a, row, 2, b, b_stride, sum);
  if (row < a->rows) add_rows(factor, *a, row, 1, b, b_stride, sum);
}

// To a symmetric matrix of `size` rows.
BORE_INLINE void add_spread(const double *errors, size_t stride, const double *weights,
                            size_t count, size_t size, double *matrix) {
  UNROLLED for (size_t i = 0; i < size; i++) {
    bore_doubles sums[6] = {{0}};
    for (size_t k = 0; k < count; k += WIDTH) {
      const bore_doubles weighed =
          bore_load_doubles(weights + k) * bore_load_doubles(errors + i * stride + k);
      UNROLLED for (size_t j = 0; j <= i; j++) sums[j] +=
          weighed * bore_load_doubles(errors + j * stride + k);
    }
    UNROLLED for (size_t j = 0; j <= i; j++) {
      matrix[j * size + i] = matrix[i * size + j] += bore_sum_of_doubles(sums[j]);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_add_spread)(const double *errors, size_t stride, const double *weights,
                                         size_t count, bore_fused_state *state) {
  add_spread(errors, stride, weights, count, 6, (double *)state->covariance.m);
  add_spread(errors + BORE_ERROR_VELOCITY * stride, stride, weights, count, 3,
             (double *)state->velocity_covariance.m);
}

void BORE_DEFINE_KERNEL(bore_whiten_columns)(size_t rows, const double *factor,
                                             bore_columns columns) {
  for (size_t i = 0; i < rows; i++) {
    const double *shares = factor + i * rows, inverse = 1 / shares[i];
    for (double *lanes = columns.values; lanes < columns.values + columns.count; lanes += WIDTH) {
      bore_doubles left = bore_load_doubles(lanes + i * columns.stride);
      for (size_t k = 0; k < i; k++)
        left -= shares[k] * bore_load_doubles(lanes + k * columns.stride);
      bore_store_doubles(lanes + i * columns.stride, inverse * left);
    }
  }
}
