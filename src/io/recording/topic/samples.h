// Stamped values as they come from messages, and what is done about bad stamps.
#ifndef BORE_IO_RECORDING_TOPIC_SAMPLES_H
#define BORE_IO_RECORDING_TOPIC_SAMPLES_H

#include <boresight/recording.h>

#include "io/motion/order.h"
#include "io/recording/bytes.h"

// Start from all zeros.
typedef struct {
  size_t value_bytes;
  bore_buffer values, stamps_ns, logs_ns, missing;
  bool is_plain_list;  // Its stamps mean nothing.
} bore_samples;

bore_status bore_samples_add(bore_samples *samples, int64_t stamp_ns, int64_t log_ns,
                             const void *value, bool is_missing);

// As a bore_pose_row. One that is not finite, or whose quaternion is all zeros, is missing.
bore_status bore_samples_add_pose(bore_samples *samples, const bore_pose_message *pose,
                                  int64_t log_ns);

// Stamps that never change give way to the log times, with a warning. Among others, a stamp of zero
// counts as missing. Sets `missing` and `reordered` of the data.
bore_status bore_samples_order(bore_samples *samples, const bore_input *input,
                               bore_row_order *order, bore_motion_data *data);

// Orders poses, and reads them by the data's convention.
bore_status bore_samples_to_poses(bore_samples *samples, const bore_input *input,
                                  bore_motion_data *data);

void bore_samples_free(bore_samples *samples);

#endif
