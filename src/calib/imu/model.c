#include "calib/imu/model.h"

#include "calib/imu/inertial.h"
#include "calib/imu/sighted.h"
#include "imu/readings.h"
#include "math/pose.h"

// A hand or a robot moves too slowly for knots to gain from lying closer. Each must span a few
// samples, or the noise could not be told from the motion.
static const double FINEST_SPACING_S = 0.02, LEAST_SAMPLES_PER_KNOT = 2.5, BIAS_SPACING_S = 5;

// What is known beforehand, as standard deviations. Most only keep the problem regular.
static const double GRAVITY_SIGMA_M_S2 = 0.02;   // From the equator to the poles.
static const double MATRIX_SIGMA = 0.01;         // Of an uncalibrated MEMS part.
static const double ACCEL_DELAY_SIGMA_S = 5e-3;  // Between the low-pass filters of its two sensors.
static const double GYRO_BIAS_SIGMA = 0.1, ACCEL_BIAS_SIGMA = 0.5, LOG_SCALE_SIGMA = 0.1;
static const double LEVER_SIGMA_M = 2, TURN_SIGMA_RAD = 10, LINE_DELAY_SIGMA_S = 1e-3;

bore_motion_state *bore_motion_model_init(bore_arena *arena, const bore_imu_data *data,
                                          bore_motion_model *model) {
  const double least_spacing_s = fmax(FINEST_SPACING_S, LEAST_SAMPLES_PER_KNOT * data->interval_s);
  const double segments = floor(data->duration_s / least_spacing_s);
  const size_t count = (size_t)segments + BORE_SPLINE_ORDER - 1;
  *model = (bore_motion_model){
      .data = data,
      .spline = {NULL, BORE_NEW(arena, bore_spline_link, count), count,
                 data->duration_s / segments},
      .bias_count = (size_t)fmin(2 + data->duration_s / BIAS_SPACING_S, BORE_MAX_BIAS_KNOTS),
      .scale_guess = 1,
  };
  bore_motion_state *state =
      bore_arena_take_zeros(arena, 1, bore_motion_problem(model, 0).state_bytes);
  return arena->exhausted ? NULL : state;
}

void bore_motion_look_at(bore_motion_model *model, const bore_motion_state *state) {
  model->spline.knots = state->knots;
  bore_spline_link_knots(&model->spline);
}

static void add_bias_priors(const bore_motion_model *model, const bore_motion_state *state,
                            bore_sums *sums) {
  const double root_step = sqrt(model->data->duration_s / (double)(model->bias_count - 1));
  const double first_sigmas[] = {GYRO_BIAS_SIGMA, ACCEL_BIAS_SIGMA};
  const double step_sigmas[] = {model->gyro_walk * root_step, model->accel_walk * root_step};
  double values[BORE_MAX_BIAS_KNOTS][6];
  for (size_t knot = 0; knot < model->bias_count; knot++) {
    bore_vec3_to(state->biases[knot].gyro_rad_s, values[knot]);
    bore_vec3_to(state->biases[knot].accel_m_s2, values[knot] + 3);
    for (size_t i = 0; i < 6; i++) {
      const size_t column = bore_first_bias(model) + 6 * knot + i;
      if (knot == 0) {
        bore_add_prior(sums, column, values[0][i], first_sigmas[i / 3]);
        continue;
      }
      bore_add_row(sums, 2, (size_t[]){column - 6, column}, (double[]){-1, 1},
                   values[knot][i] - values[knot - 1][i], step_sigmas[i / 3]);
    }
  }
}

static void add_constant_priors(const bore_motion_model *model, const bore_motion_state *state,
                                bore_sums *sums) {
  const size_t first = bore_first_constant(model), gravity = first + BORE_AT_GRAVITY;
  double down[3];
  bore_vec3_to(bore_unit(state->gravity_m_s2), down);
  bore_add_row(sums, 3, (size_t[]){gravity, gravity + 1, gravity + 2}, down,
               bore_norm(state->gravity_m_s2) - BORE_STANDARD_GRAVITY_M_S2, GRAVITY_SIGMA_M_S2);
  for (size_t i = 0; i < 6; i++) {
    const int row = BORE_SYMMETRIC_ENTRIES[i][0], column = BORE_SYMMETRIC_ENTRIES[i][1];
    bore_add_prior(sums, first + BORE_AT_GYRO_MATRIX + i,
                   state->gyro_matrix.m[row][column] - (row == column), MATRIX_SIGMA);
  }
  for (size_t i = 0; i < 9; i++) {
    bore_add_prior(sums, first + BORE_AT_ACCEL_MATRIX + i,
                   state->accel_matrix.m[i / 3][i % 3] - (i / 3 == i % 3), MATRIX_SIGMA);
  }
  bore_add_prior(sums, first + BORE_AT_ACCEL_DELAY, state->accel_delay_s, ACCEL_DELAY_SIGMA_S);
  bore_add_prior(sums, first + BORE_AT_SCALE, log(state->scale / model->scale_guess),
                 LOG_SCALE_SIGMA);

  for (size_t sensor = 0; sensor < model->data->track_count; sensor++) {
    const size_t own = bore_first_of_sensor(model, sensor);
    double lever_m[3];
    bore_vec3_to(state->sensors[sensor].imu_from_sensor.translation, lever_m);
    for (size_t i = 0; i < 3; i++) {
      bore_add_prior(sums, own + i, lever_m[i], LEVER_SIGMA_M);
      bore_add_prior(sums, own + 3 + i, 0, TURN_SIGMA_RAD);
    }
    bore_add_prior(sums, own + BORE_AT_LINE_DELAY, state->sensors[sensor].line_delay_s,
                   LINE_DELAY_SIGMA_S);
  }
}

