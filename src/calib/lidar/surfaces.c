// Each round places the points, groups them into patches and takes one linear step, as ICP does.
// A patch's own plane is eliminated. It holds points of one era only, so the path may drift.
// The path's scale is fitted too, as a LiDAR's metre is truer than that of a board or an IMU.
#include "calib/lidar/surfaces.h"

#include <stdlib.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "math/cholesky.h"
#include "math/eigen.h"
#include "math/pose.h"
#include "math/quantile.h"

enum { OFFSET = 6, SCALE = 7, UNKNOWNS = 8 };
enum { ERAS = 4, PARTS = 24, LEAST_IN_PATCH = 12, LEAST_PATCHES = 50 };
enum { COARSE_ROUNDS = 3, MOST_ROUNDS = 14 };
static const double STEP_S = 0.005;  // Over which a point's velocity is taken.
static const double MOST_THICKNESS_M = 0.05, SCALE_SIGMA = 0.02;

typedef struct {
  bore_vec3 world_m, velocity_m_s;
  bore_vec3 lever_m;  // From the LiDAR, along the body's axes.
  bore_pose world_from_body;
} placed_point;

typedef struct {
  uint64_t cell;
  size_t point;
} filed_point;

typedef struct {
  const filed_point *members;
  size_t count;
  bore_vec3 centre_m;
  bore_eigen3 spread;  // The first vector is the normal.
} patch;

typedef struct {
  double information[UNKNOWNS][UNKNOWNS], gradient[UNKNOWNS];
  double by_part[PARTS][UNKNOWNS];     // The gradient's share from each part of the time.
  double scatter[UNKNOWNS][UNKNOWNS];  // Of the shares from each patch, and then from each part.
  size_t patches, points;
  double squares;
} sums;

typedef struct {
  const bore_trajectory *path;
  const bore_timed_point *points;
  size_t count;
  bore_surface_fit *fit;
  placed_point *placed;
  filed_point *filed;
  patch *patches;
  double *scratch;
  double cell_m, scale_error;
} job;

// The grid lies askew, so that no wall runs along the border of its cells.
static uint64_t cell_of(bore_vec3 world_m, double cell_m, size_t era) {
  static const bore_mat3 askew = {{{0.8, 0.36, -0.48}, {-0.6, 0.48, -0.64}, {0, 0.8, 0.6}}};
  double at[3];
  bore_vec3_to(bore_mat3_apply(askew, world_m), at);
  uint64_t cell = era;
  for (int axis = 0; axis < 3; axis++) {
    const double index = floor(fmax(fmin(at[axis] / cell_m, 1e15), -1e15));
    cell = cell << 20 | ((uint64_t)(int64_t)index & 0xfffff);
  }
  return cell;
}

// About the start of the path, which may be georeferenced.
static bore_pose stretched(const job *run, bore_pose pose) {
  const bore_vec3 travel_m = bore_subtract(pose.translation, run->path->poses->translation);
  return (bore_pose){pose.rotation, bore_scale(1 + run->scale_error, travel_m)};
}

static void place_points(void *context, bore_chunk chunk) {
  const job *run = context;
  const bore_pose *mount = &run->fit->body_from_lidar;
  for (size_t i = chunk.begin; i < chunk.end; i++) {
    const int64_t stamp_ns = bore_stamp_after(run->points[i].stamp_ns, run->fit->time_offset_s);
    bore_pose now, next;
    run->filed[i] = (filed_point){UINT64_MAX, i};
    if (bore_trajectory_at(run->path, stamp_ns, &now, NULL) != BORE_OK ||
        bore_trajectory_at(run->path, bore_stamp_after(stamp_ns, STEP_S), &next, NULL) != BORE_OK) {
      continue;
    }
    now = stretched(run, now);
    next = stretched(run, next);
    const bore_vec3 body_m = bore_transform(mount, run->points[i].point_m);
    const bore_vec3 world_m = bore_transform(&now, body_m);
    const bore_vec3 step_m = bore_subtract(bore_transform(&next, body_m), world_m);
    run->placed[i] = (placed_point){world_m, bore_scale(1 / STEP_S, step_m),
                                    bore_subtract(body_m, mount->translation), now};
    run->filed[i].cell = cell_of(world_m, run->cell_m, ERAS * i / run->count);
  }
}

static int by_cell(const void *a, const void *b) {
  const filed_point *p = a, *q = b;
  if (p->cell != q->cell) return p->cell < q->cell ? -1 : 1;
  return (p->point > q->point) - (p->point < q->point);
}

