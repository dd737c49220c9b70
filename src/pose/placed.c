#include "pose/placed.h"

#include <math.h>
#include <stdio.h>

#include "base/status.h"

size_t bore_rig_camera_count(const bore_rig *rig) {
  size_t count = 0;
  for (size_t i = 0; i < rig->count; i++) count += rig->sensors[i].kind == BORE_SENSOR_CAMERA;
  return count;
}

bore_status bore_place_cameras(const bore_rig *rig, bore_placed_camera *cameras,
                               bore_reason *reason) {
  const size_t count = bore_rig_camera_count(rig);
  if (count < 2 || count > BORE_MAX_SENSORS) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "this needs a rig of 2 to %d cameras, but it has %zu; calibrate the cameras "
                     "together",
                     BORE_MAX_SENSORS, count);
  }
  for (size_t c = 0; c < count; c++) {
    bore_placed_camera *camera = &cameras[c];
    bore_pose first_from_camera;
    camera->sensor = bore_rig_camera_at(rig, c);
    bore_status status = bore_camera_check(&camera->sensor->camera, reason);
    if (status != BORE_OK) return status;
    status = bore_rig_transform(rig, cameras->sensor->name, camera->sensor->name,
                                &first_from_camera, &camera->mount_covariance, reason);
    if (status != BORE_OK) return status;
    camera->camera_from_first = bore_pose_inverse(first_from_camera);
  }
  return BORE_OK;
}

bore_status bore_take_cameras(bore_work *work, const bore_rig *rig, bore_sensor_verdicts *verdicts,
                              const bore_placed_camera **cameras, bore_reason *reason) {
  const size_t count = bore_rig_camera_count(rig);
  bore_placed_camera *placed = BORE_NEW(work->arena, bore_placed_camera, count + 1);
  const bore_status status = placed ? bore_place_cameras(rig, placed, reason) : BORE_NO_MEMORY;
  if (status != BORE_OK) return status;
  for (size_t c = 0; c < count; c++) {
    verdicts->each[c] = (bore_sensor_verdict){0};
    snprintf(verdicts->each[c].name, BORE_NAME_BYTES, "%s", placed[c].sensor->name);
  }
  verdicts->count = count;
  *cameras = placed;
  return BORE_OK;
}

static double centre_variance_px2(const bore_sensor *sensor) {
  return (sensor->intrinsics_covariance.m[2][2] + sensor->intrinsics_covariance.m[3][3]) / 2;
}

// A joint calibration trades a camera's turn against the lenses' centres, and the rig keeps no
// correlations. So only what those centres cannot cancel counts.
double bore_stated_miss_px(const bore_placed_camera *cameras, size_t count) {
  double most_px = 0;
  for (const bore_placed_camera *camera = cameras; camera < cameras + count; camera++) {
    const double(*mount)[6] = camera->mount_covariance.m;
    const double turn_rad = sqrt((mount[3][3] + mount[4][4] + mount[5][5]) / 3);
    const double centres_px2 =
        centre_variance_px2(camera->sensor) + centre_variance_px2(cameras->sensor);
    most_px = fmax(most_px, turn_rad * camera->sensor->camera.fx - sqrt(centres_px2));
  }
  return most_px;
}