static void add_measurements(const bore_motion_model *model, const bore_motion_state *state,
                             double from_s, double to_s, bore_sums *sums) {
  bore_add_imu_rows(model, state, from_s, to_s, sums);
  for (size_t sensor = 0; sensor < model->data->track_count; sensor++) {
    const bore_fix_track *track = model->data->tracks + sensor;
    for (const bore_fix *fix = track->fixes; fix < track->fixes + track->count; fix++) {
      if (fix->time_s >= from_s && fix->time_s < to_s)
        bore_add_fix(model, state, sensor, fix, sums);
    }
  }
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  bore_motion_model *model = context;
  const bore_problem problem = bore_motion_problem(model, 0);
  bore_sums sums = bore_sums_start(&problem, equations);
  bore_motion_look_at(model, state);
  add_measurements(model, state, -INFINITY, INFINITY, &sums);
  add_bias_priors(model, state, &sums);
  add_constant_priors(model, state, &sums);
}

void bore_add_gradient_between(bore_motion_model *model, const bore_motion_state *state,
                               double from_s, double to_s, double *gradient) {
  bore_normal_equations equations = {0};
  equations.gradient = gradient;
  add_measurements(model, state, from_s, to_s, &(bore_sums){.equations = &equations});
}

static bore_pose stepped(bore_pose pose, const double step[6]) {
  return bore_pose_moved(pose, step, pose.translation);
}

static void move_constants(const bore_motion_model *model, const double *step,
                           bore_motion_state *state) {
  state->gravity_m_s2 = bore_add(state->gravity_m_s2, bore_vec3_from(step + BORE_AT_GRAVITY));
  for (int i = 0; i < 6; i++) {
    const int row = BORE_SYMMETRIC_ENTRIES[i][0], column = BORE_SYMMETRIC_ENTRIES[i][1];
    state->gyro_matrix.m[row][column] += step[BORE_AT_GYRO_MATRIX + i];
    state->gyro_matrix.m[column][row] = state->gyro_matrix.m[row][column];
  }
  for (int i = 0; i < 9; i++) state->accel_matrix.m[i / 3][i % 3] += step[BORE_AT_ACCEL_MATRIX + i];
  state->accel_delay_s += step[BORE_AT_ACCEL_DELAY];
  state->scale *= exp(step[BORE_AT_SCALE]);
  for (size_t i = 0; i < model->data->track_count; i++) {
    const double *own = step + BORE_AT_SENSORS + BORE_SENSOR_UNKNOWNS * i;
    bore_sensor_state *sensor = state->sensors + i;
    sensor->imu_from_sensor = stepped(sensor->imu_from_sensor, own);
    sensor->offset_s += own[BORE_AT_OFFSET];
    sensor->line_delay_s += own[BORE_AT_LINE_DELAY];
  }
}

static void retract(void *context, const void *before, const double *step, void *after) {
  const bore_motion_model *model = context;
  const bore_motion_state *from = before;
  bore_motion_state *to = after;
  *to = *from;
  for (size_t i = 0; i < model->spline.count; i++) {
    to->knots[i] = stepped(from->knots[i], step + 6 * i);
  }
  for (size_t i = 0; i < model->bias_count; i++) {
    const double *own = step + bore_first_bias(model) + 6 * i;
    to->biases[i].gyro_rad_s = bore_add(from->biases[i].gyro_rad_s, bore_vec3_from(own));
    to->biases[i].accel_m_s2 = bore_add(from->biases[i].accel_m_s2, bore_vec3_from(own + 3));
  }
  move_constants(model, step + bore_first_constant(model), to);
}

bore_problem bore_motion_problem(bore_motion_model *model, bore_simd simd) {
  return (bore_problem){
      .size = bore_first_of_sensor(model, model->data->track_count),
      .state_bytes = sizeof(bore_motion_state) + model->spline.count * sizeof(bore_pose),
      .context = model,
      .linearize = linearize,
      .retract = retract,
      .max_steps = 20,
      .least_gain = 1e-4,
      .chain = {model->spline.count, 6, BORE_SPLINE_ORDER - 1},
      .simd = simd,
      // The accelerometer ties neighbouring knots so stiffly that more would stall slow motions.
      .first_damping = 1e-11,
  };
}
