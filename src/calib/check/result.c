// The monitor's verdict, in words, and the rig that it proposes.
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "calib/check/monitor.h"
#include "math/mat3.h"
#include "rig/sensors.h"

const char *bore_aspect_name(bore_aspect aspect) {
  static const char *const names[] = {"rotation", "position", "clock", "focal"};
  return (size_t)aspect < BORE_COUNT_OF(names) ? names[aspect] : NULL;
}

const char *bore_finding_state_name(bore_finding_state state) {
  static const char *const names[] = {"untested", "holds", "suspect", "drifted"};
  return (size_t)state < BORE_COUNT_OF(names) ? names[state] : NULL;
}

static bool is_silent(const bore_monitor *monitor, size_t sensor) {
  bool silent = false;
  for (int kind = 0; kind <= BORE_SAMPLE_SCAN; kind++)
    silent |= bore_stream_is_silent(&monitor->feeds[sensor].streams[kind], monitor->now_s);
  for (const bore_sensor_pair *pair = monitor->pairs; pair; pair = pair->next) {
    if (pair->a == sensor || pair->b == sensor)
      silent |= bore_stream_is_silent(pair->pictures, monitor->now_s);
  }
  return silent;
}

// Appends a list such as "the clock of imu or the clock of cam0". False if it is empty.
static bool list_findings(bore_check_result *result, bore_finding_state state, const char *start,
                          const char *joint) {
  const char *before = start;
  for (size_t s = 0; s < result->sensor_count; s++) {
    for (bore_aspect aspect = 0; aspect < BORE_ASPECTS; aspect++) {
      if (result->sensors[s].findings[aspect].state != state) continue;
      bore_reason_append(&result->reason, "%sthe %s%s of %s", before, bore_aspect_name(aspect),
                         aspect == BORE_ASPECT_FOCAL ? " length" : "", result->sensors[s].name);
      before = joint;
    }
  }
  return before != start;
}

// Whether a change is beyond what the first order can correct.
static bool has_misfit(const bore_monitor *monitor) {
  static const double largest[BORE_ASPECTS] = {5 * M_PI / 180, 0.2, 0.04, 0.1};
  for (size_t s = 0; s < monitor->rig.count; s++) {
    for (int k = 0; k < BORE_ASPECTS; k++) {
      const bore_finding *finding = &monitor->checks[s].findings[k];
      if (finding->state >= BORE_SUSPECT && (finding->fault == 0 || finding->size > largest[k]))
        return true;
    }
  }
  return false;
}

static void explain_alarm(const bore_monitor *monitor, bore_check_result *result) {
  bore_reason *reason = &result->reason;
  bore_reason_append(reason, "the rig did not hold at %.1f s", result->first_alarm_s);
  const bool has_drifted = list_findings(result, BORE_DRIFTED, "; what has drifted is ", " and ");
  const bool has_suspects =
      list_findings(result, BORE_SUSPECT, "; the data cannot tell whether it is ", " or ");
  if (has_misfit(monitor)) {
    bore_reason_append(reason,
                       "; no small change fits, so check that most matches are right, that "
                       "poses are world_from_sensor and rates in rad/s, or calibrate again");
  } else if (has_drifted || has_suspects) {
    bore_reason_append(reason, "; take the corrected rig, or calibrate again");
  } else {
    bore_reason_append(reason, ", but does again; look for a loose mount or an unsteady clock");
  }
}

static bool list_untested(bore_check_result *result) {
  size_t count = 0;
  for (size_t s = 0; s < result->sensor_count; s++) {
    bool is_tested = false;
    for (int k = 0; k < BORE_ASPECTS; k++)
      is_tested |= result->sensors[s].findings[k].state != BORE_UNTESTED;
    if (is_tested) continue;
    bore_reason_append(&result->reason, "%s%s", count++ ? ", " : "nothing is tested of ",
                       result->sensors[s].name);
  }
  if (result->sensor_count == 0) bore_reason_append(&result->reason, "no sensor gave data");
  if (count == 0 && result->sensor_count > 0) return false;
  bore_reason_append(&result->reason,
                     "; it takes 5 s or more of poses and a gyro that turn, of matches between two "
                     "cameras, or of overlapping scans from two LiDARs at rest");
  return true;
}

