#include "command.h"

#include <stdarg.h>

#include "describe/summary.h"
#include "json.h"
#include "progress.h"

bore_status cli_wrong_usage(cli_call *call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(call->reason.text, sizeof call->reason.text, format, arguments);
  va_end(arguments);
  call->wrong_usage = true;
  return BORE_BAD_INPUT;
}

void cli_timer_start(cli_call *call) {
  call->compute_s -= cli_elapsed_s();
}

void cli_timer_stop(cli_call *call) {
  call->compute_s += cli_elapsed_s();
}

void cli_show_result(cli_call *call, const bore_description *description, const void *result,
                     bore_status status, bore_frame_names names) {
  if (!bore_status_has_result(status)) return;
  description->summarize(result, status, names, call->summary);
  json_object_update_new(call->json, cli_json_result(description, result));
}

void cli_warn(cli_call *call, const char *text) {
  if (!text[0]) return;
  bore_summary_line(call->summary, "warning", "%s", text);
  if (!json_object_get(call->json, "warnings")) {
    json_object_set_new(call->json, "warnings", json_array());
  }
  json_array_append_new(json_object_get(call->json, "warnings"), cli_json_text(text));
}
