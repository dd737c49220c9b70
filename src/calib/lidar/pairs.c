// A camera's pose against picked points. Unlike a target's, these points have errors of their own,
// which look larger from near by, so the pose is fitted again with that in the weights.
#include <boresight/calibrate_lidar.h>
#include <boresight/pose.h>

#include "base/status.h"
#include "base/work.h"
#include "cloud/points.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "math/vec2.h"
#include "solve/terms.h"
#include "solve/uncertainty.h"

static const double WRONG_SIGMAS = 4;
enum { LEAST_TO_WEIGH = 10, ROUNDS = 3, CROSSOVERS = 16 };

typedef struct {
  bore_points points_m;
  const bore_vec2 *pixels;
  const bore_camera *camera;
  bool *is_inlier;
  bore_vec3 pivot_m;
  double crossover_m;  // The range at which a point's error is as large as its pixel's.
} picks;

typedef struct {
  bore_vec2 error_px;  // NaN if the point has no image.
  bore_vec3 point_m;   // In the camera's frame.
  double by_point[2][3];
} miss;

static miss miss_of(const picks *pairs, const bore_pose *mount, size_t row) {
  miss seen = {.point_m = bore_transform(mount, bore_point_at(&pairs->points_m, row))};
  bore_camera_project(pairs->camera, seen.point_m, &seen.error_px, seen.by_point);
  seen.error_px = bore_vec2_sub(seen.error_px, pairs->pixels[row]);
  return seen;
}

// In units of a far pair's deviation.
static double spread_of(const miss *seen, double crossover_m) {
  return hypot(1, crossover_m / bore_norm(seen->point_m));
}

static bore_problem problem_of(picks *pairs);

static void linearize(void *context, const void *mount, bore_normal_equations *equations) {
  picks *pairs = context;
  const bore_problem problem = problem_of(pairs);
  bore_sums sums = bore_sums_start(&problem, equations);
  for (size_t row = 0; row < pairs->points_m.count; row++) {
    if (!pairs->is_inlier[row]) continue;
    const miss seen = miss_of(pairs, mount, row);
    for (int axis = 0; axis < 2; axis++) {
      const bore_vec3 by_shift = bore_vec3_from(seen.by_point[axis]);
      double by[6];
      bore_vec3_to(by_shift, by);
      bore_vec3_to(bore_cross(bore_subtract(seen.point_m, pairs->pivot_m), by_shift), by + 3);
      bore_add_row(&sums, 6, (size_t[]){0, 1, 2, 3, 4, 5}, by,
                   axis ? seen.error_px.y : seen.error_px.x, spread_of(&seen, pairs->crossover_m));
    }
  }
}

static void retract(void *context, const void *mount, const double *step, void *moved) {
  *(bore_pose *)moved =
      bore_pose_moved(*(const bore_pose *)mount, step, ((picks *)context)->pivot_m);
}

static bore_problem problem_of(picks *pairs) {
  return (bore_problem){.size = 6,
                        .state_bytes = sizeof(bore_pose),
                        .context = pairs,
                        .linearize = linearize,
                        .retract = retract,
                        .max_steps = 10,
                        .least_gain = 1e-8};
}

typedef struct {
  double count, squares_px, weighted_squares, log_spreads;
} tally;

static tally tally_of(const picks *pairs, const bore_pose *mount, double crossover_m) {
  tally sums = {0};
  for (size_t row = 0; row < pairs->points_m.count; row++) {
    if (!pairs->is_inlier[row]) continue;
    const miss seen = miss_of(pairs, mount, row);
    const double square = pow(bore_vec2_norm(seen.error_px), 2),
                 spread = spread_of(&seen, crossover_m);
    sums.count++;
    sums.squares_px += square;
    sums.weighted_squares += square / (spread * spread);
    sums.log_spreads += log(spread);
  }
  return sums;
}

static double variance_of(tally sums) {
  return sums.weighted_squares / (2 * sums.count - 6);
}

// The likeliest crossover, from a fraction of the points' range to many times it.
static void learn_crossover(picks *pairs, const bore_pose *mount) {
  double least = INFINITY;
  for (int i = 0; i < CROSSOVERS; i++) {
    const double crossover_m = bore_norm(pairs->pivot_m) * exp2(0.5 * i - 2);
    const tally sums = tally_of(pairs, mount, crossover_m);
    const double surprise = sums.count * log(sums.weighted_squares) + 2 * sums.log_spreads;
    if (!(surprise < least)) continue;
    least = surprise;
    pairs->crossover_m = crossover_m;
  }
}

