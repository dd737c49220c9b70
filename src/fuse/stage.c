#include "fuse/stage.h"

#include <string.h>

#include "math/mat3.h"

enum { MOVING = BORE_MOVING_ERRORS, STATES = BORE_KALMAN_STATES, WIDE = 2 * BORE_COLUMN_GROUP };

bore_stage *bore_journal_add(bore_journal *journal, bore_stage_kind kind) {
  if (journal->count == journal->capacity) bore_journal_flush(journal);
  journal->stages[journal->count].kind = kind;
  return &journal->stages[journal->count++];
}

void bore_journal_flush(bore_journal *journal) {
  journal->read(journal->reader, journal->stages, journal->count);
  journal->count = 0;
}

static void add_to_moving_rows(bore_matrix_view gain, bore_simd simd, bore_columns errors) {
  BORE_KERNEL(simd, bore_add_product)(1, &gain, errors.values, errors.stride, errors);
}

// F P F', for an F that adds `gain` times the errors to the moving ones.
static void map_covariance(bore_matrix_view gain, bore_gaussian *errors) {
  double *covariance = (double *)errors->covariance;
  add_to_moving_rows(gain, errors->simd, (bore_columns){covariance, STATES, BORE_ERRORS});
  bore_transpose_moving_rows(errors);
  double beside[MOVING][WIDE - MOVING];  // The corner's last group of columns reaches over these.
  for (size_t i = 0; i < MOVING; i++)
    memcpy(beside[i], &errors->covariance[i][MOVING], sizeof *beside);
  add_to_moving_rows(gain, errors->simd, (bore_columns){covariance, STATES, MOVING});
  for (size_t i = 0; i < MOVING; i++)
    memcpy(&errors->covariance[i][MOVING], beside[i], sizeof *beside);
}

static bore_matrix_view gain_of(const bore_leg_map *leg) {
  return (bore_matrix_view){(const double *)leg->gain, MOVING, BORE_CAUSES, STATES, 1};
}

static bore_matrix_view recentring_of(const bore_update_map *update) {
  return (bore_matrix_view){(const double *)update->recentring, MOVING, MOVING, MOVING, 1};
}

void bore_leg_carry(const bore_leg_map *leg, bore_simd simd, bore_columns errors) {
  add_to_moving_rows(gain_of(leg), simd, errors);
  bore_fade_wander(leg->wander, errors);
}

void bore_leg_carry_covariance(const bore_leg_map *leg, bore_gaussian *errors) {
  map_covariance(gain_of(leg), errors);
  const bore_columns corner = {(double *)errors->covariance, STATES, MOVING};
  const double *noise = (const double *)leg->noise;
  const bore_matrix_view by_source = {noise, MOVING, BORE_LEG_SOURCES, 1, WIDE};
  BORE_KERNEL(errors->simd, bore_add_product)(1, &by_source, noise, WIDE, corner);
}

static void recentre_biases(const bore_update_map *update, bore_simd simd, bore_columns errors) {
  const bore_matrix_view gain = {(const double *)update->biases_by_rotation, 6, 3, 3, 1};
  const double *rotation = errors.values + BORE_ERROR_ROTATION * errors.stride;
  errors.values += BORE_ERROR_GYRO * errors.stride;
  BORE_KERNEL(simd, bore_add_product)(1, &gain, rotation, errors.stride, errors);
}

void bore_update_recentre(const bore_update_map *update, bore_gaussian *errors) {
  enum { FIRST = BORE_ERROR_GYRO, END = BORE_ERROR_GYRO_MATRIX };
  double(*covariance)[STATES] = errors->covariance;
  recentre_biases(update, errors->simd, (bore_columns){(double *)covariance, STATES, BORE_ERRORS});
  for (size_t i = FIRST; i < END; i++) {
    const bore_vec3 with_rotation = bore_vec3_from(covariance[i] + BORE_ERROR_ROTATION);
    for (size_t k = 0; k < 2; k++) {
      double *with_bias = covariance[i] + FIRST + 3 * k;
      const bore_vec3 added = bore_mat3_apply(update->biases_by_rotation[k], with_rotation);
      bore_vec3_to(bore_add(bore_vec3_from(with_bias), added), with_bias);
    }
  }
  for (size_t j = 0; j < BORE_ERRORS; j++) {
    for (size_t i = FIRST; i < END; i++) covariance[j][i] = covariance[i][j];
  }
  map_covariance(recentring_of(update), errors);
}

void bore_update_correct(const bore_update_map *update, bore_simd simd, bore_columns errors,
                         bore_columns shown) {
  const size_t rows = update->rows;
  const bore_matrix_view slopes = {(const double *)update->slopes, rows, BORE_ERRORS, STATES, 1};
  const bore_matrix_view gains = {(const double *)update->gains, BORE_ERRORS, rows, 1, STATES};
  BORE_KERNEL(simd, bore_add_product)(1, &slopes, errors.values, errors.stride, shown);
  if (!update->is_used) return;
  BORE_KERNEL(simd, bore_add_product)(-1, &gains, shown.values, shown.stride, errors);
  if (!update->is_recentred) return;
  recentre_biases(update, simd, errors);
  add_to_moving_rows(recentring_of(update), simd, errors);
}
