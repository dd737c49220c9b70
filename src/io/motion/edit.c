// Motion that was read, in another frame or on another clock.
#include "base/status.h"
#include "io/file.h"

bore_status bore_motion_data_move(bore_motion_data *data, bore_pose new_from_old,
                                  bore_reason *reason) {
  const size_t count = data->trajectory.count;
  if (count == 0 || !data->storage) {
    return bore_fail(reason, BORE_BAD_INPUT, "only poses that were read from a file can be moved");
  }
  bore_pose *moved = BORE_NEW(&data->storage->arena, bore_pose, count);
  if (!moved) return bore_fail(reason, BORE_NO_MEMORY, "the moved poses do not fit in memory");
  for (size_t i = 0; i < count; i++) {
    moved[i] = bore_pose_compose(new_from_old, data->trajectory.poses[i]);
  }
  data->trajectory.poses = moved;
  data->rows = NULL;
  return BORE_OK;
}

bore_status bore_motion_data_shift(bore_motion_data *data, int64_t offset_ns, bore_reason *reason) {
  const bool has_poses = data->trajectory.count > 0;
  const int64_t **stamps_ns = has_poses ? &data->trajectory.stamps_ns : &data->imu.stamps_ns;
  const size_t count = has_poses ? data->trajectory.count : data->imu.count;
  if (!*stamps_ns || !data->storage) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "only stamps that were read from a file can be shifted");
  }
  int64_t *shifted_ns = BORE_NEW(&data->storage->arena, int64_t, count);
  if (!shifted_ns) return bore_fail(reason, BORE_NO_MEMORY, "the stamps do not fit in memory");
  for (size_t i = 0; i < count; i++) {
    if (!__builtin_add_overflow((*stamps_ns)[i], offset_ns, &shifted_ns[i])) continue;
    return bore_fail(reason, BORE_BAD_INPUT, "a shifted stamp overflows; check the stamps' unit");
  }
  *stamps_ns = shifted_ns;
  return BORE_OK;
}
