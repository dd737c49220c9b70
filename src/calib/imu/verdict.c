#include "calib/imu/verdict.h"

#include "base/status.h"
#include "calib/imu/inertial.h"
#include "calib/imu/noise.h"
#include "imu/readings.h"
#include "math/mat6.h"
#include "solve/uncertainty.h"

// A mount that is less sure than this is no better than one measured with a ruler.
static const double USELESS_M = 0.05, USELESS_RAD = 0.03;

// An accelerometer's scale comes from gravity, and can be a percent or two off. Most boards and
// motion capture are truer than that.
static bool is_misscaled(const bore_motion_fit *fit) {
  const double least_error = 0.02;
  return fabs(log(fit->state->scale)) > fmax(least_error, 4 * fit->covariance.log_scale_sigma);
}

void bore_clear_imu_calibration(bore_imu_calibration *result) {
  *result = (bore_imu_calibration){
      .imu_from_sensor = bore_pose_identity(),
      .time_offset_s = NAN,
      .time_offset_sigma_s = INFINITY,
      .rms_px = NAN,
      .rms_m = NAN,
      .rms_rad = NAN,
      .scale = 1,
      .gyro_matrix = bore_mat3_identity(),
      .accel_matrix = bore_mat3_identity(),
  };
  bore_directions directions = bore_directions_all_fixed((bore_vec3){0}, 1);
  directions.free_count = 6;
  result->uncertainty =
      bore_pose_uncertainty_from(result->imu_from_sensor, &(bore_mat6){0}, &directions);
}

// Noise makes the spline wobble about every axis, so the fit's own covariance is falsely sure along
// a lone one.
static void write_mount(bore_pose mount, bore_mat6 covariance, const bore_excitation *excitation,
                        bore_imu_calibration *result) {
  if (excitation->has_lone_axis) {
    double along[6] = {0};
    bore_vec3_to(excitation->lone_axis, along);
    bore_mat6_add_outer(&covariance, 1, along);
    const double height_m = bore_dot(mount.translation, excitation->lone_axis);
    mount.translation = bore_add(mount.translation, bore_scale(-height_m, excitation->lone_axis));
  }
  bore_directions directions = bore_directions_all_fixed(mount.translation, 1);
  bore_mat6 information = {0}, least = {0};
  bore_directions_invert(&directions, &covariance, &information);
  for (int i = 0; i < 6; i++) least.m[i][i] = pow(i < 3 ? USELESS_M : USELESS_RAD, -2);
  bore_directions_find_free(&directions, &information, &least);
  bore_directions_invert(&directions, &information, &covariance);
  result->imu_from_sensor = mount;
  result->uncertainty = bore_pose_uncertainty_from(mount, &covariance, &directions);
}

static void write_timeline(const bore_motion_fit *fit, bore_imu_calibration *result) {
  const bore_imu_data *data = fit->model.data;
  const bore_imu_row *row = data->rows;
  const double part_s = data->duration_s / BORE_IMU_TIMELINE;
  for (size_t i = 0; i < BORE_IMU_TIMELINE; i++) {
    bore_imu_moment *moment = result->timeline + i;
    const double middle_s = ((double)i + 0.5) * part_s;
    moment->time_s = result->start_s + middle_s;
    moment->bias = bore_bias_at(&fit->model, fit->state, middle_s);
    result->bias = bore_imu_reading_between(result->bias, moment->bias, 1 / (double)(i + 1));

    bore_mat3 squares = {0};
    double count = 0;
    for (; row < data->rows + data->row_count && row->time_s < middle_s + part_s / 2; row++) {
      const bore_vec3 rate = row->reading.gyro_rad_s;
      squares = bore_mat3_add(squares, 1, bore_mat3_outer(rate, rate));
      count++;
    }
    moment->rate_rad_s = (bore_vec3){sqrt(squares.m[0][0] / count), sqrt(squares.m[1][1] / count),
                                     sqrt(squares.m[2][2] / count)};
  }
}

bool bore_write_imu_calibration(bore_arena *arena, const bore_motion_fit *fit, size_t sensor,
                                int64_t first_ns, bore_imu_calibration *result) {
  const bore_motion_model *model = &fit->model;
  const bore_motion_state *state = fit->state;
  const bore_sensor_state *own = state->sensors + sensor;
  const bore_sensor_covariance *covariance = fit->covariance.sensors + sensor;
  write_mount(own->imu_from_sensor, covariance->mount, &fit->excitation, result);
  result->time_offset_s = 1e-9 * (double)model->data->tracks[sensor].offset_ns + own->offset_s;
  result->time_offset_sigma_s = covariance->offset_sigma_s;
  result->offset_from_first_sigma_s = covariance->offset_from_first_sigma_s;
  result->line_delay_s = own->line_delay_s;
  result->line_delay_sigma_s = covariance->line_delay_sigma_s;

  const double root_interval = sqrt(model->data->interval_s);
  result->start_s = 1e-9 * (double)(model->data->start_ns - first_ns);
  result->duration_s = model->data->duration_s;
  result->gravity_m_s2 = state->gravity_m_s2;
  result->scale = state->scale;
  result->scale_sigma = state->scale * fit->covariance.log_scale_sigma;
  result->is_misscaled = is_misscaled(fit);
  result->noise = (bore_imu_noise){model->gyro_sigma * root_interval, model->gyro_walk,
                                   model->accel_sigma * root_interval, model->accel_walk};
  result->gyro_matrix = state->gyro_matrix;
  result->accel_matrix = state->accel_matrix;
  result->accel_delay_s = state->accel_delay_s;
  write_timeline(fit, result);
  return bore_describe_misfit(arena, model, state, sensor, result);
}

