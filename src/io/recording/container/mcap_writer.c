#include "io/recording/container/mcap_writer.h"

#include <zstd.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/recording/container/container.h"
#include "io/recording/container/mcap.h"
#include "io/recording/message/encode.h"
#include "io/text/span.h"

enum { ZSTD_LEVEL = 1, MOST_MESSAGE_BYTES = BORE_MOST_BLOCK_BYTES - 8 * BORE_USUAL_BLOCK_BYTES };

// Reliable and transient local, so that a viewer that starts late still gets the mounts.
static const char LATCHED[] =
    "- history: 1\n  depth: 1\n  reliability: 1\n  durability: 1\n"
    "  deadline:\n    sec: 0\n    nsec: 0\n  lifespan:\n    sec: 0\n    nsec: 0\n  liveliness: 1\n"
    "  liveliness_lease_duration:\n    sec: 0\n    nsec: 0\n"
    "  avoid_ros_namespace_conventions: false";

// Its id is its place in the list, from 1.
typedef struct {
  const char *topic, *type;
  size_t count;
  bore_buffer index;  // The log time and the offset of each of its messages in the chunk.
} channel;

static channel *channels_of(const bore_mcap_writer *writer, size_t *count) {
  *count = BORE_LENGTH(writer->channels, channel);
  return writer->channels.data;
}

// Leaves room for a length of `size` bytes, which end_counted() fills in.
static size_t start_counted(bore_buffer *to, size_t size) {
  bore_put_whole(to, 0, size);
  return to->size;
}

static void end_counted(bore_buffer *to, size_t start, size_t size) {
  const uint64_t length = to->size - start;
  if (!to->exhausted) memcpy((char *)to->data + start - size, &length, size);
}

static size_t start_record(bore_buffer *to, bore_mcap_opcode opcode) {
  bore_put_whole(to, opcode, 1);
  return start_counted(to, 8);
}

static void end_record(bore_buffer *to, size_t start) {
  end_counted(to, start, 8);
}

static void put_text(bore_buffer *to, const char *text) {
  bore_put_counted(to, bore_bytes_of(text));
}

static void put_span(bore_buffer *to, const int64_t span_ns[2]) {
  bore_buffer_append(to, span_ns, 2 * sizeof *span_ns);
}

static void append_from(bore_buffer *to, const bore_buffer *from, size_t start) {
  to->exhausted |= from->exhausted;
  bore_buffer_append(to, bore_buffer_bytes(from).at + start, from->size - start);
}

// Where the end of the pending bytes will lie in the file.
static uint64_t here(const bore_mcap_writer *writer) {
  return writer->position + writer->pending.size;
}

static bore_status write_pending(bore_mcap_writer *writer) {
  bore_buffer *pending = &writer->pending;
  if (pending->exhausted) return BORE_NO_MEMORY;
  if (fwrite(pending->data, 1, pending->size, writer->output.stream) != pending->size) {
    return bore_system_failure(writer->output.reason, "write", writer->output.path);
  }
  writer->position += pending->size;
  pending->size = 0;
  return BORE_OK;
}

static void start_file(bore_mcap_writer *writer) {
  bore_buffer *to = &writer->pending;
  if (here(writer) > 0) return;
  bore_buffer_append(to, BORE_MCAP_MAGIC, BORE_MCAP_MAGIC_BYTES);
  const size_t record = start_record(to, BORE_MCAP_HEADER);
  put_text(to, "ros2");
  put_text(to, "boresight");
  end_record(to, record);
}

static void put_schema(bore_buffer *to, size_t id, const char *type) {
  const size_t record = start_record(to, BORE_MCAP_SCHEMA);
  bore_put_whole(to, id, 2);
  put_text(to, type);
  put_text(to, "ros2msg");
  const size_t definition = start_counted(to, 4);
  bore_append_definition(to, type);
  end_counted(to, definition, 4);
  end_record(to, record);
}

static void put_channel(bore_buffer *to, size_t id, const char *topic) {
  const size_t record = start_record(to, BORE_MCAP_CHANNEL);
  bore_put_whole(to, id, 2);
  bore_put_whole(to, id, 2);
  put_text(to, topic);
  put_text(to, "cdr");
  const size_t metadata = start_counted(to, 4);
  put_text(to, "offered_qos_profiles");
  put_text(to, strcmp(topic, "/tf_static") == 0 ? LATCHED : "");
  end_counted(to, metadata, 4);
  end_record(to, record);
}

