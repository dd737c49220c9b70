// Turns scans and images into returns.
#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "map/frame.h"
#include "math/mat3.h"

static const double scan_noise_m = 0.02, depth_noise_m = 0.0015, disparity_noise_px = 0.25;

bore_stereo_depth bore_depth_from_disparity(double disparity_px, double sigma_px, double focal_px,
                                            double baseline_m) {
  if (!(disparity_px > 0 && disparity_px < INFINITY)) return (bore_stereo_depth){NAN, NAN};
  const double depth_m = focal_px * baseline_m / disparity_px;
  const double sigma_m = depth_m * sigma_px / disparity_px;
  return (bore_stereo_depth){depth_m, sigma_m * sigma_m};
}

// The point is in the sensor's frame, and in voxels. One in the sensor's own voxel has no bearing.
static inline void add_return(bore_local_frame *frame, bore_vec3 point, float sigma,
                              bore_map_frame_result *result) {
  const double range_squared = bore_dot(point, point);
  if (!(range_squared > 1e-6 && range_squared < BORE_MAP_REACH * BORE_MAP_REACH)) {
    result->dropped++;
    return;
  }
  const bore_vec3 offset = bore_mat3_apply(frame->world_from_sensor, point);
  const bore_return added = {{(float)offset.x, (float)offset.y, (float)offset.z},
                             sigma + BORE_LEAST_SIGMA};
  frame->returns[frame->count++] = added;
  const bool is_near = bore_marks_surface(frame, bore_range_of(&added), added.sigma);
  result->points += is_near;
  result->distant += !is_near;
}

bore_status bore_take_scan(bore_local_frame *frame, const bore_map_frame *given,
                           bore_map_frame_result *result) {
  const bore_cloud *scan = given->scan;
  const bore_status status = bore_check_points(&scan->points, "the scan", &result->reason);
  if (status != BORE_OK) return status;
  if (scan->viewpoint_kind == BORE_VIEWPOINT_NONE) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "the cloud was seen from many places, so it has no rays; give its scans");
  }
  frame->returns = BORE_NEW(frame->work->arena, bore_return, scan->points.count);
  if (!frame->returns) return BORE_NO_MEMORY;
  const double per_m = 1 / frame->map->options.voxel_m;
  const float sigma = (float)(per_m * (given->noise > 0 ? given->noise : scan_noise_m));
  const bore_vec3 viewpoint_m =
      scan->viewpoint_kind == BORE_VIEWPOINT_KNOWN ? scan->viewpoint_m : (bore_vec3){0};
  for (size_t i = 0; i < scan->points.count; i++) {
    const bore_vec3 point_m = bore_point_at(&scan->points, i);
    if (!bore_is_return(point_m)) continue;
    add_return(frame, bore_scale(per_m, bore_subtract(point_m, viewpoint_m)), sigma, result);
  }
  return BORE_OK;
}

// Zero where there is no convention to go by.
static double unit_of(const bore_depth_image *depth) {
  if (depth->unit != 0) return depth->unit;
  if (depth->image.bits == 32) return 1;
  if (depth->baseline_m > 0) return depth->image.bits == 8;
  return depth->image.bits == 16 ? 0.001 : 0;
}

static bore_status check_depths(const bore_depth_image *depth, bore_reason *reason) {
  bore_image image = depth->image;
  if (image.channels != 1) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the image is in colour; give the raw depths, in one channel");
  }
  if (image.bits == 32) {  // It has the layout of four bytes to a pixel.
    image.channels = 4;
    image.bits = 8;
  }
  bore_status status = bore_image_check(&image, reason);
  if (status == BORE_OK) status = bore_camera_check(depth->camera, reason);
  if (status != BORE_OK) return status;
  const bore_camera *camera = depth->camera;
  if (camera->width && (camera->width != image.width || camera->height != image.height)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the image is %zux%zu, but the camera %zux%zu; give the depth camera's lens",
                     image.width, image.height, camera->width, camera->height);
  }
  if (!(depth->baseline_m >= 0 && depth->baseline_m < INFINITY)) {
    return bore_fail(reason, BORE_BAD_INPUT, "give a baseline above zero, in metres");
  }
  if (unit_of(depth) > 0 && unit_of(depth) < INFINITY) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT, "give the unit of these %zu-bit %s", depth->image.bits,
                   depth->baseline_m > 0
                       ? "disparities: 0.0625 for OpenCV's, 0.00390625 for KITTI's"
                       : "depths, in metres; raw ones usually have 16 bits");
}

// Writes one row of depths in voxels, with zero for a hole.
static void read_row(const bore_depth_image *depth, size_t row, double voxel_m, float *values) {
  const bore_image image = depth->image;
  const uint8_t *bytes = (const uint8_t *)image.data + (ptrdiff_t)row * image.row_stride;
  if (image.bits == 32) memcpy(values, bytes, image.width * sizeof *values);
  for (size_t i = 0; image.bits == 16 && i < image.width; i++) {
    uint16_t value;
    memcpy(&value, bytes + 2 * i, sizeof value);
    values[i] = (float)(value == UINT16_MAX ? 0 : value);
  }
  for (size_t i = 0; image.bits == 8 && i < image.width; i++) {
    values[i] = (float)(bytes[i] == UINT8_MAX ? 0 : bytes[i]);
  }
  float scale = (float)(unit_of(depth) / voxel_m);
  if (depth->baseline_m > 0) {
    const float widest = (float)((double)image.width / unit_of(depth));
    for (size_t i = 0; i < image.width; i++) values[i] = values[i] < widest ? 1 / values[i] : 0;
    scale = (float)(depth->camera->fx * depth->baseline_m / unit_of(depth) / voxel_m);
  }
  for (size_t i = 0; i < image.width; i++) {
    const float value = scale * values[i];
    values[i] = ((value > 0) & (value < 1e15F)) ? value : 0;
  }
}

