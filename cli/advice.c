#include "advice.h"

#include "describe/summary.h"

bool cli_may_write(cli_call *call, const char *path, bore_status status) {
  if (path && status != BORE_OK && bore_status_has_result(status)) {
    bore_summary_line(call->summary, "not written", "%s, as there is no whole answer", path);
  }
  return path && status == BORE_OK;
}

void cli_advise(cli_call *call, const cli_outputs *outputs, bore_status status,
                const char *saving) {
  if (!bore_status_has_result(status)) return;
  bore_summary_line(call->summary, "verdict", "%s: %s", bore_status_name(status),
                    bore_status_meaning(status));
  if (outputs->report) {
    bore_summary_line(call->summary, "next", "open %s in a browser", outputs->report);
  } else if (status != BORE_OK) {
    bore_summary_line(call->summary, "next", "see the data with --report report.html");
  } else if (!outputs->output) {
    bore_summary_line(call->summary, "next", "%s; see it with --report report.html", saving);
  }
}
