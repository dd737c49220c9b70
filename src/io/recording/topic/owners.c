#include "io/recording/topic/owners.h"

#include <stdio.h>
#include <string.h>

#include "io/recording/topic/transforms.h"
#include "rig/sensors.h"

bore_sensor_topic bore_sensor_topic_of(bore_recording *recording, const bore_topic *topic) {
  bore_sensor_topic own = {.topic = topic};
  bore_message message;
  bore_header header;
  bore_pose_message_list list;
  bore_reason unused;
  bore_recording_select(recording, &topic, 1);
  if (bore_recording_next(recording, &message, &unused) != BORE_OK || !message.topic) return own;
  // The header of a pose names its world.
  if (topic->kind != BORE_MESSAGE_POSE) {
    if (bore_decode_header(&message, &header, &unused) != BORE_OK) return own;
    snprintf(own.frame, sizeof own.frame, "%.127s", bore_frame_name(header.frame));
  } else if (bore_decode_poses(&message, &list, &unused) == BORE_OK) {
    snprintf(own.frame, sizeof own.frame, "%.127s", bore_frame_name(list.poses->child));
    bore_storage_destroy(list.storage);
  }
  if (bore_check_sensor_name(own.frame, NULL) != BORE_OK) own.frame[0] = '\0';
  return own;
}

bore_sensor_kind bore_sensor_kind_of(const bore_topic *topic) {
  return topic->kind == BORE_MESSAGE_IMAGE   ? BORE_SENSOR_CAMERA
         : topic->kind == BORE_MESSAGE_IMU   ? BORE_SENSOR_IMU
         : topic->kind == BORE_MESSAGE_CLOUD ? BORE_SENSOR_LIDAR
                                             : BORE_SENSOR_FRAME;
}

typedef enum { BY_RIG, BY_FRAME, BY_NAME, BY_KIND, CLUES } clue;

typedef struct {
  const bore_rig *rig;
  bore_sensor_topic *topics, *end;
  clue by;
} matching;

// Whether a part of the topic's name, between slashes, is the sensor's.
static bool is_named_for(const bore_topic *topic, const bore_sensor *sensor) {
  const size_t length = strlen(sensor->name);
  for (const char *at = topic->name; (at = strstr(at, sensor->name)); at++) {
    if ((at == topic->name || at[-1] == '/') && (!at[length] || at[length] == '/')) return true;
  }
  return false;
}

static bool points_to(clue by, const bore_sensor_topic *own, const bore_sensor *sensor) {
  const bore_topic *topic = own->topic;
  const bool has_poses = topic->kind == BORE_MESSAGE_POSE;
  if (has_poses ? sensor->kind == BORE_SENSOR_IMU : sensor->kind != bore_sensor_kind_of(topic))
    return false;
  if (by == BY_RIG)
    return strcmp(bore_frame_name(sensor->topic), bore_frame_name(topic->name)) == 0;
  if (by == BY_FRAME) return strcmp(sensor->name, own->frame) == 0;
  if (by == BY_NAME) return is_named_for(topic, sensor);
  // A frame that was timed against another sensor is a source of poses.
  const bool is_source = sensor->kind == BORE_SENSOR_FRAME && sensor->clock[0];
  return !sensor->topic[0] && (!has_poses || is_source);
}

static bool is_candidate(const matching *match, const bore_sensor_topic *own,
                         const bore_sensor *sensor) {
  if (own->owner || !points_to(match->by, own, sensor)) return false;
  for (const bore_sensor_topic *other = match->topics; other < match->end; other++) {
    if (other->owner == sensor && other->topic->kind == own->topic->kind) return false;
  }
  return true;
}

// A topic goes to a sensor only where neither has another candidate.
static void assign(const matching *match, bore_sensor_topic *own) {
  const bore_sensor *owner = NULL;
  for (size_t i = 0; i < match->rig->count; i++) {
    if (!is_candidate(match, own, match->rig->sensors + i)) continue;
    if (owner) return;
    owner = match->rig->sensors + i;
  }
  if (!owner) return;
  for (const bore_sensor_topic *rival = match->topics; rival < match->end; rival++) {
    const bool is_alike = rival != own && rival->topic->kind == own->topic->kind;
    if (is_alike && is_candidate(match, rival, owner)) return;
  }
  own->owner = owner;
}

void bore_find_owners(const bore_rig *rig, bore_sensor_topic *topics, size_t count) {
  for (matching match = {rig, topics, topics + count, BY_RIG}; match.by < CLUES; match.by++) {
    for (size_t i = 0; i < count; i++) assign(&match, topics + i);
  }
}
