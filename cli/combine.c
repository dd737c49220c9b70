#include <boresight/multiview_io.h>
#include <boresight/report.h>

#include "outputs.h"

static bore_combine_options options;
static cli_outputs outputs;

static const cli_option option_table[] = {
    {"independent", "the sensors share no error, so their information adds up",
     .flag = &options.independent},
    {"output", "write a table of the objects", "FILE.csv", 'o', .output = &outputs.output},
    {"report", "write a page with plots", "FILE.html", .output = &outputs.report},
    {0},
};

static bore_status combine(cli_call *call, const bore_estimate_table *table) {
  bore_combine_result result;
  bore_combine_call about = {{.source = call->operands[0]}, &table->rows, &result, BORE_OK};
  options.compute = call->compute;
  cli_timer_start(call);
  about.status = bore_combine(&table->rows, &options, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_combine_description, &result, about.status, about.names);
  bore_status written =
      outputs.report ? bore_report_combine(outputs.report, &about, &call->reason) : BORE_OK;
  if (written == BORE_OK && outputs.output && bore_status_has_result(about.status)) {
    written = bore_write_combined(outputs.output, table, &call->reason);
  }
  if (written != BORE_OK) return written;
  return cli_finish_table(call, &outputs, call->operands[0], about.status, &result.reason);
}

static bore_status run(cli_call *call) {
  bore_estimate_table table;
  bore_status status = bore_read_estimates(call->operands[0], &table, &call->reason);
  if (status == BORE_OK) status = combine(call, &table);
  bore_storage_destroy(table.storage);
  return status;
}

const cli_command cli_combine = {
    .name = "combine",
    .purpose = "make one estimate of each object from those of several sensors",
    .operands = "ESTIMATES.csv",
    .description =
        "ESTIMATES.csv has rows of object,sensor,x,y,z in one frame, with sigma, or\n"
        "sigma_x to sigma_z, or cov_xx,cov_xy,cov_xz,cov_yy,cov_yz,cov_zz. Estimates that\n"
        "disagree with the rest are left out and named. The others are combined by\n"
        "covariance intersection, which holds however their errors are related.\n",
    .examples = "  boresight combine estimates.csv -o objects.csv\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
