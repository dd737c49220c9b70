// The poses of one frame in another, from tf.
#ifndef BORE_IO_RECORDING_TOPIC_TRANSFORMS_H
#define BORE_IO_RECORDING_TOPIC_TRANSFORMS_H

#include "io/recording/topic/source.h"

// ROS 1 writes a frame with or without a slash in front.
static inline const char *bore_frame_name(const char *frame) {
  return frame + (frame[0] == '/');
}

static inline bool bore_is_static_topic(const bore_topic *topic) {
  return bore_path_ends_with(topic->name, "tf_static");
}

// The static transforms that go with a topic of moving ones, or NULL.
const bore_topic *bore_static_topic(const bore_recording *recording, const char *moving);

// For the source's two frames, or for the only two that its topic has. The data has its convention.
bore_status bore_read_transforms(bore_source *source, bore_motion_data *data);

#endif
