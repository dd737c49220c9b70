// bore_solve_pose(): searches a sample of the rows, fits all that agree, looks for a second
// minimum, and judges the answer.
#include "pose/solve.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "math/pose.h"
#include "math/repeats.h"
#include "pose/certainty.h"
#include "pose/diagnose.h"
#include "pose/near_points.h"
#include "pose/other_lens.h"
#include "solve/uncertainty.h"

// A small sample does for most data. A large one is searched if the small one has too few inliers.
enum { SMALL_SAMPLE = 160, SMALL_DRAWS = 12000, ENOUGH_INLIERS = 12 };
enum { LARGE_SAMPLE = 768, MAX_DRAWS = 200000 };
enum { CORE_ROWS = 64, LENS_ROWS = 512, FEW_ROWS = 6 };

bore_pose_options bore_pose_defaults(void) {
  return (bore_pose_options){0};
}

bore_status bore_check_pose_input(const bore_points *points_m, const bore_vec2 *pixels,
                                  const bore_camera *camera, const bore_pose_options *options,
                                  bore_reason *reason) {
  bore_status status = bore_camera_check(camera, reason);
  if (status == BORE_OK) status = bore_check_pixel_noise(options->noise_px, reason);
  if (status == BORE_OK) status = bore_check_points(points_m, "object", reason);
  if (status != BORE_OK) return status;
  if (!(options->threshold_px >= 0)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "threshold_px is %g; give a distance in pixels, or 0 to find it",
                     options->threshold_px);
  }
  if (points_m->count < 4) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a pose needs four points or more, but got %zu; three fit up to four poses",
                     points_m->count);
  }
  return pixels ? BORE_OK : bore_fail(reason, BORE_BAD_INPUT, "there are no pixels; give them");
}

// Also false of 1e38 and the like, which some programs write for "no value".
static bool is_usable(bore_vec3 point) {
  return bore_dot(point, point) < 1e60;
}

typedef struct {
  size_t finite, distinct;
} row_census;

static bool drop_bad_rows(const bore_pixel_rows *rows, row_census *census) {
  bore_arena *arena = rows->work->arena;
  const bore_arena_mark scratch = arena->top;
  bore_vec3 *points = BORE_NEW(arena, bore_vec3, rows->count);
  bore_vec3 *seen = BORE_NEW(arena, bore_vec3, rows->count);
  bool *repeats = BORE_NEW(arena, bool, rows->count);
  if (!bore_work_continues(rows->work)) return false;
  for (size_t i = 0; i < rows->count; i++) {
    points[i] = bore_row_point(rows, i);
    seen[i] = (bore_vec3){rows->u[i], rows->v[i], 0};
  }
  if (!bore_mark_repeats(arena, points, seen, rows->count, repeats)) return false;
  for (size_t i = 0; i < rows->count; i++) {
    const bool is_finite = is_usable(points[i]) && is_usable(seen[i]);
    const bool counts = is_finite && !repeats[i];
    bore_row_set(rows, i, is_finite ? points[i] : (bore_vec3){0},
                 counts ? bore_row_pixel(rows, i) : (bore_vec2){NAN, NAN});
    rows->weights[i] = counts;
    census->finite += is_finite;
    census->distinct += counts;
  }
  bore_arena_rewind(arena, scratch);
  return true;
}

// Whether four of the rows that have weight are different points.
static bool has_four_points(const bore_pixel_rows *rows) {
  bore_vec3 found[4];
  size_t count = 0;
  for (size_t i = 0; i < rows->count && count < 4; i++) {
    found[count] = bore_row_point(rows, i);
    bool is_new = rows->weights[i] > 0;
    for (size_t k = 0; k < count; k++) is_new &= bore_distance(found[k], found[count]) > 0;
    count += is_new;
  }
  return count == 4;
}

void bore_give_no_pose(bore_pose_result *result) {
  const bore_pose identity = bore_pose_identity();
  result->camera_from_object = result->alternative = identity;
  result->rmse_px = result->alternative_rmse_px = result->noise_px = NAN;
  result->inliers = 0;
  bore_directions directions = bore_directions_all_fixed((bore_vec3){0}, 1);
  directions.free_count = 6;
  result->uncertainty = bore_pose_uncertainty_from(identity, &(bore_mat6){0}, &directions);
}

static bool search(const bore_pixel_rows *rows, double threshold_px, bore_pose_sample *sample,
                   bore_pose_guess *guess) {
  const bool has_more = rows->count > SMALL_SAMPLE;
  bore_pixel_rows picked;
  if (!bore_pixel_rows_pick(rows, SMALL_SAMPLE, 0, &picked)) return false;
  if (!bore_pose_sample_init(picked, threshold_px, sample)) return false;
  *guess = bore_pose_search(sample, has_more ? SMALL_DRAWS : MAX_DRAWS);
  if (has_more && !(guess->inliers >= ENOUGH_INLIERS && bore_pose_is_convincing(sample, guess))) {
    if (!bore_pixel_rows_pick(rows, LARGE_SAMPLE, 0, &picked)) return false;
    if (!bore_pose_sample_init(picked, threshold_px, sample)) return false;
    *guess = bore_pose_search(sample, MAX_DRAWS);
  }
  return bore_work_continues(rows->work);
}

