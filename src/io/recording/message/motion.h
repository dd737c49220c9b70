// Going through a message's poses without keeping them.
#ifndef BORE_IO_RECORDING_MESSAGE_MOTION_H
#define BORE_IO_RECORDING_MESSAGE_MOTION_H

#include <boresight/recording.h>

enum { BORE_POSE_KINDS = BORE_MESSAGE_POSE | BORE_MESSAGE_PATH | BORE_MESSAGE_TRANSFORMS };

static inline bore_pose_row bore_row_of_message(const bore_pose_message *pose) {
  const bore_quat q = pose->rotation;
  return (bore_pose_row){pose->position_m, {q.x, q.y, q.z, q.w}};
}

// Is given each of the message's `count` poses in turn, until it fails.
typedef bore_status bore_pose_visitor(void *user, const bore_pose_message *pose, size_t count);

bore_status bore_visit_poses(const bore_message *message, bore_pose_visitor *visit, void *user,
                             bore_reason *reason);

#endif
