/// Simulated scans of simple scenes, and matches between them.
#ifndef BORESIGHT_SIM_SCAN_H
#define BORESIGHT_SIM_SCAN_H

#include <boresight/cloud.h>

BORE_BEGIN_API

/// In the world frame z is up, the floor is z = 0, and what is long runs along x.
typedef enum {
  BORE_SCENE_ROOM,      ///< Furnished, about 9 by 7 m. Sensors fit within 1 m of x = y = 0.
  BORE_SCENE_STREET,    ///< Buildings, cars, trees and poles. Sensors fit within 2 m of y = 0.
  BORE_SCENE_PLANE,     ///< The floor alone: x, y and the turn about z are free.
  BORE_SCENE_CORRIDOR,  ///< Bare, with no end in range: x is free.
  BORE_SCENE_TUNNEL,    ///< Round, with no end in range: x and the turn about its axis are free.
} bore_scene_kind;

typedef struct {
  bore_scene_kind kind;
  uint64_t seed;  ///< Chooses the sizes, and what stands where.
} bore_scene;

typedef enum {
  /// Spins about z, with rings from 30 degrees down to 15 up. Reaches 60 m.
  BORE_SCANNER_LIDAR,
  /// Looks along z, with x right and y down, 70 degrees wide at 4:3. Reaches 12 m.
  BORE_SCANNER_DEPTH_CAMERA,
} bore_scanner_kind;

typedef struct {
  bore_scanner_kind kind;
  size_t rays;     ///< At most this many, on a grid. A ray that meets nothing gives no point.
  double noise_m;  ///< The deviation along the ray.
} bore_scanner;

/// A world_from_sensor that is clear of every object and faces the scene. Two seeds give views that
/// overlap, about 1 m apart (3 m outdoors) and within 30 degrees.
bore_pose bore_sim_viewpoint(bore_scene scene, bore_scanner_kind scanner, uint64_t seed);

/// Writes rows of x, y, z in the sensor's frame to `xyz`, which has room for a row for each ray.
/// Returns the number of rows. The seed chooses the noise.
size_t bore_sim_scan(bore_scene scene, bore_scanner scanner, bore_pose world_from_sensor,
                     uint64_t seed, double *xyz);

/// Two scans of one scene, each in its sensor's frame, as packed doubles.
typedef struct {
  bore_cloud source, target;
  bore_pose target_from_source;
  bore_pose world_from_target;
} bore_scan_pair;

/// The seed chooses the viewpoints and the noise. Fails only with BORE_NO_MEMORY.
bore_status bore_sim_scan_pair(bore_scene scene, bore_scanner scanner, uint64_t seed,
                               bore_scan_pair *pair);

/// Like bore_sim_scan_pair(), but row i of both is the same spot, with the scanner's noise on every
/// coordinate of each. In about `wrong_share` of the rows, the target has another spot of the
/// scene.
bore_status bore_sim_matches(bore_scene scene, bore_scanner scanner, double wrong_share,
                             uint64_t seed, bore_scan_pair *pair);

void bore_scan_pair_free(bore_scan_pair *pair);

BORE_END_API

#endif
