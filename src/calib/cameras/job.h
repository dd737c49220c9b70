// One call of bore_calibrate_cameras(), as its stages see it.
#ifndef BORE_CALIB_CAMERAS_JOB_H
#define BORE_CALIB_CAMERAS_JOB_H

#include "calib/cameras/choose.h"
#include "calib/cameras/covariance.h"
#include "calib/cameras/link.h"
#include "calib/cameras/poses.h"

// What is learnt about a camera on the way, for the verdict.
typedef struct {
  double free_noise_px;  // With the first fit's lens, or with a known lens set free.
  size_t distinct_poses;
} bore_camera_notes;

typedef struct {
  bore_camera_views input;  // With `setups` for its cameras.
  bore_camera_setup setups[BORE_MAX_CALIBRATED_CAMERAS];
  bore_calibrate_cameras_options options;
  bore_calibrate_cameras_result *result;
  bore_work *work;

  bore_pattern pattern;
  bore_bundle alone[BORE_MAX_CALIBRATED_CAMERAS];
  bore_camera_notes notes[BORE_MAX_CALIBRATED_CAMERAS];
  bore_link links[BORE_MAX_CALIBRATED_CAMERAS];
  bore_tilts tilts[BORE_MAX_CALIBRATED_CAMERAS];
  bore_bundle rig;
  bore_shape_choice shape;
  bore_heldout heldout;
  bore_joint_covariance covariance;
} bore_calibration_job;

// input.c: refuses what cannot be used.
bore_status bore_check_camera_views(const bore_camera_views *input,
                                    const bore_calibrate_cameras_options *options,
                                    bore_reason *reason);

// input.c: makes the pattern, and a bundle of each camera with its snapshots in the order of time.
bore_status bore_gather_views(bore_calibration_job *job);

// rigs.c: names the cameras, and completes their setups from the rig.
bool bore_identify_cameras(bore_calibration_job *job);

// result.c: gives the result its cameras and views.
bool bore_begin_result(bore_calibration_job *job);

// result.c: the result's own memory. Running out of it marks the work's arena.
void *bore_result_take(bore_calibration_job *job, size_t count, size_t size);

// result.c: a copy there of `length` bytes of text.
const char *bore_result_text(bore_calibration_job *job, const char *text, size_t length);

// result.c: fills in the rest, from the fitted rig.
bool bore_finish_result(bore_calibration_job *job);

// verdict.c: whether the finished result can be trusted.
bore_status bore_judge_calibration(bore_calibration_job *job);

#endif
