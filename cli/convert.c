#include <boresight/io.h>

#include "clouds.h"
#include "describe/summary.h"
#include "json.h"
#include "progress.h"

static int format = -1;
static double voxel_m;
static const char *transform_path;

static const char *format_name(int index) {
  return bore_cloud_format_name((size_t)index);
}

static const cli_option option_table[] = {
    {"to", "the format to write (default: by the extension, and binary)", .choice = &format,
     .choice_name = format_name},
    {"voxel", "keep one point for each cube of this side, in metres", "M", .positive = &voxel_m},
    {"transform", "move the cloud by this out_from_in: 4 rows of 4, or a command's JSON", "FILE",
     .input = &transform_path},
    {0},
};

static bore_status move(cli_call *call, bore_cloud_data *data, bore_pose out_from_in) {
  const size_t zeros = bore_census_of(data->cloud.points).zeros;
  bore_summary_line(call->summary, "moved", "by %s", transform_path);
  if (zeros > 0) {
    bore_summary_line(call->summary, "not moved", "%zu at (0, 0, 0), the mark for no return",
                      zeros);
  }
  json_object_set_new(call->json, "zeros_not_moved", cli_json_count(zeros));
  return bore_cloud_data_move(data, out_from_in, &call->reason);
}

static bore_status edit(cli_call *call, bore_cloud_data *data, bore_pose out_from_in) {
  cli_progress("converting %zu points", data->cloud.points.count);
  cli_timer_start(call);
  bore_status status = transform_path ? move(call, data, out_from_in) : BORE_OK;
  if (status == BORE_OK && voxel_m > 0) {
    bore_summary_line(call->summary, "thinned", "to one point for each cube of %g m", voxel_m);
    status = bore_cloud_data_thin(data, voxel_m, &call->compute, &call->reason);
  }
  cli_timer_stop(call);
  return status;
}

static bore_status write_cloud(cli_call *call, const char *path, const bore_cloud_data *data) {
  bore_write_cloud_result result;
  const bore_status status = cli_write_cloud(call, path, format_name(format), data, &result);
  if (status != BORE_OK) return status;
  json_object_set_new(call->json, "points", cli_json_count(result.points));
  json_object_set_new(call->json, "format", json_string(result.format));
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  bore_pose out_from_in = bore_pose_identity();
  bore_status status =
      transform_path ? bore_read_transform(transform_path, &out_from_in, &call->reason) : BORE_OK;
  if (status != BORE_OK) return status;

  bore_cloud_data data;
  status = cli_read_cloud(call, call->operands[0], &data);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "read", "%s: %zu points as %s", call->operands[0],
                    data.cloud.points.count, data.format);
  json_object_set_new(call->json, "input_points", cli_json_count(data.cloud.points.count));
  status = edit(call, &data, out_from_in);
  if (status == BORE_OK) status = write_cloud(call, call->operands[1], &data);
  bore_storage_destroy(data.storage);
  return status;
}

const cli_command cli_convert = {
    .name = "convert",
    .purpose = "write a cloud in another format, moved or thinned",
    .operands = "IN OUT",
    .description =
        "Keeps the cloud's precision and its other fields, such as intensity, colour,\n"
        "ring and time, and lists whatever the new format cannot hold. Moves first, and\n"
        "then thins.\n",
    .examples =
        "  boresight convert scan.bin scan.pcd\n"
        "  boresight convert survey.las small.ply --voxel 0.1 --transform pose.txt\n",
    .min_operands = 2,
    .max_operands = 2,
    .last_operand_is_output = true,
    .options = option_table,
    .run = run,
};
