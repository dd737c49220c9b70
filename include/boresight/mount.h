/// Where a sensor is mounted, from how it moves: a camera and a robot's hand, or any two sensors on
/// one rigid body. The time is linear in the number of poses, and wrong poses are left out.
#ifndef BORESIGHT_MOUNT_H
#define BORESIGHT_MOUNT_H

#include <boresight/board.h>
#include <boresight/frames.h>
#include <boresight/rig.h>
#include <boresight/solve.h>

BORE_BEGIN_API

typedef enum {
  BORE_MOUNT_HAND,   ///< The hand carries the camera, and the target stands still.
  BORE_MOUNT_FIXED,  ///< The camera stands still, and the hand carries the target.
} bore_mounting;

/// "hand" or "fixed"; NULL past the last.
const char *bore_mounting_name(bore_mounting mounting);

/// One side's poses. Those that are not finite are dropped, and paired rows stay paired.
typedef struct {
  bore_trajectory trajectory;
  bool invert;  ///< Each pose is the inverse of the one that the call asks for.

  /// NULL, or the numbers that each pose was read from, and how. If nothing fits, other readings of
  /// them are tried, so that the reason can name the right one.
  const bore_pose_row *rows;
  bore_pose_convention convention;
} bore_mount_poses;

/// By how much one pair misses the result: at the target, or at the start of a motion.
typedef struct {
  size_t row;  ///< From 0. Of two streams, in the one that has fewer poses a second.
  double distance_m, angle_rad;
  bool is_outlier;
} bore_mount_residual;

/// Start from bore_mount_defaults().
typedef struct {
  bool scale;            ///< Also fit a factor for the second side's translations.
  double time_offset_s;  ///< A known t_first = t_second + offset. NaN finds it.
  double max_offset_s;   ///< The offset to find is smaller than this, either way. 0 if not known.

  /// Coordinates of the mount's translation that were measured by other means, and NaN for the
  /// rest. Each stands in for a direction that the motion leaves free, or else is only checked.
  bore_vec3 measured_m;
  double measured_sigma_m;

  /// For views: NULL, or how sure their lens is, which then enters the mount's covariance.
  const bore_intrinsics_covariance *lens_covariance;

  bore_mount_residual *residuals;  ///< NULL, or room for one for each pose of the longer side.
  bore_compute compute;
} bore_mount_options;

bore_mount_options bore_mount_defaults(void);

typedef struct {
  __extension__ union {  ///< The mount, under the name that fits the call.
    bore_pose parent_from_sensor, hand_from_camera, base_from_camera, a_from_b;
  };
  __extension__ union {  ///< The identity for two trajectories.
    bore_pose base_from_target, hand_from_target;
  };
  /// Of the mount. Along a free direction its translation is zero.
  bore_pose_uncertainty uncertainty;

  double time_offset_s;        ///< t_first = t_second + offset. 0 for paired rows.
  double time_offset_sigma_s;  ///< 0 unless it was fitted.
  double scale;                ///< Takes the second side's translations to metres.
  double scale_sigma;          ///< 0 unless it was fitted.
  /// A scale that was not fitted, but clearly fits better; otherwise 1. The covariance allows for
  /// it.
  double better_scale;
  /// Likewise a factor on the lens's focal length, if views clearly ask for another lens.
  double better_focal;
  /// A hand with no positions is a gimbal that yaws about the base's z. Its pitch axis, on which
  /// its origin lies, is this far ahead of its yaw axis. Both are 0 for any other hand.
  double axis_gap_m, axis_gap_sigma_m;

  size_t pairs, outliers;   ///< Pairs in which nothing has moved do not count.
  double rmse_m, rmse_rad;  ///< Of the residuals that are not outliers.
  double rms_px;            ///< Over the corners of the views that were used. NaN for poses.
  size_t renumbered;        ///< Views whose corners were numbered from the board's other end.
  bool is_paired_by_time;

  /// The principal axes of the turns in the mount's parent frame, by rows, and the rms angle about
  /// each, largest first. The mount's position along an axis is fixed by turns about the others.
  bore_mat3 turn_axes;
  bore_vec3 turn_rad;
  bore_reason reason;
} bore_mount_result;

// In these calls NULL options mean the defaults, and with a workspace paired poses
// allocate nothing. Sides that both have stamps are paired by time, unless both jump from pose to
// pose. Others are paired by row.

/// Solves A X = X B and A X = Y B together, from each base_from_hand and camera_from_target.
bore_status bore_calibrate_hand_eye(const bore_mount_poses *hand, const bore_mount_poses *camera,
                                    bore_mounting mounting, const bore_mount_options *options,
                                    bore_mount_result *result);

/// What one camera saw of a board.
typedef struct {
  const bore_camera *camera;
  const bore_board *board;
  const bore_view *views;  ///< A view may have no corners.
  size_t count;
  const int64_t *stamps_ns;  ///< One for each view; or NULL, with a view for each pose of the hand.
} bore_board_views;

/// Likewise from corners, with a last fit to their pixels unless the hand is the slower stream.
bore_status bore_calibrate_hand_eye_from_views(const bore_mount_poses *hand,
                                               const bore_board_views *views,
                                               bore_mounting mounting,
                                               const bore_mount_options *options,
                                               bore_mount_result *result);

/// Finds a_from_b from two trajectories of one rigid body. Each has its own world, and may drift.
bore_status bore_calibrate_motion(const bore_mount_poses *a, const bore_mount_poses *b,
                                  const bore_mount_options *options, bore_mount_result *result);

/// Mounts `sensor` on `parent` as a result says, and times it against `parent` if the result was
/// paired by time. A result that was not BORE_OK is refused.
bore_status bore_rig_store_mount(bore_rig *rig, const char *parent, const char *sensor,
                                 const bore_mount_result *result, bore_reason *reason);

BORE_END_API

#endif
