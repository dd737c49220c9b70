// What each sensor still lacks, and the rig of all that was found.
#include <string.h>

#include "base/status.h"
#include "survey/survey.h"

// A mount that is less sure than this is no better than one measured with a ruler.
static const double USELESS_M = 0.05, USELESS_RAD = 0.03;

static void explain(const bore_survey *job, bore_recorded_sensor *sensor) {
  const char *text;
  if (sensor->kind == BORE_SENSOR_CAMERA && !job->options->board) {
    text = bore_has_mount(sensor)
               ? "it stood still; wave the rig before a board, and give that as --board"
               : "no board was named; wave the rig before one, and give it as --board";
  } else if (!job->reference) {
    text = "no sensor knows the rig's motion; record a camera before a board, poses or a LiDAR";
  } else if (job->path.count == 0) {
    text = "the reference's motion is not known; keep the board in sight, at 10 images a second";
  } else {
    text = "the motion does not fix it; turn the rig briskly about each axis, for half a minute";
  }
  sensor->status = bore_fail(&sensor->reason, BORE_UNDERDETERMINED, "%s", text);
}

static void set_mount_aside(bore_recorded_sensor *sensor) {
  sensor->partial_mount = sensor->reference_from_sensor;
  sensor->partial_position_sigma_m = sensor->position_sigma_m;
  sensor->partial_rotation_sigma_rad = sensor->rotation_sigma_rad;
  sensor->reference_from_sensor = bore_unknown_pose();
  sensor->position_sigma_m = sensor->rotation_sigma_rad = NAN;
  sensor->status = bore_fail(&sensor->reason, BORE_UNDERDETERMINED,
                             "the mount is less sure than a ruler would make it, so it is not "
                             "written; turn the rig briskly about each axis, near what it sees");
}

static void judge_sensor(const bore_survey *job, bore_recorded_sensor *sensor) {
  static const char *const lacks[] = {
      "",     "mount",          "clock",          "mount and clock",
      "lens", "lens and mount", "lens and clock", "lens, mount and clock"};
  if (sensor->position_sigma_m > USELESS_M || sensor->rotation_sigma_rad > USELESS_RAD)
    set_mount_aside(sensor);
  const bool is_alone = job->result->sensor_count == 1 && sensor->kind == BORE_SENSOR_CAMERA;
  const size_t bits = (!is_alone && !bore_has_mount(sensor) ? 1U : 0) |
                      (!is_alone && !bore_has_clock(sensor) ? 2U : 0) |
                      (sensor->kind == BORE_SENSOR_CAMERA && !sensor->has_lens ? 4U : 0);
  sensor->undetermined = lacks[bits];
  if (bits == 0) sensor->status = bore_fail(&sensor->reason, BORE_OK, "%s", "");
  if (bits != 0 && sensor->status == BORE_OK) explain(job, sensor);
}

static const bore_recorded_sensor *sensor_named(const bore_rig_calibration *result,
                                                const char *name) {
  for (size_t i = 0; i < result->sensor_count; i++) {
    if (strcmp(result->sensors[i].name, name) == 0) return result->sensors + i;
  }
  return NULL;
}

// An old link between two sensors that are both placed anew would push out one of the new ones.
static void cut_stale_links(bore_rig_calibration *result) {
  for (size_t i = 0; i < result->rig.count; i++) {
    bore_sensor *old = result->rig.sensors + i;
    const bore_recorded_sensor *own = sensor_named(result, old->name);
    const bore_recorded_sensor *parent = sensor_named(result, old->parent);
    const bore_recorded_sensor *clock = sensor_named(result, old->clock);
    if (own && parent && bore_has_mount(own) && bore_has_mount(parent)) {
      old->parent[0] = '\0';
      old->parent_from_sensor = bore_pose_identity();
      old->mount_covariance = (bore_mat6){0};
    }
    if (own && clock && bore_has_clock(own) && bore_has_clock(clock)) {
      old->clock[0] = '\0';
      old->time_offset_s = old->time_offset_sigma_s = 0;
    }
  }
}

