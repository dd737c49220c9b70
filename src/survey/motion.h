// Paths, and the sensors that are fitted to one by their own motion: IMUs and poses.
#ifndef BORE_SURVEY_MOTION_H
#define BORE_SURVEY_MOTION_H

#include <boresight/mount.h>

#include "survey/survey.h"

// A copy with more poses, on a cubic curve through the given ones. Empty if memory ran out.
bore_trajectory bore_smooth_path(bore_arena *arena, const bore_trajectory *sparse);

// Whether some pose differs from the first by more than a still rig's noise would explain.
bool bore_path_moves(const bore_trajectory *path);

// False, with nothing to destroy, unless the samples are sound.
bool bore_survey_read_imu(bore_survey *job, bore_recorded_sensor *imu, bore_motion_data *data);

// Fits sensors to the first IMU. The first of them is the reference, whose path this replaces.
// Returns whether the clocks were found; the mounts may still have a free direction.
bool bore_fit_first_imu(bore_survey *job, const bore_imu_sensor *sensors, size_t count,
                        bore_imu_calibration *results);

// Places the first IMU as its last fit has it, once the errors of the lens are known.
void bore_place_first_imu(bore_survey *job);

// Makes the path from the reference's poses alone, and keeps a copy of them.
void bore_follow_poses(bore_survey *job, const bore_trajectory *poses);

static inline bool bore_has_lone_axis(const bore_pose_uncertainty *mount) {
  return mount->unobservable_count == 1 && mount->unobservable->kind == BORE_FREE_TRANSLATION;
}

// A sensor's mount and clock against the path, from its own poses.
bore_status bore_match_path(const bore_survey *job, const bore_trajectory *poses,
                            bore_mount_result *result);

#endif
