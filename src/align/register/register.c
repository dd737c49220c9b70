// The public calls: checks their arguments, chooses the voxel size and prepares the scans.
#include <stdlib.h>

#include "align/register/diagnose.h"
#include "align/register/solve.h"
#include "align/register/target.h"
#include "base/status.h"
#include "cloud/points.h"
#include "cloud/resolution.h"
#include "math/pose.h"
#include "solve/uncertainty.h"

bore_register_options bore_register_defaults(void) {
  return (bore_register_options){0};
}

static bore_status check_cloud(const bore_cloud *cloud, const char *name, bore_reason *reason) {
  if (!cloud) return bore_fail(reason, BORE_BAD_INPUT, "%s is NULL", name);
  if (cloud->viewpoint_kind == BORE_VIEWPOINT_KNOWN && !bore_is_finite(cloud->viewpoint_m)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the viewpoint of %s is not finite", name);
  }
  return bore_check_points(&cloud->points, name, reason);
}

// Checks the options and begins the work. If they have a guess, `guess` is a copy of it, which is
// repaired and takes its place.
static bore_status begin(bore_work *work, bore_register_options *options, bore_pose *guess,
                         bore_reason *reason) {
  if (options->method > BORE_REGISTER_POINT || options->features > BORE_FEATURES_SHOT) {
    return bore_fail(reason, BORE_BAD_INPUT, "there is no such method or kind of feature");
  }
  bore_status status = BORE_OK;
  if (options->voxel_m != 0) status = bore_check_length(options->voxel_m, "the voxel size", reason);
  if (status == BORE_OK && options->max_distance_m != 0) {
    status = bore_check_length(options->max_distance_m, "the greatest distance", reason);
  }
  if (status == BORE_OK && options->init) {
    double rows[16];
    bore_pose_to_matrix(*guess, rows);
    status = bore_pose_from_matrix(rows, guess, reason);
    options->init = guess;
  }
  return status == BORE_OK ? bore_work_begin(work, &options->compute, reason) : status;
}

// A larger cloud is used in more detail, but the time grows more slowly than the cloud. A prepared
// target, which may be a map of any extent, keeps at least a share of its points.
static bore_status choose_voxel(bore_work *work, const bore_cloud *cloud, const char *name,
                                double least_share, double *voxel_m, bore_reason *reason) {
  bore_resolution resolution;
  if (!bore_resolution_of(work, &cloud->points, BORE_OUTLINE_POINTS, &resolution))
    return BORE_NO_MEMORY;
  const double returns = resolution.returns;
  if (returns < BORE_LEAST_POINTS) {
    return bore_fail(
        reason, BORE_BAD_INPUT,
        "%s has %.0f points that are finite and not (0, 0, 0), and a scan needs %d; for "
        "paired points use align",
        name, returns, BORE_LEAST_POINTS);
  }
  if (!(resolution.voxel_m > 0)) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "most points of %s repeat one point, which fixes no pose; remove them", name);
  }
  const double wanted =
      fmax(4 * BORE_OUTLINE_POINTS, fmax(70 * sqrt(returns), least_share * returns));
  *voxel_m = bore_voxel_for_count(resolution, fmin(wanted, 0.8 * returns));
  return bore_check_length(*voxel_m, "the spacing of the points", reason);
}

static bore_status prepare(bore_work *work, bore_arena *home, const bore_cloud *cloud,
                           const char *name, double voxel_m, bore_scan *scan, bore_reason *reason) {
  if (!bore_scan_prepare(work, home, cloud, voxel_m, scan) ||
      !bore_scan_add_levels(work, home, scan)) {
    return BORE_NO_MEMORY;
  }
  if (scan->level_count > 0) return BORE_OK;
  return bore_fail(
      reason, BORE_BAD_INPUT,
      "the %zu usable points of %s fill fewer than %d voxels of %.3g m; check the voxel "
      "size, and that the points are in metres",
      scan->returns, name, BORE_LEAST_POINTS, voxel_m);
}

static bore_status register_to_scan(bore_work *work, const bore_cloud *source,
                                    const bore_scan *target, const bore_register_options *options,
                                    bore_register_result *result) {
  bore_scan scan = {0};
  const bore_status status =
      prepare(work, work->arena, source, "the source", target->voxel_m, &scan, &result->reason);
  result->voxel_m = target->voxel_m;
  result->source_dropped = scan.dropped;
  result->target_dropped = target->dropped;
  if (status == BORE_OK)
    return bore_solve_registration(work, source, &scan, target, options, result);

  // In a unit that is too large, the source shrinks into a few voxels.
  const bool may_have_shrunk = status == BORE_BAD_INPUT && scan.returns >= BORE_LEAST_POINTS;
  if (may_have_shrunk && bore_diagnose_unit(work, source, target, 0, &result->reason) != BORE_OK) {
    return BORE_INCONSISTENT;
  }
  return status;
}

