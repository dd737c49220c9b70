// Opening a recording: surveying its parts, and joining their channels into topics.
#include "io/recording/recording.h"

#include <stdlib.h>

#include "base/status.h"
#include "io/recording/files.h"
#include "io/recording/message/types.h"
#include "io/text/span.h"

bore_part *bore_recording_add_part(bore_recording *recording, const char *path) {
  bore_part *part = path ? bore_buffer_extend(&recording->parts, sizeof *part) : NULL;
  if (!part) return NULL;
  bore_part_commons *commons = &recording->commons;
  *part = (bore_part){
      .commons = commons,
      .input = {.path = path, .arena = &commons->arena, .reason = &commons->fault},
      .descriptor = -1,
  };
  return part;
}

bore_status bore_recording_use(bore_recording *recording, bore_part *part) {
  bore_part *last = recording->open_part;
  if (last && last != part && !last->is_unpacked) bore_part_close(last);
  recording->open_part = part;
  return bore_part_open(part);
}

bore_status bore_recording_report(const bore_recording *recording, bore_status status,
                                  bore_reason *reason) {
  if (status == BORE_NO_MEMORY || status == BORE_CANCELLED) {
    return bore_explain_shortfall(reason, status, "reading", recording->contents.path);
  }
  if (status != BORE_OK) return bore_fail(reason, status, "%s", recording->commons.fault.text);
  if (reason) reason->text[0] = '\0';
  return BORE_OK;
}

// ROS 1 writes sensor_msgs/Imu for sensor_msgs/msg/Imu. NULL if out of memory.
static const char *in_ros2_spelling(const char *type, bore_arena *arena) {
  const char *slash = strchr(type, '/');
  if (!slash || strchr(slash + 1, '/')) return type;
  const size_t size = strlen(type) + sizeof "/msg";
  char *spelled = BORE_NEW(arena, char, size);
  if (spelled) snprintf(spelled, size, "%.*s/msg%s", (int)(slash - type), type, slash);
  return spelled;
}

static int compare_channels(const void *a, const void *b) {
  const bore_channel *first = *(bore_channel *const *)a;
  const bore_channel *second = *(bore_channel *const *)b;
  int order = strcmp(first->name, second->name);
  if (order == 0) order = strcmp(first->type, second->type);
  return order != 0 ? order : strcmp(first->encoding, second->encoding);
}

static bore_status join_channels(bore_recording *recording, bore_channel **channels, size_t count) {
  if (count > 0) qsort((void *)channels, count, sizeof(bore_channel *), compare_channels);
  bore_topic *topic = NULL;
  for (size_t i = 0; i < count; i++) {
    bore_channel *channel = channels[i];
    if (!topic || compare_channels(&channels[i - 1], &channels[i]) != 0) {
      topic = bore_buffer_extend(&recording->topics, sizeof *topic);
      if (!topic) return BORE_NO_MEMORY;
      *topic = bore_topic_of(channel->name, channel->type, channel->encoding);
    }
    topic->count += channel->count;
    recording->contents.message_count += channel->count;
    channel->topic = BORE_LENGTH(recording->topics, bore_topic) - 1;
  }
  recording->contents.topics = recording->topics.data;
  recording->contents.topic_count = BORE_LENGTH(recording->topics, bore_topic);
  return BORE_OK;
}

static bore_status gather_topics(bore_recording *recording) {
  bore_buffer all = {0};
  bore_part *parts = recording->parts.data;
  for (size_t p = 0; p < BORE_LENGTH(recording->parts, bore_part); p++) {
    for (size_t c = 0; c < BORE_LENGTH(parts[p].channels, bore_channel); c++) {
      bore_channel *channel = (bore_channel *)parts[p].channels.data + c;
      channel->type = in_ros2_spelling(channel->type, &recording->commons.arena);
      bore_buffer_append(&all, (const void *)&channel, sizeof(bore_channel *));
    }
  }
  const bore_status status =
      all.exhausted || recording->commons.arena.exhausted
          ? BORE_NO_MEMORY
          : join_channels(recording, all.data, BORE_LENGTH(all, bore_channel *));
  bore_buffer_free(&all);
  return status;
}

