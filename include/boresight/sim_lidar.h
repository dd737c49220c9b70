/// A simulated spinning LiDAR beside a camera. The same seeds give the same data.
#ifndef BORESIGHT_SIM_LIDAR_H
#define BORESIGHT_SIM_LIDAR_H

#include <boresight/board.h>
#include <boresight/camera.h>
#include <boresight/sim_scan.h>

BORE_BEGIN_API

/// Spins about z, with evenly spaced rings. Reaches 100 m.
typedef struct {
  size_t rings, columns;
  double lowest_rad, highest_rad;
  double noise_m;  ///< The deviation along the ray.
} bore_spinning_lidar;

/// From 15 degrees down to 15 up, with a ray every 0.2 degrees and 15 mm of noise.
bore_spinning_lidar bore_sim_lidar(size_t rings);

/// A scene whose surfaces have patches of paint, and perhaps a board in it.
typedef struct {
  bore_scene scene;
  const bore_board *board;  ///< May be NULL. It is as large as bore_sim_picture() draws it.
  bore_pose world_from_board;
  bool is_held;  ///< A person stands behind it, with a hand on each side.
} bore_stage;

/// Writes rows of x, y, z in the LiDAR's frame, and intensities from 0 to 255 unless that is NULL.
/// Both need room for rings times columns. Returns the number of rows.
size_t bore_sim_sweep(const bore_stage *stage, bore_spinning_lidar lidar,
                      bore_pose world_from_lidar, uint64_t seed, float *xyz, float *intensity);

/// The same with a pose for each column. Also writes each row's column.
size_t bore_sim_moving_sweep(const bore_stage *stage, bore_spinning_lidar lidar,
                             const bore_pose *world_from_lidar, uint64_t seed, float *xyz,
                             float *intensity, uint32_t *columns);

/// Draws the stage into packed rows of 8-bit grey that fill the camera's image. To detect a board's
/// corners, use bore_sim_picture(), which is sharper.
void bore_sim_photo(const bore_stage *stage, const bore_camera *camera, bore_pose world_from_camera,
                    uint64_t seed, uint8_t *pixels);

/// A camera_from_lidar for a camera that looks about along the LiDAR's x, from within 0.3 m.
bore_pose bore_sim_lidar_mount(uint64_t seed);

/// A lidar_from_board about 2 m along x that faces the LiDAR. Successive views tilt it each way by
/// about `tilt_rad`, and turn it in its plane.
bore_pose bore_sim_held_board(const bore_board *board, double tilt_rad, size_t view, uint64_t seed);

/// The caller's room for a scan and an image, as in the calls above.
typedef struct {
  float *xyz, *intensity;
  size_t count;  ///< Of the scan's rows, once it is taken.
  uint8_t *pixels;
} bore_lidar_take;

/// One of a series of scenes for the mount of this seed: the board held in a room or, if that is
/// NULL, a street.
bore_status bore_sim_lidar_take(const bore_camera *camera, bore_spinning_lidar lidar,
                                const bore_board *board, size_t view, uint64_t seed,
                                bore_lidar_take *take, bore_reason *reason);

/// Points of the LiDAR from 2 to 12 m away, all over the image, as a person picks them: to about
/// 5 mm and 1 px, and every tenth wrong.
void bore_sim_picked_pairs(const bore_camera *camera, bore_pose camera_from_lidar, uint64_t seed,
                           size_t count, bore_vec3 *points_m, bore_vec2 *pixels);

BORE_END_API

#endif
