#include "survey/motion.h"

#include <string.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "math/pose.h"
#include "math/vec3.h"

// Catmull and Rom's curve between the middle two of four poses, by Barry and Goldman's pyramid.
static bore_pose on_curve(const bore_pose *poses, const int64_t *stamps_ns, int64_t stamp_ns) {
  bore_pose level[4] = {poses[0], poses[1], poses[2], poses[3]};
  static const int spans[6][3] = {{0, 0, 1}, {1, 1, 2}, {2, 2, 3}, {0, 0, 2}, {1, 1, 3}, {0, 1, 2}};
  for (int i = 0; i < 6; i++) {
    const int at = spans[i][0];
    const int64_t from_ns = stamps_ns[spans[i][1]], to_ns = stamps_ns[spans[i][2]];
    const double share = bore_ns_between(from_ns, stamp_ns) / bore_ns_between(from_ns, to_ns);
    level[at] = bore_pose_between(level[at], level[at + 1], share);
  }
  return level[0];
}

bore_trajectory bore_smooth_path(bore_arena *arena, const bore_trajectory *sparse) {
  enum { STEPS = 5 };
  const double longest_step_s = 0.3;
  bore_pose *poses = BORE_NEW(arena, bore_pose, STEPS * sparse->count);
  int64_t *stamps_ns = BORE_NEW(arena, int64_t, STEPS * sparse->count);
  if (arena->exhausted) return (bore_trajectory){0};
  const double usual_s = 1e-9 * (double)bore_usual_interval_ns(sparse->stamps_ns, sparse->count);
  size_t count = 0;
  for (size_t i = 0; i + 3 < sparse->count; i++) {
    const int64_t *four_ns = sparse->stamps_ns + i;
    const double step_s = bore_seconds_between(four_ns[1], four_ns[2]);
    const bool rises = four_ns[0] < four_ns[1] && step_s > 0 && four_ns[2] < four_ns[3];
    if (!rises || bore_seconds_between(four_ns[0], four_ns[3]) > 4.5 * usual_s ||
        step_s > longest_step_s) {
      continue;
    }
    for (int step = 0; step < STEPS; step++, count++) {
      stamps_ns[count] = bore_stamp_after(four_ns[1], step_s * step / STEPS);
      poses[count] = on_curve(sparse->poses + i, four_ns, stamps_ns[count]);
    }
  }
  return (bore_trajectory){poses, stamps_ns, count, bore_usual_gap_ns(stamps_ns, count)};
}

bool bore_path_moves(const bore_trajectory *path) {
  const double still_m = 0.03, still_rad = 0.02;
  for (size_t i = 1; i < path->count; i++) {
    const bore_pose step = bore_pose_compose(bore_pose_inverse(path->poses[0]), path->poses[i]);
    if (!(bore_norm(step.translation) <= still_m &&
          bore_norm(bore_rotation_to_vector(step.rotation)) <= still_rad)) {
      return true;
    }
  }
  return false;
}

void bore_follow_poses(bore_survey *job, const bore_trajectory *poses) {
  bore_pose *copies = BORE_NEW(job->work.arena, bore_pose, poses->count + 1);
  int64_t *stamps_ns = BORE_NEW(job->work.arena, int64_t, poses->count + 1);
  if (!copies || !stamps_ns) return;
  job->measured = *poses;
  job->measured.poses = memcpy(copies, poses->poses, poses->count * sizeof *copies);
  job->measured.stamps_ns = memcpy(stamps_ns, poses->stamps_ns, poses->count * sizeof *stamps_ns);
  job->path = bore_smooth_path(job->work.arena, poses);
}

bool bore_survey_read_imu(bore_survey *job, bore_recorded_sensor *imu, bore_motion_data *data) {
  bore_reason reason;
  bore_survey_announce(job, "reading", imu);
  bore_status status = bore_read_imu(bore_path_of_topic(job, imu).text, data, &reason);
  if (status == BORE_OK) bore_survey_warn(job, bore_storage_warning(data->storage));
  if (status == BORE_OK) status = bore_imu_check(&data->imu, &reason);
  if (bore_survey_accept(job, imu, status, &reason)) return true;
  bore_storage_destroy(data->storage);
  *data = (bore_motion_data){0};
  return false;
}

