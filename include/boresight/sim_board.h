/// Simulated pictures of calibration boards. The same seeds give the same data.
#ifndef BORESIGHT_SIM_BOARD_H
#define BORESIGHT_SIM_BOARD_H

#include <boresight/board.h>
#include <boresight/camera.h>

BORE_BEGIN_API

/// Brightness runs from 0 to 255. Start from bore_sim_exposure().
typedef struct {
  double black, white, background;
  double blur_px;  ///< The deviation of a Gaussian, up to 50.
  double noise;    ///< The deviation of each pixel.
} bore_exposure;

bore_exposure bore_sim_exposure(void);

/// Draws the board as it is printed, into packed rows of 8-bit grey that fill the camera's image.
/// The seed chooses the noise. Squares that reach beyond the lens's valid region are left out.
bore_status bore_sim_picture(const bore_camera *camera, const bore_board *board,
                             bore_pose camera_from_board, bore_exposure exposure, uint64_t seed,
                             uint8_t *pixels, bore_reason *reason);

/// The same through a rolling shutter, with a pose for each row of the image.
bore_status bore_sim_rolling_picture(const bore_camera *camera, const bore_board *board,
                                     const bore_pose *camera_from_board, bore_exposure exposure,
                                     uint64_t seed, uint8_t *pixels, bore_reason *reason);

/// Two cameras of 640x480 pixels with barrel distortion, side by side.
typedef struct {
  bore_camera cameras[2];
  bore_pose second_from_first;
} bore_stereo_pair;

/// The seed chooses the lenses and the mount. The baseline is about a third of the board's width.
bore_stereo_pair bore_sim_stereo_pair(const bore_board *board, uint64_t seed);

/// A first_from_board at which both cameras see all of the board, tilted by up to 45 degrees.
/// Successive views take it to each part of the image in turn.
bore_pose bore_sim_board_pose(const bore_stereo_pair *pair, const bore_board *board, size_t view,
                              uint64_t seed);

BORE_END_API

#endif
