// A part's file, and the lists that a survey fills.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/recording/container/compression.h"
#include "io/recording/container/container.h"

enum { WINDOW_BYTES = 8 << 10, SIGNATURE_BYTES = 16 };

static const bore_container *const containers[] = {&bore_mcap, &bore_ros1, &bore_sqlite, NULL};

const bore_container *bore_container_of(bore_bytes start) {
  for (size_t i = 0; containers[i]; i++) {
    if (bore_bytes_start_with(start, containers[i]->signature)) return containers[i];
  }
  return NULL;
}

static bore_status measure(bore_part *part) {
  struct stat about;
  if (part->descriptor < 0 || fstat(part->descriptor, &about) != 0) {
    return bore_system_failure(part->input.reason, "read", part->input.path);
  }
  if (!S_ISREG(about.st_mode)) {
    return bore_refuse(&part->input, 0, "a recording cannot come from a pipe; save it to a file");
  }
  part->input.size = (size_t)about.st_size;
  part->window.size = 0;
  return BORE_OK;
}

static bore_status recognise(bore_part *part, bore_draft *unpacked) {
  if (bore_is_zstd(bore_part_peek(part, 0, SIGNATURE_BYTES))) {
    bore_status status = bore_unpack_part(part, unpacked);
    if (status == BORE_OK) status = measure(part);
    if (status != BORE_OK) return status;
  }
  part->container = bore_container_of(bore_part_peek(part, 0, SIGNATURE_BYTES));
  if (part->container || part->peek_status != BORE_OK) return part->peek_status;
  return bore_refuse(
      &part->input, 0, "%s; copy or record it again",
      part->input.size == 0 ? "the file is empty" : "it does not start as MCAP or a ROS bag does");
}