bool bore_pose_fit_take_core(bore_pose_fit *fit, bore_pixel_rows *core) {
  if (!bore_pixel_rows_pick(fit->rows, CORE_ROWS, 0, core)) return false;
  bore_vec3 points_m[CORE_ROWS];
  for (size_t i = 0; i < core->count; i++) points_m[i] = bore_row_point(core, i);
  fit->shape = bore_shape_of(points_m, core->count);
  return true;
}

// Where other minima may lie: at the mirrored tilt and, for few rows or a narrow figure, at the
// other poses that fit three of them.
static size_t other_starts(const bore_pose_fit *fit, const bore_pixel_rows *core,
                           bore_pose starts[5]) {
  starts[0] = bore_pose_flipped(&fit->pose, &fit->shape);
  if (core->count > FEW_ROWS && bore_shape_is_flat(&fit->shape) &&
      fit->shape.width_m > 0.3 * fit->shape.length_m) {
    return 1;
  }
  uint32_t triple[3];
  bore_widest_triple(core, triple);
  bore_vec3 points_m[3], rays[3];
  for (int i = 0; i < 3; i++) {
    points_m[i] = bore_row_point(core, triple[i]);
    rays[i] = bore_unit(bore_transform(&fit->pose, points_m[i]));
  }
  return 1 + bore_p3p(points_m, rays, starts + 1);
}

// The best other minimum of the core. Its misfit is INFINITY if there is none.
static bool find_other_minimum(const bore_pose_fit *fit, const bore_pixel_rows *core,
                               bore_pose *best, double *least) {
  const bore_reprojection reprojection = {core, fit->pivot_m};
  const double hopeless_px = 10 * fmin(fit->threshold_px, 5 * bore_pose_fit_seen_noise_px(fit)) +
                             10 * bore_usual_pixel(core->camera);
  bore_pose starts[5];
  const size_t count = other_starts(fit, core, starts);
  *least = INFINITY;
  for (size_t i = 0; i < count; i++) {
    bore_pose *pose = &starts[i];
    if (bore_poses_coincide(pose, &fit->pose)) continue;
    const bool is_promising =
        (i == 0 && bore_shape_is_flat(&fit->shape)) ||
        5 * bore_pixel_rows_measure(core, pose, hopeless_px) > 4 * core->count;
    if (!is_promising) continue;
    if (!bore_reprojection_refine(reprojection, pose)) return false;
    const double misfit = bore_reprojection_sums(&reprojection, pose).misfit;
    if (bore_poses_coincide(pose, &fit->pose) || !(misfit < *least)) continue;
    *least = misfit;
    *best = *pose;
  }
  return true;
}

// Settles the fit, and again from any other minimum that proves better.
static bool fit_best_minimum(bore_pose_fit *fit, bool adapts, bore_pixel_rows *core) {
  for (int round = 0; round < 3; round++) {
    if (!bore_pose_fit_settle(fit, adapts)) return false;
    if (fit->tally.count < 4) return true;
    bore_pose other;
    double misfit = INFINITY;
    if (!bore_pose_fit_take_core(fit, core) || !find_other_minimum(fit, core, &other, &misfit))
      return false;
    const bool is_close = misfit / (double)core->count < 4 * fit->tally.squares / fit->tally.count;
    if (is_close && (double)core->count < fit->tally.count &&
        !bore_reprojection_refine((bore_reprojection){fit->rows, fit->pivot_m}, &other)) {
      return false;
    }
    if (!bore_pose_fit_compare(fit, misfit < INFINITY ? &other : NULL)) return true;
  }
  return bore_pose_fit_settle(fit, adapts);
}

static bore_status refuse_repeats(bore_pose_result *result) {
  return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                   "the points are repeated, and fewer than four of them differ; add points "
                   "elsewhere");
}