bore_status bore_monitor_result(const bore_monitor *monitor, bore_check_result *result) {
  result->sensor_count = 0;
  result->duration_s = monitor->now_s;
  result->first_alarm_s = monitor->first_alarm_s;
  result->reason = (bore_reason){0};
  for (size_t s = 0; s < monitor->rig.count; s++) {
    bore_sensor_check check = monitor->checks[s];
    if (check.kind == BORE_SENSOR_FRAME && check.samples == 0) continue;
    check.dropouts += is_silent(monitor, s);
    result->sensors[result->sensor_count++] = check;
  }
  if (isnan(result->first_alarm_s)) return list_untested(result) ? BORE_UNDERDETERMINED : BORE_OK;
  explain_alarm(monitor, result);
  return BORE_INCONSISTENT;
}

// Adds a finding's covariance, which is along the sensor's axes, to a mount's. One that was not
// measured stays so.
static void widen_mount(bore_sensor *mounted, bore_mat3 parent_from_axes, bore_aspect aspect,
                        bore_mat3 covariance) {
  if (mounted->mount_covariance.m[0][0] == 0) return;
  const bore_mat3 turned = bore_mat3_multiply(bore_mat3_multiply(parent_from_axes, covariance),
                                              bore_mat3_transpose(parent_from_axes));
  const int first = aspect == BORE_ASPECT_ROTATION ? 3 : 0;
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++)
      mounted->mount_covariance.m[first + i][first + j] += (turned.m[i][j] + turned.m[j][i]) / 2;
  }
}

// Moves one sensor alone: what hangs from it stays where it was.
static void move_mount(bore_rig *rig, bore_sensor *moved, bore_aspect aspect,
                       const bore_finding *finding) {
  bore_pose old_from_new = bore_pose_identity();
  if (aspect == BORE_ASPECT_POSITION) old_from_new.translation = finding->change;
  if (aspect == BORE_ASPECT_ROTATION)
    old_from_new.rotation = bore_rotation_from_vector(finding->change);
  if (moved->parent[0]) {
    moved->parent_from_sensor = bore_pose_compose(moved->parent_from_sensor, old_from_new);
    widen_mount(moved, moved->parent_from_sensor.rotation, aspect, finding->covariance);
  }
  for (bore_sensor *child = rig->sensors; child < rig->sensors + rig->count; child++) {
    if (strcmp(child->parent, moved->name) != 0) continue;
    child->parent_from_sensor =
        bore_pose_compose(bore_pose_inverse(old_from_new), child->parent_from_sensor);
    widen_mount(child, bore_mat3_identity(), aspect, finding->covariance);
  }
}

static void move_clock(bore_rig *rig, const bore_sensor *moved, const bore_finding *finding) {
  for (bore_sensor *sensor = rig->sensors; sensor < rig->sensors + rig->count; sensor++) {
    if (sensor == moved ? !sensor->clock[0] : strcmp(sensor->clock, moved->name) != 0) continue;
    sensor->time_offset_s += sensor == moved ? finding->change.x : -finding->change.x;
    sensor->time_offset_sigma_s =
        hypot(sensor->time_offset_sigma_s, sqrt(finding->covariance.m[0][0]));
  }
}

static bore_status refocus(bore_sensor *sensor, const bore_finding *finding, bore_reason *reason) {
  const double focal_px[2] = {sensor->camera.fx, sensor->camera.fy};
  sensor->camera.fx *= 1 + finding->change.x;
  sensor->camera.fy *= 1 + finding->change.x;
  bore_intrinsics_covariance *covariance = &sensor->intrinsics_covariance;
  for (int i = 0; i < 2 && covariance->m[0][0] > 0; i++) {
    for (int j = 0; j < 2; j++)
      covariance->m[i][j] += focal_px[i] * focal_px[j] * finding->covariance.m[0][0];
  }
  return bore_camera_prepare(&sensor->camera, reason);
}

