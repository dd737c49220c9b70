// Paths, and the sensors that are fitted to one by their own motion: IMUs and poses.
#ifndef BORE_SURVEY_MOTION_H
#define BORE_SURVEY_MOTION_H

#include <boresight/mount.h>

#include "survey/survey.h"

// A copy with more poses, on a cubic curve through the given ones. Empty if memory ran out.
bore_trajectory bore_smooth_path(bore_arena *arena, const bore_trajectory *sparse);

// False, with nothing to destroy, unless the samples are sound.
bool bore_survey_read_imu(bore_survey *job, bore_recorded_sensor *imu, bore_motion_data *data);

// Fits sensors to the first IMU. The first of them is the reference, whose path this replaces.
// Returns whether the clocks were found; the mounts may still have a free direction.
bool bore_fit_first_imu(bore_survey *job, const bore_imu_sensor *sensors, size_t count,
                        bore_imu_calibration *results);

// Places the first IMU as its last fit has it, once the errors of the lens are known.
void bore_place_first_imu(bore_survey *job);

static inline bool bore_has_lone_axis(const bore_mount_result *fit) {
  return fit->pairs > 0 && fit->uncertainty.unobservable_count == 1 &&
         fit->uncertainty.unobservable->kind == BORE_FREE_TRANSLATION;
}

// A sensor's mount and clock against the path, from its own poses.
bore_status bore_match_path(const bore_survey *job, const bore_trajectory *poses,
                            bore_mount_result *result);

#endif
