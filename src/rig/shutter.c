#include <boresight/shutter.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "frames/stamps.h"
#include "math/pose.h"

bore_vec2 bore_pixel_after(const bore_camera *camera, bore_vec2 pixel, double range_m,
                           bore_pose after_from_before) {
  bore_vec3 ray;
  if (!bore_camera_unproject(camera, pixel, &ray)) return (bore_vec2){NAN, NAN};
  after_from_before.translation = bore_scale(1 / range_m, after_from_before.translation);
  bore_camera_project(camera, bore_transform(&after_from_before, ray), &pixel, NULL);
  return pixel;
}

void bore_shutter_correct(const bore_camera *camera, bore_shutter shutter, const bore_vec2 *pixels,
                          size_t count, bore_vec2 *corrected) {
  for (size_t i = 0; i < count; i++) {
    const double late_s = (pixels[i].y - camera->cy) * shutter.line_delay_s;
    const bore_pose stamp_from_row = {
        .rotation = bore_rotation_from_vector(bore_scale(late_s, shutter.rate_rad_s))};
    corrected[i] =
        late_s == 0 ? pixels[i] : bore_pixel_after(camera, pixels[i], INFINITY, stamp_from_row);
  }
}

static bore_status only_imu(const bore_rig *rig, const char **name, bore_reason *reason) {
  size_t count = 0;
  for (size_t i = 0; i < rig->count; i++) {
    if (rig->sensors[i].kind != BORE_SENSOR_IMU) continue;
    *name = rig->sensors[i].name;
    count++;
  }
  if (count == 1) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT, "the rig has %zu IMUs; %s", count,
                   count ? "name the one that gave the samples" : "add one with calibrate imu");
}

// NaN where the samples do not reach.
static bore_vec3 rate_at(const bore_imu_samples *samples, int64_t stamp_ns, int64_t max_gap_ns) {
  const int64_t *stamps_ns = samples->stamps_ns;
  const size_t next = bore_stamps_up_to(stamps_ns, samples->count, stamp_ns);
  const double step_ns =
      next > 0 && next < samples->count ? bore_ns_between(stamps_ns[next - 1], stamps_ns[next]) : 0;
  if (step_ns <= 0 || step_ns > (double)max_gap_ns) return (bore_vec3){NAN, NAN, NAN};
  const double share = bore_ns_between(stamps_ns[next - 1], stamp_ns) / step_ns;
  return bore_add(bore_scale(1 - share, samples->gyro_rad_s[next - 1]),
                  bore_scale(share, samples->gyro_rad_s[next]));
}

bore_status bore_rig_shutter(const bore_rig *rig, const char *camera, const char *imu,
                             const bore_imu_samples *samples, int64_t stamp_ns,
                             bore_shutter *shutter, bore_reason *reason) {
  enum { STEPS = 8 };
  const bore_sensor *sensor = NULL;
  bore_pose camera_from_imu = bore_pose_identity();
  double offset_s = 0;
  bore_status status = bore_rig_camera(rig, camera, &sensor, reason);
  if (status == BORE_OK && !imu) status = only_imu(rig, &imu, reason);
  if (status == BORE_OK)
    status = bore_rig_transform(rig, sensor->name, imu, &camera_from_imu, NULL, reason);
  if (status == BORE_OK)
    status = bore_rig_time_offset(rig, imu, sensor->name, &offset_s, NULL, reason);
  if (status != BORE_OK) return status;

  const int64_t middle_ns = bore_stamp_after(stamp_ns, offset_s);
  const int64_t max_gap_ns = bore_usual_gap_ns(samples->stamps_ns, samples->count);
  const double readout_s = 2 * sensor->camera.cy * sensor->line_delay_s;
  bore_vec3 mean = {0};
  for (int step = 0; step < STEPS; step++) {
    const int64_t at_ns = bore_stamp_after(middle_ns, readout_s * ((step + 0.5) / STEPS - 0.5));
    mean = bore_add(mean, bore_scale(1.0 / STEPS, rate_at(samples, at_ns, max_gap_ns)));
  }
  *shutter = (bore_shutter){sensor->line_delay_s, bore_mat3_apply(camera_from_imu.rotation, mean)};
  if (bore_is_finite(mean)) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the IMU has no samples around %.3f s by the camera's clock; check the image's "
                   "stamp, and that both come from one recording",
                   1e-9 * (double)stamp_ns);
}
