/// Simulated input for the calibrations of mount.h, with truth. Part of libboresight-io.
#ifndef BORESIGHT_SIM_MOUNT_H
#define BORESIGHT_SIM_MOUNT_H

#include <boresight/mount.h>

BORE_BEGIN_API

/// How the body moves. All but the first leave directions of the mount free.
typedef enum {
  BORE_PATH_FREE,       ///< Turns about every axis, and travels along every axis.
  BORE_PATH_SCARA,      ///< Turns only about z: the mount's z is free.
  BORE_PATH_GROUND,     ///< The same, and it stays at one height.
  BORE_PATH_GANTRY,     ///< Never turns: the whole translation is free.
  BORE_PATH_TURNTABLE,  ///< Turns about one fixed line: z and the turn about that line are free.
} bore_path_kind;

/// "free", "scara", "ground", "gantry" or "turntable"; NULL past the last.
const char *bore_path_kind_name(bore_path_kind kind);

typedef struct {
  bore_path_kind path;
  size_t count;        ///< Of the second side's poses. A stream has 30 a second.
  double noise;        ///< 1 is usual, and 0 is exact.
  double wrong_share;  ///< Of the second side's poses, which are off by centimetres and degrees.
  uint64_t seed;

  /// Stamped streams at different rates, whose errors last for about half a second. Otherwise
  /// paired rows, far apart. Trajectories are always streams.
  bool as_streams;
  double time_offset_s;
  double scale;  ///< Divides the second trajectory's translations. 0 stands for 1.
} bore_mount_scene;

typedef struct {
  bore_mount_poses first, second;
  bore_pose parent_from_sensor;

  // For hand-eye only: the corners that the camera's poses were fitted to.
  bore_pose target_pose;  ///< base_from_target or hand_from_target.
  bore_camera camera;
  bore_board board;
  const bore_view *views;

  void *memory;
} bore_mount_recording;

/// A camera that sees a chessboard from about half a metre with 0.5 px of noise, and an arm that is
/// good to 0.1 mm and 0.01 degrees. These two fail only with BORE_NO_MEMORY.
bore_status bore_sim_hand_eye(bore_mount_scene scene, bore_mounting mounting,
                              bore_mount_recording *recording);

/// Two odometries that jitter, and drift by 3 mm and 0.1 degrees in a second.
bore_status bore_sim_motion(bore_mount_scene scene, bore_mount_recording *recording);

void bore_mount_recording_free(bore_mount_recording *recording);

BORE_END_API

#endif
