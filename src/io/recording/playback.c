// Giving the messages of all blocks in the order of their log times.
//
// A block is loaded once playback reaches its first time, and dropped after its last message. Most
// recordings thus hold one or two. Where many overlap, those that are needed latest are dropped for
// a while, and loaded again.
#include <stdlib.h>

#include "io/recording/container/compression.h"
#include "io/recording/recording.h"

enum { MOST_HELD_BYTES = 96 << 20 };

typedef struct {
  const bore_placed_block *from;
  bore_batch batch;  // Has no entries while it is dropped.
  size_t next, count;
  int64_t next_ns;
} reading;

static reading *readings_of(const bore_recording *recording, size_t *count) {
  *count = BORE_LENGTH(recording->readings, reading);
  return recording->readings.data;
}

static void free_batch(bore_batch *batch) {
  bore_buffer_free(&batch->bytes);
  bore_buffer_free(&batch->entries);
}

// Keeps the memory for the next block, which saves its page faults.
static void drop(bore_recording *recording, reading *block) {
  if (!block->batch.bytes.data && !block->batch.entries.data) return;
  free_batch(&recording->spare);
  recording->spare = block->batch;
  block->batch = (bore_batch){0};
}

static void make_room(bore_recording *recording) {
  size_t count = 0;
  reading *all = readings_of(recording, &count);
  for (;;) {
    size_t held = 0;
    reading *latest = NULL;
    for (size_t i = 0; i < count; i++) {
      const size_t size = all[i].batch.bytes.capacity + all[i].batch.entries.capacity;
      held += size;
      if (size > 0 && (!latest || all[i].next_ns >= latest->next_ns)) latest = &all[i];
    }
    if (!latest || held <= MOST_HELD_BYTES) return;
    drop(recording, latest);
  }
}

static int compare_entries(const void *a, const void *b) {
  const bore_entry *first = a;
  const bore_entry *second = b;
  if (first->log_ns != second->log_ns) return first->log_ns < second->log_ns ? -1 : 1;
  return (first->offset > second->offset) - (first->offset < second->offset);
}

static void sort_entries(bore_entry *entries, size_t count) {
  size_t sorted = 1;
  while (sorted < count && entries[sorted - 1].log_ns <= entries[sorted].log_ns) sorted++;
  if (sorted < count) qsort(entries, count, sizeof *entries, compare_entries);
}

static bore_status load(bore_recording *recording, reading *block) {
  if (bore_ask_watcher() != BORE_OK) return BORE_CANCELLED;
  make_room(recording);
  bore_batch *batch = &block->batch;
  *batch = recording->spare;
  recording->spare = (bore_batch){0};
  batch->bytes.size = batch->entries.size = 0;
  bore_part *part = block->from->part;
  bore_status status = bore_recording_use(recording, part);
  if (status == BORE_OK) status = part->container->load(part, &block->from->block, batch);
  if (status != BORE_OK) return status;

  bore_entry *entries = batch->entries.data;
  block->count = BORE_LENGTH(batch->entries, bore_entry);
  sort_entries(entries, block->count);
  if (block->next < block->count) {
    block->next_ns = entries[block->next].log_ns;
  } else if (block->next > 0) {
    return bore_refuse(&part->input, 0, "it changed while it was being read; try again");
  }
  return BORE_OK;
}

static bool has_chosen(const bore_placed_block *placed) {
  return (placed->block.channel_bits & placed->part->chosen_bits) != 0;
}

// Drops the blocks that are through. Of the rest, gives the one whose turn it is, or NULL.
static reading *earliest(bore_recording *recording) {
  size_t count = 0;
  size_t kept = 0;
  reading *all = readings_of(recording, &count);
  reading *first = NULL;
  for (size_t i = 0; i < count; i++) {
    if (all[i].next == all[i].count) {
      drop(recording, &all[i]);
      continue;
    }
    if (kept < i) all[kept] = all[i];
    if (!first || all[kept].next_ns < first->next_ns) first = &all[kept];
    kept++;
  }
  recording->readings.size = kept * sizeof *all;
  return first;
}

