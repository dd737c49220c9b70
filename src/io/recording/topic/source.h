// A path that names a topic, and perhaps a part of it:
//
//     run.mcap                   the only topic that fits
//     run.mcap:/points@12        a message by its index
//     run.mcap:/points@3.5s      the first message that long after the recording's start
//     run.mcap:/tf:odom.base     two frames
#ifndef BORE_IO_RECORDING_TOPIC_SOURCE_H
#define BORE_IO_RECORDING_TOPIC_SOURCE_H

#include <boresight/recording.h>

#include "io/file.h"

typedef struct {
  bore_input input;  // For refusals, and with the storage that warnings go to.
  bore_recording *recording;
  const char *name;         // Of the topic as it was given, or empty.
  const char *pick;         // What follows the @, or NULL.
  const char *frames;       // What follows the second colon, or NULL.
  const bore_topic *topic;  // Once it has been found.
} bore_source;

// Opens the recording. Whatever the status, end with bore_source_finish().
bore_status bore_source_open(bore_source *source, const char *path, bore_reason *reason);

// Finds and selects the topic.
bore_status bore_source_find(bore_source *source, unsigned kinds);

// Refuses a path that picks one message, where the whole topic is needed.
bore_status bore_source_expect_whole(const bore_source *source);

// The next message. False at the end, and on a failure, which goes to `status`. Does nothing
// unless that is BORE_OK.
bool bore_source_next(bore_source *source, bore_message *message, bore_status *status);

// The message that the path picks, or else the first.
bore_status bore_source_pick(bore_source *source, bore_message *message);

// As bore_input_finish() does.
bore_status bore_source_finish(bore_source *source, bore_status status, bore_storage **storage);

// The 12 of a path that ends in @12.
size_t bore_picked_index(const char *path);

// Whether a path is a recording's, and picks no single message of it.
bool bore_is_whole_topic(const char *path);

#endif
