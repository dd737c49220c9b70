/// Undoes what a rolling shutter does to the picture of a moving camera. An image's stamp belongs
/// to the row of its principal point. Nothing here allocates.
#ifndef BORESIGHT_SHUTTER_H
#define BORESIGHT_SHUTTER_H

#include <boresight/rig.h>

BORE_BEGIN_API

/// Where the point behind a pixel shows after the camera has moved. Its range may be INFINITY, and
/// then only the turn counts. NaN outside the lens's valid region.
bore_vec2 bore_pixel_after(const bore_camera *camera, bore_vec2 pixel, double range_m,
                           bore_pose after_from_before);

/// One image's exposure. All zeros changes nothing.
typedef struct {
  double line_delay_s;
  bore_vec3 rate_rad_s;  ///< The camera's turning, along its own axes.
} bore_shutter;

/// Moves pixels to where a global shutter would have had them at the stamp. It undoes the turning
/// only, as the effect of a shift depends on the range. The arrays may be one.
void bore_shutter_correct(const bore_camera *camera, bore_shutter shutter, const bore_vec2 *pixels,
                          size_t count, bore_vec2 *corrected);

/// The shutter of a rig's camera for the image with this stamp, from the mean of an IMU's samples
/// while it was read out, through the rig's mounts and clocks. A NULL `imu` is the rig's only one.
/// A stamp that the samples do not cover is BORE_BAD_INPUT.
bore_status bore_rig_shutter(const bore_rig *rig, const char *camera, const char *imu,
                             const bore_imu_samples *samples, int64_t stamp_ns,
                             bore_shutter *shutter, bore_reason *reason);

BORE_END_API

#endif
