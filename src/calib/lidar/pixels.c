// The two steps that are a camera's pose against known points.
#include <boresight/calibrate_lidar.h>
#include <boresight/pose.h>

#include "base/status.h"
#include "base/work.h"

bore_status bore_board_scene_locate(const bore_camera *camera, const bore_board *board,
                                    const bore_view *view, bore_board_scene *scene,
                                    bore_reason *reason) {
  bore_work work;
  bore_status status = bore_board_check(board, reason);
  if (status == BORE_OK) status = bore_work_begin(&work, NULL, reason);
  if (status != BORE_OK) return status;
  bore_vec3 *corners_m = BORE_NEW(work.arena, bore_vec3, view->count);
  if (work.arena->exhausted) return bore_work_end(&work, BORE_NO_MEMORY, reason);
  for (size_t i = 0; i < view->count; i++) corners_m[i] = bore_board_corner(board, view->ids[i]);

  bore_pose_result pose;
  status = bore_solve_pose(bore_points_from_doubles((const double *)corners_m, view->count),
                           view->pixels, camera, NULL, &pose);
  scene->camera_from_board = pose.camera_from_object;
  scene->covariance = pose.uncertainty.covariance;
  if (reason) *reason = pose.reason;
  return bore_work_end(&work, status, reason);
}

bore_status bore_calibrate_lidar_pairs(bore_points points_m, const bore_vec2 *pixels,
                                       const bore_camera *camera, const bore_compute *compute,
                                       bore_lidar_result *result) {
  bore_pose_options options = bore_pose_defaults();
  if (compute) options.compute = *compute;
  bore_pose_result pose;
  const bore_status status = bore_solve_pose(points_m, pixels, camera, &options, &pose);
  *result = (bore_lidar_result){.method = BORE_LIDAR_PAIRS,
                                .camera_from_lidar = pose.camera_from_object,
                                .uncertainty = pose.uncertainty,
                                .scenes = 1,
                                .scenes_used = 1,
                                .points = pose.inliers,
                                .rmse_px = pose.rmse_px,
                                .reason = pose.reason};
  if (status != BORE_OK || pose.ambiguity < BORE_NOTABLE_AMBIGUITY) return status;
  return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                   "two mounts fit the pairs almost equally well: pick more points, near and far, "
                   "that do not lie in one plane");
}