static patch measure_patch(const job *run, const filed_point *members, size_t count) {
  patch found = {members, count, .centre_m = {0}};
  const double share = 1 / (double)count;
  for (size_t i = 0; i < count; i++) {
    found.centre_m =
        bore_add(found.centre_m, bore_scale(share, run->placed[members[i].point].world_m));
  }
  bore_mat3 spread = {0};
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 arm_m = bore_subtract(run->placed[members[i].point].world_m, found.centre_m);
    spread = bore_mat3_add(spread, share, bore_mat3_outer(arm_m, arm_m));
  }
  found.spread = bore_mat3_eigen(spread);
  return found;
}

// Returns the number of cells whose points are flat.
static size_t find_patches(const job *run) {
  qsort(run->filed, run->count, sizeof *run->filed, by_cell);
  size_t count = 0;
  for (size_t first = 0, end = 0; first < run->count; first = end) {
    while (end < run->count && run->filed[end].cell == run->filed[first].cell) end++;
    if (end - first < LEAST_IN_PATCH || run->filed[first].cell == UINT64_MAX) continue;
    const patch found = measure_patch(run, run->filed + first, end - first);
    const double *variances = found.spread.values;
    if (variances[1] > fmax(9 * variances[0], 1e-3 * run->cell_m * run->cell_m)) {
      run->patches[count++] = found;
    }
  }
  return count;
}

// A point's distance from its patch, with the derivatives by the unknowns and by the patch's plane.
// The latter are orthonormal over the patch.
static double distance_of(const patch *flat, const placed_point *point, double by[UNKNOWNS],
                          double by_plane[3]) {
  const bore_vec3 normal = bore_mat3_row(flat->spread.vectors, 0);
  const bore_vec3 in_body =
      bore_mat3_apply(bore_mat3_transpose(point->world_from_body.rotation), normal);
  bore_vec3_to(in_body, by);
  bore_vec3_to(bore_cross(point->lever_m, in_body), by + 3);
  by[OFFSET] = bore_dot(normal, point->velocity_m_s);
  by[SCALE] = bore_dot(normal, point->world_from_body.translation);
  const bore_vec3 arm_m = bore_subtract(point->world_m, flat->centre_m);
  by_plane[0] = 1 / sqrt((double)flat->count);
  for (int k = 1; k < 3; k++) {
    by_plane[k] = by_plane[0] * bore_dot(bore_mat3_row(flat->spread.vectors, k), arm_m) /
                  sqrt(flat->spread.values[k]);
  }
  return bore_dot(normal, arm_m);
}

static void add_outer(double sum[UNKNOWNS][UNKNOWNS], double weight, const double v[UNKNOWNS]) {
  for (int i = 0; i < UNKNOWNS; i++) {
    for (int j = 0; j < UNKNOWNS; j++) sum[i][j] += weight * v[i] * v[j];
  }
}

static void add_patch(const job *run, const patch *flat, double weight, sums *all) {
  double by[UNKNOWNS], by_plane[3], absorbed[3][UNKNOWNS] = {{0}}, pull[UNKNOWNS] = {0};
  for (size_t m = 0; m < flat->count; m++) {
    distance_of(flat, run->placed + flat->members[m].point, by, by_plane);
    for (int k = 0; k < 3; k++) {
      for (int i = 0; i < UNKNOWNS; i++) absorbed[k][i] += by_plane[k] * by[i];
    }
  }
  for (size_t m = 0; m < flat->count; m++) {
    const size_t point = flat->members[m].point;
    const double distance_m = distance_of(flat, run->placed + point, by, by_plane);
    for (int i = 0; i < UNKNOWNS; i++) {
      for (int k = 0; k < 3; k++) by[i] -= by_plane[k] * absorbed[k][i];
      const double share = weight * distance_m * by[i];
      all->gradient[i] += share;
      all->by_part[PARTS * point / run->count][i] += share;
      pull[i] += share;
    }
    add_outer(all->information, weight, by);
    all->squares += distance_m * distance_m;
  }
  add_outer(all->scatter, 1, pull);
  all->patches++;
  all->points += flat->count;
}

// A patch that is much thicker than most holds an edge, or something that moved.
static void add_patches(const job *run, size_t count, sums *all) {
  *all = (sums){0};
  if (count == 0) return;
  for (size_t i = 0; i < count; i++) run->scratch[i] = run->patches[i].spread.values[0];
  const double usual = fmax(bore_quantile(run->scratch, count, 0.5), 1e-8);
  for (const patch *flat = run->patches; flat < run->patches + count; flat++) {
    const double variance = flat->spread.values[0];
    if (variance < 3 * usual) add_patch(run, flat, 1 / (usual + variance), all);
  }
}