// The sigma of a depth of 1 m.
static double noise_at_one_metre(const bore_map_frame *given) {
  const bore_depth_image *depth = given->depth;
  if (depth->baseline_m == 0) return given->noise > 0 ? given->noise : depth_noise_m;
  const double sigma_px = given->noise > 0 ? given->noise : disparity_noise_px;
  const double focal_px = depth->camera->fx;
  const double disparity_px = focal_px * depth->baseline_m;
  return sqrt(
      bore_depth_from_disparity(disparity_px, sigma_px, focal_px, depth->baseline_m).variance_m2);
}

static bool is_plain(const bore_camera *camera) {
  bool is_straight = camera->lens == BORE_LENS_PINHOLE && camera->skew == 0;
  for (size_t i = 0; i < camera->distortion_count; i++) is_straight &= camera->distortion[i] == 0;
  return is_straight;
}

// Makes a return of every `step`th pixel of every `step`th row.
static bore_status unproject(bore_local_frame *frame, const bore_camera *camera, size_t step,
                             bore_map_frame_result *result) {
  const bore_depths image = frame->pinhole;
  const size_t columns = bore_divide_up(image.width, step);
  bore_arena *arena = frame->work->arena;
  frame->returns = BORE_NEW(arena, bore_return, columns * bore_divide_up(image.height, step));
  bore_vec2 *pixels = BORE_NEW(arena, bore_vec2, columns);
  bore_vec2 *rays = BORE_NEW(arena, bore_vec2, columns);
  if (arena->exhausted) return BORE_NO_MEMORY;
  const bore_compute compute = {.simd = frame->work->simd};
  const bool is_bent = !is_plain(camera);
  for (size_t i = 0; i < columns; i++) rays[i].x = ((double)(i * step) - camera->cx) / camera->fx;
  for (size_t row = 0; row < image.height; row += step) {
    const double y = ((double)row - camera->cy) / camera->fy;
    if (is_bent) {
      for (size_t i = 0; i < columns; i++) pixels[i] = (bore_vec2){(double)(i * step), (double)row};
      const bore_status status =
          bore_camera_undistort_many(camera, pixels, columns, &compute, rays, &result->reason);
      if (status != BORE_OK) return status;
    }
    for (size_t i = 0; i < columns; i++) {
      const float depth = image.depths[row * image.stride + i * step];
      if (depth == 0) continue;
      const bore_vec3 ray = {rays[i].x, is_bent ? rays[i].y : y, 1};
      add_return(frame, bore_scale(depth, ray), image.sigma_by_square * depth * depth, result);
    }
  }
  return BORE_OK;
}

// Pixels this far apart lie within half a block of each other, at any depth that marks a surface.
static size_t sampling_step(const bore_local_frame *frame) {
  const bore_depths *image = &frame->pinhole;
  const float furthest = fminf(frame->max_range, sqrtf(BORE_MAP_BAND / image->sigma_by_square));
  return (size_t)fmaxf(1, fminf(4, 4 * fminf(image->fx, image->fy) / furthest));
}

bore_status bore_take_depths(bore_local_frame *frame, const bore_map_frame *given,
                             bore_map_frame_result *result) {
  const bore_depth_image *depth = given->depth;
  bore_status status = check_depths(depth, &result->reason);
  if (status != BORE_OK) return status;
  const bore_camera *camera = depth->camera;
  const double voxel_m = frame->map->options.voxel_m;
  const size_t width = depth->image.width, height = depth->image.height;
  const size_t stride = bore_round_up(width + 1, BORE_MAX_LANES);
  float *raw = BORE_NEW_ZEROS(frame->work->arena, float, (height + 2) * stride);
  float *depths = BORE_NEW(frame->work->arena, float, height *stride);
  if (!raw || !depths) return BORE_NO_MEMORY;
  for (size_t row = 0; row < height; row++) read_row(depth, row, voxel_m, raw + (row + 1) * stride);
  frame->pinhole = (bore_depths){depths,
                                 width,
                                 height,
                                 stride,
                                 (float)camera->fx,
                                 (float)camera->fy,
                                 (float)camera->cx,
                                 (float)camera->cy,
                                 (float)(noise_at_one_metre(given) * voxel_m)};
  const bore_depth_counts counts =
      BORE_KERNEL(frame->work->simd, bore_clean_depths)(raw + stride, frame);

  const bool is_projected = frame->map->options.kind == BORE_MAP_TSDF && is_plain(camera);
  status = unproject(frame, camera, is_projected ? sampling_step(frame) : 1, result);
  if (is_projected) {
    result->points = counts.near;
    result->distant = counts.kept - counts.near;
  } else {
    frame->pinhole.depths = NULL;
  }
  result->dropped = counts.read - result->points - result->distant;
  return status;
}