static int compare_blocks(const void *a, const void *b) {
  const bore_placed_block *first = a;
  const bore_placed_block *second = b;
  if (first->block.first_ns != second->block.first_ns) {
    return first->block.first_ns < second->block.first_ns ? -1 : 1;
  }
  if (first->part != second->part) return first->part < second->part ? -1 : 1;
  return (first->block.start > second->block.start) - (first->block.start < second->block.start);
}

static bore_status gather_blocks(bore_recording *recording) {
  bore_part *parts = recording->parts.data;
  int64_t last_ns = INT64_MIN;
  for (size_t p = 0; p < BORE_LENGTH(recording->parts, bore_part); p++) {
    const bore_block *blocks = parts[p].blocks.data;
    for (size_t b = 0; b < BORE_LENGTH(parts[p].blocks, bore_block); b++) {
      const bore_placed_block placed = {&parts[p], blocks[b]};
      bore_buffer_append(&recording->blocks, &placed, sizeof placed);
      if (blocks[b].last_ns > last_ns) last_ns = blocks[b].last_ns;
    }
    bore_buffer_free(&parts[p].blocks);
  }
  if (recording->blocks.exhausted) return BORE_NO_MEMORY;
  bore_placed_block *all = recording->blocks.data;
  if (!all || recording->contents.message_count == 0) return BORE_OK;
  qsort(all, BORE_LENGTH(recording->blocks, bore_placed_block), sizeof *all, compare_blocks);
  recording->contents.first_log_ns = all[0].block.first_ns;
  recording->contents.last_log_ns = last_ns;
  return BORE_OK;
}

// A recorder that died just after it began a new file leaves that empty.
static bool is_stillborn(const bore_recording *recording, const bore_part *part) {
  const size_t count = recording->contents.file_count;
  return count > 1 && part == (bore_part *)recording->parts.data + count - 1 && !part->container &&
         part->input.size == 0;
}

static bore_status survey(bore_recording *recording) {
  bore_recording_contents *contents = &recording->contents;
  bore_status status = bore_find_parts(recording);
  contents->file_count = BORE_LENGTH(recording->parts, bore_part);
  bore_part *parts = recording->parts.data;
  for (size_t p = 0; status == BORE_OK && p < contents->file_count; p++) {
    status = bore_recording_use(recording, &parts[p]);
    if (status == BORE_OK) status = parts[p].container->survey(&parts[p]);
    if (parts[p].peek_status != BORE_OK) status = parts[p].peek_status;
    if (status == BORE_BAD_INPUT && is_stillborn(recording, &parts[p])) {
      bore_warn_cut_off(&parts[p], 0);
      status = BORE_OK;
    }
  }
  if (status == BORE_OK) status = gather_topics(recording);
  if (status == BORE_OK) status = gather_blocks(recording);
  if (status != BORE_OK) return status;
  contents->format = parts[0].container->name;
  contents->warning = recording->commons.warning;
  recording->progress =
      BORE_NEW(&recording->commons.arena, bore_topic_progress, contents->topic_count);
  return recording->progress ? BORE_OK : BORE_NO_MEMORY;
}

bore_status bore_recording_open(const char *path, bore_recording **recording, bore_reason *reason) {
  *recording = NULL;
  bore_recording *opened = calloc(1, sizeof *opened);
  if (opened) opened->contents.path = bore_span_copy(bore_span_of(path), &opened->commons.arena);
  const bore_status status = opened && opened->contents.path
                                 ? bore_recording_report(opened, survey(opened), reason)
                                 : bore_explain_shortfall(reason, BORE_NO_MEMORY, "reading", path);
  if (status != BORE_OK) {
    bore_recording_close(opened);
    return status;
  }
  bore_recording_select(opened, NULL, 0);
  *recording = opened;
  return BORE_OK;
}

void bore_recording_close(bore_recording *recording) {
  if (!recording) return;
  bore_playback_free(recording);
  for (size_t p = 0; p < BORE_LENGTH(recording->parts, bore_part); p++) {
    bore_part_destroy((bore_part *)recording->parts.data + p);
  }
  bore_buffer_free(&recording->parts);
  bore_buffer_free(&recording->topics);
  bore_buffer_free(&recording->blocks);
  bore_buffer_free(&recording->commons.scratch);
  bore_arena_free(&recording->commons.arena);
  free(recording);
}

const bore_recording_contents *bore_recording_contents_of(const bore_recording *recording) {
  return &recording->contents;
}
