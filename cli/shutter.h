// The options that say how a camera with a rolling shutter turned.
#ifndef CLI_SHUTTER_H
#define CLI_SHUTTER_H

#include <boresight/io.h>
#include <boresight/shutter.h>

#include "command.h"

typedef struct {
  const char *imu, *rate, *time;  // As given, or NULL.
  bore_motion_data samples;       // Destroy its storage when done.
  bore_vec3 rate_rad_s;
  int64_t stamp_ns;
} cli_turning;

// clang-format off
#define CLI_SHUTTER_OPTIONS(turning)                                                              \
  {"imu", "undo a rolling shutter with these samples of the rig's IMU", "FILE",                   \
   .input = &(turning).imu},                                                                      \
  {"time", "for --imu: the image's stamp, if the input has none", "T", .text = &(turning).time},  \
  {"rate", "in place of --imu: how the camera turned, in rad/s", "X,Y,Z", .text = &(turning).rate}
// clang-format on

static inline bool cli_turning_is_given(const cli_turning *turning) {
  return turning->imu || turning->rate;
}

// Reads what the options name, for these cameras. Warns if one rolls and nothing is given.
bore_status cli_read_turning(cli_call *call, cli_turning *turning,
                             const bore_sensor *const *cameras, size_t count);

// The shutter of one image. `stamp_ns` is NULL if the input has none. Any thread may call it.
bore_status cli_shutter_at(const cli_turning *turning, const bore_rig *rig,
                           const bore_sensor *camera, const int64_t *stamp_ns,
                           bore_shutter *shutter, bore_reason *reason);

// Whether a file is named by a stamp in nanoseconds.
bool cli_stamp_of_name(const char *path, int64_t *stamp_ns);

#endif