bore_status bore_part_open(bore_part *part) {
  if (part->descriptor >= 0 || (part->container && !part->container->signature)) return BORE_OK;
  part->descriptor = open(part->input.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  bore_draft unpacked = {0};
  bore_status status = measure(part);
  if (status == BORE_OK && !part->container) status = recognise(part, &unpacked);
  if (status == BORE_OK && part->container && part->container->open) {
    status = part->container->open(part, unpacked.has_name ? unpacked.path : part->input.path);
  }
  bore_draft_remove_name(&unpacked);
  if (status != BORE_OK) bore_part_close(part);
  return status;
}

void bore_part_close(bore_part *part) {
  if (part->descriptor < 0) return;
  if (part->container && part->container->close) part->container->close(part);
  close(part->descriptor);
  part->descriptor = -1;
  bore_buffer_free(&part->window);
}

void bore_part_destroy(bore_part *part) {
  bore_part_close(part);
  if (part->container && part->container->destroy) part->container->destroy(part);
  bore_buffer_free(&part->channels);
  bore_buffer_free(&part->schemas);
  bore_buffer_free(&part->blocks);
}

bore_status bore_part_read(bore_part *part, uint64_t start, uint64_t size, bore_buffer *to) {
  if (start > part->input.size || size > part->input.size - start) {
    return bore_refuse_damaged(part, start, "a record reaches beyond the end of the file");
  }
  if (size > BORE_MOST_BLOCK_BYTES) return bore_refuse_large(part, start);
  char *bytes = bore_buffer_extend(to, size);
  if (!bytes) return BORE_NO_MEMORY;
  for (size_t done = 0; done < size;) {
    const ssize_t got = pread(part->descriptor, bytes + done, size - done, (off_t)(start + done));
    if (got < 0) return bore_system_failure(part->input.reason, "read", part->input.path);
    if (got == 0) return bore_refuse_damaged(part, start + done, "the file shrank while in use");
    done += (size_t)got;
  }
  return BORE_OK;
}

bore_bytes bore_part_peek(bore_part *part, uint64_t start, size_t size) {
  if (start >= part->input.size) return bore_bytes_of("");
  const size_t left = part->input.size - start;
  size = bore_min_size(size, left);
  if (start < part->window_start || start + size > part->window_start + part->window.size) {
    const size_t wide = bore_min_size(bore_max_size(size, WINDOW_BYTES), left);
    part->window_start = start;
    part->window.size = 0;
    if (part->peek_status == BORE_OK) {
      part->peek_status = bore_part_read(part, start, wide, &part->window);
    }
    if (part->peek_status != BORE_OK) {
      part->window.size = 0;
      return bore_bytes_of("");
    }
  }
  const char *window = bore_buffer_bytes(&part->window).at;
  return (bore_bytes){.at = window + (start - part->window_start), .size = size};
}

bore_status bore_refuse_damaged(const bore_part *part, uint64_t byte, const char *fault) {
  return bore_refuse(&part->input, 0, "it is damaged at byte %llu: %s; copy it again, or repair it",
                     (unsigned long long)byte, fault);
}

void bore_warn_cut_off(const bore_part *part, uint64_t byte) {
  const size_t lost = part->input.size - bore_min_size(byte, part->input.size);
  bore_add_warning(&part->commons->warning,
                   "%s is cut off or was not closed; its whole chunks are read, which leaves out "
                   "%zu bytes after byte %llu",
                   part->input.path, lost, (unsigned long long)byte);
}

// The number of channels with a lower id.
static size_t rank_of(const bore_buffer *channels, uint64_t id) {
  const bore_channel *items = channels->data;
  size_t low = 0;
  for (size_t high = BORE_LENGTH(*channels, bore_channel); low < high;) {
    const size_t middle = (low + high) / 2;
    if (items[middle].id < id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

bore_channel *bore_channel_find(const bore_buffer *channels, uint64_t id) {
  bore_channel *items = channels->data;
  const size_t rank = rank_of(channels, id);
  return rank < BORE_LENGTH(*channels, bore_channel) && items[rank].id == id ? &items[rank] : NULL;
}

// A copy that is safe to print on a terminal.
static const char *keep_name(bore_arena *arena, bore_bytes name) {
  char *copy = BORE_NEW_ZEROS(arena, char, name.size + 1);
  for (size_t i = 0; copy && i < name.size; i++) {
    copy[i] = (char)((unsigned char)name.at[i] < ' ' ? '?' : name.at[i]);
  }
  return copy;
}

bore_status bore_channel_add(bore_part *part, bore_buffer *channels, uint64_t id,
                             const bore_bytes names[3]) {
  if (bore_channel_find(channels, id)) return BORE_OK;
  if (BORE_LENGTH(*channels, bore_channel) == BORE_MOST_CHANNELS) {
    return bore_refuse(&part->input, 0, "it has over %d channels; filter it", BORE_MOST_CHANNELS);
  }
  const char *kept[3];
  for (size_t k = 0; k < 3; k++) {
    if (names[k].size > BORE_MOST_NAME_BYTES) {
      return bore_refuse(&part->input, 0, "a topic's name or type has over %d bytes; rename it",
                         BORE_MOST_NAME_BYTES);
    }
    kept[k] = keep_name(&part->commons->arena, names[k]);
    if (!kept[k]) return BORE_NO_MEMORY;
  }
  const bore_channel channel = {id, kept[0], kept[1], kept[2], 0, SIZE_MAX, true};
  const size_t offset = rank_of(channels, id) * sizeof channel;
  return bore_buffer_insert(channels, offset, &channel, sizeof channel) ? BORE_OK : BORE_NO_MEMORY;
}

bore_status bore_batch_add(bore_batch *batch, const bore_part *part, uint64_t channel_id,
                           int64_t log_ns, bore_bytes message) {
  const bore_channel *channel = bore_channel_find(&part->channels, channel_id);
  if (!channel) {
    return bore_refuse(&part->input, 0,
                       "it is damaged: a message is on channel %llu, which it does not describe; "
                       "copy it again, or repair it",
                       (unsigned long long)channel_id);
  }
  if (!channel->is_chosen) return BORE_OK;
  const ptrdiff_t offset = message.at - (const char *)batch->bytes.data;
  const bore_entry entry = {log_ns, channel_id, (uint32_t)offset, (uint32_t)message.size};
  return bore_buffer_append(&batch->entries, &entry, sizeof entry) ? BORE_OK : BORE_NO_MEMORY;
}

void bore_block_count(bore_block *block, bore_channel *channel, int64_t log_ns) {
  channel->count++;
  block->channel_bits |= bore_channel_bit(channel->id);
  if (log_ns < block->first_ns) block->first_ns = log_ns;
  if (log_ns > block->last_ns) block->last_ns = log_ns;
}

bore_status bore_block_add(bore_part *part, bore_block block) {
  if (block.channel_bits == 0) return BORE_OK;
  if (!bore_buffer_append(&part->blocks, &block, sizeof block)) return BORE_NO_MEMORY;
  return bore_ask_watcher();
}

void bore_part_forget(bore_part *part) {
  part->channels.size = part->schemas.size = part->blocks.size = 0;
}
