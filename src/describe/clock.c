#include <boresight/clock.h>
#include <math.h>

#include "base/sizes.h"
#include "describe/summary.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_clock_result, name, kind)

static const bore_member members[] = {
    MEMBER(skew_ppm, BORE_MEMBER_NUMBER),      MEMBER(skew_sigma_ppm, BORE_MEMBER_NUMBER),
    MEMBER(time_offset_s, BORE_MEMBER_NUMBER), MEMBER(sigma_s, BORE_MEMBER_NUMBER),
    MEMBER(jitter_s, BORE_MEMBER_NUMBER),      MEMBER(one_sided, BORE_MEMBER_FLAG),
    MEMBER(method, BORE_MEMBER_TEXT),          MEMBER(rows, BORE_MEMBER_COUNT),
    MEMBER(resets, BORE_MEMBER_COUNT),         MEMBER(wraps, BORE_MEMBER_COUNT),
    MEMBER(late, BORE_MEMBER_COUNT),           MEMBER(strays, BORE_MEMBER_COUNT),
    MEMBER(wrap_s, BORE_MEMBER_NUMBER),
};

static void write_events(const bore_clock_result *result, FILE *text) {
  if (result->resets) {
    bore_summary_line(text, "resets", "%zu: the device restarted, or a clock was set",
                      result->resets);
  }
  if (result->wraps) {
    bore_summary_line(text, "wraps", "%zu, of a counter with a period of %.10g s", result->wraps,
                      result->wrap_s);
  }
  if (result->late) {
    bore_summary_line(text, "late", "%zu out of order; estimate_ns has their own times",
                      result->late);
  }
  if (result->strays) {
    bore_summary_line(text, "strays", "%zu fit nothing, and keep their arrival", result->strays);
  }
}

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  const bore_clock_result *result = untyped;
  bore_summary_line(text, "stamps", "%zu of %s", result->rows, names.source);
  if (status == BORE_OK) {
    bore_summary_line(text, "arrivals", "scatter by %s, %s; corrected by %s",
                      bore_phrase_time(result->jitter_s).text,
                      result->one_sided ? "above a floor" : "to both sides", result->method);
    bore_summary_line(text, "offset", "t_host = t_sensor %c %.6f s at the last stamp",
                      result->time_offset_s < 0 ? '-' : '+', fabs(result->time_offset_s));
    bore_summary_line(text, "uncertainty", "%s (one sigma), apart from any constant delay",
                      bore_phrase_time(result->sigma_s).text);
    bore_summary_line(text, "skew", "%.3f +- %.2g ppm, by which the host's clock runs faster",
                      result->skew_ppm, result->skew_sigma_ppm);
  }
  write_events(result, text);
}

const bore_description bore_clock_description = {members, BORE_COUNT_OF(members), summarize};
