// Reading MCAP: by its summary where that covers every message, and otherwise from end to end.
#include "io/recording/container/mcap.h"

#include "io/recording/container/compression.h"
#include "io/recording/container/scan.h"

enum {
  TAIL_BYTES = BORE_MCAP_HEAD_BYTES + BORE_MCAP_FOOTER_BYTES + BORE_MCAP_MAGIC_BYTES,
  LEAST_MESSAGE_BYTES = BORE_MCAP_HEAD_BYTES + 22,
};

typedef struct {
  uint64_t opcode;
  bore_bytes body;
} record;

static record take_record(bore_bytes *from) {
  const uint64_t opcode = bore_take_whole(from, 1);
  return (record){opcode, bore_take_bytes(from, bore_take_whole(from, 8))};
}

// Each of these leaves `body` overrun if its fields do not fit.

static bore_status read_schema(bore_part *part, bore_bytes *body) {
  const uint64_t id = bore_take_whole(body, 2);
  const bore_bytes names[3] = {[1] = bore_take_counted(body)};
  return id == 0 || body->overrun ? BORE_OK : bore_channel_add(part, &part->schemas, id, names);
}

static bore_status read_channel(bore_part *part, bore_bytes *body) {
  const uint64_t id = bore_take_whole(body, 2);
  const uint64_t schema_id = bore_take_whole(body, 2);
  const bore_channel *schema = bore_channel_find(&part->schemas, schema_id);
  const bore_bytes topic = bore_take_counted(body);
  const bore_bytes encoding = bore_take_counted(body);
  const bore_bytes names[3] = {topic, bore_bytes_of(schema ? schema->type : ""), encoding};
  body->overrun |= !schema && schema_id != 0;
  return body->overrun ? BORE_OK : bore_channel_add(part, &part->channels, id, names);
}

static bore_status read_message(const bore_part *part, bore_bytes *body, bore_batch *batch) {
  const uint64_t channel_id = bore_take_whole(body, 2);
  bore_take_bytes(body, 4);  // The sequence number.
  const int64_t log_ns = (int64_t)bore_take_whole(body, 8);
  bore_take_bytes(body, 8);  // When it was published.
  return body->overrun ? BORE_OK : bore_batch_add(batch, part, channel_id, log_ns, *body);
}

static bore_status open_chunk(bore_part *part, uint64_t start, bore_batch *batch,
                              bore_bytes *records) {
  bore_bytes body = take_record(records).body;
  bore_take_bytes(&body, 16);  // The first and the last log time.
  bore_chunk chunk = {.start = start, .size = bore_take_whole(&body, 8)};
  const uint64_t crc = bore_take_whole(&body, 4);
  chunk.compression = bore_take_counted(&body);
  chunk.packed = bore_take_bytes(&body, bore_take_whole(&body, 8));
  if (body.overrun) return bore_refuse_damaged(part, start, "a chunk is shorter than it claims");
  const bore_status status = bore_expand_chunk(part, &chunk, batch, records);
  if (status != BORE_OK || crc == 0 || crc == bore_mcap_crc(*records)) return status;
  return bore_refuse_damaged(part, start, "a chunk fails its checksum");
}

static bore_status load(bore_part *part, const bore_block *block, bore_batch *batch) {
  bore_status status = bore_part_read(part, block->start, block->size, &batch->bytes);
  bore_bytes records = bore_buffer_bytes(&batch->bytes);
  if (status == BORE_OK && records.size > 0 && records.at[0] == BORE_MCAP_CHUNK) {
    status = open_chunk(part, block->start, batch, &records);
  }
  while (status == BORE_OK && records.size > 0) {
    record next = take_record(&records);
    if (next.opcode == BORE_MCAP_MESSAGE) status = read_message(part, &next.body, batch);
    if (next.opcode == BORE_MCAP_SCHEMA) status = read_schema(part, &next.body);
    if (next.opcode == BORE_MCAP_CHANNEL) status = read_channel(part, &next.body);
    if (next.body.overrun || next.opcode == 0) {
      return bore_refuse_damaged(part, block->start, "a broken record follows");
    }
  }
  return status;
}

static bore_record_head head_at(bore_part *part, uint64_t start) {
  bore_bytes head = bore_part_peek(part, start, BORE_MCAP_HEAD_BYTES);
  const uint64_t opcode = bore_take_whole(&head, 1);
  const uint64_t length = bore_take_whole(&head, 8);
  if (head.overrun || opcode == 0 || length > part->input.size) return (bore_record_head){0};
  const uint64_t size = BORE_MCAP_HEAD_BYTES + length;
  switch (opcode) {
    case BORE_MCAP_CHUNK:
      return (bore_record_head){BORE_RECORD_CHUNK, size};
    case BORE_MCAP_SCHEMA:
    case BORE_MCAP_CHANNEL:
    case BORE_MCAP_MESSAGE:
      return (bore_record_head){BORE_RECORD_LOOSE, size};
    case BORE_MCAP_DATA_END:
    case BORE_MCAP_FOOTER:
      return (bore_record_head){BORE_RECORD_LAST, size};
    default:
      return (bore_record_head){BORE_RECORD_SKIPPED, size};
  }
}

// Whether only whole records that hold no message lie between two bytes.
static bool holds_no_messages(bore_part *part, uint64_t start, uint64_t end) {
  while (start < end) {
    const bore_record_head head = head_at(part, start);
    if (head.role == BORE_RECORD_BROKEN || head.role == BORE_RECORD_CHUNK) return false;
    if (bore_part_peek(part, start, 1).at[0] == BORE_MCAP_MESSAGE) return false;
    start += head.size;
  }
  return start == end;
}

