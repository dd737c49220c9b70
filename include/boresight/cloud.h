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

// The calls below write one row for each of the caller's, in the same order. They skip points that
// are not finite, or that lie over 1e9 m from the bulk of the cloud.

/// Fits a unit normal to each point's neighbours within `radius_m`, or to its ten nearest where
/// those reach further, as they always do with a radius of 0. Turns it toward `viewpoint_m`.
/// `normals` takes three values a row. `roughness`, which may be NULL, takes one: near 0 on a
/// plane, and up to 1 in a bush or along a line, where the normal means nothing. Both are NaN for a
/// skipped point and for (0, 0, 0). Under three points is BORE_UNDERDETERMINED.
bore_status bore_cloud_normals(bore_points points, double radius_m, bore_vec3 viewpoint_m,
                               const bore_compute *compute, float *normals, float *roughness,
                               bore_reason *reason);

enum { BORE_MAX_NEIGHBOURS = 256 };
#define BORE_NO_NEIGHBOUR SIZE_MAX

/// The caller's room for a row of `k` neighbours for each query, nearest first. A row that has
/// fewer ends in BORE_NO_NEIGHBOUR at an infinite distance.
typedef struct {
  size_t k;  ///< From 1 to BORE_MAX_NEIGHBOURS.
  size_t *indices;
  double *distances_m;
} bore_neighbours;

/// Finds the points nearest to each query, up to `max_distance_m` away; INFINITY sets no limit.
/// The search is exact, in double precision. (0, 0, 0) is a point like any other here.
bore_status bore_cloud_nearest(bore_points points, bore_points queries, double max_distance_m,
                               const bore_compute *compute, bore_neighbours found,
                               bore_reason *reason);

typedef enum {
  BORE_FEATURES_FPFH,  ///< Fast point feature histograms (Rusu, Blodow and Beetz, 2009).
  BORE_FEATURES_SHOT,  ///< Signatures of histograms (Tombari, Salti and Di Stefano, 2010).
} bore_features;

/// The length of each kind of descriptor.
enum { BORE_FPFH_SIZE = 33, BORE_SHOT_SIZE = 352 };

/// Describes the shape within `radius_m` of each point, in a row of that kind's size. The normals
/// may have any length, but their signs matter. A point whose normal is zero or not finite is
/// skipped too. The row is all zeros for a skipped point, and for one with no neighbour (FPFH) or
/// fewer than five (SHOT). If every row is, the status is BORE_UNDERDETERMINED.
bore_status bore_cloud_describe(bore_points points, bore_points normals, bore_features features,
                                double radius_m, const bore_compute *compute, float *descriptors,
                                bore_reason *reason);

BORE_END_API

#endif
