/// The pose of a camera against known points: a tag, a plate, a board or a map.
///
/// A ray is a unit vector in the camera's frame (x right, y down, z forward), so any lens will do.
/// A rectangle's frame has its origin at the centre, x right, y up and z out of the face. Its
/// corners 0 to 3 are bottom left, top left, top right and bottom right, as seen from the front.
#ifndef BORESIGHT_POSE_H
#define BORESIGHT_POSE_H

#include <boresight/camera.h>
#include <boresight/cloud.h>
#include <boresight/rig.h>
#include <boresight/solve.h>

BORE_BEGIN_API

/// Start from bore_pose_defaults(), which is all zeros.
typedef struct {
  /// A pixel further than this from its point's image is wrong. 0 finds it from the data, and
  /// INFINITY makes every row count.
  double threshold_px;
  /// The deviation of a pixel's coordinates. 0 learns it from the residuals, which say little when
  /// the points are few: the covariance is then wide. Residuals that refute a value overrule it.
  double noise_px;
  /// NULL, or how sure the lens is. It enters the pose's covariance. A rig has its own.
  const bore_intrinsics_covariance *lens_covariance;
  bool *inlier_mask;  ///< NULL, or room for one flag for each row: whether the fit used it.
  bore_compute compute;
} bore_pose_options;

typedef struct {
  bore_pose camera_from_object;
  bore_pose_uncertainty uncertainty;  ///< Spans the alternative too, if that may be right.
  double rmse_px;                     ///< Of the inliers' distances from their points' images.

  /// The second best pose: for a flat target, its tilt mirrored about the line of sight. If there
  /// is no other minimum, it is the same pose again.
  bore_pose alternative;
  double alternative_rmse_px;
  double ambiguity;  ///< The odds that the alternative is right: 0 is a clear choice, 1 is none.

  double noise_px;      ///< As given or learnt.
  double threshold_px;  ///< As given or found.
  size_t inliers;
  size_t dropped;  ///< Rows that are not finite, or that repeat another.
  bore_reason reason;
} bore_pose_result;

bore_pose_options bore_pose_defaults(void);

/// Finds camera_from_object from four or more points, flat or not, and a pixel for each. Sets wrong
/// rows aside, minimizes the distances in pixels, and judges the answer. NULL options mean the
/// defaults. With a workspace it allocates nothing.
bore_status bore_solve_pose(bore_points points_m, const bore_vec2 *pixels,
                            const bore_camera *camera, const bore_pose_options *options,
                            bore_pose_result *result);

/// A tag, a plate or a board.
typedef struct {
  double width_m, height_m;
} bore_tag_size;

/// The same for a rectangle's corners, all four of which count, after bore_check_corners().
/// `noise_px` is as in the options above. Allocates nothing.
bore_status bore_solve_tag(const bore_vec2 corners[4], const bore_camera *camera, bore_tag_size tag,
                           double noise_px, bore_pose_result *result);

/// Above these odds for its alternative, a pose counts as ambiguous.
#define BORE_NOTABLE_AMBIGUITY 0.05

/// One row of bore_solve_tags(), with the members of bore_pose_result.
typedef struct {
  bore_status status;  ///< Unless it is BORE_OK, the numbers are NaN. bore_solve_tag() says why.
  bore_pose camera_from_object, alternative;
  bore_mat6 covariance;
  double position_sigma_m, rotation_sigma_rad;
  double rmse_px, alternative_rmse_px, ambiguity;
} bore_tag_pose;

typedef struct {
  size_t rows, skipped;
  size_t ambiguous;
  double rmse_px;  ///< Over all rows that have a pose.
  bore_reason reason;
} bore_tags_result;

/// Sightings of tags of one size.
typedef struct {
  const bore_vec2 *corners;  ///< Four for each row.
  size_t count;
  /// NULL if the rows are unrelated. Otherwise they are in the order of time, and this says which
  /// tag each one shows.
  const int64_t *ids;
  bore_tag_size size;
} bore_tag_rows;

/// bore_solve_tag() for each row, with the options but for the threshold and the mask. A bad row is
/// skipped, so the status is BORE_OK if any row has a pose. Many rows show their noise, which
/// settles more tilts. With ids, a row that stays ambiguous takes the tilt that its tag had before.
bore_status bore_solve_tags(const bore_tag_rows *rows, const bore_camera *camera,
                            const bore_pose_options *options, bore_tag_pose *poses,
                            bore_tags_result *result);

/// Writes each camera_from_object that puts three points on their rays, and returns how many there
/// are: at most four, and none for points on a line. Allocates nothing.
size_t bore_p3p(const bore_vec3 points_m[3], const bore_vec3 rays[3], bore_pose poses[4]);

/// A flat target looks much the same when its tilt is mirrored about the line of sight.
typedef struct {
  bore_pose camera_from_object;  ///< The one of the two poses that fits better.
  bore_pose alternative;         ///< The same pose again if the target faces the camera squarely.
  double rmse_rad, alternative_rmse_rad;  ///< Of the angles between the rays and their points.
  double ambiguity;  ///< The ratio of those errors: near 0 is a clear choice, and 1 is none.
  bore_reason reason;
} bore_ippe_result;

/// Whether four rays can be a rectangle's corners. Corners that are missing, crossed, on a line or
/// seen from behind are BORE_BAD_INPUT, and the reason, which may be NULL, names them.
bore_status bore_check_corners(const bore_vec3 rays[4], bore_reason *reason);

/// Both poses of a rectangle in closed form (IPPE: Collins and Bartoli, 2014), after
/// bore_check_corners(). Allocates nothing.
bore_status bore_ippe_rectangle(const bore_vec3 rays[4], double width_m, double height_m,
                                bore_ippe_result *result);

/// The same from pixels: the quickest pose of a tag, with no refinement and no covariance.
bore_status bore_ippe_tag(const bore_vec2 corners[4], const bore_camera *camera, bore_tag_size tag,
                          bore_ippe_result *result);

/// The same for four or more points in any one plane. Every point counts, and there is no verdict
/// on the fit. Allocates nothing.
bore_status bore_ippe(const bore_vec3 *points_m, const bore_vec3 *rays, size_t count,
                      bore_ippe_result *result);

BORE_END_API

#endif
