#include <boresight/report.h>

#include "base/status.h"
#include "options.h"
#include "outputs.h"
#include "progress.h"

static bore_align_options options;
static const char *weights_path;
static int method;
static cli_outputs outputs;

static const char *method_name(int index) {
  return bore_align_method_name((bore_align_method)index);
}

static const cli_option option_table[] = {
    {"weights", "one number for each pair, in proportion to 1 / variance", "FILE",
     .input = &weights_path},
    {"scale", "also fit a scale", .flag = &options.scale},
    {"threshold", "pairs further apart are wrong, in metres (default: from the data)", "M",
     .positive = &options.threshold_m},
    {"method", "how wrong pairs are found (default: auto)", .choice = &method,
     .choice_name = method_name},
    CLI_DEVICE_OPTION,
    CLI_OUTPUT_OPTIONS(outputs),
    {0},
};

typedef struct {
  bore_cloud_data source, target;
  bore_match_list matches;
  bore_weight_list weights;
  char source_name[256], target_name[256];  // Of the two halves of a list of matches.
  bore_frame_names names;
} paired_files;

static bore_status read_two_clouds(cli_call *call, paired_files *files) {
  files->names = (bore_frame_names){call->operands[0], call->operands[1]};
  const bore_status status = cli_read_cloud(call, call->operands[0], &files->source);
  return status == BORE_OK ? cli_read_cloud(call, call->operands[1], &files->target) : status;
}

static bore_status read_matches(cli_call *call, paired_files *files) {
  const char *path = call->operands[0];
  snprintf(files->source_name, sizeof files->source_name, "%s (source)", path);
  snprintf(files->target_name, sizeof files->target_name, "%s (target)", path);
  files->names = (bore_frame_names){files->source_name, files->target_name};
  cli_progress("reading %s", path);
  const bore_status status = bore_read_matches(path, &files->matches, &call->reason);
  if (status == BORE_BAD_INPUT) {
    bore_reason_append(&call->reason, ". One file must hold both ends of each pair; or give two");
  }
  files->source.cloud.points = files->matches.source;
  files->target.cloud.points = files->matches.target;
  options.weights = files->matches.weights;
  return status;
}

static bore_status read_weights(cli_call *call, paired_files *files) {
  if (options.weights) {
    return cli_wrong_usage(call, "%s has weights of its own; remove that column, or --weights",
                           call->operands[0]);
  }
  const bore_status status = bore_read_weights(weights_path, &files->weights, &call->reason);
  const size_t rows = files->source.cloud.points.count;
  options.weights = files->weights.values;
  if (status != BORE_OK || files->weights.count == rows) return status;
  return bore_fail(&call->reason, BORE_BAD_INPUT,
                   "%s has %zu weights, but %s has %zu rows; give one weight for each row",
                   weights_path, files->weights.count, call->operands[0], rows);
}

static bore_status align_files(cli_call *call, paired_files *files) {
  const bore_points source = files->source.cloud.points;
  const bore_points target = files->target.cloud.points;
  options.method = (bore_align_method)method;
  options.compute = call->compute;
  bore_align_result result = {0};
  cli_progress("aligning %zu pairs", source.count);
  cli_timer_start(call);
  const bore_status status = bore_align(source, target, &options, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_align_description, &result, status, files->names);

  if (outputs.report) {
    const bore_align_call about = {files->names, source, target, &result, status};
    const bore_status written = bore_report_align(outputs.report, &about, &call->reason);
    if (written != BORE_OK) return written;
  }
  const cli_estimate estimate = {status,           &result.reason,      result.target_from_source,
                                 result.scale,     &result.uncertainty, &files->source,
                                 .is_paired = true};
  return cli_outputs_finish(call, &outputs, &estimate);
}

static bore_status run(cli_call *call) {
  paired_files files = {0};
  bore_status status = cli_outputs_prepare(call, &outputs);
  if (status == BORE_OK) {
    status = call->operand_count == 2 ? read_two_clouds(call, &files) : read_matches(call, &files);
  }
  if (status == BORE_OK && weights_path) status = read_weights(call, &files);
  if (status == BORE_OK) status = align_files(call, &files);
  bore_storage_destroy(files.source.storage);
  bore_storage_destroy(files.target.storage);
  bore_storage_destroy(files.matches.storage);
  bore_storage_destroy(files.weights.storage);
  return status;
}

const cli_command cli_align = {
    .name = "align",
    .purpose = "fit a transform to paired points, of which most may be wrong",
    .operands = "SOURCE TARGET | MATCHES.csv",
    .description =
        "Fits target_from_source to paired points: row i of SOURCE with row i of TARGET,\n"
        "or rows of sx,sy,sz,tx,ty,tz in one file. Wrong pairs are found and left out.\n"
        "For scans whose points are not paired, use register.\n",
    .examples =
        "  boresight align measured.csv surveyed.csv\n"
        "  boresight align matches.csv --scale -o pose.txt --report report.html\n",
    .min_operands = 1,
    .max_operands = 2,
    .options = option_table,
    .run = run,
};
