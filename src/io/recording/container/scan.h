// Surveying a file of records from end to end, where it has no index to go by.
#ifndef BORE_IO_RECORDING_CONTAINER_SCAN_H
#define BORE_IO_RECORDING_CONTAINER_SCAN_H

#include "io/recording/container/container.h"

typedef enum {
  BORE_RECORD_BROKEN,
  BORE_RECORD_CHUNK,
  BORE_RECORD_LOOSE,    // A message or a description outside any chunk.
  BORE_RECORD_SKIPPED,  // Such as an index or an attachment.
  BORE_RECORD_LAST,     // No message follows.
} bore_record_role;

typedef struct {
  bore_record_role role;
  uint64_t size;  // With its header. It may reach beyond the file.
} bore_record_head;

// Makes a block of each chunk and of each run of loose records, and loads it to count its messages.
// A fault in a file that `was_closed` is refused. In any other it is the end, with a warning.
bore_status bore_scan_records(bore_part *part, uint64_t start, bool was_closed,
                              bore_record_head (*head_at)(bore_part *part, uint64_t start));

#endif
