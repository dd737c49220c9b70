// Calibration from a board: the steps in order, and the verdict.
#include <boresight/calibrate_lidar.h>

#include "base/status.h"
#include "board/pattern.h"
#include "calib/lidar/board_fit.h"
#include "cloud/points.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "math/quantile.h"
#include "math/vec2.h"
#include "solve/uncertainty.h"

static const double LEAST_TILT_RAD = 0.04;  // Of the normals' spread, for a direction to be fixed.
static const double MOST_GAP_M = 0.03;      // Between the two sensors' planes, for a good scene.
// An offset of all ranges moves every board alike, so no residual shows it.
static const double RANGE_OFFSET_SIGMA_M = 0.003;
static const double MOST_SCALE_ERROR = 0.015;

typedef struct {
  bore_work work;
  bore_board_sighting *sightings;
  size_t count;
  bore_board_fit fit;
  bore_board_state *state;
  double *scratch;  // A value for each scene.
} job;

// The pattern's sides, the longer first, and the frame at its middle.
static bore_vec2 measure(const bore_board *board, bore_pose *board_from_middle) {
  const bore_rectangle outline = bore_board_outline(board);
  const bore_vec2 size_m = bore_vec2_sub(outline.high_m, outline.low_m);
  const bool is_tall = size_m.y > size_m.x;
  *board_from_middle =
      (bore_pose){bore_rotation_from_vector((bore_vec3){.z = is_tall ? M_PI / 2 : 0}),
                  bore_board_from_page(board, bore_vec2_add(outline.low_m, 0.5, size_m))};
  return is_tall ? (bore_vec2){size_m.y, size_m.x} : size_m;
}

// Moves the camera's pose and its covariance to the pattern's middle. False if they are unusable.
static bool recentre(const bore_board_scene *scene, bore_pose board_from_middle,
                     bore_board_sighting *sighting) {
  sighting->camera_from_board = bore_pose_compose(scene->camera_from_board, board_from_middle);
  const bore_vec3 middle_m = sighting->camera_from_board.translation;
  const bore_mat3 lever =
      bore_mat3_cross(bore_subtract(scene->camera_from_board.translation, middle_m));
  bore_mat6 middle_from_origin = bore_mat6_identity();
  for (int i = 0; i < 3; i++) bore_vec3_to(bore_mat3_row(lever, i), middle_from_origin.m[i] + 3);
  const bore_mat6 covariance = bore_mat6_sandwich(&middle_from_origin, &scene->covariance);
  const bore_directions all = bore_directions_all_fixed(middle_m, 1);
  return bore_is_finite(middle_m) &&
         bore_directions_invert(&all, &covariance, &sighting->information);
}

// The mean square distance of a panel's points from the board as the camera has it, without noise.
static double square_gap(const bore_board_sighting *sighting, const bore_board_state *state) {
  const bore_pose placed =
      bore_pose_compose(state->camera_from_lidar, sighting->panel->lidar_from_panel);
  const bore_vec3 normal = bore_mat3_column(sighting->camera_from_board.rotation, 2);
  const bore_vec3 middle_m = bore_scale(state->scale, sighting->camera_from_board.translation);
  double sum = 0;
  for (size_t i = 0; i < sighting->panel->rim_count; i++) {
    const bore_vec3 rim_m =
        bore_transform(&state->camera_from_lidar, sighting->panel->rims[i].middle_m);
    const bore_vec3 halfway_m = bore_scale(0.5, bore_add(rim_m, placed.translation));
    const double gap_m = bore_dot(normal, bore_subtract(halfway_m, middle_m));
    sum += gap_m * gap_m;
  }
  return sum / (double)sighting->panel->rim_count;
}

// Fits, and leaves out the scenes that fit far worse than the rest, as when the board moved.
static bool fit_scenes(job *run) {
  bore_board_fit *fit = &run->fit;
  for (;;) {
    if (!bore_board_fit_solve(fit, run->work.arena, run->state)) return false;
    if (fit->count <= 4) return true;
    double worst = 0;
    for (size_t i = 0; i < fit->count; i++) {
      run->scratch[i] = bore_board_misfit(fit, run->state, i);
      worst = fmax(worst, run->scratch[i]);
    }
    const double limit = fmax(30, 8 * bore_quantile(run->scratch, fit->count, 0.5));
    if (worst <= limit) return true;
    size_t kept = 0;
    for (size_t i = 0; i < fit->count; i++) {
      if (bore_board_misfit(fit, run->state, i) > fmax(limit, 0.7 * worst)) continue;
      fit->sightings[kept++] = fit->sightings[i];
    }
    fit->count = kept;
    if (!bore_work_continues(&run->work)) return false;
  }
}

