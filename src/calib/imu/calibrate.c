// The public call: fixes, a start, rounds of fitting and learning the noise, and the verdict.
#include <math.h>

#include "base/status.h"
#include "calib/imu/noise.h"
#include "calib/imu/verdict.h"

enum { NOISE_ROUNDS = 2 };

// A lens model's errors can pass for a slight roll. The quickest real shutters take 3 us a row.
static const double LEAST_LINE_DELAY_S = 1.5e-6, LINE_DELAY_SIGMAS = 4;

static bool minimize(bore_work *work, bore_motion_fit *fit) {
  const bore_problem problem = bore_motion_problem(&fit->model, work->simd);
  return bore_minimize(&problem, work->arena, fit->state) && bore_work_continues(work);
}

// Holds the shutters that show no roll, and fits the rest again.
static bool settle_shutters(bore_work *work, bore_motion_fit *fit,
                            bore_motion_covariance *rolling) {
  if (!bore_motion_covariance_of(work, &fit->model, fit->state, NULL, rolling)) return false;
  bool holds_any = false;
  for (size_t i = 0; i < fit->model.data->track_count; i++) {
    double *delay_s = &fit->state->sensors[i].line_delay_s;
    const double least_s =
        fmax(LEAST_LINE_DELAY_S, LINE_DELAY_SIGMAS * rolling->sensors[i].line_delay_sigma_s);
    if (!fit->model.sensors[i].rolls || fabs(*delay_s) > least_s) continue;
    fit->model.sensors[i].rolls = false;
    *delay_s = 0;
    holds_any = true;
  }
  return !holds_any || minimize(work, fit);
}

static bool fit_motion(bore_work *work, const bore_imu_noise *given, bore_motion_fit *fit) {
  bore_motion_model *model = &fit->model;
  const size_t count = model->data->track_count;
  const bore_fix_track *tracks = model->data->tracks;
  bool has_camera = false;
  for (size_t i = 0; i < count; i++) has_camera |= model->sensors[i].rolls = tracks[i].camera;
  bore_guess_noise(given, model);
  if (!minimize(work, fit)) return false;
  for (int round = 0; round < NOISE_ROUNDS; round++) {
    if (!bore_learn_noise(work->arena, given, fit->state, model) || !minimize(work, fit))
      return false;
  }
  bore_motion_covariance rolling = {0};
  if (has_camera && !settle_shutters(work, fit, &rolling)) return false;

  bore_motion_look_at(model, fit->state);
  for (size_t i = 0; i < count; i++) {
    if (tracks[i].camera && !bore_test_lens(work, model, fit->state, i, fit->lenses + i))
      return false;
  }
  if (!bore_motion_covariance_of(work, model, fit->state, fit->lenses, &fit->covariance))
    return false;
  for (size_t i = 0; i < count; i++) {
    if (model->sensors[i].rolls) continue;
    fit->covariance.sensors[i].line_delay_sigma_s =
        tracks[i].camera ? rolling.sensors[i].line_delay_sigma_s : 0;
  }
  return true;
}

// Says which sensor a reason is about, if there is a choice.
static bore_status about_sensor(bore_status status, size_t sensor, size_t count,
                                bore_reason *reason) {
  if (status == BORE_OK || count == 1) return status;
  const bore_reason plain = *reason;
  return bore_fail(reason, status, "sensor %zu of %zu: %s", sensor + 1, count, plain.text);
}

static bore_status gather(bore_work *work, bore_imu_samples imu, const bore_imu_sensor *sensors,
                          bore_imu_data *data, bore_reason *reason) {
  if (!bore_spread_bursts(work->arena, &imu)) return BORE_NO_MEMORY;
  for (size_t i = 0; i < data->track_count; i++) {
    bore_status status = bore_find_fixes(work, sensors + i, data->tracks + i, reason);
    if (status == BORE_OK) status = bore_match_track(work, &imu, data->tracks + i, reason);
    if (status != BORE_OK) return about_sensor(status, i, data->track_count, reason);
  }
  return bore_choose_span(work, &imu, data, reason);
}

// A sensor that does not fit matters more than one that is not fixed.
static bore_status judge(const bore_motion_fit *fit, bore_imu_calibration *results) {
  const bore_imu_data *data = fit->model.data;
  bore_status worst = BORE_OK;
  for (size_t i = 0; i < data->track_count && worst != BORE_INCONSISTENT; i++) {
    bore_reason reason;
    const bore_status status = bore_judge_imu_calibration(fit, i, results + i, &reason);
    if (status == BORE_OK || status == worst) continue;
    worst = about_sensor(status, i, data->track_count, &reason);
    results->reason = reason;
  }
  return worst;
}

static bore_status calibrate(bore_work *work, const bore_imu_samples *imu,
                             const bore_imu_data *data, const bore_imu_calibration_options *options,
                             bore_imu_calibration *results) {
  bore_motion_fit fit = {0};
  fit.state = bore_motion_model_init(work->arena, data, &fit.model);
  if (!fit.state) return BORE_NO_MEMORY;
  const bore_status status =
      bore_start_motion(work, &fit.model, fit.state, &fit.excitation, &results->reason);
  if (status != BORE_OK) return status;
  if (!fit_motion(work, &options->noise, &fit)) {
    return bore_fail(&results->reason, BORE_UNDERDETERMINED,
                     "the motion leaves the fit singular; keep the sensor's poses coming, with no "
                     "gap of many seconds");
  }
  for (size_t i = 0; i < data->track_count; i++) {
    if (!bore_write_imu_calibration(work->arena, &fit, i, imu->stamps_ns[0], results + i)) {
      return BORE_NO_MEMORY;
    }
  }
  if (options->path) bore_write_fitted_path(&fit, imu->count, options->path);
  return judge(&fit, results);
}

static bore_status check_noise(const bore_imu_noise *noise, bore_reason *reason) {
  const double figures[] = {noise->gyroscope_noise_density, noise->gyroscope_random_walk,
                            noise->accelerometer_noise_density, noise->accelerometer_random_walk};
  for (int i = 0; i < 4; i++) {
    if (figures[i] >= 0 && figures[i] < 10) continue;
    return bore_fail(reason, BORE_BAD_INPUT, "a noise figure is %g; give 0, or a value in SI units",
                     figures[i]);
  }
  return BORE_OK;
}

bore_status bore_calibrate_imu(const bore_imu_samples *imu, const bore_imu_sensor *sensors,
                               size_t sensor_count, const bore_imu_calibration_options *options,
                               bore_imu_calibration *results) {
  const bore_imu_calibration_options chosen =
      options ? *options : (bore_imu_calibration_options){0};
  bore_clear_imu_calibration(results);
  bore_reason *reason = &results->reason;
  if (sensor_count < 1 || sensor_count > BORE_MAX_IMU_SENSORS) {
    return bore_fail(reason, BORE_BAD_INPUT, "give from 1 to %d sensors, not %zu",
                     BORE_MAX_IMU_SENSORS, sensor_count);
  }
  for (size_t i = 1; i < sensor_count; i++) bore_clear_imu_calibration(results + i);
  bore_work work;
  bore_status status = check_noise(&chosen.noise, reason);
  if (status == BORE_OK) status = bore_imu_check(imu, reason);
  if (status == BORE_OK) status = bore_work_begin(&work, &chosen.compute, reason);
  if (status != BORE_OK) return status;

  bore_imu_data data = {.track_count = sensor_count};
  status = gather(&work, *imu, sensors, &data, reason);
  if (status == BORE_OK) status = calibrate(&work, imu, &data, &chosen, results);
  return bore_work_end(&work, status, reason);
}
