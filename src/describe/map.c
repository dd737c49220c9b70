#include <boresight/map.h>

#include "base/sizes.h"
#include "describe/summary.h"

enum { LISTED_FRAMES = 5 };

static const bore_member frame_members[] = {
    BORE_MEMBER(bore_mapped_frame, name, BORE_MEMBER_TEXT),
    BORE_MEMBER(bore_mapped_frame, reason, BORE_MEMBER_TEXT),
    BORE_MEMBER(bore_mapped_frame, conflict, BORE_MEMBER_NUMBER),
    {"fused", BORE_MEMBER_FLAG, offsetof(bore_mapped_frame, is_fused), NULL},
};

static bore_value flagged_frames(const void *untyped) {
  static const bore_description frame = {frame_members, BORE_COUNT_OF(frame_members), NULL};
  const bore_map_files_result *result = untyped;
  return (bore_value){.description = &frame,
                      .records = result->flagged,
                      .rows = result->flagged_count,
                      .row_bytes = sizeof *result->flagged};
}

#define MEMBER(name, kind) BORE_MEMBER(bore_map_census, name, kind)
_Static_assert(offsetof(bore_map_files_result, census) == 0, "the two share their first members");

static const bore_member members[] = {
    MEMBER(kind, BORE_MEMBER_TEXT),
    MEMBER(voxel_m, BORE_MEMBER_NUMBER),
    MEMBER(occupied, BORE_MEMBER_COUNT),
    MEMBER(free, BORE_MEMBER_COUNT),
    MEMBER(frames, BORE_MEMBER_COUNT),
    MEMBER(points, BORE_MEMBER_COUNT),
    MEMBER(distant, BORE_MEMBER_COUNT),
    MEMBER(dropped, BORE_MEMBER_COUNT),
    MEMBER(isolated, BORE_MEMBER_COUNT),
    MEMBER(conflict, BORE_MEMBER_NUMBER),
    MEMBER(bytes, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_map_files_result, deskewed, BORE_MEMBER_COUNT),
    BORE_DERIVED_MEMBER(flagged, flagged_frames),
};

static void summarize_census(const void *untyped, bore_status status, bore_frame_names names,
                             FILE *text) {
  (void)status, (void)names;
  const bore_map_census *census = untyped;
  bore_summary_line(text, census->kind, "%zu occupied and %zu free voxels of %s, in %.3g MB",
                    census->occupied, census->free, bore_phrase_length(census->voxel_m).text,
                    1e-6 * (double)census->bytes);
  bore_summary_line(text, "fused", "%zu points of %zu frame%s", census->points, census->frames,
                    census->frames == 1 ? "" : "s");
  if (census->frames > 1) {
    bore_summary_line(text, "conflict", "the finished map denies %.0f%% of them",
                      100 * census->conflict);
  }
  if (census->isolated) {
    bore_summary_line(text, "isolated", "%zu frames lie far from the last, and meet no other",
                      census->isolated);
  }
  if (census->distant) {
    bore_summary_line(text, "distant", "%zu points: out of range, or too noisy for these voxels",
                      census->distant);
  }
  if (census->dropped) {
    bore_summary_line(text, "dropped", "%zu points: flying, wild, or past %s", census->dropped,
                      bore_phrase_length(BORE_MAP_REACH * census->voxel_m).text);
  }
}

static void summarize_files(const void *untyped, bore_status status, bore_frame_names names,
                            FILE *text) {
  const bore_map_files_result *result = untyped;
  summarize_census(&result->census, status, names, text);
  if (result->deskewed) bore_summary_line(text, "de-skewed", "%zu scans", result->deskewed);
  for (size_t i = 0; i < bore_min_size(result->flagged_count, LISTED_FRAMES); i++) {
    bore_summary_line(text, "flagged", "%s: %s", result->flagged[i].name,
                      result->flagged[i].reason);
  }
  if (result->flagged_count > LISTED_FRAMES) {
    bore_summary_line(text, "flagged", "%zu more", result->flagged_count - LISTED_FRAMES);
  }
}

const bore_description bore_map_description = {members, BORE_COUNT_OF(members) - 2,
                                               summarize_census};
const bore_description bore_map_files_description = {members, BORE_COUNT_OF(members),
                                                     summarize_files};