static bore_status find_channel(bore_mcap_writer *writer, const char *topic, const char *type,
                                size_t *id) {
  const bore_input file = {.path = writer->output.path, .reason = writer->output.reason};
  size_t count = 0;
  const channel *all = channels_of(writer, &count);
  for (*id = 1; *id <= count; ++*id) {
    const channel *known = &all[*id - 1];
    if (strcmp(known->topic, topic) != 0) continue;
    if (strcmp(known->type, type) == 0) return BORE_OK;
    return bore_refuse(&file, 0, "%s holds %s; put %s on another topic", topic, known->type, type);
  }
  if (*id > UINT16_MAX) return bore_refuse(&file, 0, "MCAP holds up to %d topics", UINT16_MAX);
  const channel added = {bore_span_copy(bore_span_of(topic), &writer->arena), type, 0, {0}};
  if (!added.topic || !bore_buffer_append(&writer->channels, &added, sizeof added)) {
    return BORE_NO_MEMORY;
  }
  const size_t schema_start = writer->schema_records.size;
  const size_t channel_start = writer->channel_records.size;
  put_schema(&writer->schema_records, *id, type);
  put_channel(&writer->channel_records, *id, topic);
  append_from(&writer->chunk, &writer->schema_records, schema_start);
  append_from(&writer->chunk, &writer->channel_records, channel_start);
  return BORE_OK;
}

// Returns the compressed size.
static size_t put_chunk(bore_mcap_writer *writer) {
  bore_buffer *to = &writer->pending;
  const bore_bytes records = bore_buffer_bytes(&writer->chunk);
  const size_t record = start_record(to, BORE_MCAP_CHUNK);
  put_span(to, writer->chunk_span_ns);
  bore_put_whole(to, records.size, 8);
  bore_put_whole(to, bore_mcap_crc(records), 4);
  put_text(to, "zstd");
  const size_t start = start_counted(to, 8);
  const size_t bound = ZSTD_compressBound(records.size);
  void *room = bore_buffer_extend(to, bound);
  const size_t size = room ? ZSTD_compress(room, bound, records.at, records.size, ZSTD_LEVEL) : 0;
  to->exhausted |= ZSTD_isError(size);
  if (!to->exhausted) to->size = start + size;
  end_counted(to, start, 8);
  end_record(to, record);
  return size;
}

// Also lists where each lies, in the chunk's record in the summary.
static void put_message_indexes(bore_mcap_writer *writer) {
  bore_buffer *to = &writer->pending;
  bore_buffer *listed = &writer->chunk_index_records;
  const size_t offsets = start_counted(listed, 4);
  size_t count = 0;
  channel *all = channels_of(writer, &count);
  for (size_t i = 0; i < count; i++) {
    if (all[i].index.size == 0) continue;
    bore_put_whole(listed, i + 1, 2);
    bore_put_whole(listed, here(writer), 8);
    const size_t record = start_record(to, BORE_MCAP_MESSAGE_INDEX);
    bore_put_whole(to, i + 1, 2);
    bore_put_counted(to, bore_buffer_bytes(&all[i].index));
    end_record(to, record);
    all[i].index.size = 0;
  }
  end_counted(listed, offsets, 4);
}

static bore_status end_chunk(bore_mcap_writer *writer) {
  start_file(writer);
  if (writer->chunk_message_count == 0) return BORE_OK;
  const uint64_t start = here(writer);
  const size_t packed_size = put_chunk(writer);
  const uint64_t end = here(writer);

  bore_buffer *listed = &writer->chunk_index_records;
  const size_t record = start_record(listed, BORE_MCAP_CHUNK_INDEX);
  put_span(listed, writer->chunk_span_ns);
  bore_put_whole(listed, start, 8);
  bore_put_whole(listed, end - start, 8);
  put_message_indexes(writer);
  bore_put_whole(listed, here(writer) - end, 8);
  put_text(listed, "zstd");
  bore_put_whole(listed, packed_size, 8);
  bore_put_whole(listed, writer->chunk.size, 8);
  end_record(listed, record);

  writer->chunk.size = writer->chunk_message_count = 0;
  writer->chunk_count++;
  return write_pending(writer);
}

static void widen(int64_t span_ns[2], size_t *count, int64_t log_ns) {
  if (*count == 0 || log_ns < span_ns[0]) span_ns[0] = log_ns;
  if (*count == 0 || log_ns > span_ns[1]) span_ns[1] = log_ns;
  ++*count;
}

