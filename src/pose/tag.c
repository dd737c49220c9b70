// The pose of a rectangle from the pixels of its corners.
#include "pose/tag.h"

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

// Four corners fill a vector of AVX2.
static bore_simd simd_for_corners(bore_simd asked) {
  if (asked == BORE_SIMD_WIDEST) asked = bore_simd_widest();
  return asked == BORE_SIMD_AVX512 ? BORE_SIMD_AVX2 : asked;
}

static bore_status ippe_with(bore_simd simd, const bore_vec2 corners[4], const bore_camera *camera,
                             bore_tag_size tag, bore_ippe_result *result) {
  const bore_status status = bore_camera_check(camera, &result->reason);
  if (status != BORE_OK) return status;
  bore_vec3 rays[4];
  BORE_KERNEL(simd, bore_unproject_rows)(camera, corners, 4, rays);
  return bore_ippe_rectangle(rays, tag.width_m, tag.height_m, result);
}

bore_status bore_ippe_tag(const bore_vec2 corners[4], const bore_camera *camera, bore_tag_size tag,
                          bore_ippe_result *result) {
  return ippe_with(simd_for_corners(BORE_SIMD_WIDEST), corners, camera, tag, result);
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

static bool misfits(const bore_pose_fit *fit) {
  const double noise_px = bore_pose_fit_seen_noise_px(fit);
  if (fit->tally.count < 4) return true;
  if (noise_px < fmax(MAX_NOISE_PX * bore_usual_pixel(fit->rows->camera), 4 * fit->noise_px)) {
    return false;
  }
  const double *u = fit->rows->u, *v = fit->rows->v;
  const double size_px = fmax(hypot(u[2] - u[0], v[2] - v[0]), hypot(u[3] - u[1], v[3] - v[1]));
  return noise_px > MAX_NOISE_SHARE * size_px / M_SQRT2;
}

static void take_worse(bore_pose_fit *fit) {
  const bore_pose better = fit->pose;
  fit->pose = fit->alternative;
  fit->alternative = better;
  fit->alternative_squares = fit->tally.squares;
  fit->ambiguity = 1;
  tally_corners(fit);
}

static bore_status refine_both(const bore_pixel_rows *rows, const bore_tag_request *request,
                               const bore_ippe_result *start, bore_pose_result *result) {
  bore_pose_fit fit = {.rows = rows,
                       .noise_px = request->noise_px,
                       .usual_noise_px = request->usual_noise_px,
                       .lens_covariance = request->lens_covariance,
                       .pose = start->camera_from_object,
                       .shape = shape_of(request->size),
                       .threshold_px = INFINITY};
  const bore_reprojection reprojection = {rows, fit.pivot_m};
  bore_pose other = start->alternative;
  if (!bore_reprojection_refine(reprojection, &fit.pose) ||
      !bore_reprojection_refine(reprojection, &other)) {
    return BORE_NO_MEMORY;
  }
  tally_corners(&fit);
  if (bore_pose_fit_compare(&fit, &other)) tally_corners(&fit);
  const bool is_misfit = misfits(&fit);
  if (request->takes_worse && fit.ambiguity > 0) take_worse(&fit);
  result->dropped = 0;
  const bore_status status = bore_pose_fit_conclude(&fit, NULL, result);
  if (!is_misfit) return status;
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "the corners miss the nearest view of the target by %.3g px; check their "
                   "detection, the target's proportions and the camera",
                   result->rmse_px);
}

bore_status bore_solve_requested_tag(const bore_vec2 corners[4], const bore_tag_request *request,
                                     bore_pose_result *result) {
  const bore_simd simd = simd_for_corners(request->simd);
  bore_ippe_result start;
  bore_status status = bore_check_pixel_noise(request->noise_px, &start.reason);
  if (status == BORE_OK) status = ippe_with(simd, corners, request->camera, request->size, &start);
  if (status != BORE_OK) {
    *result = (bore_pose_result){.reason = start.reason};
    return status;
  }
  char scratch[SCRATCH_BYTES];
  bore_arena arena = bore_arena_on(scratch, sizeof scratch);
  bore_work work = {.arena = &arena, .simd = simd};
  bore_pixel_rows rows;
  status = BORE_NO_MEMORY;
  if (bore_pixel_rows_init(&work, request->camera, 4, &rows)) {
    bore_vec3 corners_m[4];
    bore_rectangle_corners(request->size.width_m, request->size.height_m, corners_m);
    for (size_t i = 0; i < 4; i++) bore_row_set(&rows, i, corners_m[i], corners[i]);
    status = refine_both(&rows, request, &start, result);
  }
  bore_arena_leave(&arena);
  return status;
}

bore_status bore_solve_tag(const bore_vec2 corners[4], const bore_camera *camera, bore_tag_size tag,
                           double noise_px, bore_pose_result *result) {
  const bore_tag_request request = {.camera = camera, .size = tag, .noise_px = noise_px};
  return bore_solve_requested_tag(corners, &request, result);
}
