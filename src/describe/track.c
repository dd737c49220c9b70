#include <boresight/armor.h>
#include <math.h>

#include "base/sizes.h"
#include "describe/summary.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_track_result, name, kind)

static const bore_member members[] = {
    MEMBER(rows, BORE_MEMBER_COUNT),
    MEMBER(frames, BORE_MEMBER_COUNT),
    MEMBER(skipped, BORE_MEMBER_COUNT),
    MEMBER(tracks, BORE_MEMBER_COUNT),
    MEMBER(rmse_px, BORE_MEMBER_NUMBER),
    MEMBER(yaw_sigma_rad, BORE_MEMBER_NUMBER),
    MEMBER(yaw_std_rad, BORE_MEMBER_NUMBER),
    MEMBER(yaw_step_p95_rad, BORE_MEMBER_NUMBER),
    MEMBER(position_sigma_m, BORE_MEMBER_NUMBER),
    MEMBER(yaw_rate_rad_s, BORE_MEMBER_NUMBER),
    MEMBER(bar_length_m, BORE_MEMBER_NUMBER),
};

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  const bore_track_result *result = untyped;
  bore_summary_line(text, "plates", "%zu of %zu used, in %zu frames of %s",
                    result->rows - result->skipped, result->rows, result->frames, names.source);
  if (result->skipped == result->rows) return;
  if (result->tracks) bore_summary_line(text, "tracks", "%zu", result->tracks);
  bore_summary_line(text, "corners", "%.2f px from the estimates' (rms)", result->rmse_px);
  if (status == BORE_OK) {
    bore_summary_line(text, "uncertainty", "%s in yaw and %s in position (median, one sigma)",
                      bore_phrase_angle(result->yaw_sigma_rad).text,
                      bore_phrase_length(result->position_sigma_m).text);
  }
  if (!isnan(result->yaw_std_rad)) {
    bore_summary_line(text, "yaw spread", "%s (standard deviation, real motion included)",
                      bore_phrase_angle(result->yaw_std_rad).text);
    bore_summary_line(text, "yaw steps", "95%% are below %s from frame to frame",
                      bore_phrase_angle(result->yaw_step_p95_rad).text);
  }
  if (!isnan(result->yaw_rate_rad_s)) {
    bore_summary_line(text, "yaw rate", "%.2f rad/s (median)", result->yaw_rate_rad_s);
    bore_summary_line(text, "light bars", "%s long", bore_phrase_length(result->bar_length_m).text);
  }
}

const bore_description bore_track_description = {members, BORE_COUNT_OF(members), summarize};
