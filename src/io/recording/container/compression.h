// Expanding chunks, single messages and whole files.
#ifndef BORE_IO_RECORDING_CONTAINER_COMPRESSION_H
#define BORE_IO_RECORDING_CONTAINER_COMPRESSION_H

#include "io/recording/container/container.h"

// The body of a chunk, as its record describes it.
typedef struct {
  uint64_t start;          // Of the record in the file.
  bore_bytes compression;  // "zstd", "lz4", "bz2", "none" or empty.
  bore_bytes packed;
  uint64_t size;  // Once expanded.
} bore_chunk;

// Gives the records of a chunk that lies among the batch's bytes, which it may replace.
bore_status bore_expand_chunk(bore_part *part, const bore_chunk *chunk, bore_batch *batch,
                              bore_bytes *records);

bool bore_is_zstd(bore_bytes start);

// Expands a message that ROS 2 compressed by itself. The result replaces what `to` holds.
bore_status bore_expand_message(const bore_part *part, bore_bytes packed, bore_buffer *to);

// Expands a whole file into a temporary one, which becomes the part's. The caller removes its name.
bore_status bore_unpack_part(bore_part *part, bore_draft *copy);

bore_status bore_refuse_large(const bore_part *part, uint64_t byte);

#endif
