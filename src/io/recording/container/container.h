// What each container of messages provides, and what their readers share.
//
// A recording has one or more parts, each a file. A container surveys a part into channels and
// blocks, and loads one block at a time. It knows nothing of order, of topics or of decoding.
#ifndef BORE_IO_RECORDING_CONTAINER_CONTAINER_H
#define BORE_IO_RECORDING_CONTAINER_CONTAINER_H

#include "io/file.h"
#include "io/recording/bytes.h"

enum {
  BORE_USUAL_BLOCK_BYTES = 1 << 20,  // For blocks whose size is not fixed by the file.
  BORE_MOST_BLOCK_BYTES = 1 << 30,
  BORE_MOST_CHANNELS = 1 << 16,
  BORE_MOST_NAME_BYTES = 1000,
};

// One publisher's messages within one part.
typedef struct {
  uint64_t id;
  const char *name, *type, *encoding;
  size_t count;
  size_t topic;  // Its index among the recording's topics.
  bool is_chosen;
} bore_channel;

// Messages that are loaded together.
typedef struct {
  uint64_t start, size;  // In bytes or in rows, as the container has it.
  int64_t first_ns, last_ns;
  uint64_t channel_bits;  // Has bore_channel_bit() for each of its channels, and perhaps more.
} bore_block;

static inline uint64_t bore_channel_bit(uint64_t id) {
  return (uint64_t)1 << id % 64;
}

typedef struct {
  int64_t log_ns;
  uint64_t channel_id;
  uint32_t offset, size;  // Among the batch's bytes.
} bore_entry;

// A block in memory.
typedef struct {
  bore_buffer bytes;
  bore_buffer entries;  // Of bore_entry.
} bore_batch;

// What the parts of one recording share.
typedef struct {
  bore_arena arena;  // For names.
  bore_buffer scratch;
  bore_reason fault, warning;
} bore_part_commons;

typedef struct bore_container bore_container;

typedef struct {
  const bore_container *container;
  bore_part_commons *commons;
  bore_input input;  // Its path, its size and where faults go. It has no bytes.
  bool is_unpacked;  // A compressed file's copy stays open, as it has no name.
  int descriptor;    // -1 while it is closed.
  void *state;       // The container's own.

  bore_buffer channels, schemas;  // Of bore_channel, by id.
  bore_buffer blocks;             // Of bore_block.
  uint64_t chosen_bits;

  bore_buffer window;  // The bytes that were peeked at last.
  uint64_t window_start;
  bore_status peek_status;  // The first failure, which must not pass for the end of the file.
} bore_part;

struct bore_container {
  const char *name;
  const char *signature;  // A file starts with it. NULL for a folder.

  // Finds the channels and the blocks. Every channel is chosen meanwhile.
  bore_status (*survey)(bore_part *part);

  // Fills an empty batch with the block's messages on the chosen channels.
  bore_status (*load)(bore_part *part, const bore_block *block, bore_batch *batch);

  // These may be NULL. A part can be opened and closed many times, and is destroyed once.
  bore_status (*open)(bore_part *part, const char *path);
  void (*close)(bore_part *part);
  void (*destroy)(bore_part *part);
};

extern const bore_container bore_mcap, bore_ros1, bore_sqlite, bore_euroc;

// The container whose signature these bytes start with, or NULL.
const bore_container *bore_container_of(bore_bytes start);

// Opens a part unless it is open. One with no container yet is told by its content.
bore_status bore_part_open(bore_part *part);
void bore_part_close(bore_part *part);
void bore_part_destroy(bore_part *part);

// Appends `size` bytes of the file, after checking that it has them.
bore_status bore_part_read(bore_part *part, uint64_t start, uint64_t size, bore_buffer *to);

// Up to `size` bytes, or fewer where the file ends or fails. Valid until the next call.
bore_bytes bore_part_peek(bore_part *part, uint64_t start, size_t size);

bore_status bore_refuse_damaged(const bore_part *part, uint64_t byte, const char *fault);

// Notes that the part ends early, and that what lies from this byte on is left out.
void bore_warn_cut_off(const bore_part *part, uint64_t byte);

// NULL if there is none. Valid until the next is added.
bore_channel *bore_channel_find(const bore_buffer *channels, uint64_t id);

// Adds a channel to one of the part's lists, unless the id is known. Takes the name, the type and
// the encoding.
bore_status bore_channel_add(bore_part *part, bore_buffer *channels, uint64_t id,
                             const bore_bytes names[3]);

// Lists a message that lies among the batch's bytes, if its channel is chosen.
bore_status bore_batch_add(bore_batch *batch, const bore_part *part, uint64_t channel_id,
                           int64_t log_ns, bore_bytes message);

static inline bore_block bore_empty_block(uint64_t start) {
  return (bore_block){.start = start, .first_ns = INT64_MAX, .last_ns = INT64_MIN};
}

// Counts a message, both in its channel and in its block.
void bore_block_count(bore_block *block, bore_channel *channel, int64_t log_ns);

// Keeps a block, unless it is empty.
bore_status bore_block_add(bore_part *part, bore_block block);

// Forgets what a survey has found so far.
void bore_part_forget(bore_part *part);

#endif
