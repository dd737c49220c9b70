#include <boresight/report.h>

#include "cameras.h"
#include "describe/summary.h"
#include "progress.h"

static const char *rig_path, *matches, *blamed, *output, *report;

static const cli_option option_table[] = {
    {"rig", "the calibration to check", "FILE", .input = &rig_path},
    {"matches", "rows t,camera_a,u_a,v_a,camera_b,u_b,v_b", "FILE", .input = &matches},
    {"blame", "the suspect to correct, where the data cannot tell", "NAME", .text = &blamed},
    {"output", "write the corrected rig", "FILE", 'o', .output = &output},
    {"report", "write a page with plots", "FILE.html", .output = &report},
    {0},
};

// Returns only a failure to write. A rig that cannot be corrected is a line in the summary.
static bore_status propose(cli_call *call, const bore_monitor *monitor) {
  bore_rig corrected;
  bore_reason why;
  bore_status status = bore_monitor_correct(monitor, blamed, &corrected, &why);
  if (status == BORE_OK && output) {
    status = cli_write_rig(call, output, &corrected);
    json_object_set_new(call->json, "corrected", json_boolean(status == BORE_OK));
  } else if (status == BORE_OK) {
    bore_summary_line(call->summary, "next", "save the corrected rig with -o FILE");
  } else if (bore_status_has_result(status)) {
    bore_summary_line(call->summary, output ? "not written" : "next", "%s%s", why.text,
                      status == BORE_UNDERDETERMINED ? " (--blame NAME)" : "");
    status = BORE_OK;
  } else {
    call->reason = why;
  }
  bore_rig_free(&corrected);
  return status;
}

static bore_status conclude(cli_call *call, const bore_monitor *monitor, const char *name,
                            const bore_check_history *history) {
  static bore_check_result result;
  const bore_status status = bore_monitor_result(monitor, &result);
  cli_warn(call, bore_storage_warning(history->storage));
  cli_show_result(call, &bore_check_description, &result, status,
                  (bore_frame_names){name, rig_path});
  json_object_set_new(call->json, "corrected", json_false());
  const bore_check_call about = {name, bore_monitor_rig(monitor), history, &result, status};
  bore_status written = report ? bore_report_check(report, &about, &call->reason) : BORE_OK;
  if (written == BORE_OK && status == BORE_INCONSISTENT) written = propose(call, monitor);
  if (written != BORE_OK) return written;
  if (output && status != BORE_INCONSISTENT)
    bore_summary_line(call->summary, "not written", "%s, as nothing was found to correct", output);
  call->reason = result.reason;
  return status;
}

static bore_status run(cli_call *call) {
  const char *recording = call->operand_count ? call->operands[0] : NULL;
  if (!rig_path || (!recording && !matches)) {
    return cli_wrong_usage(call, "give --rig FILE, and a recording or --matches FILE or both");
  }
  bore_rig rig;
  bore_monitor *monitor = NULL;
  bore_check_history history = {0};
  bore_status status = cli_read_rig(call, rig_path, &rig);
  if (status == BORE_OK && blamed && !bore_rig_find(&rig, blamed))
    status = cli_wrong_usage(call, "%s has no sensor %s to blame", rig_path, blamed);
  if (status == BORE_OK) status = bore_monitor_create(&rig, &monitor, &call->reason);
  if (status == BORE_OK) {
    cli_progress("watching the rig");
    cli_timer_start(call);
    status =
        bore_check_recording(monitor, recording, matches, &call->compute, &history, &call->reason);
    cli_timer_stop(call);
  }
  if (status == BORE_OK)
    status = conclude(call, monitor, recording ? recording : matches, &history);
  bore_storage_destroy(history.storage);
  bore_monitor_destroy(monitor);
  bore_rig_free(&rig);
  return status;
}

const cli_command cli_check = {
    .name = "check",
    .purpose = "test whether a rig's calibration still holds",
    .operands = "[RECORDING] --rig FILE",
    .description =
        "Says of each sensor whether its rotation, position, clock and focal length hold,\n"
        "have drifted, or were not tested. It needs no board. It compares poses with a\n"
        "gyro, your feature matches between cameras, and the scans of overlapping LiDARs.\n"
        "A drift is 'inconsistent', with exit code 3, and -o then writes the corrected rig.\n",
    .examples =
        "  boresight check run.mcap --rig rig.yaml -o corrected.yaml\n"
        "  boresight check --matches matches.csv --rig stereo.yaml --report check.html\n",
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
