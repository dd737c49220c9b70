#include <boresight/report.h>

#include "describe/summary.h"
#include "io/file.h"
#include "motion.h"
#include "progress.h"

static bore_offset_options options;
static const char *conventions[2], *output, *report;

static const cli_option option_table[] = {
    {"max-offset", "the offset is smaller than this, in seconds (default: any)", "S",
     .positive = &options.max_offset_s},
    CLI_CONVENTION_OPTION("a-convention", "A", conventions[0]),
    CLI_CONVENTION_OPTION("b-convention", "B", conventions[1]),
    {"output", "write B on A's clock or, to a .json, the result", "FILE", 'o', .output = &output},
    {"report", "write a page with plots", "FILE.html", .output = &report},
    {0},
};

static bore_status write_json(cli_call *call) {
  bore_output file;
  const bore_status status = bore_output_open(&file, output, &call->reason);
  if (status != BORE_OK) return status;
  json_dumpf(call->json, file.stream, 0);
  fputc('\n', file.stream);
  return bore_output_finish(&file, BORE_OK);
}

static bore_status write_shifted(cli_call *call, bore_motion_data *second, int64_t offset_ns) {
  const bore_status status = bore_motion_data_shift(second, offset_ns, &call->reason);
  return status == BORE_OK ? bore_write_motion(output, NULL, second, NULL, &call->reason) : status;
}

static bore_status write_output(cli_call *call, bore_motion_data *second, int64_t offset_ns) {
  if (!output) {
    bore_summary_line(call->summary, "next", "put the second on the first's clock with -o FILE");
    return BORE_OK;
  }
  const bore_status status = bore_path_ends_with(output, ".json")
                                 ? write_json(call)
                                 : write_shifted(call, second, offset_ns);
  if (status == BORE_OK) bore_summary_line(call->summary, "wrote", "%s", output);
  return status;
}

static bore_status find_offset(cli_call *call, bore_motion_data files[2]) {
  const bore_motion_stream first = {files[0].trajectory, files[0].imu};
  const bore_motion_stream second = {files[1].trajectory, files[1].imu};
  const bore_frame_names names = {.source = call->operands[1], .target = call->operands[0]};
  bore_offset_result result;
  options.compute = call->compute;
  cli_progress("correlating");
  cli_timer_start(call);
  const bore_status status = bore_sync_offset(&first, &second, &options, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_offset_description, &result, status, names);
  if (report) {
    const bore_offset_call about = {names, &first, &second, &result, status};
    const bore_status written = bore_report_offset(report, &about, &call->reason);
    if (written != BORE_OK) return written;
  }
  call->reason = result.reason;
  return status == BORE_OK ? write_output(call, &files[1], result.time_offset_ns) : status;
}

static bore_status run(cli_call *call) {
  bore_motion_data files[2] = {0};
  bore_status status = BORE_OK;
  for (size_t f = 0; status == BORE_OK && f < 2; f++) {
    status = cli_read_motion(call, call->operands[f], conventions[f], &files[f]);
  }
  if (status == BORE_OK) status = find_offset(call, files);
  bore_storage_destroy(files[0].storage);
  bore_storage_destroy(files[1].storage);
  return status;
}

const cli_command cli_sync_offset = {
    .name = "sync offset",
    .purpose = "find the delay between two streams of motion",
    .operands = "A B",
    .description =
        "Finds the offset in t_A = t_B + offset from how two sensors on one body turn.\n"
        "Each file holds stamped poses, or a gyro's samples. It needs no guess: the\n"
        "clocks may be hours apart, and the sensors mounted in any way.\n" CLI_CONVENTION_HELP,
    .examples =
        "  boresight sync offset imu.csv camera_poses.txt\n"
        "  boresight sync offset robot.csv camera.csv --a-convention kuka --max-offset 1\n",
    .min_operands = 2,
    .max_operands = 2,
    .options = option_table,
    .run = run,
};
