#include <boresight/offset.h>
#include <math.h>

#include "base/sizes.h"
#include "describe/summary.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_offset_result, name, kind)

static const bore_member members[] = {
    MEMBER(time_offset_s, BORE_MEMBER_NUMBER),   MEMBER(time_offset_ns, BORE_MEMBER_STAMP),
    MEMBER(sigma_s, BORE_MEMBER_NUMBER),         MEMBER(drift_ppm, BORE_MEMBER_NUMBER),
    MEMBER(drift_sigma_ppm, BORE_MEMBER_NUMBER), MEMBER(alternative_s, BORE_MEMBER_NUMBER),
    MEMBER(correlation, BORE_MEMBER_NUMBER),     MEMBER(overlap_s, BORE_MEMBER_NUMBER),
    MEMBER(smoothing_s, BORE_MEMBER_NUMBER),     MEMBER(inverted, BORE_MEMBER_FLAG),
    MEMBER(rotation, BORE_MEMBER_MATRIX),
};

// The first stream is the target: the offset takes the second's stamps to its clock.
static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  const bore_offset_result *result = untyped;
  bore_summary_line(text, "first", "%s", names.target);
  bore_summary_line(text, "second", "%s", names.source);
  if (!isfinite(result->sigma_s)) return;
  bore_summary_offset(text, status == BORE_OK ? "offset" : "best attempt", result->time_offset_s);
  if (isfinite(result->alternative_s)) bore_summary_offset(text, "or", result->alternative_s);
  bore_summary_line(text, "uncertainty", "%s (one sigma)", bore_phrase_time(result->sigma_s).text);
  bore_summary_line(text, "agreement", "a correlation of %.4f over %.4g s", result->correlation,
                    result->overlap_s);
  if (fabs(result->drift_ppm) > BORE_DRIFT_SIGMAS * result->drift_sigma_ppm) {
    bore_summary_line(text, "drift", "%.3g +- %.2g ppm; the offset is that of the run's middle",
                      result->drift_ppm, result->drift_sigma_ppm);
  }
  if (result->inverted) {
    bore_summary_line(text, "inverted", "they match only once the poses of one are inverted");
  }
}

const bore_description bore_offset_description = {members, BORE_COUNT_OF(members), summarize};
