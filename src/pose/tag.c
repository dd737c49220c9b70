// The pose of a rectangle from the pixels of its corners.
#include "base/status.h"
#include "camera/batch.h"
#include "math/pose.h"
#include "pose/certainty.h"
#include "pose/corners.h"

enum { SCRATCH_BYTES = 6144 };

// Corners that miss by more than both of these outline something else: pixels, and a share of how
// large the tag looks.
static const double MAX_NOISE_PX = 2.5;
static const double MAX_NOISE_SHARE = 0.03;

bore_status bore_ippe_tag(const bore_vec2 corners[4], const bore_camera *camera, bore_tag_size tag,
                          bore_ippe_result *result) {
  const bore_status status = bore_camera_check(camera, &result->reason);
  if (status != BORE_OK) return status;
  bore_vec3 rays[4];
  const bore_simd simd = bore_simd_widest();
  BORE_KERNEL(simd, bore_unproject_rows)(camera, corners, 4, rays);
  return bore_ippe_rectangle(rays, tag.width_m, tag.height_m, result);
}

static bore_shape shape_of(bore_tag_size tag) {
  const bore_vec3 x = {1, 0, 0}, y = {0, 1, 0};
  const bool is_wide = tag.width_m >= tag.height_m;
  return (bore_shape){.along = is_wide ? x : y,
                      .across = is_wide ? y : x,
                      .normal = {0, 0, is_wide ? 1 : -1},
                      .length_m = fmax(tag.width_m, tag.height_m) / 2,
                      .width_m = fmin(tag.width_m, tag.height_m) / 2};
}

static void tally_corners(bore_pose_fit *fit) {
  bore_pixel_rows_measure(fit->rows, &fit->pose, 0);
  fit->tally = bore_pixel_rows_weigh(fit->rows, INFINITY, INFINITY);
}

static bool misfits(const bore_pose_fit *fit, const bore_vec2 corners[4]) {
  const double noise_px = bore_pose_fit_seen_noise_px(fit);
  if (fit->tally.count < 4) return true;
  if (noise_px < fmax(MAX_NOISE_PX * bore_usual_pixel(fit->rows->camera), 4 * fit->noise_px)) {
    return false;
  }
  const double size_px = fmax(hypot(corners[2].x - corners[0].x, corners[2].y - corners[0].y),
                              hypot(corners[3].x - corners[1].x, corners[3].y - corners[1].y));
  return noise_px > MAX_NOISE_SHARE * size_px / M_SQRT2;
}

static bore_status refine_both(bore_pose_fit *fit, bore_pose other, const bore_vec2 corners[4],
                               bore_pose_result *result) {
  const bore_reprojection reprojection = {fit->rows, fit->pivot_m};
  if (!bore_reprojection_refine(reprojection, &fit->pose) ||
      !bore_reprojection_refine(reprojection, &other)) {
    return BORE_NO_MEMORY;
  }
  tally_corners(fit);
  if (bore_pose_fit_compare(fit, &other)) tally_corners(fit);
  const bore_status status = bore_pose_fit_conclude(fit, NULL, result);
  if (!misfits(fit, corners)) return status;
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "the corners miss the nearest view of the target by %.3g px; check their "
                   "detection, the target's proportions and the camera",
                   result->rmse_px);
}

bore_status bore_solve_tag(const bore_vec2 corners[4], const bore_camera *camera, bore_tag_size tag,
                           double noise_px, bore_pose_result *result) {
  bore_ippe_result start;
  bore_status status = bore_check_pixel_noise(noise_px, &start.reason);
  if (status == BORE_OK) status = bore_ippe_tag(corners, camera, tag, &start);
  if (status != BORE_OK) {
    *result = (bore_pose_result){.reason = start.reason};
    return status;
  }
  char scratch[SCRATCH_BYTES];
  bore_arena arena = bore_arena_on(scratch, sizeof scratch);
  bore_work work = {.arena = &arena, .simd = bore_simd_widest()};
  bore_pixel_rows rows;
  status = BORE_NO_MEMORY;
  if (bore_pixel_rows_init(&work, camera, 4, &rows)) {
    bore_vec3 corners_m[4];
    bore_rectangle_corners(tag.width_m, tag.height_m, corners_m);
    for (size_t i = 0; i < 4; i++) bore_row_set(&rows, i, corners_m[i], corners[i]);
    bore_pose_fit fit = {.rows = &rows,
                         .noise_px = noise_px,
                         .pose = start.camera_from_object,
                         .shape = shape_of(tag),
                         .threshold_px = INFINITY};
    result->dropped = 0;
    status = refine_both(&fit, start.alternative, corners, result);
  }
  bore_arena_leave(&arena);
  return status;
}
