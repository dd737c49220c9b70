/// What the cameras of a rig see together: where a point is, and where a known object is.
///
/// Cameras are counted from 0, as bore_rig_camera_at() does. Results are in the frame of camera 0.
#ifndef BORESIGHT_MULTIVIEW_H
#define BORESIGHT_MULTIVIEW_H

#include <boresight/pose.h>
#include <boresight/rig.h>

BORE_BEGIN_API

/// A camera with its chain of mounts followed. It lapses when the rig changes.
typedef struct {
  const bore_sensor *sensor;
  bore_pose camera_from_first;
  bore_mat6 mount_covariance;  ///< Of first_from_camera. All zeros if it was not measured.
} bore_placed_camera;

size_t bore_rig_camera_count(const bore_rig *rig);

/// Writes one for each camera. Refuses fewer than two, and cameras that no mounts join.
bore_status bore_place_cameras(const bore_rig *rig, bore_placed_camera *cameras,
                               bore_reason *reason);

typedef enum {
  BORE_POINT_OK,
  BORE_POINT_TOO_FEW_VIEWS,
  BORE_POINT_PARALLEL,      ///< Its range is less sure than one part in five.
  BORE_POINT_BEHIND,        ///< Its rays meet behind a camera.
  BORE_POINT_INCONSISTENT,  ///< Its rays miss each other, and no view is clearly to blame.
} bore_point_status;

/// "ok", "too_few_views", "parallel", "behind" or "inconsistent"; NULL past the last.
const char *bore_point_status_name(bore_point_status status);

typedef struct {
  bore_point_status status;  ///< Unless it is BORE_POINT_OK, the numbers are NaN.
  uint32_t views;            ///< How many were used.
  bore_vec3 position_m;
  bore_mat3 covariance;  ///< From the pixels' noise, and from the rig's lenses and mounts.
  double rmse_px;
} bore_triangulated;

/// One point from a pixel for each camera, which is NaN where the camera did not see it.
/// `noise_px`, the deviation of a coordinate, is above zero. `rejected` gets a flag for each
/// camera: whether its view was left out. Allocates nothing.
bore_triangulated bore_triangulate_point(const bore_placed_camera *cameras, size_t count,
                                         const bore_vec2 *pixels, double noise_px, bool *rejected);

/// All zeros are the defaults.
typedef struct {
  double noise_px;  ///< 0 learns it from the residuals. Residuals that refute a value overrule it.
  bore_compute compute;
} bore_triangulate_options;

/// The input of bore_triangulate(), and the caller's room for its output.
typedef struct {
  size_t count;
  const bore_vec2 *pixels;       ///< For each point, one for each camera.
  bool *rejected;                ///< Likewise.
  bore_triangulated *points;     ///< One for each point.
  bore_sensor_verdict *cameras;  ///< One for each camera.
} bore_point_views;

typedef struct {
  size_t points;  ///< Those that are BORE_POINT_OK. The other counts follow the statuses.
  size_t too_few_views, parallel, behind, inconsistent;
  double rmse_px, noise_px;

  /// Two views cannot show a camera that has turned towards the other. That moves the points which
  /// have no third by `knock_m_rad` for a radian, at the median.
  size_t two_view_points;
  double knock_m_rad;
  bool includes_rig;  ///< Whether the rig states an uncertainty, which the covariances then have.
  bore_sensor_verdicts cameras;
  bore_reason reason;
} bore_triangulate_result;

/// bore_triangulate_point() for many, which also show the noise and any camera that is wrong
/// throughout. A point that is BORE_POINT_OK can be trusted, whatever the status of the call. NULL
/// options mean the defaults. With a workspace it allocates nothing.
bore_status bore_triangulate(const bore_rig *rig, const bore_point_views *views,
                             const bore_triangulate_options *options,
                             bore_triangulate_result *result);

/// Known points, each with its pixel in one camera, and the caller's room for the verdicts.
typedef struct {
  bore_points points_m;
  const bore_vec2 *pixels;
  const int64_t *camera_of_row;
  bore_sensor_verdict *cameras;  ///< One for each camera.
} bore_rig_sightings;

typedef struct {
  bore_pose_result pose;  ///< Of camera 0. Its covariance includes that of the mounts.
  bore_sensor_verdicts cameras;
} bore_rig_pose_result;

/// bore_solve_pose() with the rows of all cameras at once. They need share no point.
bore_status bore_solve_rig_pose(const bore_rig *rig, const bore_rig_sightings *sightings,
                                const bore_pose_options *options, bore_rig_pose_result *result);

BORE_END_API

#endif