// `next` holds, for each track, its first fix that is not long past.
static bool is_near_a_fix(const bore_imu_data *data, double time_s, size_t *next) {
  const double reach_s = 0.25;
  bool is_near = false;
  for (size_t i = 0; i < data->track_count; i++) {
    const bore_fix_track *track = data->tracks + i;
    while (next[i] < track->count && track->fixes[next[i]].time_s < time_s - reach_s) next[i]++;
    is_near |= next[i] < track->count && track->fixes[next[i]].time_s < time_s + reach_s;
  }
  return is_near;
}

void bore_write_fitted_path(bore_motion_fit *fit, size_t count, bore_pose *path) {
  size_t next[BORE_MAX_IMU_SENSORS] = {0};
  const double per_metre = is_misscaled(fit) ? 1 : 1 / fit->state->scale;
  bore_motion_look_at(&fit->model, fit->state);
  for (size_t i = 0; i < count; i++) {
    const double time_s = fit->model.data->duration_s * (double)i / (double)(count - 1);
    path[i] = (bore_pose){.translation = {NAN, NAN, NAN}};
    if (!is_near_a_fix(fit->model.data, time_s, next)) continue;
    bore_spline_point point;
    bore_spline_at(&fit->model.spline, time_s, &point);
    path[i] = bore_pose_compose(point.world_from_body, fit->state->sensors->imu_from_sensor);
    path[i].translation = bore_scale(per_metre, path[i].translation);
  }
}

static double greatest_error_of(bore_mat3 matrix) {
  double greatest = 0;
  for (int i = 0; i < 9; i++)
    greatest = fmax(greatest, fabs(matrix.m[i / 3][i % 3] - (i % 4 == 0)));
  return greatest;
}

static bore_status check_scale(const bore_fix_track *track, const bore_imu_calibration *result,
                               bore_reason *reason) {
  const double tolerance = 0.1, error = fabs(log(result->scale));
  if (error < tolerance || error < 4 * result->scale_sigma / result->scale) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the sensor seems to move %.3g times as far as the accelerometer says; %s",
                   1 / result->scale,
                   track->camera ? "check the size of the board"
                   : fabs(log(1000 * result->scale)) < 2 * tolerance
                       ? "its positions are in millimetres, so name the unit, mm"
                       : "check the unit of its positions, or their scale if they are monocular");
}

static bore_status check_fit(const bore_fix_track *track, const bore_imu_calibration *result,
                             bore_reason *reason) {
  const double most_matrix_error = 0.06, most_outliers = 0.3, most_m = 0.15, most_rad = 0.06;
  const double gyro_error = greatest_error_of(result->gyro_matrix);
  const double accel_error = greatest_error_of(result->accel_matrix);
  if (fmax(gyro_error, accel_error) > most_matrix_error) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the %s would have to be %.0f%% off in its scale or its axes; check its range "
                     "and unit, and that both of the IMU's sensors have the same axes",
                     gyro_error > accel_error ? "gyro" : "accelerometer",
                     100 * fmax(gyro_error, accel_error));
  }
  const bool is_loose = track->camera ? result->rms_px > 3 * track->alone_rms_px + 1
                                      : result->rms_m > most_m || result->rms_rad > most_rad;
  if (!is_loose && result->outlier_share < most_outliers) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "no rigid mount makes the sensor follow the IMU; check that it is fixed, that "
                   "stamps are those of exposure or sampling (see sync stamps), that the "
                   "accelerometer has the gyro's axes, and that all "
                   "sensors share one still board or world");
}

bore_status bore_judge_imu_calibration(const bore_motion_fit *fit, size_t sensor,
                                       const bore_imu_calibration *result, bore_reason *reason) {
  const bore_fix_track *track = fit->model.data->tracks + sensor;
  bore_status status =
      track->camera ? bore_judge_lens(track->camera, fit->lenses + sensor, reason) : BORE_OK;
  if (status == BORE_OK) status = check_fit(track, result, reason);
  if (status == BORE_OK) status = check_scale(track, result, reason);
  if (status != BORE_OK || result->uncertainty.unobservable_count == 0) return status;
  bore_fail(reason, BORE_UNDERDETERMINED, "the motion does not fix the mount's ");
  bore_reason_append_free(reason, &result->uncertainty);
  bore_reason_append(reason,
                     ", in the IMU's frame. Turn it briskly about each of its axes, or measure "
                     "that part by hand");
  return BORE_UNDERDETERMINED;
}
