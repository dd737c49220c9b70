#include "calib/imu/noise.h"

#include "calib/imu/inertial.h"
#include "calib/imu/sighted.h"
#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/quantile.h"

// Those of a cheap MEMS part, which is what a rough start should assume.
static const bore_imu_noise CHEAP = {5e-4, 1e-4, 5e-3, 3e-3};

// Perfect data must not make the problem singular.
static const double LEAST_GYRO_DENSITY = 1e-5, LEAST_ACCEL_DENSITY = 1e-4;
static const double LEAST_PIXEL_SIGMA = 0.01, LEAST_POSE_SIGMA = 2e-5;

// The medians of chi-square with two, three and six degrees of freedom.
static const double MEDIAN_OF_2 = 1.386, MEDIAN_OF_3 = 2.366, MEDIAN_OF_6 = 5.348;

static void set_densities(const bore_imu_noise *given, double gyro, double accel,
                          bore_motion_model *model) {
  const double root_rate = 1 / sqrt(model->data->interval_s);
  model->gyro_sigma =
      root_rate * fmax(fmax(gyro, LEAST_GYRO_DENSITY), given->gyroscope_noise_density);
  model->accel_sigma =
      root_rate * fmax(fmax(accel, LEAST_ACCEL_DENSITY), given->accelerometer_noise_density);
}

void bore_guess_noise(const bore_imu_noise *given, bore_motion_model *model) {
  const double margin = 4, shift_sigma_m = 0.02, turn_sigma_rad = 0.02;
  set_densities(given, margin * CHEAP.gyroscope_noise_density,
                margin * CHEAP.accelerometer_noise_density, model);
  model->gyro_walk =
      given->gyroscope_random_walk > 0 ? given->gyroscope_random_walk : CHEAP.gyroscope_random_walk;
  model->accel_walk = given->accelerometer_random_walk > 0 ? given->accelerometer_random_walk
                                                           : CHEAP.accelerometer_random_walk;
  for (size_t i = 0; i < model->data->track_count; i++) {
    bore_sensor_noise *noise = model->sensors + i;
    noise->pixel_sigma = margin * fmax(model->data->tracks[i].alone_rms_px, 0.5);
    for (int k = 0; k < 6; k++) {
      const double sigma = k < 3 ? shift_sigma_m / model->scale_guess : turn_sigma_rad;
      noise->pose_information.m[k][k] = 1 / (sigma * sigma);
    }
  }
}

static bool learn_imu(bore_arena *arena, const bore_imu_noise *given,
                      const bore_motion_state *state, bore_motion_model *model) {
  const bore_imu_data *data = model->data;
  double *gyro = BORE_NEW(arena, double, data->row_count);
  double *accel = BORE_NEW(arena, double, data->row_count);
  if (arena->exhausted) return false;
  size_t count = 0;
  for (const bore_imu_row *row = data->rows; row < data->rows + data->row_count; row++) {
    if (row->is_made_up) continue;
    const bore_imu_reading residual = bore_row_residual(model, state, row);
    gyro[count] = bore_dot(residual.gyro_rad_s, residual.gyro_rad_s);
    accel[count++] = bore_dot(residual.accel_m_s2, residual.accel_m_s2);
  }
  // Each knot takes up the noise of one sample.
  const double left_share = 1 - data->interval_s / model->spline.spacing_s;
  const double to_density = data->interval_s / (MEDIAN_OF_3 * left_share);
  set_densities(given, sqrt(to_density * bore_quantile(gyro, count, 0.5)),
                sqrt(to_density * bore_quantile(accel, count, 0.5)), model);
  return true;
}

static double square_of_pose(const bore_mat6 *information, const double residual[6]) {
  double pull[6], square = 0;
  bore_mat6_apply(information, residual, pull);
  for (int i = 0; i < 6; i++) square += residual[i] * pull[i];
  return square;
}

// The square residual of each corner or pose in turn, over its variance. NULL if out of memory.
static double *squares_of(bore_arena *arena, const bore_motion_model *model,
                          const bore_motion_state *state, size_t sensor, size_t *count) {
  const bore_fix_track *track = model->data->tracks + sensor;
  const bore_sensor_noise *noise = model->sensors + sensor;
  *count = 0;
  for (size_t i = 0; i < track->count; i++)
    *count += track->camera ? track->fixes[i].corner_count : 1;
  double *squares = BORE_NEW(arena, double, *count), *next = squares;
  for (size_t i = 0; squares && i < track->count; i++) {
    const bore_fix *fix = track->fixes + i;
    if (track->camera) {
      bore_corner_squares(model, state, sensor, fix, next);
      for (size_t c = 0; c < fix->corner_count; c++)
        *next++ /= noise->pixel_sigma * noise->pixel_sigma;
    } else {
      double residual[6];
      bore_pose_residual(model, state, sensor, fix, residual);
      *next++ = square_of_pose(&noise->pose_information, residual);
    }
  }
  return squares;
}

