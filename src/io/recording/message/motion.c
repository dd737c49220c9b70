// Decoding headers, an IMU's samples and poses.
#include "io/recording/message/motion.h"

#include "base/status.h"
#include "io/recording/message/wire.h"

enum { LEAST_POSE_BYTES = 7 * sizeof(double) };

bore_status bore_decode_header(const bore_message *message, bore_header *header,
                               bore_reason *reason) {
  bore_wire wire;
  const bore_status status = bore_wire_open(&wire, message, BORE_MESSAGE_ANY, header, reason);
  if (status != BORE_OK) return status;
  if (message->topic->kind == BORE_MESSAGE_TRANSFORMS && bore_wire_whole(&wire) > 0) {
    bore_wire_header(&wire, header);
  }
  return wire.rest.overrun ? bore_wire_close(&wire) : BORE_OK;
}

bore_status bore_decode_imu(const bore_message *message, bore_imu_message *imu,
                            bore_reason *reason) {
  bore_wire wire;
  const bore_status status = bore_wire_open(&wire, message, BORE_MESSAGE_IMU, &imu->header, reason);
  if (status != BORE_OK) return status;
  BORE_WIRE_DOUBLES(&wire, imu->orientation);
  BORE_WIRE_DOUBLES(&wire, imu->orientation_covariance);
  BORE_WIRE_DOUBLES(&wire, imu->gyro_rad_s);
  BORE_WIRE_DOUBLES(&wire, imu->gyro_covariance);
  BORE_WIRE_DOUBLES(&wire, imu->accel_m_s2);
  BORE_WIRE_DOUBLES(&wire, imu->accel_covariance);
  return bore_wire_close(&wire);
}

// All that follows the header.
static void take_pose(bore_wire *wire, unsigned has, bore_pose_message *pose) {
  if (has & BORE_HAS_CHILD) bore_wire_text(wire, pose->child);
  BORE_WIRE_DOUBLES(wire, pose->position_m);
  BORE_WIRE_DOUBLES(wire, pose->rotation);
  if (has & BORE_HAS_COVARIANCE) BORE_WIRE_DOUBLES(wire, pose->covariance);
  if (!(has & BORE_HAS_TWIST)) return;
  BORE_WIRE_DOUBLES(wire, pose->velocity_m_s);
  BORE_WIRE_DOUBLES(wire, pose->turn_rad_s);
  BORE_WIRE_DOUBLES(wire, pose->twist_covariance);
}

bore_status bore_visit_poses(const bore_message *message, bore_pose_visitor *visit, void *user,
                             bore_reason *reason) {
  bore_wire wire;
  bore_pose_message pose = {0};
  bore_status status = bore_wire_open(&wire, message, BORE_POSE_KINDS, &pose.header, reason);
  if (status != BORE_OK) return status;
  const bore_message_type *type = message->topic->layout;
  const bool is_list = type->kind != BORE_MESSAGE_POSE;
  const size_t count = is_list ? bore_wire_count(&wire, LEAST_POSE_BYTES) : 1;
  for (size_t i = 0; status == BORE_OK && i < count && !wire.rest.overrun; i++) {
    if (type->item_has & BORE_HAS_HEADER) bore_wire_header(&wire, &pose.header);
    take_pose(&wire, is_list ? type->item_has : type->has, &pose);
    if (!wire.rest.overrun) status = visit(user, &pose, count);
  }
  return status == BORE_OK ? bore_wire_close(&wire) : status;
}

typedef struct {
  bore_arena *arena;
  bore_pose_message *poses;
  size_t count;
} collection;

static bore_status collect(void *user, const bore_pose_message *pose, size_t count) {
  collection *so_far = user;
  if (!so_far->poses) so_far->poses = BORE_NEW(so_far->arena, bore_pose_message, count);
  if (!so_far->poses) return BORE_NO_MEMORY;
  so_far->poses[so_far->count++] = *pose;
  return BORE_OK;
}

bore_status bore_decode_poses(const bore_message *message, bore_pose_message_list *list,
                              bore_reason *reason) {
  *list = (bore_pose_message_list){0};
  bore_input input;
  bore_status status = bore_input_start(&input, message->path, reason);
  collection all = {.arena = input.arena};
  if (status == BORE_OK) status = bore_visit_poses(message, collect, &all, reason);
  if (status == BORE_OK) *list = (bore_pose_message_list){all.poses, all.count, NULL};
  return bore_input_finish(&input, status, &list->storage);
}
