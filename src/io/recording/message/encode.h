// Appending messages to a buffer, as little-endian CDR.
#ifndef BORE_IO_RECORDING_MESSAGE_ENCODE_H
#define BORE_IO_RECORDING_MESSAGE_ENCODE_H

#include <boresight/recording.h>

#include "io/recording/bytes.h"

// Whether a header can hold this stamp.
static inline bool bore_stamp_fits_header(int64_t stamp_ns) {
  return stamp_ns >= 0 && stamp_ns / 1000000000 <= INT32_MAX;
}

// Each returns the name of the type that it wrote, and takes only the frame and the stamp from the
// address. What they are given has been checked.

// A NULL acceleration is marked as missing.
const char *bore_encode_imu(bore_buffer *to, bore_address at, bore_vec3 gyro_rad_s,
                            const bore_vec3 *accel_m_s2);
const char *bore_encode_pose(bore_buffer *to, bore_address at, bore_pose pose,
                             const bore_mat6 *covariance);
const char *bore_encode_odometry(bore_buffer *to, bore_address at, const char *child,
                                 bore_pose pose, const bore_vec3 twist[2]);
const char *bore_encode_transform(bore_buffer *to, bore_address at, const char *child,
                                  bore_pose pose);

// Those of every sensor that has a parent.
const char *bore_encode_mounts(bore_buffer *to, int64_t stamp_ns, const bore_rig *rig);

// Of poses that have stamps: every `step`th, and the last.
const char *bore_encode_path(bore_buffer *to, bore_address at, const bore_trajectory *trajectory,
                             size_t step);

const char *bore_encode_image(bore_buffer *to, bore_address at, const bore_image *image);
const char *bore_encode_image_file(bore_buffer *to, bore_address at, const char *format,
                                   bore_bytes file);

// The distortion_model of a lens, or NULL if ROS has none for it.
const char *bore_ros_lens_name(const bore_camera *camera);
const char *bore_encode_camera(bore_buffer *to, bore_address at, const bore_camera *camera);

const char *bore_encode_cloud(bore_buffer *to, bore_address at, const bore_cloud_data *data);

// Appends the text that defines one of these types, and those that it uses.
void bore_append_definition(bore_buffer *to, const char *type);

#endif