// Poses from a board are far surer across the line of sight than along it, and their shifts and
// turns err together. So the whole covariance is learnt, from those that are not wild.
static void learn_pose_noise(const bore_motion_state *state, size_t sensor, double usual_square,
                             bore_motion_model *model) {
  const bore_fix_track *track = model->data->tracks + sensor;
  bore_mat6 *information = &model->sensors[sensor].pose_information, scatter = {0};
  double kept = 0;
  for (const bore_fix *fix = track->fixes; fix < track->fixes + track->count; fix++) {
    double residual[6];
    bore_pose_residual(model, state, sensor, fix, residual);
    if (square_of_pose(information, residual) > 8 * usual_square) continue;
    bore_mat6_add_outer(&scatter, 1, residual);
    kept++;
  }
  for (int i = 0; i < 6; i++) scatter.m[i][i] += kept * LEAST_POSE_SIGMA * LEAST_POSE_SIGMA;
  if (!bore_cholesky_factor(6, (double *)scatter.m)) return;
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) information->m[i][j] = i == j ? kept : 0;
    bore_cholesky_solve(6, (double *)scatter.m, information->m[i]);
  }
}

bool bore_learn_noise(bore_arena *arena, const bore_imu_noise *given,
                      const bore_motion_state *state, bore_motion_model *model) {
  const bore_arena_mark scratch = arena->top;
  bore_motion_look_at(model, state);
  if (!learn_imu(arena, given, state, model)) return false;
  for (size_t sensor = 0; sensor < model->data->track_count; sensor++) {
    size_t count;
    double *squares = squares_of(arena, model, state, sensor, &count);
    if (!squares) return false;
    const double usual = bore_quantile(squares, count, 0.5);
    double *pixel_sigma = &model->sensors[sensor].pixel_sigma;
    if (model->data->tracks[sensor].camera) {
      *pixel_sigma = fmax(*pixel_sigma * sqrt(usual / MEDIAN_OF_2), LEAST_PIXEL_SIGMA);
    } else {
      learn_pose_noise(state, sensor, usual, model);
    }
  }
  bore_arena_rewind(arena, scratch);
  return true;
}

static void describe_poses(const bore_motion_model *model, const bore_motion_state *state,
                           size_t sensor, const double *squares, double limit,
                           bore_imu_calibration *result) {
  const bore_fix_track *track = model->data->tracks + sensor;
  double shifts = 0, turns = 0, kept = 0;
  for (size_t i = 0; i < track->count; i++) {
    if (squares[i] > limit) continue;
    double residual[6];
    bore_pose_residual(model, state, sensor, track->fixes + i, residual);
    shifts += bore_dot(bore_vec3_from(residual), bore_vec3_from(residual));
    turns += bore_dot(bore_vec3_from(residual + 3), bore_vec3_from(residual + 3));
    kept++;
  }
  result->rms_m = state->scale * sqrt(shifts / kept);
  result->rms_rad = sqrt(turns / kept);
}

bool bore_describe_misfit(bore_arena *arena, const bore_motion_model *model,
                          const bore_motion_state *state, size_t sensor,
                          bore_imu_calibration *result) {
  const bore_fix_track *track = model->data->tracks + sensor;
  size_t count;
  const double *squares = squares_of(arena, model, state, sensor, &count), *next = squares;
  if (!squares) return false;
  const double freedom = track->camera ? 2 : 6, limit = 25 * (track->camera ? 1 : MEDIAN_OF_6 / 2);
  double sums[BORE_IMU_TIMELINE] = {0}, counts[BORE_IMU_TIMELINE] = {0}, kept_sum = 0, kept = 0;
  for (const bore_fix *fix = track->fixes; fix < track->fixes + track->count; fix++) {
    const size_t part = (size_t)(BORE_IMU_TIMELINE * fix->time_s / model->data->duration_s);
    for (const double *end = next + (track->camera ? fix->corner_count : 1); next < end; next++) {
      sums[part] += fmin(*next, limit);
      counts[part] += freedom;
      kept_sum += *next <= limit ? *next : 0;
      kept += *next <= limit;
    }
  }
  for (size_t i = 0; i < BORE_IMU_TIMELINE; i++)
    result->timeline[i].misfit = sqrt(sums[i] / counts[i]);
  result->measurements = track->count;
  result->outlier_share = 1 - kept / (double)count;
  if (track->camera) {
    result->rms_px = model->sensors[sensor].pixel_sigma * sqrt(kept_sum / kept);
  } else {
    describe_poses(model, state, sensor, squares, limit, result);
  }
  return true;
}
