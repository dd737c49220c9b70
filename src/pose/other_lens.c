#include "pose/other_lens.h"

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/pose.h"

enum { POSE_TERMS = 6, TERMS = 10 };

static const double EXACT_PX = 0.01;  // Smaller residuals say nothing of the lens.
static const double WARP = 0.002;  // The share of its size by which a flat target may be misshapen.

// The deviations of each term: in a calibrated lens, in one that is a little off, and in that of
// another camera.
static const double FINE_SIGMA = 0.002, SLIGHT_SIGMA = 0.02, GROSS_SIGMA = 0.3;

// The log odds against the given lens at which its error starts to count, counts in full, and may
// be named.
static const double NOTABLE_LOG_ODDS = 0.3, FULL_LOG_ODDS = 3, DECISIVE_LOG_ODDS = 7;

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

static equations sum_rows(const bore_pose_fit *fit, const bore_pixel_rows *sample) {
  const bore_camera *camera = sample->camera;
  const bore_vec3 pivot = bore_transform(&fit->pose, fit->pivot_m);
  equations sums = {.freedom = -TERMS};
  for (size_t i = 0; i < sample->count; i++) {
    const bore_vec3 point = bore_transform(&fit->pose, bore_row_point(sample, i));
    bore_vec2 pixel;
    double by_point[2][3];
    if (!bore_camera_project(camera, point, &pixel, by_point)) continue;
    const bore_vec3 lever = bore_subtract(point, pivot);
    const bore_vec2 ray = {(pixel.x - camera->cx) / camera->fx,
                           (pixel.y - camera->cy) / camera->fy};
    add_coordinate(by_point[0], lever, ray, 0, camera->fx, pixel.x - sample->u[i], &sums);
    add_coordinate(by_point[1], lever, ray, 1, camera->fy, pixel.y - sample->v[i], &sums);
  }
  return sums;
}

typedef struct {
  double left;       // The share of the misfit.
  double log_odds;   // The gain in likelihood, less the price of the freedom that gave it.
  equations solved;  // Factored, with the step half solved.
} other_lens;

// `left` is a guess of the share of the misfit that is noise.
static other_lens fit_lens(const equations *sums, double sigma, double left) {
  other_lens lens = {.left = 1, .log_odds = -INFINITY, .solved = *sums};
  const double stiffness = left * sums->misfit / sums->freedom / (sigma * sigma);
  for (int j = POSE_TERMS; j < TERMS; j++) lens.solved.information[j][j] += stiffness;
  double *factor = (double *)lens.solved.information, *step = lens.solved.gradient;
  if (!bore_cholesky_factor(TERMS, factor)) return lens;

  // The pose's terms come first, so what they gain by themselves is set apart.
  bore_cholesky_forward(TERMS, factor, step);
  double gains[2] = {0}, narrowing = 1;
  for (int j = 0; j < TERMS; j++) gains[j >= POSE_TERMS] += step[j] * step[j];
  for (int j = POSE_TERMS; j < TERMS; j++)
    narrowing *= lens.solved.information[j][j] / sqrt(stiffness);
  lens.solved.misfit -= gains[0];
  lens.left = fmax(1 - gains[1] / lens.solved.misfit, 1e-12);
  lens.log_odds = -(sums->freedom + TERMS - POSE_TERMS) / 2 * log(lens.left) - log(narrowing);
  return lens;
}

// Adds a share of the pose's mean square error, if that lens is the right one.
static void add_error(other_lens *lens, double share, bore_mat6 *error) {
  equations *solved = &lens->solved;
  bore_cholesky_backward(TERMS, (double *)solved->information, solved->gradient);
  double inverse[TERMS][TERMS];
  bore_cholesky_invert(TERMS, (double *)solved->information, (double *)inverse);
  const double variance = lens->left * solved->misfit / solved->freedom;
  for (int j = 0; j < POSE_TERMS; j++) {
    for (int k = 0; k < POSE_TERMS; k++) error->m[j][k] += share * variance * inverse[j][k];
  }
  bore_mat6_add_outer(error, share, solved->gradient);
}

// A print that is stretched or bent a little looks like a flat one through another lens.
static double warp_px(const bore_pose_fit *fit) {
  if (!bore_shape_is_flat(&fit->shape)) return 0;
  const double range_m = bore_norm(bore_transform(&fit->pose, fit->shape.centre_m));
  return WARP * fit->shape.length_m * fit->rows->camera->fx / range_m;
}

double bore_try_other_lens(const bore_pose_fit *fit, const bore_pixel_rows *sample,
                           bore_mat6 *error) {
  if (bore_pose_fit_seen_noise_px(fit) < EXACT_PX * bore_usual_pixel(sample->camera)) return 1;
  const equations sums = sum_rows(fit, sample);
  if (sums.freedom < 2) return 1;
  other_lens gross = fit_lens(&sums, GROSS_SIGMA, 1);
  const double explained_px = sqrt((1 - gross.left) * gross.solved.misfit / (sums.freedom + TERMS));
  if (explained_px < warp_px(fit)) return 1;

  const bool is_stated = fit->lens_covariance && fit->lens_covariance->m[0][0] > 0;
  other_lens likeliest = gross;
  const double sigmas[] = {SLIGHT_SIGMA, FINE_SIGMA};
  for (size_t i = 0; !is_stated && i < BORE_COUNT_OF(sigmas); i++) {
    const other_lens lens = fit_lens(&sums, sigmas[i], gross.left);
    if (lens.log_odds > likeliest.log_odds) likeliest = lens;
  }
  const double share = (likeliest.log_odds - NOTABLE_LOG_ODDS) / (FULL_LOG_ODDS - NOTABLE_LOG_ODDS);
  if (share > 0) add_error(&likeliest, fmin(share, 1), error);
  return likeliest.log_odds > DECISIVE_LOG_ODDS ? gross.left : 1;
}
