#include "motion.h"

#include <boresight/recording.h>

#include "base/status.h"
#include "describe/summary.h"
#include "progress.h"

typedef bore_status motion_reader(const char *, const char *, bore_motion_data *, bore_reason *);

static bore_status read_with(motion_reader *reader, cli_call *call, const char *path,
                             const char *convention, bore_motion_data *data) {
  *data = (bore_motion_data){0};
  bore_pose_convention checked;
  call->wrong_usage = bore_convention_from_name(convention, &checked, &call->reason) != BORE_OK;
  if (call->wrong_usage) return BORE_BAD_INPUT;
  cli_progress("reading %s", path);
  const bore_status status = reader(path, convention, data, &call->reason);
  if (status == BORE_OK) cli_warn(call, bore_storage_warning(data->storage));
  if (data->missing > 0) {
    bore_summary_line(call->summary, "missing", "values in %zu rows of %s", data->missing, path);
  }
  if (data->reordered > 0) {
    bore_summary_line(call->summary, "reordered", "%zu late rows of %s", data->reordered, path);
  }
  return status;
}

bore_status cli_read_trajectory(cli_call *call, const char *path, const char *convention,
                                bore_motion_data *data) {
  return read_with(bore_read_trajectory, call, path, convention, data);
}

bore_status cli_read_motion(cli_call *call, const char *path, const char *convention,
                            bore_motion_data *data) {
  return read_with(bore_read_motion, call, path, convention, data);
}

// A recording's poses are no rivals to its IMU. Those of a file are read, to say what it holds.
static bore_status read_imu(const char *path, const char *convention, bore_motion_data *data,
                            bore_reason *reason) {
  return bore_is_recording(path) ? bore_read_imu(path, data, reason)
                                 : bore_read_motion(path, convention, data, reason);
}

bore_status cli_read_imu(cli_call *call, const char *path, bore_motion_data *data) {
  const bore_status status = read_with(read_imu, call, path, NULL, data);
  if (status != BORE_OK || data->imu.accel_m_s2) return status;
  return bore_fail(&call->reason, BORE_BAD_INPUT,
                   "%s holds %s; give the IMU first, as rows t,wx,wy,wz,ax,ay,az", path,
                   data->imu.count ? "a gyro alone" : "poses");
}

cli_imu_choice cli_choose_imu(const bore_rig *rig, const char *name) {
  const char *only = NULL;
  size_t count = 0;
  for (size_t i = 0; i < rig->count; i++) {
    if (rig->sensors[i].kind != BORE_SENSOR_IMU) continue;
    only = rig->sensors[i].name;
    count++;
  }
  if (!name) name = count == 1 ? only : "imu";
  const bore_sensor *known = bore_rig_find(rig, name);
  cli_imu_choice choice = {.noise = known ? known->imu_noise : (bore_imu_noise){0}};
  snprintf(choice.name, sizeof choice.name, "%s", name);
  return choice;
}