// The planes alone decide what is free: edges would fix the rest only if the margins were known.
static bore_directions find_directions(const job *run) {
  const bore_board_fit *fit = &run->fit;
  const double share = 1 / (double)fit->count, radius_m = fit->size_m.x;
  bore_vec3 centre_m = {0};
  bore_mat6 information = {0}, threshold = {0};
  double least = LEAST_TILT_RAD * LEAST_TILT_RAD;
  for (size_t i = 0; i < fit->count; i++) {
    const bore_pose *board = &run->state->camera_from_board[i];
    centre_m = bore_add(centre_m, bore_scale(share, board->translation));
    for (int axis = 0; axis < 3; axis++) {
      double motion[6] = {0};
      bore_vec3_to(bore_mat3_column(board->rotation, axis), axis == 2 ? motion : motion + 3);
      bore_mat6_add_outer(&information, share, motion);
    }
    const bore_vec3 normal = bore_mat3_column(board->rotation, 2);
    const bore_vec3 error =
        bore_cross(normal, bore_mat3_column(fit->sightings[i]->camera_from_board.rotation, 2));
    least += share * bore_dot(error, error);
  }
  bore_mat6_add(&threshold, least, (bore_mat6[]){bore_mat6_identity()});
  bore_directions directions = bore_directions_all_fixed(centre_m, radius_m);
  // A lone scene cannot tell the board from another panel.
  if (fit->count == 1 && fit->sightings[0]->seen.count > 1) information = (bore_mat6){0};
  bore_directions_find_free(&directions, &information, &threshold);
  return directions;
}

// How much more the planes disagree than their noise explains. Real LiDARs have errors of range
// that do not average out over a board.
static double excess_variance(const job *run) {
  double misfit = 0;
  for (size_t i = 0; i < run->fit.count; i++) misfit += bore_board_misfit(&run->fit, run->state, i);
  const double freedom = fmax(3 * (double)run->fit.count - 4, 2);
  const double ratio = misfit / freedom;
  return ratio > 1 + 2 * sqrt(2 / freedom) ? ratio * bore_few_residuals_factor(freedom) : 1;
}

static bool state_uncertainty(job *run, bore_lidar_result *result) {
  const bore_problem problem = bore_board_problem(&run->fit);
  bore_mat6 at_lidar, covariance = {0};
  if (!bore_border_covariance(&problem, run->work.arena, run->state, 6, (double *)at_lidar.m)) {
    return false;
  }
  const bore_directions directions = find_directions(run);
  const bore_mat3 lever =
      bore_mat3_cross(bore_subtract(result->camera_from_lidar.translation, directions.pivot_m));
  bore_mat6 pivot_from_lidar = bore_mat6_identity();
  for (int i = 0; i < 3; i++) bore_vec3_to(bore_mat3_row(lever, i), pivot_from_lidar.m[i] + 3);
  const bore_mat6 at_pivot = bore_mat6_sandwich(&pivot_from_lidar, &at_lidar);

  bore_mat6 fixed_part = bore_mat6_identity();
  for (int j = 0; j < 6; j++) {
    double unit[6] = {0}, free_part[6];
    unit[j] = 1;
    bore_directions_free_part(&directions, unit, free_part);
    for (int i = 0; i < 6; i++) fixed_part.m[i][j] -= free_part[i];
  }
  const bore_mat6 fixed = bore_mat6_sandwich(&fixed_part, &at_pivot);
  bore_mat6_add(&covariance, excess_variance(run), &fixed);
  double outward[6] = {0};
  for (size_t i = 0; i < run->fit.count; i++) {
    const bore_vec3 ray = bore_unit(bore_subtract(run->state->camera_from_board[i].translation,
                                                  result->camera_from_lidar.translation));
    bore_vec3_to(bore_add(bore_vec3_from(outward), bore_scale(1 / (double)run->fit.count, ray)),
                 outward);
  }
  bore_mat6_add_outer(&covariance, RANGE_OFFSET_SIGMA_M * RANGE_OFFSET_SIGMA_M, outward);
  result->uncertainty =
      bore_pose_uncertainty_from(result->camera_from_lidar, &covariance, &directions);
  return true;
}

// Writes the board's real size over its described one, or 1 unless the scans clearly show another.
static bool measure_scale(job *run, double *scale) {
  run->fit.frees_scale = true;
  const bore_problem problem = bore_board_problem(&run->fit);
  double covariance[7 * 7];
  *scale = 1;
  if (!bore_board_fit_solve(&run->fit, run->work.arena, run->state)) return false;
  if (bore_border_covariance(&problem, run->work.arena, run->state, 7, covariance)) {
    const double sigma = sqrt(covariance[0] * excess_variance(run));
    if (fabs(run->state->scale - 1) > fmax(MOST_SCALE_ERROR, 4 * sigma)) *scale = run->state->scale;
  }
  return bore_work_continues(&run->work);
}

// Fills in the counts, and returns the typical gap between the two sensors' planes.
static double tally(const job *run, bool *used, bore_lidar_result *result) {
  double squares = 0, gaps = 0;
  for (size_t i = 0; i < run->fit.count; i++) {
    const bore_board_sighting *sighting = run->fit.sightings[i];
    const double gap = square_gap(sighting, run->state), noise_m = sighting->panel->plane.noise_m;
    gaps += gap;
    squares += (double)sighting->panel->points * (gap + noise_m * noise_m);
    result->points += sighting->panel->points;
    if (used) used[sighting - run->sightings] = true;
  }
  result->scenes_used = run->fit.count;
  result->rmse_m = sqrt(squares / (double)result->points);
  return sqrt(gaps / (double)run->fit.count);
}

