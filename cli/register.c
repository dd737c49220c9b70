#include <boresight/report.h>
#include <strings.h>

#include "options.h"
#include "outputs.h"
#include "progress.h"

static bore_register_options options;
static const char *init;
static int method, features;
static cli_outputs outputs;

static const char *const method_names[] = {[BORE_REGISTER_GICP] = "gicp",
                                           [BORE_REGISTER_PLANE] = "plane",
                                           [BORE_REGISTER_POINT] = "point",
                                           NULL};
static const char *const feature_names[] = {
    [BORE_FEATURES_FPFH] = "fpfh", [BORE_FEATURES_SHOT] = "shot", NULL};

static const cli_option option_table[] = {
    {"init", "refine this guess of target_from_source instead of searching", "FILE|identity",
     .input = &init},
    {"voxel", "the finest detail used, in metres (default: from the data)", "M",
     .positive = &options.voxel_m},
    {"max-distance", "points further apart are no pair, in metres (default: from the data)", "M",
     .positive = &options.max_distance_m},
    {"method", "what the refinement minimises (default: gicp)", .choice = &method,
     .choices = method_names},
    {"features", "what the search matches (default: fpfh)", .choice = &features,
     .choices = feature_names},
    CLI_DEVICE_OPTION,
    CLI_OUTPUT_OPTIONS(outputs),
    {0},
};

static bore_status read_guess(cli_call *call) {
  static bore_pose guess;
  guess = bore_pose_identity();
  options.init = &guess;
  if (strcasecmp(init, "identity") == 0) return BORE_OK;
  return bore_read_transform(init, &guess, &call->reason);
}

static bore_status register_clouds(cli_call *call, bore_cloud_data *source,
                                   const bore_cloud_data *target_data) {
  const bore_cloud *target = &target_data->cloud;
  const bore_frame_names names = {call->operands[0], call->operands[1]};
  options.method = (bore_register_method)method;
  options.features = (bore_features)features;
  options.compute = call->compute;
  bore_register_result result = {0};
  cli_progress("registering %zu points to %zu", source->cloud.points.count, target->points.count);
  cli_timer_start(call);
  const bore_status status = bore_register(&source->cloud, target, &options, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_register_description, &result, status, names);

  if (outputs.report) {
    cli_progress("writing %s", outputs.report);
    const bore_register_call about = {names, &source->cloud, target, &options, &result, status};
    const bore_status written = bore_report_register(outputs.report, &about, &call->reason);
    if (written != BORE_OK) return written;
  }
  const cli_estimate estimate = {
      status, &result.reason,       result.target_from_source, .scale = 1, &result.uncertainty,
      source, .target = target_data};
  return cli_outputs_finish(call, &outputs, &estimate);
}

static bore_status run(cli_call *call) {
  bore_cloud_data source = {0};
  bore_cloud_data target = {0};
  bore_status status = cli_outputs_prepare(call, &outputs);
  if (status == BORE_OK && init) status = read_guess(call);
  if (status == BORE_OK) status = cli_read_cloud(call, call->operands[0], &source);
  if (status == BORE_OK) status = cli_read_cloud(call, call->operands[1], &target);
  if (status == BORE_OK) status = register_clouds(call, &source, &target);
  bore_storage_destroy(source.storage);
  bore_storage_destroy(target.storage);
  return status;
}

const cli_command cli_register = {
    .name = "register",
    .purpose = "align two scans, with or without a guess",
    .operands = "SOURCE TARGET",
    .description =
        "Finds target_from_source, the rigid transform that lays the scan SOURCE onto\n"
        "TARGET, and says whether to trust it. It needs no guess. Coordinates are metres.\n",
    .examples =
        "  boresight register a.pcd b.pcd\n"
        "  boresight register a.pcd b.pcd -o moved.pcd --report report.html\n"
        "  boresight register scan.bin map.las --init guess.txt --json\n",
    .min_operands = 2,
    .max_operands = 2,
    .options = option_table,
    .run = run,
};
