#include <boresight/combine.h>
#include <boresight/multiview.h>

#include "base/sizes.h"
#include "describe/verdicts.h"
#include "math/angles.h"

static bore_value cameras_of(const void *result) {
  return bore_verdict_records(((const bore_triangulate_result *)result)->cameras);
}

#define COUNT(name) BORE_MEMBER(bore_triangulate_result, name, BORE_MEMBER_COUNT)

static const bore_member triangulate_members[] = {
    COUNT(points),
    COUNT(too_few_views),
    COUNT(parallel),
    COUNT(behind),
    COUNT(inconsistent),
    BORE_MEMBER(bore_triangulate_result, rmse_px, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_triangulate_result, noise_px, BORE_MEMBER_NUMBER),
    COUNT(two_view_points),
    BORE_MEMBER(bore_triangulate_result, knock_m_rad, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_triangulate_result, includes_rig, BORE_MEMBER_FLAG),
    BORE_DERIVED_MEMBER(cameras, cameras_of),
};

static void summarize_marked(FILE *text, size_t count, const char *cause) {
  if (count) bore_summary_line(text, "marked", "%zu %s", count, cause);
}

static void summarize_points(const void *untyped, bore_status status, bore_frame_names names,
                             FILE *text) {
  (void)status;
  const bore_triangulate_result *result = untyped;
  fprintf(text, "The points of %s, in the frame of %s\n", names.source, result->cameras.each->name);
  if (result->points) {
    bore_summary_line(text, "points", "%zu, %.3g px from their pixels (rms)", result->points,
                      result->rmse_px);
    bore_summary_line(text, "noise", "%.3g px in each coordinate", result->noise_px);
    bore_summary_line(text, "covariances", "%s",
                      result->includes_rig
                          ? "of that noise, and of the rig's lenses and mounts"
                          : "of that noise alone, as the rig states no uncertainty");
  }
  if (2 * result->two_view_points > result->points) {
    bore_summary_line(text, "unchecked",
                      "%zu points have two views, which cannot show a camera that has turned "
                      "towards the other; 0.1 deg moves them by %s",
                      result->two_view_points,
                      bore_phrase_length(0.1 * BORE_DEGREE * result->knock_m_rad).text);
  }
  summarize_marked(text, result->too_few_views, "with fewer than two usable views");
  summarize_marked(text, result->parallel, "whose rays are too nearly parallel");
  summarize_marked(text, result->behind, "whose rays meet behind a camera");
  summarize_marked(text, result->inconsistent, "whose rays do not meet");
  bore_summary_verdicts(text, result->cameras);
}

const bore_description bore_triangulate_description = {
    triangulate_members, BORE_COUNT_OF(triangulate_members), summarize_points};

static bore_value sensors_of(const void *result) {
  return bore_verdict_records(((const bore_combine_result *)result)->sensors);
}

static const bore_member combine_members[] = {
    BORE_MEMBER(bore_combine_result, independent, BORE_MEMBER_FLAG),
    BORE_MEMBER(bore_combine_result, combined, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_combine_result, inconsistent, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_combine_result, dropped, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_combine_result, offset_m, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_combine_result, scatter_ratio, BORE_MEMBER_NUMBER),
    BORE_DERIVED_MEMBER(sensors, sensors_of),
};

static void summarize_objects(const void *untyped, bore_status status, bore_frame_names names,
                              FILE *text) {
  (void)status;
  const bore_combine_result *result = untyped;
  fprintf(text, "The objects of %s, in the frame of their estimates\n", names.source);
  bore_summary_line(text, "combined", "%zu, by %s", result->combined,
                    result->independent ? "information weighting, for independent errors"
                                        : "covariance intersection, for any correlation");
  summarize_marked(text, result->inconsistent, "on which no clear majority of the sensors agrees");
  if (result->dropped) {
    bore_summary_line(text, "dropped", "%zu of the rows: not finite, or with no sound covariance",
                      result->dropped);
  }
  if (result->offset_m > 0) {
    bore_summary_line(text, "widened",
                      "as a sensor is %s off the others; check its mount and clock",
                      bore_phrase_length(result->offset_m).text);
  }
  if (result->scatter_ratio > 1) {
    bore_summary_line(text, "widened", "as estimates scatter %.2g times more than they state",
                      result->scatter_ratio);
  }
  bore_summary_verdicts(text, result->sensors);
}

const bore_description bore_combine_description = {combine_members, BORE_COUNT_OF(combine_members),
                                                   summarize_objects};
