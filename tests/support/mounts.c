#include "support/mounts.h"

#include "math/pose.h"

bore_mount_scene rows_of(size_t count, uint64_t seed) {
  return (bore_mount_scene){.count = count, .noise = 1, .seed = seed};
}

bore_mount_recording record(mount_case kind, bore_mount_scene scene) {
  bore_mount_recording recording;
  const bore_status status = kind == ODOMETRY
                                 ? bore_sim_motion(scene, &recording)
                                 : bore_sim_hand_eye(scene, (bore_mounting)kind, &recording);
  assert_int_equal(status, BORE_OK);
  return recording;
}

bore_status calibrate(mount_case kind, const bore_mount_recording *recording,
                      const bore_mount_options *options, bore_mount_result *result) {
  const bore_mount_poses *first = &recording->first, *second = &recording->second;
  if (kind == ODOMETRY) return bore_calibrate_motion(first, second, options, result);
  return bore_calibrate_hand_eye(first, second, (bore_mounting)kind, options, result);
}

bore_pose *poses_of(const bore_mount_poses *side) {
  return (bore_pose *)side->trajectory.poses;
}

void shake_poses(const bore_mount_poses *side, double sigma_m, double sigma_rad, uint64_t seed) {
  bore_random random = {seed};
  bore_pose *poses = poses_of(side);
  for (size_t i = 0; i < side->trajectory.count; i++) {
    double motion[6];
    bore_vec3_to(random_vec3(&random, sigma_m), motion);
    bore_vec3_to(random_vec3(&random, sigma_rad), motion + 3);
    poses[i] = bore_pose_moved(poses[i], motion, poses[i].translation);
  }
}

void scale_poses(const bore_mount_poses *side, double factor) {
  bore_pose *poses = poses_of(side);
  for (size_t i = 0; i < side->trajectory.count; i++) {
    poses[i].translation = bore_scale(factor, poses[i].translation);
  }
}

void remove_pose(bore_mount_poses *side, size_t row) {
  bore_pose *poses = poses_of(side);
  memmove(poses + row, poses + row + 1, (--side->trajectory.count - row) * sizeof *poses);
}
