#include "describe/check.h"

#include <math.h>

#include "base/sizes.h"

static bore_value state_of(const void *finding) {
  return (bore_value){.text = bore_finding_state_name(((const bore_finding *)finding)->state)};
}

static bore_value aspect_of(const void *finding) {
  return (bore_value){.text = bore_aspect_name(((const bore_finding *)finding)->aspect)};
}

#define MEMBER(name, kind) BORE_MEMBER(bore_finding, name, BORE_MEMBER_##kind)

static const bore_member finding_members[] = {
    BORE_DERIVED_MEMBER(aspect, aspect_of),
    BORE_DERIVED_MEMBER(state, state_of),
    MEMBER(change, VECTOR),
    MEMBER(covariance, MATRIX),
    MEMBER(size, NUMBER),
    MEMBER(limit, NUMBER),
    MEMBER(fault, COUNT),
    MEMBER(first_alarm_s, NUMBER),
    MEMBER(last_held_s, NUMBER),
};

static const bore_description finding_description = {finding_members,
                                                     BORE_COUNT_OF(finding_members), NULL};

static bore_value name_of(const void *sensor) {
  return (bore_value){.text = ((const bore_sensor_check *)sensor)->name};
}

// The gravest of its findings.
static bore_value sensor_state_of(const void *sensor) {
  const bore_finding *findings = ((const bore_sensor_check *)sensor)->findings, *gravest = findings;
  for (int k = 1; k < BORE_ASPECTS; k++) {
    if (findings[k].state > gravest->state) gravest = findings + k;
  }
  return state_of(gravest);
}

static size_t aspects_of(const bore_sensor_check *sensor) {
  return sensor->kind == BORE_SENSOR_CAMERA ? BORE_ASPECTS : BORE_ASPECT_FOCAL;
}

static bore_value findings_of(const void *untyped) {
  const bore_sensor_check *sensor = untyped;
  return (bore_value){.description = &finding_description,
                      .records = sensor->findings,
                      .rows = aspects_of(sensor),
                      .row_bytes = sizeof *sensor->findings};
}

#undef MEMBER
#define MEMBER(name) BORE_MEMBER(bore_sensor_check, name, BORE_MEMBER_COUNT)

static const bore_member sensor_members[] = {
    BORE_DERIVED_MEMBER(name, name_of),
    BORE_DERIVED_MEMBER(state, sensor_state_of),
    BORE_DERIVED_MEMBER(findings, findings_of),
    MEMBER(samples),
    MEMBER(dropouts),
    MEMBER(freezes),
    MEMBER(jumps),
    MEMBER(repeats),
    MEMBER(invalid),
};

static const bore_description sensor_description = {sensor_members, BORE_COUNT_OF(sensor_members),
                                                    NULL};

static bore_value sensors_of(const void *untyped) {
  const bore_check_result *result = untyped;
  return (bore_value){.description = &sensor_description,
                      .records = result->sensors,
                      .rows = result->sensor_count,
                      .row_bytes = sizeof *result->sensors};
}

static const bore_member members[] = {
    BORE_DERIVED_MEMBER(sensors, sensors_of),
    BORE_MEMBER(bore_check_result, duration_s, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_check_result, first_alarm_s, BORE_MEMBER_NUMBER),
};

static bore_phrase amount(bore_aspect aspect, double size) {
  if (aspect == BORE_ASPECT_ROTATION) return bore_phrase_angle(size);
  if (aspect == BORE_ASPECT_POSITION) return bore_phrase_length(size);
  return aspect == BORE_ASPECT_CLOCK ? bore_phrase_time(size)
                                     : bore_phrase_from("%.3g%%", 100 * size);
}

bore_phrase bore_phrase_finding(const bore_finding *finding) {
  const bore_aspect aspect = finding->aspect;
  if (finding->state == BORE_HOLDS)
    return bore_phrase_from("holds, to %s", amount(aspect, finding->limit).text);
  if (finding->state == BORE_UNTESTED) {
    return isnan(finding->last_held_s)
               ? bore_phrase_from("untested")
               : bore_phrase_from("untested since %.1f s", finding->last_held_s);
  }
  if (isnan(finding->size)) return bore_phrase_from("SUSPECT: no small change fits");
  const char *sign = aspect < BORE_ASPECT_CLOCK ? "" : finding->change.x < 0 ? "-" : "+";
  return bore_phrase_from("%s %s%s, seen from %.1f s",
                          finding->state == BORE_DRIFTED ? "DRIFTED by" : "SUSPECT of", sign,
                          amount(aspect, finding->size).text, finding->first_alarm_s);
}

static void summarize_sensor(const bore_sensor_check *sensor, FILE *text) {
  for (size_t k = 0; k < aspects_of(sensor); k++) {
    bore_summary_line(text, k ? "" : sensor->name, "%-9s %s", bore_aspect_name((bore_aspect)k),
                      bore_phrase_finding(sensor->findings + k).text);
  }
  if (sensor->samples == 0) bore_summary_line(text, "", "%-9s none", "data");
  if (sensor->dropouts + sensor->freezes + sensor->jumps + sensor->repeats + sensor->invalid == 0)
    return;
  bore_summary_line(
      text, "", "%-9s dropouts %zu, freezes %zu, jumps in time %zu, repeated %zu, invalid %zu",
      "data", sensor->dropouts, sensor->freezes, sensor->jumps, sensor->repeats, sensor->invalid);
}

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  const bore_check_result *result = untyped;
  bore_summary_line(text, "watched", "%.1f s of %s", result->duration_s, names.source);
  for (size_t s = 0; s < result->sensor_count; s++) summarize_sensor(result->sensors + s, text);
  if (status == BORE_OK) bore_summary_line(text, "verdict", "ok: what was tested holds");
}

const bore_description bore_check_description = {members, BORE_COUNT_OF(members), summarize};