static bore_imu_calibration_options options_for(const bore_survey *job,
                                                const bore_recorded_sensor *imu) {
  const bore_sensor *known = bore_rig_find(&job->result->rig, imu->name);
  return (bore_imu_calibration_options){.noise = known ? known->imu_noise : (bore_imu_noise){0},
                                        .compute = job->options->compute};
}

static bool has_clock(bore_status status, const bore_imu_calibration *fit) {
  return (status == BORE_OK || status == BORE_UNDERDETERMINED) && fit->measurements > 0;
}

bool bore_fit_first_imu(bore_survey *job, const bore_imu_sensor *sensors, size_t count,
                        bore_imu_calibration *results) {
  if (!job->imu) return false;
  const bore_imu_samples *samples = &job->samples.imu;
  bore_imu_calibration_options options = options_for(job, job->imu);
  options.path = BORE_NEW(job->work.arena, bore_pose, samples->count);
  int64_t *stamps_ns = BORE_NEW(job->work.arena, int64_t, samples->count);
  if (!bore_survey_continues(job)) return false;
  bore_survey_announce(job, "fitting the motion of", job->imu);
  const bore_status status = bore_calibrate_imu(samples, sensors, count, &options, results);
  job->imu->status = BORE_OK;
  bore_survey_accept(job, job->imu, status, &results->reason);
  job->result->imu = *results;
  if (!has_clock(status, results)) return false;

  const int64_t start_ns = bore_stamp_after(
      bore_stamp_after(samples->stamps_ns[0], results->start_s), -results->time_offset_s);
  const double step_s = results->duration_s / (double)(samples->count - 1);
  size_t kept = 0;
  for (size_t i = 0; i < samples->count; i++) {
    if (!bore_is_finite(options.path[i].translation)) continue;
    options.path[kept] = options.path[i];
    stamps_ns[kept++] = bore_stamp_after(start_ns, step_s * (double)i);
  }
  job->measured = (bore_trajectory){0};
  job->path = (bore_trajectory){options.path, stamps_ns, kept, bore_usual_gap_ns(stamps_ns, kept)};
  return true;
}

static void tell_what_was_used(bore_survey *job, const bore_recorded_sensor *imu,
                               const bore_imu_calibration *fit) {
  const double recorded_s = (double)imu->messages / imu->rate_hz, notable_s = 60;
  if (!(recorded_s - fit->duration_s > notable_s)) return;
  bore_reason note = {""};
  bore_reason_append(&note,
                     "of the %.0f s of %s, the fit took the %.0f s that turn most, from %.0f s on",
                     recorded_s, imu->name, fit->duration_s, fit->start_s);
  bore_survey_warn(job, note.text);
}

static void place_imu(bore_survey *job, bore_recorded_sensor *imu,
                      const bore_imu_calibration *fit) {
  if (!has_clock(imu->status, fit)) return;
  tell_what_was_used(job, imu, fit);
  imu->measurements = (size_t)(fit->duration_s * imu->rate_hz);
  imu->time_offset_s = -fit->time_offset_s;
  imu->time_offset_sigma_s = fit->time_offset_sigma_s;
  const bore_tie mount =
      bore_tie_reversed(bore_tie_from(fit->imu_from_sensor, &fit->uncertainty.covariance));
  if (imu->status == BORE_OK) {
    bore_place_on_path(job, imu, mount);
  } else if (bore_has_lone_axis(&fit->uncertainty)) {
    const bore_pose turn = {.rotation = mount.a_from_b.rotation};
    bore_place_in_part(job, imu, mount, bore_transform(&turn, fit->uncertainty.unobservable->axis));
  }
}

void bore_place_first_imu(bore_survey *job) {
  if (job->imu) place_imu(job, job->imu, &job->result->imu);
}

void bore_survey_other_imus(bore_survey *job) {
  BORE_EACH_SENSOR(imu, job, BORE_SENSOR_IMU) {
    bore_motion_data data = {0};
    if (imu == job->imu || job->path.count == 0 || !bore_survey_read_imu(job, imu, &data)) continue;
    const bore_imu_sensor reference = {.trajectory = job->path};
    const bore_imu_calibration_options options = options_for(job, imu);
    bore_imu_calibration fit;
    bore_survey_accept(job, imu, bore_calibrate_imu(&data.imu, &reference, 1, &options, &fit),
                       &fit.reason);
    place_imu(job, imu, &fit);
    bore_storage_destroy(data.storage);
  }
}

