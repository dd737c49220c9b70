// Trajectories and an IMU's samples, as other programs read them.
#include <boresight/recording.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/file.h"
#include "io/text/span.h"
#include "io/text/write_table.h"

enum { MOST_VALUES = 12 };

// A row is the stamp, if the format has one, and then a value for each name.
typedef struct {
  const char *name;
  bore_table_style style;
  const char *stamp_name;
  bool stamps_are_whole;  // In nanoseconds, and not in seconds.
  bool needs_stamps;
  void (*spell_pose)(bore_pose pose, double *values);
  const char *pose_names[MOST_VALUES], *imu_names[MOST_VALUES];
} motion_format;

static void spell_w_last(bore_pose pose, double *values) {
  const bore_vec3 t = pose.translation;
  const bore_quat q = bore_rotation_to_quat(pose.rotation);
  memcpy(values, (double[]){t.x, t.y, t.z, q.x, q.y, q.z, q.w}, 7 * sizeof *values);
}

static void spell_w_first(bore_pose pose, double *values) {
  const bore_vec3 t = pose.translation;
  const bore_quat q = bore_rotation_to_quat(pose.rotation);
  memcpy(values, (double[]){t.x, t.y, t.z, q.w, q.x, q.y, q.z}, 7 * sizeof *values);
}

static void spell_matrix(bore_pose pose, double *values) {
  double rows[16];
  bore_pose_to_matrix(pose, rows);
  memcpy(values, rows, 12 * sizeof *values);
}

static const motion_format formats[] = {
    {"tum",
     {" ", "# "},
     "timestamp",
     .needs_stamps = true,
     .spell_pose = spell_w_last,
     .pose_names = {"tx", "ty", "tz", "qx", "qy", "qz", "qw"}},
    {"csv",
     {",", ""},
     "t",
     .spell_pose = spell_w_last,
     .pose_names = {"x", "y", "z", "qx", "qy", "qz", "qw"},
     .imu_names = {"wx [rad/s]", "wy [rad/s]", "wz [rad/s]", "ax [m/s^2]", "ay [m/s^2]",
                   "az [m/s^2]"}},
    {"kitti",
     {" ", NULL},
     .spell_pose = spell_matrix,
     .pose_names = {"", "", "", "", "", "", "", "", "", "", "", ""}},
    {"euroc",
     {",", "#"},
     "timestamp [ns]",
     .stamps_are_whole = true,
     .needs_stamps = true,
     .spell_pose = spell_w_first,
     .pose_names = {"p_RS_R_x [m]", "p_RS_R_y [m]", "p_RS_R_z [m]", "q_RS_w []", "q_RS_x []",
                    "q_RS_y []", "q_RS_z []"},
     .imu_names = {"w_RS_S_x [rad s^-1]", "w_RS_S_y [rad s^-1]", "w_RS_S_z [rad s^-1]",
                   "a_RS_S_x [m s^-2]", "a_RS_S_y [m s^-2]", "a_RS_S_z [m s^-2]"}},
};

const char *bore_motion_format_name(size_t index) {
  if (index < BORE_COUNT_OF(formats)) return formats[index].name;
  return index == BORE_COUNT_OF(formats) ? "mcap" : NULL;
}

// KITTI has no place for stamps, so only its own extension drops them.
static const char *format_for_path(const char *path, const bore_motion_data *data) {
  if (bore_path_ends_with(path, ".csv")) return "csv";
  if (bore_path_ends_with(path, ".kitti")) return "kitti";
  if (bore_path_ends_with(path, ".tum")) return "tum";
  if (bore_path_ends_with(path, ".mcap")) return "mcap";
  if (bore_is_cloud_path(path) || bore_path_ends_with(path, ".bag") ||
      bore_path_ends_with(path, ".db3"))
    return "";
  if (data->trajectory.count == 0) return "csv";
  return data->trajectory.stamps_ns ? "tum" : "kitti";
}

