// Which sensor of a rig each topic of a recording belongs to.
#ifndef BORE_IO_RECORDING_TOPIC_OWNERS_H
#define BORE_IO_RECORDING_TOPIC_OWNERS_H

#include <boresight/recording.h>
#include <boresight/rig.h>

typedef struct {
  const bore_topic *topic;
  char frame[BORE_NAME_BYTES];  // Of its sensor, as its first message has it. May be empty.
  const bore_sensor *owner;     // Or NULL.
} bore_sensor_topic;

// It has no owner yet. This changes which topics the recording plays.
bore_sensor_topic bore_sensor_topic_of(bore_recording *recording, const bore_topic *topic);

// That which makes a topic's messages. Poses, and all else, give a plain frame.
bore_sensor_kind bore_sensor_kind_of(const bore_topic *topic);

// A sensor gets up to one topic of its own data, and one of poses. The clues are, from the surest:
// the rig names the topic; the messages name the sensor; the topic's name does; no other is left.
void bore_find_owners(const bore_rig *rig, bore_sensor_topic *topics, size_t count);

#endif
