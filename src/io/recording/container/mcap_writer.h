// Writing MCAP as ROS 2 does: in zstd chunks, each with its index, and with a summary at the end.
#ifndef BORE_IO_RECORDING_CONTAINER_MCAP_WRITER_H
#define BORE_IO_RECORDING_CONTAINER_MCAP_WRITER_H

#include "io/file.h"
#include "io/recording/bytes.h"

// Start from all zeros, with `output` open.
typedef struct {
  bore_output output;
  bore_arena arena;
  uint64_t position;     // In the file.
  bore_buffer channels;  // One for each topic, each with a schema of the same id.
  bore_buffer chunk;     // The records of the chunk that is under way.
  int64_t chunk_span_ns[2], span_ns[2];
  size_t message_count, chunk_message_count, chunk_count;
  bore_buffer schema_records, channel_records, chunk_index_records;
  bore_buffer pending;  // What goes to the file next.
} bore_mcap_writer;

// Takes a message as CDR. Refuses a topic that had another type before.
bore_status bore_mcap_write(bore_mcap_writer *writer, const char *topic, const char *type,
                            int64_t log_ns, bore_bytes message);

// Ends the file if `status` is BORE_OK. Frees the writer, and finishes its output.
bore_status bore_mcap_finish(bore_mcap_writer *writer, bore_status status);

#endif
