#include <boresight/mount.h>

#include "base/status.h"

bore_status bore_rig_store_mount(bore_rig *rig, const char *parent, const char *sensor,
                                 const bore_mount_result *result, bore_reason *reason) {
  if (result->reason.text[0] || result->pairs == 0) {
    return bore_fail(reason, BORE_BAD_INPUT, "only a result that is ok can go into a rig");
  }
  const bore_status status = bore_rig_set_mount(rig, parent, sensor, result->parent_from_sensor,
                                                &result->uncertainty.covariance, reason);
  if (status != BORE_OK || !result->is_paired_by_time) return status;
  return bore_rig_set_time_offset(rig, parent, sensor, result->time_offset_s,
                                  result->time_offset_sigma_s, reason);
}