static bore_status judge(bore_pose_fit fit, const bore_pixel_rows *core,
                         const bore_pose_sample *sample, size_t usable_rows,
                         bore_pose_result *result) {
  if (!has_four_points(fit.rows)) {
    bore_give_no_pose(result);
    const bore_status status = bore_pose_diagnose(&fit, sample, usable_rows, &result->reason);
    return status == BORE_OK ? refuse_repeats(result) : status;
  }
  // With many rows a slight error of the lens matters, and only many can show it.
  bore_pixel_rows many = *core;
  if (fit.tally.count > CORE_ROWS && !bore_pixel_rows_pick(fit.rows, LENS_ROWS, 0, &many)) {
    return BORE_NO_MEMORY;
  }
  fit.left_by_other_lens = bore_try_other_lens(&fit, &many, &fit.model_error);
  if (!bore_doubt_near_points(&fit)) return BORE_NO_MEMORY;
  bore_shape line;
  const bool is_lucky =
      (size_t)fit.tally.count < usable_rows && bore_find_lucky_line(&fit, core, sample, &line);
  const bore_status status = bore_pose_fit_conclude(&fit, is_lucky ? &line : NULL, result);
  const bore_status doubt = bore_pose_diagnose(&fit, sample, usable_rows, &result->reason);
  return doubt == BORE_OK ? status : doubt;
}

// A threshold far below the noise leaves a few rows that fit by luck, and too few just beyond it to
// show that. Without it, the same pose convinces with far more.
static bool hides_a_wider_fit(const bore_pose_fit *fit, bore_pose_sample sample) {
  const size_t own = bore_pixel_rows_measure(&sample.rows, &fit->pose, fit->threshold_px);
  if (2 * own > sample.rows.count + 3) return false;
  sample.threshold_px = INFINITY;
  bore_pose_guess wide = bore_pose_rate(&sample, &fit->pose);
  bore_pose_polish(&sample, &wide);
  return wide.inliers + 3 >= 2 * own && wide.radius_px > 2 * fit->threshold_px &&
         bore_pose_is_convincing(&sample, &wide);
}

static bore_status solve_rows(const bore_pixel_rows *rows, size_t usable_rows,
                              const bore_pose_options *options, bore_pose_result *result) {
  const bool adapts = options->threshold_px == 0;
  bore_pose_sample sample;
  bore_pose_guess guess;
  if (!search(rows, adapts ? INFINITY : options->threshold_px, &sample, &guess)) {
    return BORE_NO_MEMORY;
  }
  bore_pose_fit fit = {.rows = rows,
                       .noise_px = options->noise_px,
                       .lens_covariance = options->lens_covariance,
                       .pose = guess.pose,
                       .left_by_other_lens = 1,
                       .threshold_px = adapts ? 1.5 * guess.radius_px : options->threshold_px};
  bore_pixel_rows core = {0};
  if (!fit_best_minimum(&fit, adapts, &core)) return BORE_NO_MEMORY;
  if (!adapts && fit.tally.count >= 4 && hides_a_wider_fit(&fit, sample)) fit.crowding = 1;
  if (fit.threshold_px < INFINITY && !bore_pose_fit_soften(&fit)) return BORE_NO_MEMORY;
  for (size_t i = 0; options->inlier_mask && i < rows->count; i++) {
    options->inlier_mask[i] = rows->weights[i] > 0;
  }
  return judge(fit, &core, &sample, usable_rows, result);
}

bore_status bore_solve_pixel_rows(const bore_pixel_rows *rows, const bore_pose_options *options,
                                  bore_pose_result *result) {
  row_census census = {0};
  if (!drop_bad_rows(rows, &census)) return BORE_NO_MEMORY;
  result->dropped = rows->count - census.distinct;
  if (options->inlier_mask) memset(options->inlier_mask, 0, rows->count * sizeof(bool));
  if (census.finite < 4) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "only %zu of the %zu rows are finite; a pose needs four or more",
                     census.finite, rows->count);
  }
  if (has_four_points(rows)) return solve_rows(rows, census.distinct, options, result);
  bore_give_no_pose(result);
  return refuse_repeats(result);
}

static bore_status solve(bore_work *work, const bore_points *points_m, const bore_vec2 *pixels,
                         const bore_camera *camera, const bore_pose_options *options,
                         bore_pose_result *result) {
  bore_pixel_rows rows;
  if (!bore_pixel_rows_init(work, camera, points_m->count, &rows)) return BORE_NO_MEMORY;
  for (size_t i = 0; i < rows.count; i++) {
    bore_row_set(&rows, i, bore_point_at(points_m, i), pixels[i]);
  }
  return bore_solve_pixel_rows(&rows, options, result);
}

bore_status bore_solve_pose(bore_points points_m, const bore_vec2 *pixels,
                            const bore_camera *camera, const bore_pose_options *options,
                            bore_pose_result *result) {
  const bore_pose_options chosen = options ? *options : bore_pose_defaults();
  *result = (bore_pose_result){.threshold_px = chosen.threshold_px};
  bore_work work;
  bore_status status = bore_check_pose_input(&points_m, pixels, camera, &chosen, &result->reason);
  if (status == BORE_OK) status = bore_work_begin(&work, &chosen.compute, &result->reason);
  if (status != BORE_OK) return status;
  status = solve(&work, &points_m, pixels, camera, &chosen, result);
  return bore_work_end(&work, status, &result->reason);
}
