// The one table of commands, in the order of the help.
#include "command.h"

// clang-format off
#define COMMANDS(X) \
  X(register) \
  X(align) \
  X(pose) \
  X(track) \
  X(board) \
  X(detect) \
  X(undistort) \
  X(calibrate_cameras) \
  X(calibrate_hand_eye) \
  X(calibrate_motion) \
  X(calibrate_imu) \
  X(calibrate_imu_noise) \
  X(calibrate_lidar) \
  X(calibrate_rig) \
  X(sync_stamps) \
  X(sync_offset) \
  X(triangulate) \
  X(combine) \
  X(map) \
  X(fuse) \
  X(check) \
  X(info) \
  X(convert) \
  X(simulate_register) \
  X(simulate_align) \
  X(simulate_pose) \
  X(simulate_track) \
  X(simulate_cameras) \
  X(simulate_hand_eye) \
  X(simulate_motion) \
  X(simulate_imu) \
  X(simulate_imu_noise) \
  X(simulate_lidar) \
  X(simulate_rig) \
  X(simulate_stamps) \
  X(simulate_offset) \
  X(simulate_triangulate) \
  X(simulate_combine) \
  X(simulate_map) \
  X(simulate_fuse) \
  X(simulate_check) \
  // The end.
// clang-format on

#define DECLARE(name) extern const cli_command cli_##name;
#define LIST(name) &cli_##name,

COMMANDS(DECLARE)

const cli_command *const cli_commands[] = {COMMANDS(LIST) NULL};
