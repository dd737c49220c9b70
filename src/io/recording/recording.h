// The state of an open recording.
#ifndef BORE_IO_RECORDING_RECORDING_H
#define BORE_IO_RECORDING_RECORDING_H

#include <boresight/recording.h>

#include "io/recording/container/container.h"

// A block of any part.
typedef struct {
  bore_part *part;
  bore_block block;
} bore_placed_block;

// How far a topic has been read.
typedef struct {
  bool is_chosen;
  size_t given;
} bore_topic_progress;

struct bore_recording {
  bore_recording_contents contents;
  bore_part_commons commons;
  bore_buffer parts;   // Of bore_part. None is added once one has been opened.
  bore_buffer topics;  // Of bore_topic.
  bore_buffer blocks;  // Of bore_placed_block, by their first log time.

  // Playback.
  bore_topic_progress *progress;
  size_t next_block;
  bore_buffer readings;  // The blocks that are under way.
  bore_batch spare;
  bore_buffer expanded;  // The last message, if it was compressed by itself.
  bore_part *open_part;
  bore_status status;  // A failure lasts until the next selection.
};

// Adds a part that is not yet open. NULL if out of memory.
bore_part *bore_recording_add_part(bore_recording *recording, const char *path);

// Opens a part, and closes the one before: a split recording may have thousands.
bore_status bore_recording_use(bore_recording *recording, bore_part *part);

// Passes a status on, with the recording's fault as its reason.
bore_status bore_recording_report(const bore_recording *recording, bore_status status,
                                  bore_reason *reason);

void bore_playback_free(bore_recording *recording);

#endif
