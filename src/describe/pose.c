#include <boresight/multiview.h>

#include "base/sizes.h"
#include "describe/verdicts.h"
#include "math/pose.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_pose_result, name, kind)

static bore_value cameras_of(const void *result) {
  return bore_verdict_records(((const bore_rig_pose_result *)result)->cameras);
}

// A rig's result begins with a camera's, and has the last member too.
static const bore_member pose_members[] = {
    MEMBER(camera_from_object, BORE_MEMBER_POSE), MEMBER(rmse_px, BORE_MEMBER_NUMBER),
    MEMBER(inliers, BORE_MEMBER_COUNT),           BORE_UNCERTAINTY_MEMBERS(bore_pose_result),
    MEMBER(alternative, BORE_MEMBER_POSE),        MEMBER(alternative_rmse_px, BORE_MEMBER_NUMBER),
    MEMBER(ambiguity, BORE_MEMBER_NUMBER),        MEMBER(noise_px, BORE_MEMBER_NUMBER),
    MEMBER(threshold_px, BORE_MEMBER_NUMBER),     MEMBER(dropped, BORE_MEMBER_COUNT),
    BORE_DERIVED_MEMBER(cameras, cameras_of),
};

static void summarize_alternative(const bore_pose_result *result, FILE *text) {
  double motion[6];
  bore_pose_motion(result->camera_from_object, result->alternative, (bore_vec3){0}, motion);
  const double angle_rad = bore_norm(bore_vec3_from(motion + 3));
  if (result->alternative_rmse_px == result->rmse_px && result->ambiguity == 0) return;
  const double chance = result->ambiguity / (1 + result->ambiguity);
  const bore_phrase verdict =
      chance < 0.01 ? bore_phrase_from("it is ruled out")
                    : bore_phrase_from("ambiguous: it has a chance of %.0f%%", 100 * chance);
  bore_summary_line(text, "alternative", "%s away, misses by %.3g px; %s",
                    bore_phrase_angle(angle_rad).text, result->alternative_rmse_px, verdict.text);
}

static void summarize_pose(const void *untyped, bore_status status, bore_frame_names names,
                           FILE *text) {
  const bore_pose_result *result = untyped;
  if (result->inliers > 0) {
    if (status == BORE_INCONSISTENT) fputs("The best attempt, for diagnosis only:\n", text);
    fprintf(text, "camera_from_object takes points of %s into the frame of %s\n", names.source,
            names.target);
    bore_summary_transform(text, result->camera_from_object,
                           bore_norm(result->camera_from_object.translation));
    if (status != BORE_INCONSISTENT) {
      bore_summary_uncertainty(text, &result->uncertainty, "the points");
    }
    bore_summary_line(text, "inliers", "%zu points, %.3g px from their pixels (rms)",
                      result->inliers, result->rmse_px);
    if (isfinite(result->threshold_px)) {
      bore_summary_line(text, "threshold", "%.3g px; pixels further off count as wrong",
                        result->threshold_px);
    }
    if (status == BORE_OK) summarize_alternative(result, text);
  }
  if (result->dropped) {
    bore_summary_line(text, "dropped", "%zu of the rows: not finite, or repeats", result->dropped);
  }
}

const bore_description bore_pose_description = {pose_members, BORE_COUNT_OF(pose_members) - 1,
                                                summarize_pose};

static void summarize_rig_pose(const void *untyped, bore_status status, bore_frame_names names,
                               FILE *text) {
  const bore_rig_pose_result *result = untyped;
  names.target = result->cameras.each->name;
  summarize_pose(&result->pose, status, names, text);
  bore_summary_verdicts(text, result->cameras);
}

const bore_description bore_rig_pose_description = {pose_members, BORE_COUNT_OF(pose_members),
                                                    summarize_rig_pose};

static const bore_member tags_members[] = {
    BORE_MEMBER(bore_tags_result, rows, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_tags_result, skipped, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_tags_result, ambiguous, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_tags_result, rmse_px, BORE_MEMBER_NUMBER),
};

static void summarize_tags(const void *untyped, bore_status status, bore_frame_names names,
                           FILE *text) {
  const bore_tags_result *result = untyped;
  fprintf(text, "Each pose takes points of a tag in %s into the frame of %s\n", names.source,
          names.target);
  bore_summary_line(text, "poses", "%zu of %zu rows", result->rows - result->skipped, result->rows);
  if (status != BORE_OK) return;
  bore_summary_line(text, "corners", "%.3g px from their images (rms)", result->rmse_px);
  bore_summary_line(text, "ambiguous", "%zu rows, whose tilt may be the mirrored one",
                    result->ambiguous);
}

const bore_description bore_tags_description = {tags_members, BORE_COUNT_OF(tags_members),
                                                summarize_tags};