static bore_status judge(job *run, bool *used, bore_lidar_result *result) {
  bore_reason *reason = &result->reason;
  const double gap_m = tally(run, used, result);
  const size_t kept = run->fit.count;
  double scale = 1;
  if (!state_uncertainty(run, result) || !measure_scale(run, &scale)) {
    return bore_fail(reason, BORE_INCONSISTENT, "no mount puts the scans onto the boards");
  }
  if (scale != 1 && kept > 3) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the LiDAR has the board %.2f times as far away as the camera has it: measure "
                     "the squares again, and check the camera's focal length",
                     scale);
  }
  if (gap_m > MOST_GAP_M || (kept < 5 && 2 * kept <= run->count)) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "only %zu of %zu scans have a panel near where the camera has the board, and "
                     "those lie %.0f mm off: check that each scan goes with its image, that the "
                     "board stood still and clear of walls, and that its size is right",
                     kept, run->count, 1e3 * gap_m);
  }
  if (result->uncertainty.unobservable_count == 0) return BORE_OK;
  bore_fail(reason, BORE_UNDERDETERMINED, "the board's %zu pose%s not fix ", kept,
            kept == 1 ? " does" : "s do");
  bore_reason_append_free(reason, &result->uncertainty);
  bore_reason_append(reason, ": add scenes with it turned left, right, up and down by 30 degrees");
  return BORE_UNDERDETERMINED;
}

static bore_status calibrate(job *run, const bore_board_scene *scenes, const bore_board *board,
                             bool *used, bore_lidar_result *result) {
  bore_arena *arena = run->work.arena;
  bore_board_fit *fit = &run->fit;
  run->sightings = BORE_NEW(arena, bore_board_sighting, run->count);
  run->scratch = BORE_NEW(arena, double, run->count);
  run->state = bore_arena_take(arena, 1, sizeof *run->state + run->count * sizeof(bore_pose));
  fit->sightings = BORE_NEW(arena, const bore_board_sighting *, run->count);
  fit->roles = bore_arena_take(arena, run->count, sizeof *fit->roles);
  if (arena->exhausted) return BORE_NO_MEMORY;

  bore_pose board_from_middle;
  fit->size_m = measure(board, &board_from_middle);
  for (size_t i = 0; i < run->count; i++) {
    const bore_status status = bore_check_points(&scenes[i].points, "scan", &result->reason);
    if (status != BORE_OK) return status;
    if (!recentre(&scenes[i], board_from_middle, &run->sightings[i])) {
      return bore_fail(&result->reason, BORE_BAD_INPUT,
                       "scene %zu needs a finite pose and a positive definite covariance", i);
    }
    if (!bore_find_panels(&run->work, &scenes[i].points, fit->size_m, &run->sightings[i].seen)) {
      return BORE_CANCELLED;
    }
  }
  run->state->camera_from_lidar = bore_choose_panels(run->sightings, run->count, fit->size_m);
  for (size_t i = 0; i < run->count; i++) {
    if (run->sightings[i].panel) fit->sightings[fit->count++] = &run->sightings[i];
  }
  if (fit->count == 0) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "no scan shows a free-standing panel of about %.2f by %.2f m: hold the board "
                     "clear of walls and near enough for four rings to cross it, and give the "
                     "scans in metres, in the LiDAR's own frame",
                     fit->size_m.x, fit->size_m.y);
  }
  if (!fit_scenes(run)) return BORE_CANCELLED;
  result->camera_from_lidar = run->state->camera_from_lidar;
  return judge(run, used, result);
}

bore_status bore_calibrate_lidar_board(const bore_board_scene *scenes, size_t count,
                                       const bore_board *board, const bore_compute *compute,
                                       bool *used, bore_lidar_result *result) {
  *result = (bore_lidar_result){
      .method = BORE_LIDAR_BOARD, .camera_from_lidar = bore_pose_identity(), .scenes = count};
  bore_reason *reason = &result->reason;
  if (!scenes || count == 0 || count > BORE_MAX_LIDAR_SCENES) {
    return bore_fail(reason, BORE_BAD_INPUT, "there are %zu scenes: give from 1 to %d", count,
                     BORE_MAX_LIDAR_SCENES);
  }
  for (size_t i = 0; used && i < count; i++) used[i] = false;
  bore_status status = bore_board_check(board, reason);
  if (status != BORE_OK) return status;
  if (board->kind == BORE_BOARD_POINTS) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a list of points has no outline: use a chessboard, ChArUco or AprilGrid");
  }
  job run = {.count = count};
  status = bore_work_begin(&run.work, compute, reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&run.work, calibrate(&run, scenes, board, used, result), reason);
}