static bore_status store_sensor(bore_rig_calibration *result, const bore_recorded_sensor *sensor) {
  bore_rig *rig = &result->rig;
  const bool is_camera = sensor->kind == BORE_SENSOR_CAMERA;
  if (is_camera ? !sensor->has_lens : !bore_has_mount(sensor) && !bore_has_clock(sensor))
    return BORE_OK;
  const bore_sensor *old = bore_rig_find(rig, sensor->name);
  result->determined += is_camera && !(old && old->kind == BORE_SENSOR_CAMERA);
  const bore_status status =
      is_camera ? bore_rig_set_camera(rig, sensor->name, &sensor->camera,
                                      &sensor->intrinsics_covariance, &result->reason)
                : bore_rig_add(rig, sensor->name, sensor->kind, &result->reason);
  if (status != BORE_OK) return status;
  bore_sensor *stored = bore_rig_find(rig, sensor->name);
  memcpy(stored->topic, sensor->topic, sizeof stored->topic);
  if (stored->rate_hz == 0 && isfinite(sensor->rate_hz)) stored->rate_hz = round(sensor->rate_hz);
  if (sensor->line_delay_sigma_s > 0) {
    stored->line_delay_s = sensor->line_delay_s;
    stored->line_delay_sigma_s = sensor->line_delay_sigma_s;
  }
  return BORE_OK;
}

// The reference hangs from the first IMU, as is the custom, and all else from the reference.
static bore_status link_sensor(bore_survey *job, const bore_recorded_sensor *sensor) {
  bore_rig_calibration *result = job->result;
  const bool is_root = sensor == job->imu;
  const char *a = is_root ? sensor->name : result->reference;
  const char *b = is_root ? result->reference : sensor->name;
  bore_tie mount = bore_tie_from(sensor->reference_from_sensor, &sensor->covariance);
  if (is_root) mount = bore_tie_reversed(mount);
  bore_status status = BORE_OK;
  if (bore_has_mount(sensor)) {
    result->determined++;
    status =
        bore_rig_set_mount(&result->rig, a, b, mount.a_from_b, &mount.covariance, &result->reason);
  }
  if (status != BORE_OK || !bore_has_clock(sensor)) return status;
  result->determined++;
  return bore_rig_set_time_offset(&result->rig, a, b,
                                  is_root ? -sensor->time_offset_s : sensor->time_offset_s,
                                  sensor->time_offset_sigma_s, &result->reason);
}

// Lists all that lacks, and gives the gravest cause.
static bore_status verdict(bore_rig_calibration *result) {
  const bore_recorded_sensor *worst = NULL;
  for (size_t i = 0; i < result->sensor_count; i++) {
    const bore_recorded_sensor *sensor = result->sensors + i;
    if (sensor->status == BORE_OK) continue;
    bore_reason_append(&result->reason, "%s%s's %s",
                       worst ? "; " : "not determined: ", sensor->name, sensor->undetermined);
    if (!worst || (worst->status == BORE_UNDERDETERMINED && sensor->status != worst->status))
      worst = sensor;
  }
  if (!worst) return BORE_OK;
  bore_reason_append(&result->reason, ". For %s, %s", worst->name, worst->reason.text);
  return worst->status == BORE_UNDERDETERMINED ? BORE_UNDERDETERMINED : BORE_INCONSISTENT;
}

bore_status bore_conclude_survey(bore_survey *job) {
  bore_rig_calibration *result = job->result;
  const bore_recorded_sensor *end = result->sensors + result->sensor_count;
  for (size_t i = 0; i < result->sensor_count; i++) judge_sensor(job, result->sensors + i);
  cut_stale_links(result);
  bore_status status = BORE_OK;
  for (const bore_recorded_sensor *own = result->sensors; status == BORE_OK && own < end; own++)
    status = store_sensor(result, own);
  if (status == BORE_OK && job->imu) status = link_sensor(job, job->imu);
  for (const bore_recorded_sensor *own = result->sensors; status == BORE_OK && own < end; own++) {
    if (own != job->imu && own != job->reference) status = link_sensor(job, own);
  }
  if (status != BORE_OK) return status;
  if (result->sensor_count > 1 || result->sensors->kind == BORE_SENSOR_CAMERA)
    return verdict(result);
  return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                   "%s is the only sensor; record the others with it", result->sensors->name);
}
