#include "describe/verdicts.h"

#include "base/sizes.h"

static bore_value name_of(const void *record) {
  return (bore_value){.text = ((const bore_sensor_verdict *)record)->name};
}

bore_value bore_verdict_records(bore_sensor_verdicts verdicts) {
  static const bore_member members[] = {
      BORE_DERIVED_MEMBER(name, name_of),
      BORE_MEMBER(bore_sensor_verdict, rows, BORE_MEMBER_COUNT),
      BORE_MEMBER(bore_sensor_verdict, rejected, BORE_MEMBER_COUNT),
      BORE_MEMBER(bore_sensor_verdict, is_wrong, BORE_MEMBER_FLAG),
  };
  static const bore_description record = {members, BORE_COUNT_OF(members), NULL};
  return (bore_value){.description = &record,
                      .records = verdicts.each,
                      .rows = verdicts.count,
                      .row_bytes = sizeof *verdicts.each};
}

void bore_summary_verdicts(FILE *text, bore_sensor_verdicts verdicts) {
  for (size_t i = 0; i < verdicts.count; i++) {
    const bore_sensor_verdict *own = &verdicts.each[i];
    if (own->is_wrong) {
      bore_summary_line(text, "left out",
                        "%s, which disagrees with the rest throughout; it may have moved",
                        own->name);
    } else if (own->rejected) {
      bore_summary_line(text, "rejected", "%zu of the %zu rows of %s", own->rejected, own->rows,
                        own->name);
    }
  }
}
