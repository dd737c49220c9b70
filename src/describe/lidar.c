#include <boresight/calibrate_lidar.h>

#include "base/sizes.h"
#include "describe/summary.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_lidar_result, name, kind)

static bore_value method_of(const void *result) {
  static const char *const names[] = {"board", "pairs", "targetless"};
  return (bore_value){.text = names[((const bore_lidar_result *)result)->method]};
}

static const bore_member members[] = {
    MEMBER(camera_from_lidar, BORE_MEMBER_POSE),
    BORE_UNCERTAINTY_MEMBERS(bore_lidar_result),
    BORE_DERIVED_MEMBER(method, method_of),
    MEMBER(scenes, BORE_MEMBER_COUNT),
    MEMBER(scenes_used, BORE_MEMBER_COUNT),
    MEMBER(points, BORE_MEMBER_COUNT),
    MEMBER(rmse_m, BORE_MEMBER_NUMBER),
    MEMBER(rmse_px, BORE_MEMBER_NUMBER),
    MEMBER(significance, BORE_MEMBER_NUMBER),
    MEMBER(edge_significance, BORE_MEMBER_NUMBER),
    MEMBER(intensity_significance, BORE_MEMBER_NUMBER),
    MEMBER(rival, BORE_MEMBER_NUMBER),
    MEMBER(agreement, BORE_MEMBER_NUMBER),
    MEMBER(guessed, BORE_MEMBER_COUNT),
};

static void summarize_match(const bore_lidar_result *result, FILE *text) {
  bore_summary_line(text, "edges", "%zu, in %zu of %zu scenes", result->points, result->scenes_used,
                    result->scenes);
  bore_summary_line(text, "match", "%.1f deviations above chance: %.1f by depth, %.1f by intensity",
                    result->significance, result->edge_significance,
                    result->intensity_significance);
  bore_summary_line(text, "rival", "the next best rotation matches %.0f%% as well",
                    100 * result->rival);
  bore_summary_line(text, "agreement", "%.0f%% of random halves find the same rotation",
                    100 * result->agreement);
  if (result->guessed == 0) return;
  bore_summary_line(text, "guessed",
                    "the translation along %zu of 3 directions; near objects would fix it",
                    result->guessed);
}

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  static const char *const places[] = {"the boards", "the points", "the LiDAR"};
  const bore_lidar_result *result = untyped;
  if (result->points == 0) {
    bore_summary_line(text, "scenes", "none of %zu could be used", result->scenes);
    return;
  }
  if (status == BORE_INCONSISTENT) fputs("The best attempt, for diagnosis only:\n", text);
  fprintf(text, "camera_from_lidar takes points of %s into the frame of %s\n", names.source,
          names.target);
  bore_summary_transform(text, result->camera_from_lidar, 100);
  if (status != BORE_INCONSISTENT)
    bore_summary_uncertainty(text, &result->uncertainty, places[result->method]);
  if (result->method == BORE_LIDAR_BOARD) {
    bore_summary_line(text, "boards",
                      "in %zu of %zu scenes: %zu points, %s from their planes (rms)",
                      result->scenes_used, result->scenes, result->points,
                      bore_phrase_length(result->rmse_m).text);
  } else if (result->method == BORE_LIDAR_PAIRS) {
    bore_summary_line(text, "pairs", "%zu, %.3g px from their pixels (rms)", result->points,
                      result->rmse_px);
  } else {
    summarize_match(result, text);
  }
}

const bore_description bore_lidar_description = {members, BORE_COUNT_OF(members), summarize};