// In a rig of only two sensors it makes no odds which is moved, so the second is. Otherwise NULL.
static const char *scapegoat(const bore_monitor *monitor) {
  if (monitor->rig.count != 2 || !monitor->pairs) return NULL;
  const bore_sensor_check *a = monitor->checks + monitor->pairs->a;
  const bore_sensor_check *b = monitor->checks + monitor->pairs->b;
  const bool is_focal = a->findings[BORE_ASPECT_FOCAL].state == BORE_SUSPECT ||
                        b->findings[BORE_ASPECT_FOCAL].state == BORE_SUSPECT;
  return is_focal ? NULL : b->name;
}

// Whether the blamed sensor has exactly one of the suspects of each fault.
static bool is_settled(const bore_monitor *monitor, const bore_sensor *blamed) {
  for (size_t s = 0; s < monitor->rig.count; s++) {
    for (int k = 0; k < BORE_ASPECTS; k++) {
      const bore_finding *suspect = &monitor->checks[s].findings[k];
      if (suspect->state != BORE_SUSPECT) continue;
      if (!blamed) return false;
      const bore_finding *own = monitor->checks[blamed - monitor->rig.sensors].findings;
      size_t count = 0;
      for (int i = 0; i < BORE_ASPECTS; i++)
        count += own[i].state == BORE_SUSPECT && own[i].fault == suspect->fault;
      if (count != 1) return false;
    }
  }
  return true;
}

// Clocks that were taken as one get a link, to hold a correction.
static bore_status join_clocks(const bore_monitor *monitor, size_t sensor, bore_rig *rig,
                               bore_reason *reason) {
  for (const bore_sensor_pair *pair = monitor->pairs; pair; pair = pair->next) {
    const char *a = monitor->checks[pair->a].name, *b = monitor->checks[pair->b].name;
    double offset_s;
    if (pair->kind != BORE_SAMPLE_POSE || (pair->a != sensor && pair->b != sensor) ||
        bore_rig_time_offset(rig, a, b, &offset_s, NULL, NULL) == BORE_OK) {
      continue;
    }
    const bore_status status = bore_rig_set_time_offset(rig, a, b, 0, 0, reason);
    if (status != BORE_OK) return status;
  }
  return BORE_OK;
}

static bore_status apply_findings(const bore_monitor *monitor, const bore_sensor *blamed,
                                  bore_rig *rig, bore_reason *reason) {
  bore_status status = BORE_OK;
  for (size_t s = 0; status == BORE_OK && s < rig->count; s++) {
    const bore_finding_state least =
        monitor->rig.sensors + s == blamed ? BORE_SUSPECT : BORE_DRIFTED;
    for (bore_aspect aspect = 0; status == BORE_OK && aspect < BORE_ASPECTS; aspect++) {
      const bore_finding *finding = &monitor->checks[s].findings[aspect];
      if (finding->state < least) continue;
      if (aspect == BORE_ASPECT_FOCAL) {
        status = refocus(rig->sensors + s, finding, reason);
      } else if (aspect == BORE_ASPECT_CLOCK) {
        status = join_clocks(monitor, s, rig, reason);
        move_clock(rig, rig->sensors + s, finding);
      } else {
        move_mount(rig, rig->sensors + s, aspect, finding);
      }
    }
  }
  return status;
}

bore_status bore_monitor_correct(const bore_monitor *monitor, const char *blamed, bore_rig *rig,
                                 bore_reason *reason) {
  *rig = (bore_rig){0};
  bore_sensor *culprit = NULL;
  if (!blamed) blamed = scapegoat(monitor);
  bore_status status = blamed ? bore_rig_expect(&monitor->rig, blamed, &culprit, reason) : BORE_OK;
  if (status != BORE_OK) return status;
  if (has_misfit(monitor)) {
    return bore_fail(reason, BORE_INCONSISTENT, "no small change fits; calibrate again");
  }
  if (!is_settled(monitor, culprit)) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the data cannot tell which suspect has changed; name the sensor to blame, or "
                     "compare the suspects with a third");
  }
  for (size_t s = 0; status == BORE_OK && s < monitor->rig.count; s++) {
    status = bore_rig_add(rig, monitor->rig.sensors[s].name, BORE_SENSOR_FRAME, reason);
    if (status == BORE_OK) rig->sensors[s] = monitor->rig.sensors[s];
  }
  if (status == BORE_OK) status = apply_findings(monitor, culprit, rig, reason);
  if (status != BORE_OK) bore_rig_free(rig);
  return status;
}
