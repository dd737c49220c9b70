// Finding and adding a rig's sensors.
#include "rig/sensors.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"

const char *bore_sensor_kind_name(bore_sensor_kind kind) {
  static const char *const names[] = {"frame", "camera", "imu", "lidar"};
  return (size_t)kind < BORE_COUNT_OF(names) ? names[kind] : NULL;
}

void bore_rig_free(bore_rig *rig) {
  free(rig->sensors);
  *rig = (bore_rig){0};
}

bore_sensor *bore_rig_find(const bore_rig *rig, const char *name) {
  for (size_t i = 0; name && i < rig->count; i++) {
    if (strcmp(rig->sensors[i].name, name) == 0) return &rig->sensors[i];
  }
  return NULL;
}

const bore_sensor *bore_rig_camera_at(const bore_rig *rig, size_t index) {
  for (size_t i = 0; i < rig->count; i++) {
    if (rig->sensors[i].kind == BORE_SENSOR_CAMERA && index-- == 0) return &rig->sensors[i];
  }
  return NULL;
}

static bore_status list_names(const bore_rig *rig, bool only_cameras, bore_reason *reason) {
  enum { MOST_LISTED = 12 };
  size_t count = 0;
  for (size_t i = 0; i < rig->count; i++) {
    if (only_cameras && rig->sensors[i].kind != BORE_SENSOR_CAMERA) continue;
    if (count++ >= MOST_LISTED) continue;
    bore_reason_append(reason, "%s%s", count > 1 ? ", " : " ", rig->sensors[i].name);
  }
  if (count == 0) bore_reason_append(reason, " nothing");
  if (count > MOST_LISTED) bore_reason_append(reason, " and %zu more", count - MOST_LISTED);
  return BORE_BAD_INPUT;
}

bore_status bore_rig_expect(const bore_rig *rig, const char *name, bore_sensor **sensor,
                            bore_reason *reason) {
  *sensor = bore_rig_find(rig, name);
  if (*sensor) return BORE_OK;
  bore_fail(reason, BORE_BAD_INPUT, "nothing is named '%s'; the rig has", name ? name : "");
  return list_names(rig, false, reason);
}

bore_status bore_rig_camera(const bore_rig *rig, const char *name, const bore_sensor **camera,
                            bore_reason *reason) {
  if (!bore_rig_camera_at(rig, 0)) {
    bore_fail(reason, BORE_BAD_INPUT, "there is no camera; give a calibrated one. There is only");
    return list_names(rig, false, reason);
  }
  if (!name && bore_rig_camera_at(rig, 1)) {
    bore_fail(reason, BORE_BAD_INPUT, "there are several cameras; name one of");
    return list_names(rig, true, reason);
  }
  *camera = name ? bore_rig_find(rig, name) : bore_rig_camera_at(rig, 0);
  if (*camera && (*camera)->kind == BORE_SENSOR_CAMERA) return BORE_OK;
  bore_fail(reason, BORE_BAD_INPUT, "no camera is named '%s'; name one of", name);
  return list_names(rig, true, reason);
}

bore_status bore_check_sensor_name(const char *name, bore_reason *reason) {
  const size_t length = name ? strnlen(name, BORE_NAME_BYTES) : 0;
  bool is_sound = length > 0 && length < BORE_NAME_BYTES;
  for (size_t i = 0; i < length; i++) is_sound &= (unsigned char)name[i] >= ' ';
  if (is_sound) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "a sensor's name takes 1 to %d bytes and no control characters; rename it",
                   BORE_NAME_BYTES - 1);
}

bore_status bore_check_covariance(const double *values, size_t size, const char *name,
                                  bore_reason *reason) {
  for (size_t i = 0; i < size; i++) {
    for (size_t j = 0; j < size; j++) {
      const double value = values[i * size + j];
      if (isfinite(value) && (i != j || value >= 0)) continue;
      return bore_fail(reason, BORE_BAD_INPUT,
                       "a covariance of %s has %g in row %zu, column %zu; correct it or leave it "
                       "out",
                       name, value, i + 1, j + 1);
    }
  }
  return BORE_OK;
}

static bore_status check_lens(const bore_camera *camera,
                              const bore_intrinsics_covariance *covariance, bore_reason *reason) {
  const bore_status status = bore_camera_check(camera, reason);
  if (status != BORE_OK) return status;
  return bore_check_covariance((const double *)covariance->m, BORE_MAX_INTRINSICS, "the lens",
                               reason);
}

