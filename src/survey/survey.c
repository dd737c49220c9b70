#include "survey/survey.h"

#include <boresight/detect.h>
#include <stdio.h>
#include <string.h>

#include "base/status.h"
#include "io/file.h"
#include "math/eigen.h"
#include "math/vec3.h"
#include "survey/motion.h"

bool bore_survey_continues(bore_survey *job) {
  return job->failure == BORE_OK && bore_work_continues(&job->work);
}

bore_recorded_sensor *bore_next_sensor(bore_survey *job, bore_recorded_sensor *last,
                                       bore_sensor_kind kind) {
  const bore_recorded_sensor *end = job->result->sensors + job->result->sensor_count;
  bore_recorded_sensor *next = last ? last + 1 : job->result->sensors;
  while (next < end && next->kind != kind) next++;
  return next < end && bore_survey_continues(job) ? next : NULL;
}

void bore_survey_announce(const bore_survey *job, const char *doing,
                          const bore_recorded_sensor *sensor) {
  if (job->options->on_step) job->options->on_step(job->options->user, doing, sensor->name);
}

bool bore_survey_accept(bore_survey *job, bore_recorded_sensor *sensor, bore_status status,
                        const bore_reason *reason) {
  if (status == BORE_OK) return true;
  if (status == BORE_BAD_INPUT || status == BORE_UNDERDETERMINED || status == BORE_INCONSISTENT) {
    if (sensor->status == BORE_OK)
      sensor->status = bore_fail(&sensor->reason, status, "%s", reason->text);
  } else if (job->failure == BORE_OK) {
    job->failure = bore_fail(&job->result->reason, status, "%s",
                             status == BORE_NO_MEMORY ? "out of memory" : reason->text);
  }
  return false;
}

void bore_survey_warn(bore_survey *job, const char *text) {
  if (!strstr(job->result->warning.text, text)) bore_add_warning(&job->result->warning, "%s", text);
}

bore_topic_path bore_path_of_topic(const bore_survey *job, const bore_recorded_sensor *sensor) {
  bore_topic_path path;
  snprintf(path.text, sizeof path.text, "%s:%s%s", job->file, sensor->topic[0] == '/' ? "" : "/",
           sensor->topic);
  return path;
}

static double worst_sigma(const bore_mat6 *covariance, int first) {
  bore_mat3 block;
  for (int i = 0; i < 3; i++) memcpy(block.m[i], covariance->m[first + i] + first, sizeof *block.m);
  return sqrt(fmax(bore_mat3_eigen(block).values[2], 0));
}

void bore_place_sensor(bore_recorded_sensor *sensor, bore_tie reference_from_sensor) {
  sensor->reference_from_sensor = reference_from_sensor.a_from_b;
  sensor->covariance = reference_from_sensor.covariance;
  sensor->position_sigma_m = worst_sigma(&sensor->covariance, 0);
  sensor->rotation_sigma_rad = worst_sigma(&sensor->covariance, 3);
}

void bore_place_on_path(const bore_survey *job, bore_recorded_sensor *sensor,
                        bore_tie reference_from_sensor) {
  const bore_tie lens = bore_tie_from(bore_pose_identity(), &job->lens_covariance);
  bore_place_sensor(sensor, bore_tie_chained(lens, reference_from_sensor));
}

// Leaves the position along the axis out of a covariance.
static bore_mat6 across(bore_vec3 axis, const bore_mat6 *covariance) {
  double along[6] = {0}, shared[6] = {0}, variance = 0;
  bore_vec3_to(axis, along);
  for (int i = 0; i < 36; i++) shared[i / 6] += covariance->m[i / 6][i % 6] * along[i % 6];
  for (int i = 0; i < 6; i++) variance += along[i] * shared[i];
  bore_mat6 rest = *covariance;
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++)
      rest.m[i][j] += along[i] * along[j] * variance - along[i] * shared[j] - shared[i] * along[j];
  }
  return rest;
}

