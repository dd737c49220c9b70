#include <boresight/multiview_io.h>
#include <boresight/report.h>

#include "cameras.h"
#include "outputs.h"

static bore_triangulate_options options;
static const char *rig_path;
static cli_outputs outputs;

static const cli_option option_table[] = {
    {"rig", "the cameras' lenses and mounts", "FILE", .input = &rig_path},
    {"noise", "the deviation of a pixel's coordinates (default: from the data)", "PX",
     .positive = &options.noise_px},
    {"output", "write a table of the points", "FILE.csv", 'o', .output = &outputs.output},
    {"report", "write a page with plots", "FILE.html", .output = &outputs.report},
    {0},
};

static bore_status triangulate(cli_call *call, const bore_rig *rig, const bore_view_table *table) {
  bore_triangulate_result result;
  bore_triangulate_call about = {
      {call->operands[0], rig_path}, rig, &table->views, &result, BORE_OK};
  options.compute = call->compute;
  cli_timer_start(call);
  about.status = bore_triangulate(rig, &table->views, &options, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_triangulate_description, &result, about.status, about.names);
  bore_status written =
      outputs.report ? bore_report_triangulate(outputs.report, &about, &call->reason) : BORE_OK;
  if (written == BORE_OK && outputs.output && bore_status_has_result(about.status)) {
    written = bore_write_triangulated(outputs.output, table, result.cameras.count, &call->reason);
  }
  if (written != BORE_OK) return written;
  return cli_finish_table(call, &outputs, rig_path, about.status, &result.reason);
}

static bore_status run(cli_call *call) {
  if (!rig_path) return cli_wrong_usage(call, "give the cameras with --rig FILE");
  bore_rig rig;
  bore_view_table table = {0};
  bore_status status = cli_read_rig(call, rig_path, &rig);
  if (status == BORE_OK) {
    status = bore_read_point_views(call->operands[0], &rig, &table, &call->reason);
  }
  if (status == BORE_OK) status = triangulate(call, &rig, &table);
  bore_storage_destroy(table.storage);
  bore_rig_free(&rig);
  return status;
}

const cli_command cli_triangulate = {
    .name = "triangulate",
    .purpose = "find the points that several cameras of a rig saw",
    .operands = "OBS.csv",
    .description =
        "OBS.csv has rows of point,camera,u,v, with cameras counted from 0. Each point\n"
        "gets a position in the frame of camera 0, and a covariance. Views and whole\n"
        "cameras that disagree with the rest are left out and named.\n",
    .examples = "  boresight triangulate views.csv --rig rig.yaml -o points.csv\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