bore_status bore_match_path(const bore_survey *job, const bore_trajectory *poses,
                            bore_mount_result *result) {
  bore_mount_options options = bore_mount_defaults();
  options.compute = job->options->compute;
  // Interpolated poses would count as measurements, and make the answer seem surer than it is.
  const bore_mount_poses reference = {.trajectory =
                                          job->measured.count ? job->measured : job->path};
  const bore_mount_poses own = {.trajectory = *poses};
  const bore_status status = bore_calibrate_motion(&reference, &own, &options, result);
  if (status != BORE_UNDERDETERMINED && status != BORE_INCONSISTENT) return status;
  if (status == BORE_UNDERDETERMINED && result->pairs > 0 &&
      bore_has_lone_axis(&result->uncertainty)) {
    const bore_vec3 axis = result->uncertainty.unobservable->axis;
    return bore_fail(
        &result->reason, status,
        "the rig turned only about (%.2f, %.2f, %.2f) in the frame of %s, which leaves the "
        "position along that free; turn it about the other axes too",
        axis.x, axis.y, axis.z, job->reference->name);
  }
  const bore_reason cause = result->reason;
  return bore_fail(&result->reason, status,
                   "with %s as A and it as B, the command calibrate motion says: %s",
                   job->reference->name, cause.text);
}

static void adopt_poses(bore_survey *job, bore_recorded_sensor *sensor,
                        const bore_trajectory *poses) {
  bore_make_reference(job, sensor);
  sensor->measurements = poses->count;
  const bore_imu_sensor moving = {.trajectory = *poses};
  bore_imu_calibration fit;
  if (!bore_fit_first_imu(job, &moving, 1, &fit)) bore_follow_poses(job, poses);
  bore_place_first_imu(job);
}

static void fit_poses(bore_survey *job, bore_recorded_sensor *sensor,
                      const bore_trajectory *poses) {
  bore_mount_result fit;
  const bore_status status = bore_match_path(job, poses, &fit);
  bore_survey_accept(job, sensor, status, &fit.reason);
  if ((status != BORE_OK && status != BORE_UNDERDETERMINED) || fit.pairs == 0) return;
  const bore_tie mount = bore_tie_from(fit.a_from_b, &fit.uncertainty.covariance);
  if (status == BORE_OK) {
    bore_place_on_path(job, sensor, mount);
  } else if (bore_has_lone_axis(&fit.uncertainty)) {
    bore_place_in_part(job, sensor, mount, fit.uncertainty.unobservable->axis);
  } else if (fit.uncertainty.unobservable_count == 0) {
    return;  // Then it is the clock that is in doubt.
  }
  sensor->measurements = fit.pairs;
  sensor->rmse_m = fit.rmse_m;
  if (!(fit.time_offset_sigma_s > 0 && isfinite(fit.time_offset_sigma_s))) return;
  sensor->time_offset_s = fit.time_offset_s;
  sensor->time_offset_sigma_s = fit.time_offset_sigma_s;
}

static void survey_poses(bore_survey *job, bore_recorded_sensor *sensor) {
  bore_motion_data data;
  bore_reason reason;
  bore_survey_announce(job, "fitting the poses of", sensor);
  const bore_status status =
      bore_read_trajectory(bore_path_of_topic(job, sensor).text, NULL, &data, &reason);
  if (!bore_survey_accept(job, sensor, status, &reason)) return;
  bore_survey_warn(job, bore_storage_warning(data.storage));
  if (!bore_path_moves(&data.trajectory)) {
    sensor->status = bore_fail(&sensor->reason, BORE_UNDERDETERMINED,
                               "it stood still; turn the rig briskly about each axis");
  } else if (!job->reference && data.trajectory.stamps_ns) {
    adopt_poses(job, sensor, &data.trajectory);
  } else if (job->path.count > 0 || job->measured.count > 0) {
    fit_poses(job, sensor, &data.trajectory);
  }
  bore_storage_destroy(data.storage);
}

// The topic with the most poses goes first, as it makes the best reference.
void bore_survey_poses(bore_survey *job) {
  bore_recorded_sensor *densest = NULL;
  BORE_EACH_SENSOR(sensor, job, BORE_SENSOR_FRAME) {
    if (!densest || sensor->messages > densest->messages) densest = sensor;
  }
  if (densest) survey_poses(job, densest);
  BORE_EACH_SENSOR(sensor, job, BORE_SENSOR_FRAME) {
    if (sensor != densest) survey_poses(job, sensor);
  }
}