static bore_status register_clouds(bore_work *work, const bore_cloud *source,
                                   const bore_cloud *target, const bore_register_options *options,
                                   bore_register_result *result) {
  bore_reason *reason = &result->reason;
  bore_status status = BORE_OK;
  double voxel_m = options->voxel_m;
  if (voxel_m == 0) {
    double source_voxel_m = 0, target_voxel_m = 0;
    status = choose_voxel(work, source, "the source", 0, &source_voxel_m, reason);
    if (status == BORE_OK)
      status = choose_voxel(work, target, "the target", 0, &target_voxel_m, reason);
    voxel_m = bore_common_voxel(source_voxel_m, target_voxel_m);
  }
  bore_scan scan;
  if (status == BORE_OK)
    status = prepare(work, work->arena, target, "the target", voxel_m, &scan, reason);
  return status == BORE_OK ? register_to_scan(work, source, &scan, options, result) : status;
}

// What a result holds if the call ends before there is a fit: nothing is known.
static void clear_result(bore_register_result *result) {
  const bore_mat6 none = {0};
  bore_directions directions = bore_directions_all_fixed((bore_vec3){0}, 1);
  directions.free_count = 6;
  *result = (bore_register_result){.target_from_source = bore_pose_identity(), .rmse_m = NAN};
  result->uncertainty = bore_pose_uncertainty_from(result->target_from_source, &none, &directions);
}

bore_status bore_register(const bore_cloud *source, const bore_cloud *target,
                          const bore_register_options *options, bore_register_result *result) {
  bore_register_options chosen = options ? *options : bore_register_defaults();
  bore_pose guess = chosen.init ? *chosen.init : bore_pose_identity();  // It may lie in the result.
  clear_result(result);
  bore_work work;
  bore_status status = check_cloud(source, "the source", &result->reason);
  if (status == BORE_OK) status = check_cloud(target, "the target", &result->reason);
  if (status == BORE_OK) status = begin(&work, &chosen, &guess, &result->reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&work, register_clouds(&work, source, target, &chosen, result),
                       &result->reason);
}

bore_status bore_register_to(const bore_cloud *source, const bore_target *target,
                             const bore_register_options *options, bore_register_result *result) {
  bore_register_options chosen = options ? *options : bore_register_defaults();
  bore_pose guess = chosen.init ? *chosen.init : bore_pose_identity();  // It may lie in the result.
  clear_result(result);
  if (!target) return bore_fail(&result->reason, BORE_BAD_INPUT, "the target is NULL");
  bore_work work;
  bore_status status = check_cloud(source, "the source", &result->reason);
  if (status == BORE_OK) status = begin(&work, &chosen, &guess, &result->reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&work, register_to_scan(&work, source, &target->scan, &chosen, result),
                       &result->reason);
}

static bore_status fill_target(bore_work *work, const bore_cloud *cloud, double voxel_m,
                               bore_target *target, bore_reason *reason) {
  const bore_status status =
      voxel_m == 0 ? choose_voxel(work, cloud, "the target", 0.25, &voxel_m, reason) : BORE_OK;
  if (status != BORE_OK) return status;
  return prepare(work, &target->memory, cloud, "the target", voxel_m, &target->scan, reason);
}

bore_status bore_target_create(const bore_cloud *cloud, const bore_register_options *options,
                               bore_target **target, bore_reason *reason) {
  *target = NULL;
  bore_register_options chosen = options ? *options : bore_register_defaults();
  chosen.init = NULL;
  bore_work work;
  bore_status status = check_cloud(cloud, "the target", reason);
  if (status == BORE_OK) status = begin(&work, &chosen, NULL, reason);
  if (status != BORE_OK) return status;

  bore_target *made = calloc(1, sizeof *made);
  work.arena->exhausted = !made;
  status = bore_work_end(
      &work, made ? fill_target(&work, cloud, chosen.voxel_m, made, reason) : BORE_NO_MEMORY,
      reason);
  if (status == BORE_OK) {
    *target = made;
  } else {
    bore_target_destroy(made);
  }
  return status;
}

void bore_target_destroy(bore_target *target) {
  if (target) bore_arena_free(&target->memory);
  free(target);
}
