#include <boresight/align.h>
#include <math.h>

#include "base/sizes.h"
#include "describe/summary.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_align_result, name, kind)

static const bore_member members[] = {
    MEMBER(target_from_source, BORE_MEMBER_POSE), MEMBER(scale, BORE_MEMBER_NUMBER),
    MEMBER(scale_sigma, BORE_MEMBER_NUMBER),      MEMBER(rmse_m, BORE_MEMBER_NUMBER),
    MEMBER(inliers, BORE_MEMBER_COUNT),           BORE_UNCERTAINTY_MEMBERS(bore_align_result),
    MEMBER(threshold_m, BORE_MEMBER_NUMBER),      MEMBER(dropped, BORE_MEMBER_COUNT),
};

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  const bore_align_result *result = untyped;
  bore_summary_pose(text, result->target_from_source, &result->uncertainty, status, names);
  if (result->scale != 1 || result->scale_sigma != 0) {
    bore_summary_line(text, "scale", "%.9g +- %.2g; multiply the source by it before the transform",
                      result->scale, result->scale_sigma);
  }
  bore_summary_line(text, "inliers", "%zu pairs, %s apart (rms)", result->inliers,
                    bore_phrase_length(result->rmse_m).text);
  if (isfinite(result->threshold_m)) {
    bore_summary_line(text, "threshold", "%s; pairs further apart count as wrong",
                      bore_phrase_length(result->threshold_m).text);
  }
  if (result->dropped) {
    bore_summary_line(text, "dropped", "%zu of the rows: not finite, or of weight 0",
                      result->dropped);
  }
}

const bore_description bore_align_description = {members, BORE_COUNT_OF(members), summarize};
