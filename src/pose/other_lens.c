#include "pose/other_lens.h"

#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/pose.h"

enum { POSE_TERMS = 6, TERMS = 10 };

static const double DECISIVE_LOG_ODDS = 11;
static const double EXACT_PX = 0.01, WARP_PX = 0.75;  // Smaller residuals say nothing of the lens.
static const double LENS_SIGMA = 0.3;  // Of each term. It holds only those that the rows cannot.

typedef struct {
  double misfit, freedom;
  double gradient[TERMS], information[TERMS][TERMS];
} equations;

// `ray` is the pixel's offset from the centre, in focal lengths. So are the lens's terms.
static void add_coordinate(const double by_point[3], bore_vec3 lever, bore_vec2 ray, int axis,
                           double focal_px, double residual_px, equations *sums) {
  const bore_vec3 by_turn = bore_cross(lever, bore_vec3_from(by_point));
  const double outward_px = focal_px * (axis == 0 ? ray.x : ray.y);
  const double slopes[TERMS] = {by_point[0],
                                by_point[1],
                                by_point[2],
                                by_turn.x,
                                by_turn.y,
                                by_turn.z,
                                outward_px,
                                axis == 0 ? focal_px : 0,
                                axis == 1 ? focal_px : 0,
                                outward_px * (ray.x * ray.x + ray.y * ray.y)};
#pragma GCC unroll 10
  for (int j = 0; j < TERMS; j++) {
    sums->gradient[j] += slopes[j] * residual_px;
#pragma GCC unroll 10
    for (int k = 0; k <= j; k++) sums->information[j][k] += slopes[j] * slopes[k];
  }
  sums->misfit += residual_px * residual_px;
  sums->freedom++;
}

static equations sum_rows(const bore_pose_fit *fit, const bore_pixel_rows *core) {
  const bore_camera *camera = core->camera;
  const bore_vec3 pivot = bore_transform(&fit->pose, fit->pivot_m);
  equations sums = {.freedom = -TERMS};
  for (size_t i = 0; i < core->count; i++) {
    const bore_vec3 point = bore_transform(&fit->pose, bore_row_point(core, i));
    bore_vec2 pixel;
    double by_point[2][3];
    if (!bore_camera_project(camera, point, &pixel, by_point)) continue;
    const bore_vec3 lever = bore_subtract(point, pivot);
    const bore_vec2 ray = {(pixel.x - camera->cx) / camera->fx,
                           (pixel.y - camera->cy) / camera->fy};
    add_coordinate(by_point[0], lever, ray, 0, camera->fx, pixel.x - core->u[i], &sums);
    add_coordinate(by_point[1], lever, ray, 1, camera->fy, pixel.y - core->v[i], &sums);
  }
  return sums;
}

double bore_try_other_lens(const bore_pose_fit *fit, const bore_pixel_rows *core,
                           bore_mat6 *error) {
  // A flat target's own warp passes for another lens, so only a gross misfit counts there.
  const bool is_flat = bore_shape_is_flat(&fit->shape);
  const double least_px = (is_flat ? WARP_PX : EXACT_PX) * bore_usual_pixel(core->camera);
  if (bore_pose_fit_seen_noise_px(fit) < least_px) return 1;
  equations sums = sum_rows(fit, core);
  if (sums.freedom < 2) return 1;
  for (int j = POSE_TERMS; j < TERMS; j++) {
    sums.information[j][j] += sums.misfit / sums.freedom / (LENS_SIGMA * LENS_SIGMA);
  }
  double *factor = (double *)sums.information, *step = sums.gradient;
  if (!bore_cholesky_factor(TERMS, factor)) return 1;

  // The pose's terms come first, so what they gain by themselves is set apart.
  bore_cholesky_forward(TERMS, factor, step);
  double gains[2] = {0};
  for (int j = 0; j < TERMS; j++) gains[j >= POSE_TERMS] += step[j] * step[j];
  const double misfit = sums.misfit - gains[0], left = fmax(1 - gains[1] / misfit, 1e-12);
  if (!(-sums.freedom / 2 * log(left) > DECISIVE_LOG_ODDS)) return 1;
  if (is_flat && left > BORE_GROSS_LENS_SHARE) return 1;

  bore_cholesky_backward(TERMS, factor, step);
  double inverse[TERMS][TERMS];
  bore_cholesky_invert(TERMS, factor, (double *)inverse);
  for (int j = 0; j < POSE_TERMS; j++) {
    for (int k = 0; k < POSE_TERMS; k++)
      error->m[j][k] = left * misfit / sums.freedom * inverse[j][k];
  }
  bore_mat6_add_outer(error, 1, step);
  return left;
}
