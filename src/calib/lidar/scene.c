// From a scan with its image to a scan with the board's pose.
#include "calib/lidar/scene.h"

#include <boresight/detect.h>
#include <boresight/pose.h>

#include "base/status.h"
#include "base/work.h"
#include "cloud/points.h"

bore_status bore_check_lidar_scene(const bore_lidar_scene *scene, const bore_camera *camera,
                                   bore_reason *reason) {
  const bore_image *image = &scene->image;
  bore_status status = bore_check_points(&scene->points, "scan", reason);
  if (status == BORE_OK) status = bore_image_check(image, reason);
  if (status != BORE_OK || !camera->width) return status;
  if (image->width == camera->width && image->height == camera->height) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "an image is %zux%zu, but the lens is for %zux%zu: give the lens of that size",
                   image->width, image->height, camera->width, camera->height);
}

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

typedef struct {
  const bore_camera *camera;
  const bore_board *board;
  bore_compute compute;  // With no workspace, as the caller's is in use.
  uint32_t *ids;
  bore_vec2 *pixels;
} viewer;

// BORE_INCONSISTENT if the image does not show where the board is.
static bore_status see(const viewer *eye, const bore_lidar_scene *scene, bore_board_scene *seen,
                       bore_reason *reason) {
  bore_status status = bore_check_lidar_scene(scene, eye->camera, reason);
  if (status != BORE_OK) return status;
  bore_detect_result found;
  status = bore_detect(&scene->image, eye->board, &eye->compute, eye->ids, eye->pixels, &found);
  if (status != BORE_OK) return bore_fail(reason, status, "%s", found.reason.text);
  if (found.count == 0) {
    return bore_fail(reason, BORE_INCONSISTENT, "no image shows the board: %s", found.miss.text);
  }
  seen->points = scene->points;
  const bore_view view = {.count = found.count, .ids = eye->ids, .pixels = eye->pixels};
  status = bore_board_scene_locate(eye->camera, eye->board, &view, seen, reason);
  return status == BORE_OK || status == BORE_NO_MEMORY ? status : BORE_INCONSISTENT;
}

static bore_status calibrate(bore_work *work, viewer *eye, const bore_lidar_scene *scenes,
                             bool *used, bore_lidar_result *result) {
  const size_t count = result->scenes;
  eye->ids = BORE_NEW(work->arena, uint32_t, bore_board_corner_count(eye->board));
  eye->pixels = BORE_NEW(work->arena, bore_vec2, bore_board_corner_count(eye->board));
  bore_board_scene *seen = BORE_NEW(work->arena, bore_board_scene, count);
  size_t *numbers = BORE_NEW(work->arena, size_t, count);
  bool *is_used = BORE_NEW_ZEROS(work->arena, bool, count);
  if (work->arena->exhausted) return BORE_NO_MEMORY;

  size_t seen_count = 0;
  for (size_t i = 0; i < count; i++) {
    if (used) used[i] = false;
    const bore_status status = see(eye, &scenes[i], &seen[seen_count], &result->reason);
    if (status == BORE_OK) numbers[seen_count++] = i;
    if (status != BORE_OK && status != BORE_INCONSISTENT) return status;
  }
  if (seen_count == 0 && count > 0) return BORE_INCONSISTENT;
  const bore_status status =
      bore_calibrate_lidar_board(seen, seen_count, eye->board, &eye->compute, is_used, result);
  result->scenes = count;
  for (size_t i = 0; used && i < seen_count; i++) used[numbers[i]] = is_used[i];
  return status;
}

bore_status bore_calibrate_lidar_pictures(const bore_lidar_scene *scenes, size_t count,
                                          const bore_camera *camera, const bore_board *board,
                                          const bore_compute *compute, bool *used,
                                          bore_lidar_result *result) {
  *result = (bore_lidar_result){
      .method = BORE_LIDAR_BOARD, .camera_from_lidar = bore_pose_identity(), .scenes = count};
  bore_work work;
  bore_status status = bore_camera_check(camera, &result->reason);
  if (status == BORE_OK) status = bore_detect_check_board(board, &result->reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, &result->reason);
  if (status != BORE_OK) return status;
  viewer eye = {.camera = camera, .board = board, .compute = work.compute};
  eye.compute.workspace = NULL;
  return bore_work_end(&work, calibrate(&work, &eye, scenes, used, result), &result->reason);
}