static bore_status find_turn(bore_recording *recording, reading **turn) {
  const bore_placed_block *blocks = recording->blocks.data;
  const size_t count = BORE_LENGTH(recording->blocks, bore_placed_block);
  *turn = earliest(recording);
  for (; recording->next_block < count; recording->next_block++) {
    const bore_placed_block *next = &blocks[recording->next_block];
    if (*turn && (*turn)->next_ns <= next->block.first_ns) break;
    if (!has_chosen(next)) continue;
    reading *added = bore_buffer_extend(&recording->readings, sizeof *added);
    if (!added) return BORE_NO_MEMORY;
    *added = (reading){.from = next};
    const bore_status status = load(recording, added);
    if (status != BORE_OK) return status;
    *turn = earliest(recording);
  }
  return *turn && !(*turn)->batch.entries.data ? load(recording, *turn) : BORE_OK;
}

// An index that is wrong must not lose messages unnoticed.
static bore_status check_counts(bore_recording *recording) {
  const bore_input whole = {.path = recording->contents.path, .reason = &recording->commons.fault};
  for (size_t t = 0; t < recording->contents.topic_count; t++) {
    const bore_topic *topic = &recording->contents.topics[t];
    const bore_topic_progress *progress = &recording->progress[t];
    if (!progress->is_chosen || progress->given >= topic->count) continue;
    return bore_refuse(&whole, 0,
                       "its index promises %zu messages on %s, but it holds %zu; copy it again, or "
                       "repair it",
                       topic->count, topic->name, progress->given);
  }
  return BORE_OK;
}

static bore_status take_next(bore_recording *recording, bore_message *message) {
  reading *turn = NULL;
  bore_status status = find_turn(recording, &turn);
  if (status != BORE_OK) return status;
  if (!turn) return check_counts(recording);
  const bore_entry *entry = (bore_entry *)turn->batch.entries.data + turn->next++;
  if (turn->next < turn->count) turn->next_ns = entry[1].log_ns;

  const bore_part *part = turn->from->part;
  const size_t t = bore_channel_find(&part->channels, entry->channel_id)->topic;
  if (t >= recording->contents.topic_count) {
    return bore_refuse_damaged(part, turn->from->block.start, "a channel is not in the index");
  }
  const bore_topic *topic = &recording->contents.topics[t];
  bore_bytes bytes = {.at = (char *)turn->batch.bytes.data + entry->offset, .size = entry->size};
  if (bore_is_zstd(bytes) && strcmp(topic->encoding, "cdr") == 0) {  // CDR starts with a zero.
    status = bore_expand_message(part, bytes, &recording->expanded);
    bytes = bore_buffer_bytes(&recording->expanded);
  }
  const size_t index = recording->progress[t].given++;
  if (status != BORE_OK) return status;
  *message = (bore_message){message->path, topic, index, entry->log_ns, bytes.at, bytes.size};
  return BORE_OK;
}

bore_status bore_recording_next(bore_recording *recording, bore_message *message,
                                bore_reason *reason) {
  *message = (bore_message){.path = recording->contents.path};
  const bore_status status =
      recording->status == BORE_OK ? take_next(recording, message) : recording->status;
  if (status != BORE_CANCELLED) recording->status = status;
  return bore_recording_report(recording, status, reason);
}

void bore_playback_free(bore_recording *recording) {
  size_t count = 0;
  reading *all = readings_of(recording, &count);
  for (size_t i = 0; i < count; i++) free_batch(&all[i].batch);
  bore_buffer_free(&recording->readings);
  bore_buffer_free(&recording->expanded);
  free_batch(&recording->spare);
}

void bore_recording_select(bore_recording *recording, const bore_topic *const *topics,
                           size_t count) {
  bore_playback_free(recording);
  recording->next_block = 0;
  recording->status = BORE_OK;
  const size_t topic_count = recording->contents.topic_count;
  bore_topic_progress *progress = recording->progress;
  for (size_t t = 0; t < topic_count; t++) progress[t] = (bore_topic_progress){!topics, 0};
  for (size_t i = 0; topics && i < count; i++) {
    progress[topics[i] - recording->contents.topics].is_chosen = true;
  }
  for (size_t p = 0; p < BORE_LENGTH(recording->parts, bore_part); p++) {
    bore_part *part = (bore_part *)recording->parts.data + p;
    part->chosen_bits = 0;
    for (size_t c = 0; c < BORE_LENGTH(part->channels, bore_channel); c++) {
      bore_channel *channel = (bore_channel *)part->channels.data + c;
      channel->is_chosen = channel->topic >= topic_count || progress[channel->topic].is_chosen;
      if (channel->is_chosen) part->chosen_bits |= bore_channel_bit(channel->id);
    }
  }
}