static bool is_repeat(const picks *pairs, size_t row) {
  for (size_t other = 0; other < pairs->points_m.count; other++) {
    if (pairs->is_inlier[other] &&
        bore_vec2_norm(bore_vec2_sub(pairs->pixels[other], pairs->pixels[row])) == 0)
      return true;
  }
  return false;
}

// Takes back the near pairs that looked wrong when all counted alike.
static void readmit(const picks *pairs, const bore_pose *mount) {
  const double limit_px =
      WRONG_SIGMAS * sqrt(variance_of(tally_of(pairs, mount, pairs->crossover_m)));
  for (size_t row = 0; row < pairs->points_m.count; row++) {
    if (pairs->is_inlier[row]) continue;
    const miss seen = miss_of(pairs, mount, row);
    pairs->is_inlier[row] =
        bore_vec2_norm(seen.error_px) < limit_px * spread_of(&seen, pairs->crossover_m) &&
        !is_repeat(pairs, row);
  }
}

// Leaves the result as it is if the weighted fit fails.
static void weigh(picks *pairs, bore_arena *arena, bore_lidar_result *result) {
  const bore_problem problem = problem_of(pairs);
  bore_pose mount = result->camera_from_lidar;
  for (int round = 0; round < ROUNDS; round++) {
    learn_crossover(pairs, &mount);
    readmit(pairs, &mount);
    if (!bore_minimize(&problem, arena, &mount)) return;
  }
  bore_mat6 unit, covariance = {0};
  if (!bore_border_covariance(&problem, arena, &mount, 6, (double *)unit.m)) return;
  const tally sums = tally_of(pairs, &mount, pairs->crossover_m);
  // The crossover is learnt too, which about halves what the residuals say of the noise.
  bore_mat6_add(&covariance, variance_of(sums) * bore_few_residuals_factor(sums.count - 3), &unit);
  const bore_directions directions = bore_directions_all_fixed(pairs->pivot_m, 1);
  result->camera_from_lidar = mount;
  result->uncertainty = bore_pose_uncertainty_from(mount, &covariance, &directions);
  result->points = (size_t)sums.count;
  result->rmse_px = sqrt(sums.squares_px / sums.count);
}

static bore_status calibrate(bore_work *work, picks *pairs, bore_lidar_result *result) {
  bore_pose_options options = bore_pose_defaults();
  options.compute = work->compute;
  options.compute.workspace = NULL;  // It is in use.
  options.inlier_mask = pairs->is_inlier = BORE_NEW_ZEROS(work->arena, bool, pairs->points_m.count);
  if (work->arena->exhausted) return BORE_NO_MEMORY;
  bore_pose_result pose;
  const bore_status status =
      bore_solve_pose(pairs->points_m, pairs->pixels, pairs->camera, &options, &pose);
  result->camera_from_lidar = pose.camera_from_object;
  result->uncertainty = pose.uncertainty;
  result->points = pose.inliers;
  result->rmse_px = pose.rmse_px;
  result->reason = pose.reason;
  if (status != BORE_OK) return status;
  if (pose.ambiguity >= BORE_NOTABLE_AMBIGUITY) {
    return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                     "two mounts fit the pairs almost equally well: pick more points, near and "
                     "far, that do not lie in one plane");
  }
  pairs->pivot_m = pose.uncertainty.centre_m;
  if (pose.inliers >= LEAST_TO_WEIGH) weigh(pairs, work->arena, result);
  return BORE_OK;
}

bore_status bore_calibrate_lidar_pairs(bore_points points_m, const bore_vec2 *pixels,
                                       const bore_camera *camera, const bore_compute *compute,
                                       bore_lidar_result *result) {
  *result = (bore_lidar_result){.method = BORE_LIDAR_PAIRS, .scenes = 1, .scenes_used = 1};
  if (points_m.count > BORE_MAX_LIDAR_PAIRS) {
    return bore_fail(&result->reason, BORE_BAD_INPUT, "there are %zu pairs: give at most %d",
                     points_m.count, BORE_MAX_LIDAR_PAIRS);
  }
  bore_work work;
  const bore_status status = bore_work_begin(&work, compute, &result->reason);
  if (status != BORE_OK) return status;
  picks pairs = {.points_m = points_m, .pixels = pixels, .camera = camera};
  return bore_work_end(&work, calibrate(&work, &pairs, result), &result->reason);
}
