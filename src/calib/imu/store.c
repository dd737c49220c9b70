#include <boresight/calibrate_imu.h>

bore_status bore_rig_store_imu_calibration(bore_rig *rig, const char *imu, const char *sensor,
                                           const bore_imu_calibration *result, bool moves_mount,
                                           bore_reason *reason) {
  bore_status status = bore_rig_add(rig, imu, BORE_SENSOR_IMU, reason);
  if (status != BORE_OK) return status;
  bore_pose known;
  if (moves_mount || bore_rig_transform(rig, imu, sensor, &known, NULL, NULL) != BORE_OK) {
    status = bore_rig_set_mount(rig, imu, sensor, result->imu_from_sensor,
                                &result->uncertainty.covariance, reason);
  }
  if (status != BORE_OK) return status;
  status = bore_rig_set_time_offset(rig, imu, sensor, result->time_offset_s,
                                    result->time_offset_sigma_s, reason);
  if (status != BORE_OK) return status;
  bore_sensor *stored = bore_rig_find(rig, sensor);
  if (stored->kind == BORE_SENSOR_CAMERA && result->line_delay_sigma_s > 0) {
    stored->line_delay_s = result->line_delay_s;
    stored->line_delay_sigma_s = result->line_delay_sigma_s;
  }
  return BORE_OK;
}
