/// Point clouds.
#ifndef BORESIGHT_CLOUD_H
#define BORESIGHT_CLOUD_H

#include <boresight/math.h>

BORE_BEGIN_API

typedef enum { BORE_FLOAT64, BORE_FLOAT32 } bore_precision;

/// A view of the caller's points, in any layout and at any alignment. Nothing is copied or kept.
/// Coordinate k of point i lies at byte i * point_stride + k * axis_stride.
typedef struct {
  const void *data;
  size_t count;
  bore_precision precision;
  ptrdiff_t point_stride;
  ptrdiff_t axis_stride;
} bore_points;

/// Views of packed rows of x, y, z. For padded points, set `point_stride` afterwards.
bore_points bore_points_from_doubles(const double *xyz, size_t count);
bore_points bore_points_from_floats(const float *xyz, size_t count);

typedef enum {
  BORE_VIEWPOINT_UNKNOWN,  ///< The origin is used if the points look as if seen from it.
  BORE_VIEWPOINT_KNOWN,    ///< One sensor saw every point from `viewpoint_m`.
  BORE_VIEWPOINT_NONE,     ///< A map or a model, seen from many places.
} bore_viewpoint_kind;

/// A scan: its points, and where they were seen from. Points that are not finite are skipped, and
/// so is (0, 0, 0), which sensors write for a ray with no return.
typedef struct {
  bore_points points;
  bore_viewpoint_kind viewpoint_kind;
  bore_vec3 viewpoint_m;
} bore_cloud;

/// Thins a cloud to one of its own points for each cube of side `voxel_m`: the one nearest to the
/// cube's centroid. Writes their indices, ascending, to `kept`, which has room for every point.
/// `compute` may be NULL, here and below.
bore_status bore_cloud_thin(bore_points points, double voxel_m, const bore_compute *compute,
                            size_t *kept, size_t *kept_count, bore_reason *reason);

typedef enum {
  BORE_FEATURES_FPFH,  ///< Fast point feature histograms (Rusu, Blodow and Beetz, 2009).
  BORE_FEATURES_SHOT,  ///< Signatures of histograms (Tombari, Salti and Di Stefano, 2010).
} bore_features;

/// The length of each kind of descriptor.
enum { BORE_FPFH_SIZE = 33, BORE_SHOT_SIZE = 352 };

BORE_END_API

#endif
