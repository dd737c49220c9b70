#include <boresight/calibrate_rig.h>
#include <boresight/pictures.h>
#include <boresight/report.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "advice.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "math/turn.h"
#include "progress.h"

static cli_outputs outputs;
static const char *board_text, *rig_path, *topic_list, *truth_path;

static const cli_option option_table[] = {
    {"board", "the target that the cameras saw", "BOARD", .text = &board_text},
    {"rig", "add to this rig; cameras that it has keep their lenses", "FILE", .input = &rig_path},
    {"topics", "calibrate only these (default: every sensor's)", "A,B", .text = &topic_list},
    {"output", "write the rig, with all that was determined", "rig.yaml", 'o',
     .output = &outputs.output},
    {"report", "write a page with plots and advice", "FILE.html", .output = &outputs.report},
    {"truth", "show the errors against this rig", "FILE", .input = &truth_path},
    {0},
};

static void show_plan(void *user, const bore_rig_calibration *plan) {
  const cli_call *call = user;
  const bool is_watched = isatty(STDERR_FILENO);  // Then it should not wait for the summary.
  for (size_t i = 0; i < plan->sensor_count; i++) {
    const bore_recorded_sensor *sensor = plan->sensors + i;
    bore_summary_line(is_watched ? stderr : call->summary, "plan", "%s at %.3g Hz: %s",
                      sensor->name, sensor->rate_hz, sensor->plan);
  }
}

static void show_step(void *user, const char *doing, const char *sensor) {
  (void)user;
  cli_progress("%s %s", doing, sensor);
}

static void show_error(cli_call *call, const bore_rig *truth, const char *reference,
                       const bore_recorded_sensor *sensor) {
  const bore_sensor *real = bore_rig_find(truth, sensor->name);
  const bore_pose found = sensor->reference_from_sensor;
  bore_reason line = {""};
  bore_pose mount;
  double offset_s;
  if (sensor->position_sigma_m > 0 &&
      bore_rig_transform(truth, reference, sensor->name, &mount, NULL, NULL) == BORE_OK) {
    bore_reason_append(
        &line, ", %s, %s",
        bore_phrase_length(bore_distance(mount.translation, found.translation)).text,
        bore_phrase_angle(bore_norm(bore_turn_between(mount.rotation, found.rotation))).text);
  }
  if (sensor->time_offset_sigma_s > 0 &&
      bore_rig_time_offset(truth, reference, sensor->name, &offset_s, NULL, NULL) == BORE_OK) {
    bore_reason_append(&line, ", %s",
                       bore_phrase_time(fabs(sensor->time_offset_s - offset_s)).text);
  }
  if (real && sensor->has_lens)
    bore_reason_append(&line, ", %+.2f px in fx", sensor->camera.fx - real->camera.fx);
  if (real && real->line_delay_s != 0 && !isnan(sensor->line_delay_s)) {
    bore_reason_append(&line, ", %+.2f%% in the line delay",
                       100 * (sensor->line_delay_s / real->line_delay_s - 1));
  }
  if (line.text[0])
    bore_summary_line(call->summary, "true error", "%s:%s", sensor->name, line.text + 1);
}

static bore_status finish(cli_call *call, const bore_rig_calibration *result, bore_status status,
                          const bore_rig *truth) {
  cli_show_result(call, &bore_rig_calibration_description, result, status, (bore_frame_names){0});
  cli_warn(call, result->warning.text);
  for (size_t i = 0; i < result->sensor_count; i++)
    show_error(call, truth, result->reference, result->sensors + i);
  bore_status written = BORE_OK;
  if (outputs.output && result->determined > 0) {
    written = cli_write_rig(call, outputs.output, &result->rig);
  } else if (outputs.output) {
    bore_summary_line(call->summary, "not written", "%s, as nothing was determined",
                      outputs.output);
  }
  if (written == BORE_OK && outputs.report)
    written = bore_report_rig(outputs.report, call->operands[0], result, status, &call->reason);
  if (written != BORE_OK) return written;
  if (status == BORE_OK || result->determined == 0) {
    cli_advise(call, &outputs, status, "save it with -o rig.yaml");
  } else {
    bore_summary_line(call->summary, "verdict", "%s: some sensors lack a part; the rest holds",
                      bore_status_name(status));
  }
  call->reason = result->reason;
  return status;
}

static bore_status calibrate(cli_call *call, bore_rig_calibration_options options,
                             const bore_rig *truth) {
  static bore_rig_calibration result;
  char list[BORE_MAX_RECORDED_SENSORS * BORE_NAME_BYTES], *rest = NULL;
  const char *topics[sizeof list / 2];
  if (snprintf(list, sizeof list, "%s", topic_list ? topic_list : "") >= (int)sizeof list)
    return cli_wrong_usage(call, "--topics takes up to %d", BORE_MAX_RECORDED_SENSORS);
  options.topics = topics;
  for (char *topic = strtok_r(list, ", ", &rest); topic; topic = strtok_r(NULL, ", ", &rest))
    topics[options.topic_count++] = topic;
  cli_timer_start(call);
  bore_status status = bore_calibrate_rig(call->operands[0], &options, &result);
  cli_timer_stop(call);
  call->reason = result.reason;
  if (bore_status_has_result(status)) status = finish(call, &result, status, truth);
  bore_rig_calibration_release(&result);
  return status;
}

static bore_status run(cli_call *call) {
  bore_board_data board = {0};
  bore_rig rig = {0}, truth = {0};
  bore_status status = board_text ? bore_read_board(board_text, &board, &call->reason) : BORE_OK;
  if (status == BORE_OK) status = cli_read_rig(call, rig_path, &rig);
  if (status == BORE_OK) status = cli_read_rig(call, truth_path, &truth);
  const bore_rig_calibration_options options = {.board = board_text ? &board.board : NULL,
                                                .rig = &rig,
                                                .on_plan = show_plan,
                                                .on_step = show_step,
                                                .user = call,
                                                .compute = call->compute};
  if (status == BORE_OK) status = calibrate(call, options, &truth);
  bore_storage_destroy(board.storage);
  bore_rig_free(&rig);
  bore_rig_free(&truth);
  return status;
}

const cli_command cli_calibrate_rig = {
    .name = "calibrate rig",
    .purpose = "calibrate every sensor in a recording",
    .operands = "RECORDING",
    .description =
        "Finds the cameras, IMUs, LiDARs and poses in a ROS bag, an MCAP file or a EuRoC\n"
        "folder, and fits their lenses, shutters, mounts and clocks, with no guess. It\n"
        "names what it could not determine, and writes the rest. Wave the rig before a\n"
        "fixed board for a minute: turn it about each axis, and view the board aslant.\n",
    .examples =
        "  boresight calibrate rig run.mcap --board aprilgrid:6x6:88mm:0.3 -o rig.yaml\n"
        "  boresight calibrate rig drive.bag --rig rig.yaml --topics /odom,/imu -o new.yaml\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