bore_status bore_mcap_write(bore_mcap_writer *writer, const char *topic, const char *type,
                            int64_t log_ns, bore_bytes message) {
  if (message.size > MOST_MESSAGE_BYTES) {
    return bore_fail(writer->output.reason, BORE_BAD_INPUT,
                     "%s: a message must be under 1 GiB; split that on %s", writer->output.path,
                     topic);
  }
  size_t id = 0;
  const bore_status status = find_channel(writer, topic, type, &id);
  if (status != BORE_OK) return status;
  channel *own = (channel *)writer->channels.data + id - 1;
  bore_buffer *to = &writer->chunk;
  bore_put_whole(&own->index, (uint64_t)log_ns, 8);
  bore_put_whole(&own->index, to->size, 8);

  const size_t record = start_record(to, BORE_MCAP_MESSAGE);
  bore_put_whole(to, id, 2);
  bore_put_whole(to, own->count++, 4);
  put_span(to, (int64_t[]){log_ns, log_ns});  // When it was logged, and when published.
  bore_buffer_append(to, message.at, message.size);
  end_record(to, record);
  widen(writer->span_ns, &writer->message_count, log_ns);
  widen(writer->chunk_span_ns, &writer->chunk_message_count, log_ns);
  if (to->exhausted || own->index.exhausted) return BORE_NO_MEMORY;
  return to->size < BORE_USUAL_BLOCK_BYTES ? BORE_OK : end_chunk(writer);
}

static void put_statistics(const bore_mcap_writer *writer, bore_buffer *to) {
  size_t count = 0;
  const channel *all = channels_of(writer, &count);
  const size_t record = start_record(to, BORE_MCAP_STATISTICS);
  bore_put_whole(to, writer->message_count, 8);
  bore_put_whole(to, count, 2);  // Schemas.
  bore_put_whole(to, count, 4);
  bore_put_whole(to, 0, 8);  // Neither attachments nor metadata.
  bore_put_whole(to, writer->chunk_count, 4);
  put_span(to, writer->span_ns);
  const size_t counts = start_counted(to, 4);
  for (size_t i = 0; i < count; i++) {
    bore_put_whole(to, i + 1, 2);
    bore_put_whole(to, all[i].count, 8);
  }
  end_counted(to, counts, 4);
  end_record(to, record);
}

// The groups of the summary, where each of them lies, and the footer.
static void put_summary(bore_mcap_writer *writer, const bore_buffer *groups, size_t count) {
  bore_buffer *to = &writer->pending;
  const size_t first_byte = to->size;
  const uint64_t summary_start = here(writer);
  for (size_t i = 0; i < count; i++) append_from(to, &groups[i], 0);
  const uint64_t offsets_start = here(writer);
  for (uint64_t i = 0, start = summary_start; i < count; start += groups[i++].size) {
    if (groups[i].size == 0) continue;
    const size_t record = start_record(to, BORE_MCAP_SUMMARY_OFFSET);
    bore_buffer_append(to, groups[i].data, 1);  // The opcode of its first record.
    bore_put_whole(to, start, 8);
    bore_put_whole(to, groups[i].size, 8);
    end_record(to, record);
  }
  bore_put_whole(to, BORE_MCAP_FOOTER, 1);
  bore_put_whole(to, BORE_MCAP_FOOTER_BYTES, 8);
  bore_put_whole(to, summary_start, 8);
  bore_put_whole(to, offsets_start, 8);
  bore_bytes summed = bore_buffer_bytes(to);
  bore_take_bytes(&summed, first_byte);
  bore_put_whole(to, bore_mcap_crc(summed), 4);
  bore_buffer_append(to, BORE_MCAP_MAGIC, BORE_MCAP_MAGIC_BYTES);
}

static bore_status end_file(bore_mcap_writer *writer) {
  const bore_status status = end_chunk(writer);
  if (status != BORE_OK) return status;
  const size_t record = start_record(&writer->pending, BORE_MCAP_DATA_END);
  bore_put_whole(&writer->pending, 0, 4);  // No checksum beside those of the chunks.
  end_record(&writer->pending, record);

  bore_buffer statistics = {0};
  put_statistics(writer, &statistics);
  const bore_buffer groups[] = {writer->schema_records, writer->channel_records, statistics,
                                writer->chunk_index_records};
  put_summary(writer, groups, BORE_COUNT_OF(groups));
  bore_buffer_free(&statistics);
  return write_pending(writer);
}

bore_status bore_mcap_finish(bore_mcap_writer *writer, bore_status status) {
  if (status == BORE_OK) status = end_file(writer);
  size_t count = 0;
  channel *all = channels_of(writer, &count);
  for (size_t i = 0; i < count; i++) bore_buffer_free(&all[i].index);
  bore_buffer_free(&writer->channels);
  bore_buffer_free(&writer->chunk);
  bore_buffer_free(&writer->schema_records);
  bore_buffer_free(&writer->channel_records);
  bore_buffer_free(&writer->chunk_index_records);
  bore_buffer_free(&writer->pending);
  bore_arena_free(&writer->arena);
  return bore_output_finish(&writer->output, status);
}