typedef struct {
  uint64_t covered;  // Each message before this byte is in a chunk that has been listed.
  uint64_t room;     // For messages in those chunks.
  bore_bytes statistics;
} summary;

// In what follows, BORE_BAD_INPUT means only that the summary will not do.

static bore_status read_chunk_index(bore_part *part, bore_bytes *body, summary *found) {
  bore_block block = {.first_ns = (int64_t)bore_take_whole(body, 8)};
  block.last_ns = (int64_t)bore_take_whole(body, 8);
  block.start = bore_take_whole(body, 8);
  block.size = bore_take_whole(body, 8);
  bore_bytes offsets = bore_take_counted(body);
  if (offsets.size == 0) block.channel_bits = UINT64_MAX;
  while (offsets.size > 0) {
    block.channel_bits |= bore_channel_bit(bore_take_whole(&offsets, 2));
    bore_take_bytes(&offsets, 8);
  }
  const uint64_t index_size = bore_take_whole(body, 8);
  bore_take_counted(body);   // The compression.
  bore_take_bytes(body, 8);  // The compressed size.
  found->room += (uint32_t)bore_take_whole(body, 8) / LEAST_MESSAGE_BYTES;

  const size_t most = part->input.size;
  const bool fits = block.start < most && block.size < most && index_size < most;
  if (!fits || !holds_no_messages(part, found->covered, block.start)) return BORE_BAD_INPUT;
  found->covered = block.start + block.size + index_size;
  return bore_block_add(part, block);
}

static bore_status read_statistics(bore_part *part, const summary *found) {
  bore_bytes body = found->statistics;
  uint64_t left = bore_take_whole(&body, 8);
  bore_take_bytes(&body, 34);  // The counts of other records, and the first and last log time.
  bore_bytes counts = bore_take_counted(&body);
  if (body.overrun || left > found->room) return BORE_BAD_INPUT;
  while (counts.size > 0) {
    bore_channel *channel = bore_channel_find(&part->channels, bore_take_whole(&counts, 2));
    const uint64_t count = bore_take_whole(&counts, 8);
    if (!channel || count > left) return BORE_BAD_INPUT;
    channel->count += count;
    left -= count;
  }
  return left == 0 ? BORE_OK : BORE_BAD_INPUT;
}

// Channels may stand before their schemas here, so the schemas are read in a pass of their own.
static bore_status read_summary(bore_part *part, bore_bytes all, uint64_t start) {
  summary found = {.covered = BORE_MCAP_MAGIC_BYTES, .statistics = bore_bytes_of("")};
  bore_status status = BORE_OK;
  for (bore_bytes records = all; status == BORE_OK && records.size > 0;) {
    record next = take_record(&records);
    if (next.opcode == BORE_MCAP_SCHEMA) status = read_schema(part, &next.body);
  }
  for (bore_bytes records = all; status == BORE_OK && records.size > 0;) {
    record next = take_record(&records);
    if (next.opcode == BORE_MCAP_CHANNEL) status = read_channel(part, &next.body);
    if (next.opcode == BORE_MCAP_CHUNK_INDEX) status = read_chunk_index(part, &next.body, &found);
    if (next.opcode == BORE_MCAP_STATISTICS) found.statistics = next.body;
    if (next.body.overrun) return BORE_BAD_INPUT;
  }
  if (status != BORE_OK) return status;
  if (!holds_no_messages(part, found.covered, start)) return BORE_BAD_INPUT;
  return read_statistics(part, &found);
}

static bore_status survey_by_summary(bore_part *part, uint64_t start, uint64_t crc) {
  const uint64_t footer_start = part->input.size - TAIL_BYTES;
  if (start == 0 || start > footer_start) return BORE_BAD_INPUT;
  const uint64_t crc_start = part->input.size - BORE_MCAP_MAGIC_BYTES - 4;
  bore_buffer loaded = {0};
  bore_status status = bore_part_read(part, start, crc_start - start, &loaded);
  bore_bytes bytes = bore_buffer_bytes(&loaded);
  if (status == BORE_OK && crc != 0 && crc != bore_mcap_crc(bytes)) status = BORE_BAD_INPUT;
  if (status == BORE_OK) {
    status = read_summary(part, bore_take_bytes(&bytes, footer_start - start), start);
  }
  bore_buffer_free(&loaded);
  return status;
}

static bore_status survey(bore_part *part) {
  if (!bore_bytes_are(bore_part_peek(part, 0, BORE_MCAP_MAGIC_BYTES), BORE_MCAP_MAGIC)) {
    return bore_refuse(&part->input, 0, "it does not start as version 0 of MCAP; copy it again");
  }
  const uint64_t tail_start = part->input.size < TAIL_BYTES ? 0 : part->input.size - TAIL_BYTES;
  bore_bytes tail = bore_part_peek(part, tail_start, TAIL_BYTES);
  record footer = take_record(&tail);
  const bool was_closed = footer.opcode == BORE_MCAP_FOOTER &&
                          footer.body.size == BORE_MCAP_FOOTER_BYTES &&
                          bore_bytes_are(tail, BORE_MCAP_MAGIC);
  if (was_closed) {
    const uint64_t start = bore_take_whole(&footer.body, 8);
    bore_take_bytes(&footer.body, 8);  // Where the summary's own index lies.
    const bore_status status = survey_by_summary(part, start, bore_take_whole(&footer.body, 4));
    if (status != BORE_BAD_INPUT) return status;
  }
  return bore_scan_records(part, BORE_MCAP_MAGIC_BYTES, was_closed, head_at);
}

const bore_container bore_mcap = {"mcap", "\x89MCAP", .survey = survey, .load = load};
