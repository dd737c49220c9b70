/// Maps from files, and to files. Part of libboresight-io; what io.h says of failures holds here
/// too.
#ifndef BORESIGHT_MAP_FILES_H
#define BORESIGHT_MAP_FILES_H

#include <boresight/io.h>
#include <boresight/map.h>

BORE_BEGIN_API

/// Refuses a path that bore_write_map() would, so that no work is lost to it.
bore_status bore_check_map_path(const char *path, bore_reason *reason);

/// The extension chooses: .bt for OctoMap, .ply for a TSDF's mesh, and a cloud's for the vertices
/// of bore_map_surface(). With `as_points`, or for occupancy, .ply holds those alone too.
bore_status bore_write_map(const char *path, const bore_map *map, bool as_points,
                           bore_reason *reason);

typedef struct {
  const char *sensor;  ///< NULL for every sensor that has no entry of its own.
  double noise;        ///< As in bore_map_frame.
} bore_sensor_noise;

/// All zeros takes clouds that are in the world's frame already.
typedef struct {
  /// Stamped poses are interpolated to a message's stamp, or to a file's name if that is a stamp.
  /// Other frames take them in order, and each sensor must then have one frame for each pose.
  const bore_trajectory *world_from_body;

  /// A frame belongs to the sensor that has its topic or its folder's name, or else to `sensor`, or
  /// else to the only camera or LiDAR. Images need a rig for their lens.
  const bore_rig *rig;
  const char *sensor;
  /// The sensor whose poses and clock those are. NULL is the root of the mounts.
  const char *body;
  bool ignores_mounts;  ///< The poses are the camera's own, and the rig only gives its lens.

  double depth_unit_m;       ///< 0 is a millimetre.
  double disparity_unit_px;  ///< Above 0, the images are disparities.
  double baseline_m;         ///< 0 takes the rig's two cameras, as bore_rectify_rig() makes them.
  const bore_sensor_noise *noises;
  size_t noise_count;
  bool is_deskewed;  ///< Otherwise a scan whose points have times is de-skewed by stamped poses.
  bore_compute compute;
} bore_map_files_options;

/// Adds clouds and images, from files, folders and topics, holding one at a time. A frame with no
/// pose, no readings or a repeated stamp, or that contradicts the map, is flagged. The status is
/// BORE_INCONSISTENT if a third of all contradict it or are isolated, or if the census has a
/// conflict of 12%, unless the map keeps all. If half are left out it is BORE_UNDERDETERMINED.
bore_status bore_map_files(bore_map *map, const char *const *paths, size_t count,
                           const bore_map_files_options *options, bore_map_files_result *result);

BORE_END_API

#endif
