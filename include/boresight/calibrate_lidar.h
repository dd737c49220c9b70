/// Where a LiDAR sits against a camera: from a board, from picked points, or from any scene.
#ifndef BORESIGHT_CALIBRATE_LIDAR_H
#define BORESIGHT_CALIBRATE_LIDAR_H

#include <boresight/board.h>
#include <boresight/camera.h>
#include <boresight/cloud.h>
#include <boresight/image.h>
#include <boresight/solve.h>

BORE_BEGIN_API

enum {
  BORE_MAX_LIDAR_SCENES = 1000,
  BORE_MAX_TARGETLESS_SCENES = 50,
  BORE_MAX_LIDAR_PAIRS = 20000
};

typedef enum { BORE_LIDAR_BOARD, BORE_LIDAR_PAIRS, BORE_LIDAR_TARGETLESS } bore_lidar_method;

/// Each method leaves the members of the others zero.
typedef struct {
  bore_lidar_method method;
  bore_pose camera_from_lidar;
  bore_pose_uncertainty uncertainty;
  size_t scenes, scenes_used;
  size_t points;  ///< Of the LiDAR's, those that the answer rests on.

  double rmse_m;   ///< With a board: of those points' distances from where the camera has it.
  double rmse_px;  ///< With pairs.

  /// With no target: how many deviations the match stands above that at other rotations. Chance
  /// reaches 4 or 5.
  double significance;
  double edge_significance, intensity_significance;  ///< Of each cue alone.
  double rival;      ///< The significance of the next best rotation, as a share of this one's.
  double agreement;  ///< The share of random halves of the scenes that find the same rotation.
  size_t guessed;    ///< Along how many directions the translation is mostly the guess's.

  bore_reason reason;
} bore_lidar_result;

/// A scan, and the board as the camera saw it while nothing moved.
typedef struct {
  bore_points points;  ///< In the LiDAR's own frame, in any order.
  bore_pose camera_from_board;
  bore_mat6 covariance;  ///< Of that pose, as in bore_pose_uncertainty.
} bore_board_scene;

/// Fills in a scene's pose and covariance from the corners that the camera saw.
bore_status bore_board_scene_locate(const bore_camera *camera, const bore_board *board,
                                    const bore_view *view, bore_board_scene *scene,
                                    bore_reason *reason);

/// Finds the board in each scan, with no guess, and fits its planes and its edges. The board must
/// stand clear of walls, and four rings must cross it. Its margins may have any width.
///
/// Scenes in which it is not found, or that contradict the rest, are left out: `used`, unless NULL,
/// gets a flag for each. Until the board was tilted about two axes, which takes three scenes, the
/// status is BORE_UNDERDETERMINED. `compute` may be NULL.
bore_status bore_calibrate_lidar_board(const bore_board_scene *scenes, size_t count,
                                       const bore_board *board, const bore_compute *compute,
                                       bool *used, bore_lidar_result *result);

/// From four or more of the LiDAR's points and the pixel of each. Wrong pairs are set aside.
bore_status bore_calibrate_lidar_pairs(bore_points points_m, const bore_vec2 *pixels,
                                       const bore_camera *camera, const bore_compute *compute,
                                       bore_lidar_result *result);

/// A scan and an image of anything, taken together while nothing moved.
typedef struct {
  bore_points points;      ///< In the LiDAR's own frame, in any order.
  const float *intensity;  ///< NULL, or a value for each point, on any scale.
  bore_image image;        ///< As the lens took it.
} bore_lidar_scene;

/// bore_calibrate_lidar_board() after bore_detect() in each image. Intensity is not used.
bore_status bore_calibrate_lidar_pictures(const bore_lidar_scene *scenes, size_t count,
                                          const bore_camera *camera, const bore_board *board,
                                          const bore_compute *compute, bool *used,
                                          bore_lidar_result *result);

/// Lays the scans' edges of depth and of intensity onto the images' edges. The guess must be within
/// 3 degrees. Its translation is taken to be good to about 5 cm along each axis, and stays where
/// the scenes say less; the covariance then holds that doubt.
///
/// A match that chance could give, that has a rival, or that parts of the scenes do not share, is
/// refused. `compute` may be NULL.
bore_status bore_calibrate_lidar(const bore_lidar_scene *scenes, size_t count,
                                 const bore_camera *camera, bore_pose guess,
                                 const bore_compute *compute, bore_lidar_result *result);

BORE_END_API

#endif