static const char *fault_of(const motion_format *format, const bore_motion_data *data) {
  if (data->trajectory.count == 0) {
    if (data->imu.count == 0) return "there are no poses to write";
    return format->imu_names[0] ? NULL : "an IMU's samples can be written as csv or euroc only";
  }
  if (format->needs_stamps && !data->trajectory.stamps_ns) {
    return "this format needs stamps, and the poses have none; give stamps, or write csv or kitti";
  }
  return NULL;
}

static void spell_sample(const bore_imu_samples *imu, size_t i, double *values) {
  memcpy(values, &imu->gyro_rad_s[i], sizeof(bore_vec3));
  if (imu->accel_m_s2) memcpy(values + 3, &imu->accel_m_s2[i], sizeof(bore_vec3));
}

static bore_status write_rows(const char *path, const motion_format *format,
                              const bore_motion_data *data, bore_reason *reason) {
  const bool has_poses = data->trajectory.count > 0;
  const size_t count = has_poses ? data->trajectory.count : data->imu.count;
  double(*rows)[MOST_VALUES] = calloc(count, sizeof *rows);
  if (!rows) return bore_fail(reason, BORE_NO_MEMORY, "out of memory while writing %s", path);
  for (size_t i = 0; i < count; i++) {
    if (has_poses) format->spell_pose(data->trajectory.poses[i], rows[i]);
    if (!has_poses) spell_sample(&data->imu, i, rows[i]);
  }

  bore_table_column columns[1 + MOST_VALUES] = {{.name = format->stamp_name}};
  const int64_t *stamps_ns = has_poses ? data->trajectory.stamps_ns : data->imu.stamps_ns;
  if (format->stamps_are_whole) columns[0].wholes = stamps_ns;
  if (format->stamp_name && !format->stamps_are_whole) columns[0].stamps_ns = stamps_ns;
  const char *const *names = has_poses ? format->pose_names : format->imu_names;
  const size_t most = has_poses || data->imu.accel_m_s2 ? MOST_VALUES : 3;
  for (size_t k = 0; k < most && names[k]; k++) {
    columns[1 + k] = (bore_table_column){names[k], .numbers = &rows[0][k], .stride = sizeof *rows};
  }
  const bore_status status =
      bore_write_styled_table(path, format->style, columns, BORE_COUNT_OF(columns), count, reason);
  free(rows);
  return status;
}

static bore_status record(const char *path, const bore_motion_data *data, bore_reason *reason) {
  bore_recorder *recorder = NULL;
  const bore_status status = bore_recorder_open(path, &recorder, reason);
  if (status != BORE_OK) return status;
  bore_record_trajectory(recorder, "world", "body", &data->trajectory);
  const bore_imu_samples *imu = &data->imu;
  for (size_t i = 0; data->trajectory.count == 0 && i < imu->count; i++) {
    bore_record_imu(recorder, (bore_address){"/imu", "imu", imu->stamps_ns[i]}, imu->gyro_rad_s[i],
                    imu->accel_m_s2 ? &imu->accel_m_s2[i] : NULL);
  }
  return bore_recorder_finish(recorder, BORE_OK, reason);
}

bore_status bore_write_motion(const char *path, const char *format, const bore_motion_data *data,
                              const char **written, bore_reason *reason) {
  const char *name = format ? format : format_for_path(path, data);
  if (bore_span_is(bore_span_of(name), "mcap")) {
    if (written) *written = "mcap";
    return record(path, data, reason);
  }
  for (size_t i = 0; i < BORE_COUNT_OF(formats); i++) {
    if (!bore_span_is(bore_span_of(name), formats[i].name)) continue;
    const char *fault = fault_of(&formats[i], data);
    if (written) *written = formats[i].name;
    if (fault) return bore_fail(reason, BORE_BAD_INPUT, "%s: %s", path, fault);
    return write_rows(path, &formats[i], data, reason);
  }
  return bore_fail(
      reason, BORE_BAD_INPUT,
      "%s: motion is written as tum, csv, kitti, euroc or mcap; choose one, or end the "
      "name in .txt, .csv or .mcap",
      path);
}
