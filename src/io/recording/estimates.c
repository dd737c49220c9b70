#include "io/recording/estimates.h"

#include <stdio.h>
#include <string.h>

#include "io/recording/recorder.h"
#include "math/vec3.h"

static bore_ros_name frame_for(const char *kind, const char *id) {
  bore_ros_name name;
  snprintf(name.text, sizeof name.text, "%s%s%.100s", kind, id ? "_" : "", id ? id : "");
  return name;
}

bore_status bore_record_tag_poses(const char *path, const bore_corner_list *corners,
                                  const bore_tag_pose *poses, bore_reason *reason) {
  bore_recorder *recorder = NULL;
  const bore_status status = bore_recorder_open(path, &recorder, reason);
  if (status != BORE_OK) return status;
  for (size_t i = 0; i < corners->count; i++) {
    if (poses[i].status != BORE_OK) continue;
    const bore_ros_name tag = frame_for("tag", corners->ids ? corners->ids[i] : NULL);
    const bore_ros_name topic = bore_topic_for(tag.text, "pose");
    const int64_t stamp_ns = corners->stamps_ns ? corners->stamps_ns[i] : (int64_t)i * 1000000000;
    bore_address to = {topic.text, "camera", stamp_ns};
    bore_record_pose(recorder, to, poses[i].camera_from_object, &poses[i].covariance);
    to.topic = "/tf";
    bore_record_transform(recorder, to, tag.text, poses[i].camera_from_object);
  }
  return bore_recorder_finish(recorder, BORE_OK, reason);
}

// Two plates of a vehicle may be seen at once, so each has a frame of its own.
static void record_plate(bore_recorder *recorder, int64_t stamp_ns, const char *id,
                         const bore_track_row *row) {
  const bore_pose world_from_plate = {bore_rotation_from_quat(row->rotation), row->position_m};
  bore_ros_name plate = frame_for("plate", id);
  const bore_ros_name topic = bore_topic_for(plate.text, "pose");
  bore_record_pose(recorder, (bore_address){topic.text, "world", stamp_ns}, world_from_plate, NULL);
  if (isfinite(row->plate)) snprintf(strchr(plate.text, '\0'), 16, "_%d", (int)row->plate);
  bore_record_transform(recorder, (bore_address){"/tf", "world", stamp_ns}, plate.text,
                        world_from_plate);
}

// Its frame keeps the world's axes, so its velocity needs no turning.
static void record_vehicle(bore_recorder *recorder, int64_t stamp_ns, const char *id,
                           const bore_track_row *row) {
  const bore_pose world_from_centre = {bore_pose_identity().rotation, row->centre_m};
  const bore_vec3 twist[2] = {row->velocity_m_s, {0, 0, row->yaw_rate_rad_s}};
  const bore_ros_name vehicle = frame_for("vehicle", id);
  const bore_ros_name topic = bore_topic_for(vehicle.text, "odom");
  bore_record_odometry(recorder, (bore_address){topic.text, "world", stamp_ns}, vehicle.text,
                       world_from_centre, twist);
}

bore_status bore_record_track(const char *path, const bore_track_table *table,
                              const char *const *ids, const bore_track_row *rows,
                              bore_reason *reason) {
  bore_recorder *recorder = NULL;
  const bore_status status = bore_recorder_open(path, &recorder, reason);
  if (status != BORE_OK) return status;
  for (size_t i = 0; i < table->count; i++) {
    const int64_t stamp_ns = table->stamps_ns ? table->stamps_ns[i] : (int64_t)i * 1000000000;
    const char *id = ids ? ids[i] : NULL;
    if (isfinite(bore_norm(rows[i].position_m))) record_plate(recorder, stamp_ns, id, &rows[i]);
    if (isfinite(bore_norm(rows[i].centre_m))) record_vehicle(recorder, stamp_ns, id, &rows[i]);
  }
  return bore_recorder_finish(recorder, BORE_OK, reason);
}
