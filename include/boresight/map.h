/// A sparse voxel map that fuses scans and depth images, and the steps that prepare those.
#ifndef BORESIGHT_MAP_H
#define BORESIGHT_MAP_H

#include <boresight/camera.h>
#include <boresight/cloud.h>
#include <boresight/frames.h>
#include <boresight/image.h>

BORE_BEGIN_API

/// A scan that was taken on the move.
typedef struct {
  bore_points points;     ///< Each in the sensor's frame as it was at the point's own time.
  const double *times_s;  ///< Of each point, after the stamp.
  int64_t stamp_ns;       ///< On the trajectory's clock.
} bore_timed_scan;

/// Writes each point in the sensor's frame as it was at the stamp. One that is no return, or whose
/// time has no pose, becomes NaN. A stamp with no pose is BORE_UNDERDETERMINED. Allocates nothing.
bore_status bore_deskew(const bore_timed_scan *scan, const bore_trajectory *world_from_body,
                        bore_pose body_from_sensor, bore_vec3 *points, bore_reason *reason);

typedef struct {
  double depth_m, variance_m2;
} bore_stereo_depth;

/// For a rectified pair. The variance is to first order, so it holds for a disparity of several
/// sigmas. Both are NaN unless the disparity is finite and above zero.
bore_stereo_depth bore_depth_from_disparity(double disparity_px, double sigma_px, double focal_px,
                                            double baseline_m);

typedef enum {
  BORE_MAP_OCCUPANCY,  ///< Log-odds, with free space all along each ray.
  BORE_MAP_TSDF,       ///< Signed distances, within BORE_MAP_BAND voxels of a surface.
} bore_map_kind;

/// "occupancy" or "tsdf"; NULL past the last kind.
const char *bore_map_kind_name(bore_map_kind kind);

/// In voxels. A return further from its sensor than the reach is dropped. One whose sigma is wider
/// than the band marks no surface.
enum { BORE_MAP_REACH = 4000, BORE_MAP_BAND = 4 };

/// Only `voxel_m` has no default.
typedef struct {
  double voxel_m;  ///< Corners of voxels lie at its multiples.
  bore_map_kind kind;
  double max_range_m;  ///< A return beyond it only clears the space up to there. 0 sets no limit.
  bool keeps_all;      ///< Fuses a frame whatever its conflict, for a world that changes.
  size_t max_bytes;    ///< A frame that would take the voxels past this is refused. 0 is 2 GiB.
} bore_map_options;

/// Any number of threads may ask it questions, while none adds to it.
typedef struct bore_map bore_map;

bore_status bore_map_create(const bore_map_options *options, bore_map **map, bore_reason *reason);

/// NULL is allowed.
void bore_map_destroy(bore_map *map);

/// A view of an image of depths along the camera's z axis, or of disparities. Zero, a negative or
/// saturated value and NaN are holes.
typedef struct {
  bore_image image;           ///< One channel. Here `bits` may also be 32, for floats.
  const bore_camera *camera;  ///< Prepared. For disparities, the rectified one.
  double baseline_m;          ///< Above 0 for disparities.
  /// Metres, or pixels of disparity, for a value of 1. With 0, floats are metres or pixels, 16-bit
  /// depths are millimetres, and 8-bit disparities are pixels.
  double unit;
} bore_depth_image;

/// One scan or one image. Exactly one of the two is set.
typedef struct {
  const bore_cloud *scan;  ///< Seen from its viewpoint if that is known, and else from its origin.
  const bore_depth_image *depth;
  bore_pose world_from_sensor;
  /// The sensor's sigma. Of a scan's ranges, in metres (0 is 0.02). Of a depth at 1 m, which grows
  /// with the depth's square (0 is 0.0015). Or of a disparity, in pixels (0 is 0.25).
  double noise;
} bore_map_frame;

typedef struct {
  size_t points;    ///< That mark a surface.
  size_t distant;   ///< That lie beyond the range, or are too noisy for the voxels.
  size_t dropped;   ///< Flying pixels, wild depths, and returns beyond the reach.
  double conflict;  ///< Of a sample of the points that the map can judge, the share that it denies.
  bool is_fused;
  bore_reason reason;
} bore_map_frame_result;

/// Fuses a frame, on the calling thread, whole or not at all. One with nothing to fuse is
/// BORE_UNDERDETERMINED. A conflict of 12% is BORE_INCONSISTENT, and from 30% the frame is left
/// out. It allocates only for space that is new to the map, and for more scratch memory than
/// before.
bore_status bore_map_add(bore_map *map, const bore_map_frame *frame, const bore_compute *compute,
                         bore_map_frame_result *result);

/// In a TSDF, free is the band before a surface, and occupied the band behind it.
typedef enum { BORE_VOXEL_UNKNOWN, BORE_VOXEL_FREE, BORE_VOXEL_OCCUPIED } bore_voxel_state;

/// What the map's kind does not hold is NaN, and so is all of an unknown voxel.
typedef struct {
  bore_voxel_state state;
  double probability;  ///< That it is occupied.
  double distance_m;   ///< From its centre to the surface, along the sensors' rays.
  double sigma_m;      ///< Of that distance, from range noise alone.
} bore_voxel;

bore_voxel bore_map_at(const bore_map *map, bore_vec3 point_m);

/// INFINITY where there is none within the range, and NaN for a ray that is not finite or is zero.
typedef struct {
  double range_m;    ///< To the first occupied voxel, or to a TSDF's surface.
  double unknown_m;  ///< To the first unknown voxel before that. Only this far is the way clear.
} bore_map_hit;

/// The direction may have any length, and the range may be INFINITY.
bore_map_hit bore_map_cast(const bore_map *map, bore_vec3 origin_m, bore_vec3 direction,
                           double max_range_m);

typedef struct {
  const char *kind;
  double voxel_m;
  size_t occupied, free;            ///< Voxels.
  size_t frames;                    ///< That were fused.
  size_t points, distant, dropped;  ///< Sums over those.
  size_t isolated;  ///< Frames that lay far from the one before, and met none of the map.

  /// Of a sample of all those points, the share that the map now denies. An error that grows slowly
  /// shows only here, as each frame then agrees with those just before it.
  double conflict;
  size_t bytes;  ///< That the voxels take.
} bore_map_census;

/// Visits every voxel.
bore_map_census bore_census_of_map(const bore_map *map);

typedef struct {
  const char *name;
  const char *reason;  ///< Empty if it was fused, and agreed with the map.
  bore_status status;
  bore_vec3 position_m;  ///< NaN if it has no pose.
  double conflict;
  bool is_fused;
} bore_mapped_frame;

/// What bore_map_files() of map_files.h made of many frames.
typedef struct {
  bore_map_census census;
  const bore_mapped_frame *frames;
  size_t frame_count;
  const bore_mapped_frame *flagged;  ///< Those that have a reason.
  size_t flagged_count;
  size_t deskewed;
  double compute_s;
  bore_reason warning, reason;
  struct bore_storage *storage;  ///< Destroy it, whatever the status.
} bore_map_files_result;

typedef struct {
  bore_vec3 *vertices;
  uint32_t (*triangles)[3];  ///< Anticlockwise, as seen from free space.
  size_t vertex_count, triangle_count;
} bore_mesh;

/// A TSDF's surface, or the centres of the occupied voxels with no triangles.
bore_status bore_map_surface(const bore_map *map, bore_mesh *mesh, bore_reason *reason);
void bore_mesh_free(bore_mesh *mesh);

BORE_END_API

#endif
