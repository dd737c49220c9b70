/// Aligns two scans whose points are not paired.
#ifndef BORESIGHT_REGISTER_H
#define BORESIGHT_REGISTER_H

#include <boresight/cloud.h>
#include <boresight/solve.h>

BORE_BEGIN_API

/// What the refinement minimises.
typedef enum {
  BORE_REGISTER_GICP,   ///< Plane to plane (Segal, Haehnel and Thrun, 2009).
  BORE_REGISTER_PLANE,  ///< Point to plane.
  BORE_REGISTER_POINT,  ///< Point to point.
} bore_register_method;

/// Start from bore_register_defaults(), which is all zeros.
typedef struct {
  /// A guess of target_from_source to refine. With NULL, every pose is searched.
  const bore_pose *init;
  double voxel_m;         ///< The finest detail used. 0 chooses it from the data.
  double max_distance_m;  ///< Points further apart are no pair in the last stage. 0 chooses it.
  bore_register_method method;
  bore_features features;  ///< What the search without a guess matches.
  bore_compute compute;
} bore_register_options;

typedef struct {
  bore_pose target_from_source;
  bore_pose_uncertainty uncertainty;
  double overlap;         ///< The share of the thinned source that lies on the target's surface.
  double rmse_m;          ///< That share's distance from the surface.
  double voxel_m;         ///< As given or chosen.
  double max_distance_m;  ///< As given or chosen.
  size_t source_dropped;  ///< Points that were not finite, or (0, 0, 0).
  size_t target_dropped;
  bore_reason reason;
} bore_register_result;

bore_register_options bore_register_defaults(void);

/// Finds target_from_source and judges it. NULL options mean the defaults.
/// On BORE_UNDERDETERMINED the pose keeps the guess, or the identity, along the free directions.
bore_status bore_register(const bore_cloud *source, const bore_cloud *target,
                          const bore_register_options *options, bore_register_result *result);

/// A target that is thinned and indexed once, for many sources. It does not refer to the cloud that
/// it was made from, and several threads may use it at once.
typedef struct bore_target bore_target;

/// Uses `voxel_m` and `compute` of the options.
bore_status bore_target_create(const bore_cloud *cloud, const bore_register_options *options,
                               bore_target **target, bore_reason *reason);
void bore_target_destroy(bore_target *target);

/// Copies a target into `bytes`, unless that is NULL, and returns their number. They serve to hand
/// it to another process of the same version of boresight, and are no format to keep.
size_t bore_target_save(const bore_target *target, void *bytes);

/// Makes a target, on the CPU, from such bytes.
bore_status bore_target_load(const void *bytes, size_t size, bore_target **target,
                             bore_reason *reason);

/// bore_register() at the target's voxel size. With a workspace it allocates nothing.
bore_status bore_register_to(const bore_cloud *source, const bore_target *target,
                             const bore_register_options *options, bore_register_result *result);

/// For each source point, once moved, its distance from the target's surface: along the normal of
/// the nearest target point. NaN where none is within `max_distance_m`, and for skipped points.
bore_status bore_target_distances(const bore_target *target, bore_points source,
                                  bore_pose target_from_source, double max_distance_m,
                                  const bore_compute *compute, float *distances_m,
                                  bore_reason *reason);

BORE_END_API

#endif