void bore_place_in_part(const bore_survey *job, bore_recorded_sensor *sensor,
                        bore_tie reference_from_sensor, bore_vec3 free_axis) {
  const bore_tie lens = bore_tie_from(bore_pose_identity(), &job->lens_covariance);
  const bore_tie whole = bore_tie_chained(lens, reference_from_sensor);
  const bore_mat6 covariance = across(free_axis, &whole.covariance);
  const bore_vec3 position_m = whole.a_from_b.translation;
  const bore_vec3 along_m = bore_scale(bore_dot(free_axis, position_m), free_axis);
  sensor->partial_mount = (bore_pose){whole.a_from_b.rotation, bore_subtract(position_m, along_m)};
  sensor->free_axis = free_axis;
  sensor->partial_position_sigma_m = worst_sigma(&covariance, 0);
  sensor->partial_rotation_sigma_rad = worst_sigma(&covariance, 3);
}

void bore_make_reference(bore_survey *job, bore_recorded_sensor *sensor) {
  job->reference = sensor;
  memcpy(job->result->reference, sensor->name, sizeof sensor->name);
  bore_place_sensor(sensor, bore_tie_from(bore_pose_identity(), NULL));
  sensor->time_offset_s = sensor->time_offset_sigma_s = 0;
}

static bore_status copy_rig(const bore_rig *from, bore_rig *to, bore_reason *reason) {
  bore_status status = from ? bore_rig_check(from, reason) : BORE_OK;
  for (size_t i = 0; status == BORE_OK && from && i < from->count; i++) {
    status = bore_rig_add(to, from->sensors[i].name, BORE_SENSOR_FRAME, reason);
    if (status == BORE_OK) to->sensors[i] = from->sensors[i];
  }
  return status;
}

static bore_status calibrate(bore_survey *job) {
  const bore_rig_calibration_options *options = job->options;
  bore_reason *reason = &job->result->reason;
  bore_status status = copy_rig(options->rig, &job->result->rig, reason);
  if (status == BORE_OK && options->board) status = bore_detect_check_board(options->board, reason);
  if (status == BORE_OK) status = bore_recording_open(job->file, &job->recording, reason);
  if (status == BORE_OK) status = bore_find_sensors(job);
  if (status != BORE_OK) return status;
  if (options->on_plan) options->on_plan(options->user, job->result);

  BORE_EACH_SENSOR(sensor, job, BORE_SENSOR_IMU) {
    if (!job->imu && bore_survey_read_imu(job, sensor, &job->samples)) job->imu = sensor;
  }
  bore_survey_cameras(job);
  bore_survey_poses(job);
  bore_survey_lidars(job);
  bore_survey_scenes(job);
  bore_survey_other_imus(job);
  return bore_survey_continues(job) ? bore_conclude_survey(job) : job->failure;
}

bore_status bore_calibrate_rig(const char *recording, const bore_rig_calibration_options *options,
                               bore_rig_calibration *result) {
  const bore_rig_calibration_options chosen =
      options ? *options : (bore_rig_calibration_options){0};
  memset(result, 0, sizeof *result);
  bore_survey job = {.options = &chosen, .file = recording, .result = result};
  bore_compute own = chosen.compute;
  own.workspace = NULL;  // It serves the estimators, one after the other.
  bore_status status = bore_work_begin(&job.work, &own, &result->reason);
  if (status != BORE_OK) return status;
  status = calibrate(&job);
  bore_storage_destroy(job.samples.storage);
  bore_rig_free(&job.published);
  bore_recording_close(job.recording);
  return bore_work_end(&job.work, status, &result->reason);
}

void bore_rig_calibration_release(bore_rig_calibration *result) {
  bore_rig_free(&result->rig);
  for (size_t i = 0; i < result->sensor_count; i++)
    bore_calibrate_cameras_release(&result->sensors[i].lens_fit);
}
