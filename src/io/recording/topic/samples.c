#include "io/recording/topic/samples.h"

#include <math.h>

#include "base/nanoseconds.h"
#include "io/recording/message/motion.h"
#include "math/vec3.h"

// A simulated clock does start at zero, and its next stamp is then nearer than this.
#define FIRST_STEP_NS 10000000000

bore_status bore_samples_add(bore_samples *samples, int64_t stamp_ns, int64_t log_ns,
                             const void *value, bool is_missing) {
  const bool fits = bore_buffer_append(&samples->values, value, samples->value_bytes) &&
                    bore_buffer_append(&samples->stamps_ns, &stamp_ns, sizeof stamp_ns) &&
                    bore_buffer_append(&samples->logs_ns, &log_ns, sizeof log_ns) &&
                    bore_buffer_append(&samples->missing, &is_missing, sizeof is_missing);
  return fits ? BORE_OK : BORE_NO_MEMORY;
}

bore_status bore_samples_add_pose(bore_samples *samples, const bore_pose_message *pose,
                                  int64_t log_ns) {
  const bore_pose_row row = bore_row_of_message(pose);
  const double size = bore_norm(bore_vec3_from(row.rotation)) + fabs(row.rotation[3]);
  const bool is_missing = size == 0 || !isfinite(size + bore_norm(row.position));
  samples->value_bytes = sizeof row;
  return bore_samples_add(samples, pose->header.stamp_ns, log_ns, &row, is_missing);
}

static const int64_t *choose_stamps(bore_samples *samples, const bore_input *input, size_t count) {
  const int64_t *stamps_ns = samples->stamps_ns.data;
  size_t same = 1;
  while (same < count && stamps_ns[same] == stamps_ns[0]) same++;
  if (same == count && count > 1) {
    bore_add_warning(&input->storage->warning,
                     "the stamps of %s never change, so the times of recording stand in for them",
                     input->path);
    return samples->logs_ns.data;
  }
  bool *missing = samples->missing.data;
  const bool starts_at_zero = same >= count || stamps_ns[same] < FIRST_STEP_NS;
  for (size_t i = starts_at_zero ? same : 0; i < count; i++) missing[i] |= stamps_ns[i] == 0;
  return stamps_ns;
}

bore_status bore_samples_order(bore_samples *samples, const bore_input *input,
                               bore_row_order *order, bore_motion_data *data) {
  const size_t count = BORE_LENGTH(samples->missing, bool);
  const int64_t *stamps_ns =
      samples->is_plain_list ? samples->logs_ns.data : choose_stamps(samples, input, count);
  size_t jump = 0;
  const bore_status status =
      bore_order_stamps(stamps_ns, samples->missing.data, count, input->arena, order, &jump);
  if (status == BORE_BAD_INPUT) {
    return bore_refuse(input, 0,
                       "at message %zu the stamps jump back by %.6g s, as when a device or a "
                       "simulation restarts; split the recording there",
                       jump, bore_seconds_between(stamps_ns[jump], order->stamps_ns[order->count]));
  }
  if (status == BORE_OK && order->count == 0) {
    return bore_refuse(input, 0, "no message has all its values; check the sensor's driver");
  }
  data->missing = count - order->count;
  data->reordered = order->reordered;
  return status;
}

bore_status bore_samples_to_poses(bore_samples *samples, const bore_input *input,
                                  bore_motion_data *data) {
  bore_row_order order;
  const bore_status status = bore_samples_order(samples, input, &order, data);
  if (status != BORE_OK) return status;
  if (samples->is_plain_list && data->missing > 0) {
    return bore_refuse(input, 0, "%zu poses of the list lack values; fill them in", data->missing);
  }
  bore_pose *poses = BORE_NEW(input->arena, bore_pose, order.count);
  bore_pose_row *rows = BORE_NEW(input->arena, bore_pose_row, order.count);
  if (!poses || !rows) return BORE_NO_MEMORY;
  for (size_t i = 0; i < order.count; i++) {
    bore_reason cause;
    rows[i] = ((const bore_pose_row *)samples->values.data)[order.rows[i]];
    if (bore_pose_from_row(&rows[i], data->convention, &poses[i], &cause) != BORE_OK) {
      return bore_refuse(input, 0, "pose %zu: %s", order.rows[i], cause.text);
    }
  }
  data->trajectory =
      (bore_trajectory){poses, samples->is_plain_list ? NULL : order.stamps_ns, order.count,
                        bore_usual_gap_ns(order.stamps_ns, order.count)};
  data->has_positions = true;
  data->rows = rows;
  return BORE_OK;
}

void bore_samples_free(bore_samples *samples) {
  bore_buffer_free(&samples->values);
  bore_buffer_free(&samples->stamps_ns);
  bore_buffer_free(&samples->logs_ns);
  bore_buffer_free(&samples->missing);
}
