#include "calib/imu/inertial.h"

#include "imu/readings.h"
#include "math/loss.h"

// Only a knock or a saturated sample lies so far out.
static const double OUTLYING_SIGMAS = 8;
static const double GAP_GYRO_SIGMA = 1, GAP_ACCEL_SIGMA = 10;

// The IMU at one sample's time.
typedef struct {
  bore_spline_point motion;
  bore_mat3 imu_from_world;
  bore_vec3 world_force, force;  // Acceleration less gravity, which is what an accelerometer feels.
  bore_vec3 jerk_m_s3;
  size_t bias_knot;
  double bias_share;  // Of the next knot.
  bore_imu_reading residual;
} instant;

static size_t bias_knot_at(const bore_motion_model *model, double time_s, double *share) {
  const double place = time_s / model->data->duration_s * (double)(model->bias_count - 1);
  const size_t knot = (size_t)fmin(place, (double)(model->bias_count - 2));
  *share = place - (double)knot;
  return knot;
}

bore_imu_reading bore_bias_at(const bore_motion_model *model, const bore_motion_state *state,
                              double time_s) {
  double share;
  const size_t knot = bias_knot_at(model, time_s, &share);
  return bore_imu_reading_between(state->biases[knot], state->biases[knot + 1], share);
}

static void predict(const bore_motion_model *model, const bore_motion_state *state,
                    const bore_imu_row *row, instant *now) {
  bore_spline_at(&model->spline, row->time_s, &now->motion);
  now->imu_from_world = bore_mat3_transpose(now->motion.world_from_body.rotation);
  now->world_force = bore_subtract(now->motion.acceleration, state->gravity_m_s2);
  now->force = bore_mat3_apply(now->imu_from_world, now->world_force);
  now->bias_knot = bias_knot_at(model, row->time_s, &now->bias_share);
  const bore_imu_reading felt = {bore_mat3_apply(state->gyro_matrix, now->motion.rate),
                                 bore_mat3_apply(state->accel_matrix, now->force)};
  bore_imu_reading read =
      bore_imu_reading_less(row->reading, bore_bias_at(model, state, row->time_s));
  read.accel_m_s2 = bore_add(read.accel_m_s2, bore_scale(state->accel_delay_s, row->jerk_m_s3));
  now->jerk_m_s3 = row->jerk_m_s3;
  now->residual = bore_imu_reading_less(felt, read);
}

bore_imu_reading bore_row_residual(const bore_motion_model *model, const bore_motion_state *state,
                                   const bore_imu_row *row) {
  instant now;
  predict(model, state, row, &now);
  return now.residual;
}

// `part` is 0 for the gyro and 3 for the accelerometer.
static void append_bias(const bore_motion_model *model, const instant *now, size_t part,
                        bore_derivatives *term) {
  const size_t first = bore_first_bias(model) + 6 * now->bias_knot + part;
  const bore_mat3 identity = bore_mat3_identity();
  bore_set_block(term, 0, bore_append_columns(term, first, 3), 1 - now->bias_share, identity);
  bore_set_block(term, 0, bore_append_columns(term, first + 6, 3), now->bias_share, identity);
}

static void add_residual(bore_vec3 residual, double sigma, const bore_derivatives *term,
                         bore_sums *sums) {
  const double information = 1 / (sigma * sigma);
  const bore_loss loss =
      bore_cauchy(information * bore_dot(residual, residual), OUTLYING_SIGMAS * OUTLYING_SIGMAS);
  bore_local_cost local = {.size = 3, .cost = loss.cost};
  bore_vec3_to(bore_scale(loss.weight * information, residual), local.gradient);
  for (int i = 0; i < 3; i++) local.information[i][i] = loss.weight * information;
  bore_add_term(sums, &local, term);
}

static void add_gyro(const bore_motion_model *model, const bore_motion_state *state,
                     const instant *now, double sigma, bore_sums *sums) {
  bore_derivatives term;
  term.count = 0;
  for (size_t i = 0; i < BORE_SPLINE_ORDER; i++) {
    bore_set_block(&term, 0, bore_append_columns(&term, 6 * (now->motion.first + i) + 3, 3), 1,
                   bore_mat3_multiply(state->gyro_matrix, now->motion.rate_by_knot[i]));
  }
  append_bias(model, now, 0, &term);

  double rate[3];
  bore_vec3_to(now->motion.rate, rate);
  const size_t matrix =
      bore_append_columns(&term, bore_first_constant(model) + BORE_AT_GYRO_MATRIX, 6);
  for (size_t i = 0; i < 6; i++) {
    const int row = BORE_SYMMETRIC_ENTRIES[i][0], column = BORE_SYMMETRIC_ENTRIES[i][1];
    bore_set_column(&term, 0, matrix + i, (bore_vec3){0});
    term.by[row][matrix + i] = rate[column];
    term.by[column][matrix + i] = rate[row];
  }
  add_residual(now->residual.gyro_rad_s, sigma, &term, sums);
}

static void add_accel(const bore_motion_model *model, const bore_motion_state *state,
                      const instant *now, double sigma, bore_sums *sums) {
  const bore_mat3 by_force = bore_mat3_multiply(state->accel_matrix, now->imu_from_world);
  const bore_mat3 by_turn = bore_mat3_multiply(by_force, bore_mat3_cross(now->world_force));
  bore_derivatives term;
  term.count = 0;
  for (size_t i = 0; i < BORE_SPLINE_ORDER; i++) {
    const size_t knot = bore_append_columns(&term, 6 * (now->motion.first + i), 6);
    bore_set_block(&term, 0, knot, now->motion.acceleration_by_knot[i], by_force);
    bore_set_block(&term, 0, knot + 3, 1, bore_mat3_multiply(by_turn, now->motion.turn_by_knot[i]));
  }
  append_bias(model, now, 3, &term);

  const size_t constants = bore_first_constant(model);
  bore_set_block(&term, 0, bore_append_columns(&term, constants + BORE_AT_GRAVITY, 3), -1,
                 by_force);
  const size_t matrix = bore_append_columns(&term, constants + BORE_AT_ACCEL_MATRIX, 9);
  for (int row = 0; row < 3; row++) {
    const bore_vec3 axis = bore_mat3_row(bore_mat3_identity(), row);
    bore_set_block(&term, 0, matrix + 3 * (size_t)row, 1, bore_mat3_outer(axis, now->force));
  }
  bore_set_column(&term, 0, bore_append_columns(&term, constants + BORE_AT_ACCEL_DELAY, 1),
                  bore_scale(-1, now->jerk_m_s3));
  add_residual(now->residual.accel_m_s2, sigma, &term, sums);
}

void bore_add_imu_rows(const bore_motion_model *model, const bore_motion_state *state,
                       double from_s, double to_s, bore_sums *sums) {
  const bore_imu_data *data = model->data;
  for (const bore_imu_row *row = data->rows; row < data->rows + data->row_count; row++) {
    if (row->time_s < from_s || row->time_s >= to_s) continue;
    instant now;
    predict(model, state, row, &now);
    add_gyro(model, state, &now, row->is_made_up ? GAP_GYRO_SIGMA : model->gyro_sigma, sums);
    add_accel(model, state, &now, row->is_made_up ? GAP_ACCEL_SIGMA : model->accel_sigma, sums);
  }
}
