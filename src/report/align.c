#include <boresight/report.h>

#include "base/sizes.h"
#include "cloud/points.h"
#include "describe/summary.h"
#include "math/pose.h"
#include "report/alignment.h"

// Takes evenly spaced rows whose points are both finite, and counts them.
static size_t sample_pairs(const bore_align_call *call, bore_vec3 *source, bore_vec3 *target) {
  const size_t rows = bore_min_size(call->source.count, call->target.count);
  const size_t step = bore_divide_up(rows, BORE_REPORT_POINTS);
  size_t count = 0;
  for (size_t row = 0; row < rows; row += step) {
    source[count] = bore_point_at(&call->source, row);
    target[count] = bore_point_at(&call->target, row);
    if (bore_is_finite(source[count]) && bore_is_finite(target[count])) count++;
  }
  return count;
}

static float distance_if_close(const bore_align_result *result, bore_vec3 source,
                               bore_vec3 target) {
  const bore_vec3 moved =
      bore_transform(&result->target_from_source, bore_scale(result->scale, source));
  const double distance_m = bore_distance(moved, target);
  return distance_m > result->threshold_m ? NAN : (float)distance_m;
}

static bore_status report(const char *path, const bore_align_call *call, bore_work *work,
                          bore_reason *reason) {
  bore_vec3 *source = BORE_NEW(work->arena, bore_vec3, BORE_REPORT_POINTS);
  bore_vec3 *target = BORE_NEW(work->arena, bore_vec3, BORE_REPORT_POINTS);
  float *distances_m = BORE_NEW(work->arena, float, BORE_REPORT_POINTS);
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;

  const bore_align_result *result = call->result;
  const size_t count = sample_pairs(call, source, target);
  for (size_t i = 0; i < count; i++)
    distances_m[i] = distance_if_close(result, source[i], target[i]);
  const bore_phrase inliers = bore_phrase_from("%zu of %zu", result->inliers, call->source.count);
  const bore_alignment alignment = {
      .verb = "Align",
      .names = call->names,
      .status = call->status,
      .reason = &result->reason,
      .source = source,
      .target = target,
      .source_count = count,
      .target_count = count,
      .description = &bore_align_description,
      .result = result,
      .target_from_source = result->target_from_source,
      .scale = result->scale,
      .uncertainty = &result->uncertainty,
      .agreement = {"Inliers", inliers.text},
      .rmse_m = result->rmse_m,
      .residuals = {.distances_m = distances_m,
                    .guide = "Each source point's distance from its partner. The pairs that fit "
                             "should be spread over the scene.",
                    .unmatched = "past the threshold"},
  };
  return bore_write_alignment(path, &alignment, work, reason);
}

bore_status bore_report_align(const char *path, const bore_align_call *call, bore_reason *reason) {
  bore_work work;
  const bore_status status = bore_work_begin(&work, NULL, reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&work, report(path, call, &work, reason), reason);
}
