// `info` and `convert` for trajectories, an IMU's samples and lists of stamps.
#include <string.h>

#include "base/status.h"
#include "describe/summary.h"
#include "json.h"
#include "kinds.h"
#include "motion.h"
#include "progress.h"

static void show_rows(cli_call *call, const char *kind, const int64_t *stamps_ns, size_t count) {
  bore_summary_line(call->summary, kind, "%s: %zu rows", call->operands[0], count);
  json_object_update_new(call->json, json_pack("{ss so sn}", "kind", kind, "rows",
                                               cli_json_count(count), "first_stamp_ns"));
  if (!stamps_ns) return;
  const bore_stamp_census census = bore_census_of_stamps(stamps_ns, count);
  bore_summary_line(call->summary, "stamps", "%.6g s from %.6f s, usually %.4g ms apart",
                    census.duration_s, (double)stamps_ns[0] / 1e9, 1e3 * census.interval_s);
  if (census.gaps > 0) {
    bore_summary_line(call->summary, "gaps", "%zu, the longest of %.4g s", census.gaps,
                      census.longest_step_s);
  }
  json_object_update_new(
      call->json,
      json_pack("{sI sI sf sf so}", "first_stamp_ns", (json_int_t)stamps_ns[0], "last_stamp_ns",
                (json_int_t)stamps_ns[count - 1], "duration_s", census.duration_s, "interval_s",
                census.interval_s, "gaps", cli_json_count(census.gaps)));
}

static void show_poses(cli_call *call, const bore_motion_data *data) {
  const bore_trajectory *trajectory = &data->trajectory;
  const bore_convention_name convention = bore_name_of_convention(data->convention);
  const double length_m = bore_trajectory_length_m(trajectory);
  show_rows(call, "trajectory", trajectory->stamps_ns, trajectory->count);
  bore_summary_line(call->summary, "read as", "%s", convention.text);
  bore_summary_line(call->summary, "path", "%s",
                    data->has_positions ? bore_phrase_length(length_m).text : "attitudes only");
  json_object_update_new(
      call->json,
      json_pack("{ss so so so}", "convention", convention.text, "path_length_m",
                cli_json_number(length_m), "first_pose", cli_json_pose(trajectory->poses[0]),
                "last_pose", cli_json_pose(trajectory->poses[trajectory->count - 1])));
}

static void show_imu(cli_call *call, const bore_imu_samples *imu) {
  show_rows(call, "imu", imu->stamps_ns, imu->count);
  bore_summary_line(call->summary, "sensors", imu->accel_m_s2 ? "gyro and accelerometer" : "gyro");
  json_object_set_new(call->json, "first_gyro_rad_s", cli_json_vector(imu->gyro_rad_s[0]));
  if (imu->accel_m_s2) {
    json_object_set_new(call->json, "first_accel_m_s2", cli_json_vector(imu->accel_m_s2[0]));
  }
}

static bore_status info(cli_call *call, const cli_file_options *options) {
  bore_motion_data data;
  const bore_status status = cli_read_motion(call, call->operands[0], options->convention, &data);
  if (status != BORE_OK) return status;
  if (data.trajectory.count > 0) show_poses(call, &data);
  if (data.imu.count > 0) show_imu(call, &data.imu);
  json_object_set_new(call->json, "missing", cli_json_count(data.missing));
  json_object_set_new(call->json, "reordered", cli_json_count(data.reordered));
  bore_storage_destroy(data.storage);
  return BORE_OK;
}

static bore_status add_stamps(cli_call *call, const char *path, bore_trajectory *trajectory,
                              bore_stamp_list *stamps) {
  if (trajectory->stamps_ns || trajectory->count == 0) {
    return cli_wrong_usage(call, "%s has stamps of its own; leave out --stamps", call->operands[0]);
  }
  const bore_status status = bore_read_stamps(path, stamps, &call->reason);
  trajectory->stamps_ns = stamps->stamps_ns;
  if (status != BORE_OK || stamps->count == trajectory->count) return status;
  return bore_fail(&call->reason, BORE_BAD_INPUT,
                   "%s has %zu stamps, but %s has %zu poses; give one stamp for each pose", path,
                   stamps->count, call->operands[0], trajectory->count);
}

static bore_status move(cli_call *call, const char *path, bore_motion_data *data) {
  bore_pose out_from_in;
  bore_status status = bore_read_transform(path, &out_from_in, &call->reason);
  if (status == BORE_OK) status = bore_motion_data_move(data, out_from_in, &call->reason);
  if (status == BORE_OK) bore_summary_line(call->summary, "moved", "by %s", path);
  return status;
}

static bore_status write_motion(cli_call *call, const char *format, const bore_motion_data *data) {
  const char *path = call->operands[1];
  const size_t rows = data->trajectory.count + data->imu.count;
  cli_progress("writing %s", path);
  const bore_status status = bore_write_motion(path, format, data, &format, &call->reason);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "wrote", "%s: %zu rows as %s", path, rows, format);
  json_object_update_new(call->json,
                         json_pack("{so ss}", "rows", cli_json_count(rows), "format", format));
  if (data->trajectory.stamps_ns && strcmp(format, "kitti") == 0) {
    bore_summary_line(call->summary, "left out", "the stamps");
    json_object_set_new(call->json, "left_out", json_string("the stamps"));
  }
  return BORE_OK;
}

static bore_status convert(cli_call *call, const cli_file_options *options) {
  bore_motion_data data;
  bore_stamp_list stamps = {0};
  bore_status status = cli_read_motion(call, call->operands[0], options->convention, &data);
  if (status == BORE_OK && options->stamps_path) {
    status = add_stamps(call, options->stamps_path, &data.trajectory, &stamps);
  }
  if (status == BORE_OK && options->transform_path) {
    status = move(call, options->transform_path, &data);
  }
  if (status == BORE_OK) status = write_motion(call, options->format, &data);
  bore_storage_destroy(stamps.storage);
  bore_storage_destroy(data.storage);
  return status;
}

static bool holds_motion(const char *path, const cli_file_options *options) {
  return options->convention || options->stamps_path || bore_is_motion_file(path);
}

const cli_kind cli_motion_kind = {
    "poses or an IMU's samples",
    " to transform convention stamps ",
    holds_motion,
    bore_motion_format_name,
    info,
    convert,
};

static bool holds_stamps(const char *path, const cli_file_options *options) {
  (void)options;
  return bore_is_stamps_file(path);
}

static bore_status stamps_info(cli_call *call, const cli_file_options *options) {
  (void)options;
  bore_stamp_list stamps;
  const bore_status status = bore_read_stamps(call->operands[0], &stamps, &call->reason);
  if (status == BORE_OK) show_rows(call, "stamps", stamps.stamps_ns, stamps.count);
  bore_storage_destroy(stamps.storage);
  return status;
}

const cli_kind cli_stamps_kind = {"stamps", "", holds_stamps, .info = stamps_info};
