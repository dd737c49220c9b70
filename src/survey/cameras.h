// The cameras of a recording that saw the board.
#ifndef BORE_SURVEY_CAMERAS_H
#define BORE_SURVEY_CAMERAS_H

#include "survey/eye.h"

enum { BORE_MOST_EYES = BORE_MAX_IMU_SENSORS };

typedef struct {
  bore_survey *job;
  bore_eye eyes[BORE_MOST_EYES];  // The first is the reference.
  size_t count;
  bool follows_imu;  // Then `on_imu` holds for each.
  bore_imu_calibration on_imu[BORE_MOST_EYES];
} bore_camera_set;

// Places each on the first, once their lenses, shutters and clocks are known.
void bore_mount_cameras(bore_camera_set *set);

// Still pictures need no moving, so their lenses and mounts are fitted together, as `calibrate
// cameras` does. False if the views are of a motion, or that fit fails.
bool bore_fit_stills(bore_camera_set *set);

#endif
