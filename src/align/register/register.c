// The public calls: they check their arguments, and hand over to thinning.c and solve.c.
#include <stdlib.h>

#include "align/register/diagnose.h"
#include "align/register/solve.h"
#include "align/register/target.h"
#include "align/register/thinning.h"
#include "base/status.h"
#include "cloud/points.h"
#include "math/pose.h"
#include "solve/uncertainty.h"

bore_register_options bore_register_defaults(void) {
  return (bore_register_options){0};
}

static bore_status check_cloud(const bore_cloud *cloud, const char *name, bore_reason *reason) {
  if (cloud->viewpoint_kind == BORE_VIEWPOINT_KNOWN && !bore_is_finite(cloud->viewpoint_m)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the viewpoint of %s is not finite", name);
  }
  return bore_check_points(&cloud->points, name, reason);
}

// A call's own copy of its options. The guess is copied too, as it may lie in the result.
typedef struct {
  bore_register_options options;
  bore_pose guess;
  bore_work work;
} call;

static void copy_options(const bore_register_options *given, call *self) {
  self->options = given ? *given : bore_register_defaults();
  if (!self->options.init) return;
  self->guess = *self->options.init;
  self->options.init = &self->guess;
}

// Checks the options and one cloud, repairs the guess's rounding, and begins the work.
static bore_status begin(call *self, const bore_cloud *cloud, const char *name,
                         bore_reason *reason) {
  const bore_register_options *options = &self->options;
  if (options->method > BORE_REGISTER_POINT || options->features > BORE_FEATURES_SHOT) {
    bore_fail(reason, BORE_BAD_INPUT, "there is no such method or kind of feature");
    return BORE_BAD_INPUT;
  }
  bore_status status = check_cloud(cloud, name, reason);
  if (status == BORE_OK && options->voxel_m != 0) {
    status = bore_check_length(options->voxel_m, "the voxel size", reason);
  }
  if (status == BORE_OK && options->max_distance_m != 0) {
    status = bore_check_length(options->max_distance_m, "the greatest distance", reason);
  }
  if (status == BORE_OK && options->init) {
    double rows[16];
    bore_pose_to_matrix(self->guess, rows);
    status = bore_pose_from_matrix(rows, &self->guess, reason);
  }
  return status == BORE_OK ? bore_work_begin(&self->work, &options->compute, reason) : status;
}

static bore_status check_scan(const bore_scan *scan, const char *name, bore_reason *reason) {
  if (scan->level_count > 0) return BORE_OK;
  return bore_fail(
      reason, BORE_BAD_INPUT,
      "%s fills fewer than %d voxels of %.3g m (%zu points were used; %zu were not finite, "
      "(0, 0, 0), or a million voxels from the rest); check the voxel size, and that the points "
      "are in metres",
      name, BORE_LEAST_POINTS, scan->thinning.voxel_m, scan->returns, scan->dropped);
}

// For a call that ends with no fit: the pose is the guess, if there is one, and nothing is known.
static void clear_fit(const bore_pose *guess, bore_register_result *result) {
  const bore_mat6 none = {0};
  bore_directions directions = bore_directions_all_fixed((bore_vec3){0}, 1);
  directions.free_count = 6;
  result->target_from_source = guess ? *guess : bore_pose_identity();
  result->uncertainty = bore_pose_uncertainty_from(result->target_from_source, &none, &directions);
  result->overlap = 0;
  result->rmse_m = NAN;
}

static void clear_result(bore_register_result *result) {
  *result = (bore_register_result){0};
  clear_fit(NULL, result);
}

// A line has no normals, so what a fit to it says of overlap and free directions means nothing.
static bore_status solve(call *self, const bore_cloud *cloud, const bore_scan *source,
                         const bore_scan *target, bore_register_result *result) {
  const bore_status status =
      bore_solve_registration(&self->work, cloud, source, target, &self->options, result);
  if (status == BORE_OK || (bore_diagnose_line(source, "the source", &result->reason) == BORE_OK &&
                            bore_diagnose_line(target, "the target", &result->reason) == BORE_OK)) {
    return status;
  }
  clear_fit(self->options.init, result);
  return BORE_UNDERDETERMINED;
}

static bore_status register_scans(call *self, const bore_cloud *cloud, const bore_scan *source,
                                  const bore_scan *target, bore_register_result *result) {
  bore_reason *reason = &result->reason;
  result->voxel_m = target->thinning.voxel_m;
  result->source_dropped = source->dropped;
  result->target_dropped = target->dropped;
  if (check_scan(target, "the target", reason) != BORE_OK) return BORE_BAD_INPUT;
  if (check_scan(source, "the source", reason) == BORE_OK) {
    return solve(self, cloud, source, target, result);
  }
  // Beside a target in millimetres, a source in metres shrinks into a few voxels.
  const bool is_unit = source->returns >= BORE_LEAST_POINTS &&
                       bore_diagnose_unit(&self->work, cloud, target, 0, reason) != BORE_OK;
  return is_unit ? BORE_INCONSISTENT : BORE_BAD_INPUT;
}

bore_status bore_register(const bore_cloud *source, const bore_cloud *target,
                          const bore_register_options *options, bore_register_result *result) {
  call self;
  copy_options(options, &self);
  clear_result(result);
  bore_reason *reason = &result->reason;
  bore_status status = check_cloud(target, "the target", reason);
  if (status == BORE_OK) status = begin(&self, source, "the source", reason);
  if (status != BORE_OK) return status;

  bore_scan scans[2];
  clear_fit(self.options.init, result);
  status = bore_prepare_pair(&self.work, source, target, self.options.voxel_m, scans, reason);
  if (status == BORE_OK) status = register_scans(&self, source, scans, scans + 1, result);
  return bore_work_end(&self.work, status, reason);
}

bore_status bore_register_to(const bore_cloud *source, const bore_target *target,
                             const bore_register_options *options, bore_register_result *result) {
  call self;
  copy_options(options, &self);
  clear_result(result);
  if (self.options.compute.device && !bore_scan_surface(&target->scan)->on_device) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "the target was prepared on the CPU; prepare it on the GPU too");
  }
  bore_status status = begin(&self, source, "the source", &result->reason);
  if (status != BORE_OK) return status;

  bore_scan scan;
  if (bore_prepare_like(&self.work, source, target->scan.thinning, &scan)) {
    status = register_scans(&self, source, &scan, &target->scan, result);
  }
  return bore_work_end(&self.work, status, &result->reason);
}

bore_status bore_target_create(const bore_cloud *cloud, const bore_register_options *options,
                               bore_target **target, bore_reason *reason) {
  *target = NULL;
  call self;
  copy_options(options, &self);
  bore_status status = begin(&self, cloud, "the target", reason);
  if (status != BORE_OK) return status;

  bore_target *made = calloc(1, sizeof *made);
  self.work.arena->exhausted = !made;
  if (made) {
    status = bore_prepare_target(&self.work, &made->memory, cloud, self.options.voxel_m,
                                 &made->scan, reason);
    if (status == BORE_OK) status = check_scan(&made->scan, "the target", reason);
  }
  status = bore_work_end(&self.work, status, reason);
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
