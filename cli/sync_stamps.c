#include <boresight/io.h>
#include <boresight/report.h>

#include "base/nanoseconds.h"
#include "command.h"
#include "describe/summary.h"
#include "progress.h"

static bore_clock_options options;
static int method;
static double wrap_s, exposure_s;
static const char *output, *report;

static const char *method_name(int index) {
  return bore_clock_method_name((bore_clock_method)index);
}

static const cli_option option_table[] = {
    {"method", "auto is the envelope, unless the noise is two-sided (default: auto)",
     .choice = &method, .choice_name = method_name},
    {"window", "how long the skew holds steady, in seconds (default: 60, or 512 stamps)", "S",
     .positive = &options.window_s},
    {"wrap", "the period of the device's counter, in seconds (default: any usual one)", "S",
     .positive = &wrap_s},
    {"latency", "the least delay, to subtract, in seconds", "S",
     .not_negative = &options.latency_s},
    {"exposure", "give the middle of an exposure this long, in seconds", "S",
     .positive = &exposure_s},
    {"stamps-at-end", "the device stamps an exposure's end, and not its start",
     .flag = &options.stamps_at_end},
    {"output", "write each row with its corrected stamp", "OUT.csv", 'o', .output = &output},
    {"report", "write a page with plots", "FILE.html", .output = &report},
    {0},
};

static bore_status write_outputs(cli_call *call, const bore_stamps_call *about) {
  if (!bore_status_has_result(about->status)) return BORE_OK;
  bore_status status = report ? bore_report_stamps(report, about, &call->reason) : BORE_OK;
  if (status != BORE_OK || about->status == BORE_INCONSISTENT) return status;
  if (!output) {
    bore_summary_line(call->summary, "next", "save the corrected stamps with -o corrected.csv");
    return BORE_OK;
  }
  cli_progress("writing %s", output);
  status = bore_write_corrected_stamps(output, about->pairs, about->corrected, about->count,
                                       &call->reason);
  if (status == BORE_OK) bore_summary_line(call->summary, "wrote", "%s", output);
  return status;
}

static bore_status correct(cli_call *call, const bore_stamp_pair_list *list) {
  if (exposure_s > 0 && list->has_exposures) {
    return cli_wrong_usage(call, "%s has exposures of its own; remove that column, or --exposure",
                           call->operands[0]);
  }
  for (size_t i = 0; exposure_s > 0 && i < list->count; i++) list->pairs[i].exposure_s = exposure_s;
  options.method = (bore_clock_method)method;
  options.wrap_ns = bore_stamp_after(0, wrap_s);
  bore_clock_result result;
  bore_stamps_call about = {call->operands[0], list->pairs, list->corrected,
                            list->count,       &result,     BORE_OK};
  cli_timer_start(call);
  about.status = bore_sync_stamps(list->pairs, list->count, &options, list->corrected, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_clock_description, &result, about.status,
                  (bore_frame_names){.source = about.name});
  const bore_status written = write_outputs(call, &about);
  if (written != BORE_OK) return written;
  call->reason = result.reason;
  return about.status;
}

static bore_status run(cli_call *call) {
  bore_stamp_pair_list list;
  cli_progress("reading %s", call->operands[0]);
  bore_status status = bore_read_stamp_pairs(call->operands[0], &list, &call->reason);
  if (status == BORE_OK) cli_warn(call, bore_storage_warning(list.storage));
  if (status == BORE_OK) status = correct(call, &list);
  bore_storage_destroy(list.storage);
  return status;
}

const cli_command cli_sync_stamps = {
    .name = "sync stamps",
    .purpose = "put a device's stamps on the host's clock",
    .operands = "FILE",
    .description =
        "FILE has a row for each message, in the order of arrival: the device's stamp and\n"
        "the host's, under a header such as sensor_us,host_ns, and perhaps exposure_us.\n"
        "Each stamp is corrected from itself and those before it. It follows a counter\n"
        "that wraps and a device that restarts, and corrected_ns never runs backwards.\n",
    .examples =
        "  boresight sync stamps arrivals.csv -o corrected.csv\n"
        "  boresight sync stamps frames.csv --exposure 0.008 --latency 0.012 -o out.csv\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
