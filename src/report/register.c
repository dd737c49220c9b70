#include <boresight/report.h>
#include <math.h>

#include "cloud/sample.h"
#include "describe/summary.h"
#include "report/alignment.h"

// Leaves the distances unknown if the result has no resolution to measure them at.
static bore_status measure(const bore_register_call *call, const bore_alignment *alignment,
                           const bore_work *work, float *distances_m, bore_reason *reason) {
  const bore_register_result *result = call->result;
  for (size_t i = 0; i < alignment->source_count; i++) distances_m[i] = NAN;
  if (!bore_status_has_result(call->status) || !(result->max_distance_m > 0)) return BORE_OK;

  bore_register_options options = {.voxel_m = result->voxel_m, .compute = work->compute};
  options.compute.workspace = NULL;  // The report is using it.
  bore_target *target = NULL;
  bore_status status = bore_target_create(call->target, &options, &target, reason);
  if (status == BORE_NO_MEMORY || status == BORE_CANCELLED) return status;
  if (status != BORE_OK) return BORE_OK;  // It has no surface, and the verdict says so already.
  const bore_points source =
      bore_points_from_doubles((const double *)alignment->source, alignment->source_count);
  status = bore_target_distances(target, source, result->target_from_source, result->max_distance_m,
                                 &options.compute, distances_m, reason);
  bore_target_destroy(target);
  return status;
}

static bore_status report(const char *path, const bore_register_call *call, bore_work *work,
                          bore_reason *reason) {
  bore_vec3 *source = BORE_NEW(work->arena, bore_vec3, BORE_REPORT_POINTS);
  bore_vec3 *target = BORE_NEW(work->arena, bore_vec3, BORE_REPORT_POINTS);
  float *distances_m = BORE_NEW(work->arena, float, BORE_REPORT_POINTS);
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;

  const bore_register_result *result = call->result;
  const bore_phrase overlap = bore_phrase_from("%.0f%%", 100 * result->overlap);
  const bore_phrase unmatched = bore_phrase_from("no target point within %s",
                                                 bore_phrase_length(result->max_distance_m).text);
  const bore_alignment alignment = {
      .verb = "Register",
      .names = call->names,
      .status = call->status,
      .reason = &result->reason,
      .source = source,
      .target = target,
      .source_count = bore_sample_returns(&call->source->points, BORE_REPORT_POINTS, source),
      .target_count = bore_sample_returns(&call->target->points, BORE_REPORT_POINTS, target),
      .guess = call->options ? call->options->init : NULL,
      .description = &bore_register_description,
      .result = result,
      .target_from_source = result->target_from_source,
      .scale = 1,
      .uncertainty = &result->uncertainty,
      .agreement = {"Overlap", overlap.text},
      .rmse_m = result->rmse_m,
      .residuals = {.distances_m = distances_m,
                    .guide = "Each source point's distance from the target's surface. Noise is "
                             "speckled; a whole wall or object in one warm colour did not fit.",
                    .unmatched = unmatched.text},
  };
  const bore_status status = measure(call, &alignment, work, distances_m, reason);
  return status == BORE_OK ? bore_write_alignment(path, &alignment, work, reason) : status;
}

bore_status bore_report_register(const char *path, const bore_register_call *call,
                                 bore_reason *reason) {
  bore_work work;
  const bore_status status =
      bore_work_begin(&work, call->options ? &call->options->compute : NULL, reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&work, report(path, call, &work, reason), reason);
}
