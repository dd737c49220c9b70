// Simulated sessions of cameras before a board: noisy corners, with the truth.
#ifndef BORE_TESTS_SESSIONS_H
#define BORE_TESTS_SESSIONS_H

#include <boresight/calibrate_cameras.h>

#include "base/random.h"

enum { SESSION_CAMERAS = 4, SESSION_VIEWS = 128, SESSION_CORNERS = 144 };

typedef struct {
  bore_random random;
  bore_board board;
  bore_vec3 points_m[SESSION_CORNERS];  // Where the board's corners really are.
  size_t camera_count;
  bore_camera lenses[SESSION_CAMERAS];
  bore_pose camera_from_first[SESSION_CAMERAS];
  double noise_px[SESSION_CAMERAS];
  bore_camera_setup setups[SESSION_CAMERAS];

  size_t view_count, instant_count;
  bore_view views[SESSION_VIEWS];
  uint32_t ids[SESSION_VIEWS][SESSION_CORNERS];
  bore_vec2 pixels[SESSION_VIEWS][SESSION_CORNERS];
} session;

// A 9x6 chessboard of 30 mm, and no cameras.
void session_begin(session *made, uint64_t seed);

void session_use_board(session *made, bore_board board);

// 640x480, with five terms of barrel distortion.
bore_camera ordinary_lens(void);

// The camera lies `right_m` to the right of the first, turned to the right by `yaw_rad`. Its noise
// is 0.2 px.
void session_add_camera(session *made, bore_camera lens, double right_m, double yaw_rad);

// A first_from_board anywhere in one camera's image, which the board fills by about a half. It is
// turned about its normal, and tilted from the line of sight by up to `tilt_rad`.
bore_pose session_random_pose(session *made, size_t camera, double tilt_rad);

// Each camera that has twelve or more corners in its image gets a view of them.
void session_look(session *made, bore_pose first_from_board);

// That, at `count` random poses before each camera in turn.
void session_wave_board(session *made, size_t count);

bore_status session_calibrate(const session *made, bore_calibrate_cameras_options options,
                              bore_calibrate_cameras_result *result);

#endif
