#include "skips.h"

#include "describe/summary.h"
#include "json.h"

enum { MOST_IN_SUMMARY = 5, MOST_IN_JSON = 1000 };

void cli_list_skips(cli_call *call, cli_skips skips, cli_skip_reason *why, void *context) {
  json_t *list = json_array();
  for (size_t row = 0; row < skips.rows && json_array_size(list) < MOST_IN_JSON; row++) {
    const char *reason = why(context, row);
    if (!reason) continue;
    if (json_array_size(list) < MOST_IN_SUMMARY) {
      bore_summary_line(call->summary, "skipped", "line %zu: %s", skips.lines[row], reason);
    }
    json_array_append_new(list, json_pack("{soso}", "line", cli_json_count(skips.lines[row]),
                                          "reason", cli_json_text(reason)));
  }
  if (skips.skipped > MOST_IN_SUMMARY) {
    bore_summary_line(call->summary, "skipped", "%zu more, which --json lists",
                      skips.skipped - MOST_IN_SUMMARY);
  }
  json_object_set_new(call->json, "skipped_rows", list);
}