// The path errs alike for a while, and a surface that is not flat errs alike for all its points. So
// the covariance is that of the steps that each part of the time and each patch ask for.
static void state_uncertainty(sums *all, const double *factor, bore_surface_fit *fit) {
  // Points that change patches, and thick patches that weigh less, hide a part of each error.
  const double hidden = 2;
  for (int part = 0; part < PARTS; part++) {
    add_outer(all->scatter, (double)PARTS / (PARTS - UNKNOWNS), all->by_part[part]);
  }
  double covariance[UNKNOWNS][UNKNOWNS];
  for (int i = 0; i < UNKNOWNS; i++) bore_cholesky_solve(UNKNOWNS, factor, all->scatter[i]);
  for (int i = 0; i < UNKNOWNS; i++) {
    for (int j = 0; j < UNKNOWNS; j++) covariance[i][j] = hidden * all->scatter[j][i];
    bore_cholesky_solve(UNKNOWNS, factor, covariance[i]);
  }
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) fit->covariance.m[i][j] = (covariance[i][j] + covariance[j][i]) / 2;
  }
  fit->time_offset_sigma_s = sqrt(covariance[OFFSET][OFFSET]);
  fit->points = all->points;
  fit->rmse_m = sqrt(all->squares / (double)(all->points - 3 * all->patches));
}

// Returns the step's greatest part in sigmas, or NaN if the surfaces fix too little.
static double take_step(job *run) {
  sums all;
  add_patches(run, find_patches(run), &all);
  double *factor = (double *)all.information, step[UNKNOWNS], held[UNKNOWNS] = {0};
  bore_vec3_to(run->fit->held_axis, held);
  add_outer(all.information, 1e12, held);
  const double scale_information = 1 / (SCALE_SIGMA * SCALE_SIGMA);
  all.information[SCALE][SCALE] += scale_information;
  all.scatter[SCALE][SCALE] += scale_information;
  all.gradient[SCALE] += scale_information * run->scale_error;
  if (all.patches < LEAST_PATCHES || !bore_cholesky_factor(UNKNOWNS, factor)) return NAN;
  for (int i = 0; i < UNKNOWNS; i++) step[i] = -all.gradient[i];
  bore_cholesky_solve(UNKNOWNS, factor, step);

  bore_surface_fit *fit = run->fit;
  fit->body_from_lidar =
      bore_pose_moved(fit->body_from_lidar, step, fit->body_from_lidar.translation);
  fit->time_offset_s += step[OFFSET];
  run->scale_error += step[SCALE];
  state_uncertainty(&all, factor, fit);
  double sigmas = fabs(step[OFFSET]) / fit->time_offset_sigma_s;
  for (int i = 0; i < 6; i++)
    sigmas = fmax(sigmas, fabs(step[i]) / sqrt(fit->covariance.m[i][i] + 1e-12));
  return sigmas;
}

bore_status bore_fit_to_surfaces(bore_work *work, const bore_trajectory *world_from_body,
                                 const bore_timed_point *points, size_t count,
                                 bore_surface_fit *fit, bore_reason *reason) {
  job run = {world_from_body, points, count, .fit = fit};
  run.placed = BORE_NEW(work->arena, placed_point, count);
  run.filed = BORE_NEW(work->arena, filed_point, count);
  run.patches = BORE_NEW(work->arena, patch, count / LEAST_IN_PATCH);
  run.scratch = BORE_NEW(work->arena, double, count);
  if (work->arena->exhausted) return BORE_NO_MEMORY;
  for (size_t i = 0; i < count; i++) run.scratch[i] = bore_norm(points[i].point_m);
  const double fine_m = count ? fmin(bore_quantile(run.scratch, count, 0.5) / 6, 1.5) : 1;

  double sigmas = INFINITY;
  for (int round = 0; round < MOST_ROUNDS && (sigmas > 0.3 || round <= COARSE_ROUNDS); round++) {
    run.cell_m = round < COARSE_ROUNDS ? 2 * fine_m : fine_m;
    if (!bore_work_loop(work, count, 4096, place_points, &run)) return BORE_CANCELLED;
    sigmas = take_step(&run);
  }
  fit->path_scale = 1 + run.scale_error;
  if (isnan(sigmas)) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "its scans show too few flat surfaces; record for longer, among walls");
  }
  if (sigmas < 2 && fit->rmse_m < MOST_THICKNESS_M) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "no mount makes its scans agree, and flat surfaces stay %.0f mm thick; check "
                   "that it is fixed, that the scene stands still, and that the driver does not "
                   "correct the scans for motion",
                   1e3 * fit->rmse_m);
}
