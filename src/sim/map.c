#include <boresight/sim_map.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "math/pose.h"

bore_pose bore_sim_round(double share) {
  const double angle_rad = 2 * M_PI * share;
  return (bore_pose){bore_rotation_from_vector((bore_vec3){0, 0, angle_rad + M_PI / 2}),
                     {0.6 * cos(angle_rad), 0.6 * sin(angle_rad), 1}};
}

bore_status bore_sim_map_rig(size_t width, bore_rig *rig, bore_reason *reason) {
  const size_t height = width / 4 * 3;
  const double focal_px = (double)width / 1.4;  // Its pixels are BORE_SCANNER_DEPTH_CAMERA's rays.
  bore_camera camera = {.fx = focal_px,
                        .fy = focal_px,
                        .cx = ((double)width - 1) / 2,
                        .cy = ((double)height - 1) / 2,
                        .width = width,
                        .height = height};
  const bore_pose base_from_lidar = bore_pose_from_translation((bore_vec3){0, 0, 0.3});
  const bore_pose base_from_depth = {{{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}}, {0.2, 0, 0}};
  *rig = (bore_rig){0};
  bore_status status = bore_camera_prepare(&camera, reason);
  if (status == BORE_OK) status = bore_rig_add(rig, "lidar", BORE_SENSOR_LIDAR, reason);
  if (status == BORE_OK) status = bore_rig_set_camera(rig, "depth", &camera, NULL, reason);
  if (status == BORE_OK)
    status = bore_rig_set_mount(rig, "base", "lidar", base_from_lidar, NULL, reason);
  if (status == BORE_OK)
    status = bore_rig_set_mount(rig, "base", "depth", base_from_depth, NULL, reason);
  return status;
}

bore_status bore_sim_depths(bore_scene scene, const bore_camera *camera,
                            bore_pose world_from_camera, double noise_m, double wild_share,
                            uint64_t seed, uint16_t *depths_mm) {
  const bore_scanner scanner = {BORE_SCANNER_DEPTH_CAMERA, camera->width * camera->height, 0};
  bore_vec3 *points = calloc(scanner.rays, sizeof *points);
  if (!points) return BORE_NO_MEMORY;
  const size_t count = bore_sim_scan(scene, scanner, world_from_camera, seed, (double *)points);
  memset(depths_mm, 0, scanner.rays * sizeof *depths_mm);
  bore_random random = {seed};
  for (size_t i = 0; i < count; i++) {
    bore_vec2 pixel;
    if (!bore_camera_project(camera, points[i], &pixel, NULL)) continue;
    const size_t column = (size_t)lround(pixel.x), row = (size_t)lround(pixel.y);
    const double luck = bore_random_between(&random, 0, 1);
    if (column >= camera->width || row >= camera->height || luck < wild_share) continue;
    double depth_m = points[i].z * (1 + noise_m * points[i].z * bore_random_normal(&random));
    if (luck < 2 * wild_share) depth_m = bore_random_between(&random, 0, 12);
    depths_mm[row * camera->width + column] = (uint16_t)fmin(fmax(1000 * depth_m + 0.5, 0), 65535);
  }
  free(points);
  return BORE_OK;
}
