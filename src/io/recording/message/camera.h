// A CameraInfo with what a rig needs of it.
#ifndef BORE_IO_RECORDING_MESSAGE_CAMERA_H
#define BORE_IO_RECORDING_MESSAGE_CAMERA_H

#include <boresight/recording.h>

typedef struct {
  bore_header header;
  bore_camera camera;
  bool has_baseline;  // It is the second of a rectified pair, and its frame may be the first's.
} bore_camera_message;

bore_status bore_decode_lens(const bore_message *message, bore_camera_message *lens,
                             bore_reason *reason);

#endif
