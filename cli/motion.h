// Reading poses and an IMU's samples, for every command that takes them.
#ifndef CLI_MOTION_H
#define CLI_MOTION_H

#include <boresight/io.h>

#include "command.h"

// A row of a table of options: --NAME names the convention of the poses in OPERAND.
// clang-format off
#define CLI_CONVENTION_OPTION(name, operand, place) \
  {name, "how the poses in " operand " are written, such as kuka or wxyz,mm", "WORDS", .text = &(place)}
// clang-format on

// For the description of a command that has such an option.
#define CLI_CONVENTION_HELP                                                           \
  "A convention is words with commas between them: a robot (ur, kuka, fanuc, abb,\n"  \
  "abb-euler, yaskawa), a form (xyzw, wxyz, matrix, rotvec, or the likes of\n"        \
  "euler-ZYX for turning axes and euler-xyz for fixed ones) and units (m, mm, rad,\n" \
  "deg).\n"

// These note in the summary the rows that were missing or out of order. The convention may be NULL.
bore_status cli_read_trajectory(cli_call *call, const char *path, const char *convention,
                                bore_motion_data *data);
bore_status cli_read_motion(cli_call *call, const char *path, const char *convention,
                            bore_motion_data *data);

// Refuses a file of poses, or of a gyro alone.
bore_status cli_read_imu(cli_call *call, const char *path, bore_motion_data *data);

typedef struct {
  char name[BORE_NAME_BYTES];
  bore_imu_noise noise;  // Zeros if the rig has none.
} cli_imu_choice;

// The IMU of this name or, for NULL, the rig's only one. It need not be in the rig yet.
cli_imu_choice cli_choose_imu(const bore_rig *rig, const char *name);

#endif