bore_status bore_check_sensor(const bore_rig *rig, const bore_sensor *sensor, bore_reason *reason) {
  const bore_status status = bore_check_sensor_name(sensor->name, reason);
  if (status != BORE_OK) return status;
  if (bore_rig_find(rig, sensor->name) != sensor) {
    return bore_fail(reason, BORE_BAD_INPUT, "two sensors have this name; rename one");
  }
  const bore_imu_noise *noise = &sensor->imu_noise;
  const double sizes[] = {sensor->rate_hz,
                          sensor->line_delay_sigma_s,
                          fabs(sensor->line_delay_s),
                          noise->gyroscope_noise_density,
                          noise->gyroscope_random_walk,
                          noise->accelerometer_noise_density,
                          noise->accelerometer_random_walk,
                          sensor->imu_matrix_sigma};
  for (size_t i = 0; i < BORE_COUNT_OF(sizes); i++) {
    if (isfinite(sizes[i]) && sizes[i] >= 0) continue;
    return bore_fail(reason, BORE_BAD_INPUT, "a rate, a delay or a noise figure is %g; correct it",
                     sizes[i]);
  }
  if (!bore_sensor_kind_name(sensor->kind)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the kind is not a bore_sensor_kind; give one");
  }
  if (sensor->kind != BORE_SENSOR_CAMERA) return BORE_OK;
  return check_lens(&sensor->camera, &sensor->intrinsics_covariance, reason);
}

static bore_status append(bore_rig *rig, const char *name, bore_reason *reason) {
  const bore_status status = bore_check_sensor_name(name, reason);
  if (status != BORE_OK) return status;
  if (rig->count >= BORE_MAX_SENSORS) {
    return bore_fail(reason, BORE_BAD_INPUT, "a rig holds up to %d sensors; split it",
                     BORE_MAX_SENSORS);
  }
  bore_sensor sensor = {.parent_from_sensor = bore_pose_identity()};
  snprintf(sensor.name, sizeof sensor.name, "%s", name);
  bore_sensor *grown = realloc(rig->sensors, (rig->count + 1) * sizeof *grown);
  if (!grown) return bore_fail(reason, BORE_NO_MEMORY, "there is no memory for another sensor");
  grown[rig->count++] = sensor;
  rig->sensors = grown;
  return BORE_OK;
}

static bore_status find_or_add(bore_rig *rig, const char *name, bore_sensor_kind kind,
                               bore_sensor **sensor, bore_reason *reason) {
  *sensor = bore_rig_find(rig, name);
  if (!*sensor) {
    const bore_status status = append(rig, name, reason);
    if (status != BORE_OK) return status;
    *sensor = &rig->sensors[rig->count - 1];
  }
  if ((*sensor)->kind == BORE_SENSOR_FRAME) (*sensor)->kind = kind;
  if (kind == BORE_SENSOR_FRAME || kind == (*sensor)->kind) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT, "the rig's %s is of the kind %s, not %s; rename one",
                   (*sensor)->name, bore_sensor_kind_name((*sensor)->kind),
                   bore_sensor_kind_name(kind));
}

bore_status bore_rig_add(bore_rig *rig, const char *name, bore_sensor_kind kind,
                         bore_reason *reason) {
  if (!bore_sensor_kind_name(kind) || kind == BORE_SENSOR_CAMERA) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the kind must be frame, imu or lidar; a camera is added with its lens");
  }
  bore_sensor *sensor;
  return find_or_add(rig, name, kind, &sensor, reason);
}

bore_status bore_rig_set_camera(bore_rig *rig, const char *name, const bore_camera *camera,
                                const bore_intrinsics_covariance *covariance, bore_reason *reason) {
  // Copies, since the arguments may lie in the rig, which moves as it grows.
  bore_camera prepared = *camera;
  const bore_intrinsics_covariance spread =
      covariance ? *covariance : (bore_intrinsics_covariance){0};
  bore_status status = bore_camera_prepare(&prepared, reason);
  if (status == BORE_OK) status = check_lens(&prepared, &spread, reason);
  bore_sensor *sensor;
  if (status == BORE_OK) status = find_or_add(rig, name, BORE_SENSOR_CAMERA, &sensor, reason);
  if (status != BORE_OK) return status;
  sensor->camera = prepared;
  sensor->intrinsics_covariance = spread;
  return BORE_OK;
}
