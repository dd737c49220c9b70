// Naming what is recorded.
#ifndef BORE_IO_RECORDING_RECORDER_H
#define BORE_IO_RECORDING_RECORDER_H

#include <boresight/recording.h>

typedef struct {
  char text[BORE_FRAME_BYTES];
} bore_ros_name;

// /FRAME/LEAF, with only what ROS allows: letters, digits and underscores, and no digit first.
bore_ros_name bore_topic_for(const char *frame, const char *leaf);

#endif
