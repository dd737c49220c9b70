// One camera of a recording: its stamped views, and how they are moved to another instant.
#ifndef BORE_SURVEY_EYE_H
#define BORE_SURVEY_EYE_H

#include "calib/imu/lens.h"
#include "survey/survey.h"

enum { BORE_EYE_BINS = 100 };  // A lens is fitted to up to this many views.

typedef struct {
  bore_recorded_sensor *sensor;
  const bore_board *board;
  bore_camera_setup setup;
  bore_storage *storage;
  bore_view *views;
  int64_t *stamps_ns;  // Rising.
  size_t count;
  size_t calmest[BORE_EYE_BINS], bins;  // In each equal share of the views, the slowest.

  // The estimates so far.
  bore_camera lens, rough_lens;  // The latter takes the shutter for global.
  bool was_unskewed;             // For the last fit of the lens.
  bore_lens_test held_test;      // What the views say of a lens that is held.
  double line_delay_s, line_delay_sigma_s;
  double offset_s, offset_sigma_s;  // t_reference = t_camera + offset. The sigma may be NaN.

  // A motion that it shares. It may be empty.
  bore_trajectory path, traced;  // The latter has only the poses of its own views.
  bore_pose body_from_camera;
  double path_offset_s;  // t_path = t_camera + offset.
} bore_eye;

// Finds the board in the sensor's images. On success, end by destroying the storage.
bool bore_eye_open(bore_survey *job, bore_recorded_sensor *sensor, bore_eye *eye);

// Writes the pixels of a view as a global shutter would have seen them, `later_s` after its stamp.
// Those that leave the image become NaN. False if that takes a motion which is not known.
bool bore_eye_retime(const bore_eye *eye, size_t view, double later_s, bore_vec2 *pixels);

// Gives it the path that its own views trace.
void bore_eye_trace(bore_arena *arena, bore_eye *eye);

// With no IMU: finds the line delay at which its views, moved along its path, fit the board best.
void bore_eye_time_rows(bore_arena *arena, bore_eye *eye);

// How far the errors of a lens move the frame in which its calm views place the board.
bore_mat6 bore_eye_frame_covariance(const bore_eye *eye);

#endif
