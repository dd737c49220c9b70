#include <boresight/register.h>

#include "base/sizes.h"
#include "describe/summary.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_register_result, name, kind)

static const bore_member members[] = {
    MEMBER(target_from_source, BORE_MEMBER_POSE), MEMBER(overlap, BORE_MEMBER_NUMBER),
    MEMBER(rmse_m, BORE_MEMBER_NUMBER),           BORE_UNCERTAINTY_MEMBERS(bore_register_result),
    MEMBER(voxel_m, BORE_MEMBER_NUMBER),          MEMBER(max_distance_m, BORE_MEMBER_NUMBER),
    MEMBER(source_dropped, BORE_MEMBER_COUNT),    MEMBER(target_dropped, BORE_MEMBER_COUNT),
};

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  const bore_register_result *result = untyped;
  bore_summary_pose(text, result->target_from_source, &result->uncertainty, status, names);
  if (result->overlap > 0) {
    bore_summary_line(text, "overlap", "%.0f%% of the source lies on the target, %s rms from it",
                      100 * result->overlap, bore_phrase_length(result->rmse_m).text);
  } else {
    bore_summary_line(text, "overlap", "none of the source lies on the target");
  }
  bore_summary_line(text, "resolution", "voxels of %s, pairs up to %s apart",
                    bore_phrase_length(result->voxel_m).text,
                    bore_phrase_length(result->max_distance_m).text);
  if (result->source_dropped || result->target_dropped) {
    bore_summary_line(text, "dropped", "%zu source and %zu target points: not finite, or (0, 0, 0)",
                      result->source_dropped, result->target_dropped);
  }
}

const bore_description bore_register_description = {members, BORE_COUNT_OF(members), summarize};
