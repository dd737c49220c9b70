// Telling poses from an IMU's samples, and both from clouds.
#include "io/motion/order.h"
#include "io/motion/pose_columns.h"
#include "io/motion/tables.h"
#include "io/recording/topic/readers.h"
#include "io/text/plain.h"
#include "io/text/stamps.h"

#define MOTION_NAMES \
  BORE_POSE_NAMES " wx wy wz gx gy gz gyr_x gyro_x gyro_y gyro_z ax ay az acc_x accel_x"

static bore_status read_text(const bore_input *input, bore_pose_convention named,
                             bore_motion_wanted wanted, bore_motion_data *data) {
  if (wanted != BORE_WANT_IMU && bore_is_robot_program(input)) {
    return bore_poses_from_program(input, named, data);
  }
  bore_table table;
  bore_status status = bore_read_table(input, MOTION_NAMES, &table);
  if (status != BORE_OK) return status;
  const bool is_imu = wanted == BORE_WANT_IMU || (wanted == BORE_WANT_EITHER && !named.form &&
                                                  bore_table_holds_imu(&table, true));
  status = is_imu ? bore_imu_from_table(&table, data) : bore_poses_from_table(&table, named, data);
  bore_table_drop_rows(&table);
  return status;
}

static bore_status read_file(const char *path, const char *convention, bore_motion_wanted wanted,
                             bore_motion_data *data, bore_reason *reason) {
  *data = (bore_motion_data){0};
  bore_pose_convention named;
  bore_status status = bore_convention_from_name(convention, &named, reason);
  if (status != BORE_OK) return status;
  if (bore_is_recording(path)) return bore_read_topic_motion(path, named, wanted, data, reason);
  bore_input input;
  status = bore_load_text(&input, path, reason);
  if (status == BORE_OK) status = read_text(&input, named, wanted, data);
  if (status != BORE_OK) *data = (bore_motion_data){0};
  return bore_input_finish(&input, status, &data->storage);
}

bore_status bore_read_trajectory(const char *path, const char *convention, bore_motion_data *data,
                                 bore_reason *reason) {
  return read_file(path, convention, BORE_WANT_POSES, data, reason);
}

bore_status bore_read_imu(const char *path, bore_motion_data *data, bore_reason *reason) {
  return read_file(path, NULL, BORE_WANT_IMU, data, reason);
}

bore_status bore_read_motion(const char *path, const char *convention, bore_motion_data *data,
                             bore_reason *reason) {
  return read_file(path, convention, BORE_WANT_EITHER, data, reason);
}

static bool starts_as(const char *path, bool (*is_kind)(const bore_input *input)) {
  if (bore_is_cloud_path(path) && !bore_path_ends_with(path, ".csv")) return false;
  bore_input input;
  const bool found = bore_peek_text(&input, path) == BORE_OK && is_kind(&input);
  bore_input_finish(&input, BORE_OK, NULL);
  return found;
}

static bool holds_motion(const bore_input *input) {
  if (bore_is_robot_program(input)) return true;
  bore_table table;
  return bore_read_table(input, MOTION_NAMES, &table) == BORE_OK &&
         (bore_table_holds_imu(&table, false) || bore_table_holds_poses(&table));
}

bool bore_is_motion_file(const char *path) {
  return starts_as(path, holds_motion);
}

static bool holds_stamps(const bore_input *input) {
  bore_table table;
  return bore_read_table(input, MOTION_NAMES, &table) == BORE_OK && table.rows.column_count == 1 &&
         table.rows.count > 3 && (table.numeric_count == 0 || bore_table_ascends(&table));
}

bool bore_is_stamps_file(const char *path) {
  return starts_as(path, holds_stamps);
}

static bore_status read_stamps(const bore_input *input, bore_stamp_list *stamps) {
  bore_table table;
  const bore_status status = bore_read_table(input, MOTION_NAMES, &table);
  if (status != BORE_OK) return status;
  size_t column = bore_table_find_stamps(&table);
  if (column == BORE_NO_COLUMN && table.numeric_count == 1) column = table.numeric[0];
  if (column == BORE_NO_COLUMN) {
    return bore_refuse(input, 0, "its rows have %zu numbers; give one stamp a row, or name it t",
                       table.numeric_count);
  }
  stamps->count = table.rows.count;
  return bore_table_stamps(&table, column, &stamps->stamps_ns);
}

bore_status bore_read_stamps(const char *path, bore_stamp_list *stamps, bore_reason *reason) {
  *stamps = (bore_stamp_list){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_stamps(&input, stamps);
  return bore_input_finish(&input, status, &stamps->storage);
}
