// Reading ROS 1 bags of version 2.0. A record is a counted header of name=value fields, and counted
// data. The index at the end is used where it is whole.
#include "io/recording/container/compression.h"
#include "io/recording/container/scan.h"

static const char VERSION_LINE[] = "#ROSBAG V2.0\n";

enum { MESSAGE = 2, BAG_HEADER = 3, CHUNK = 5, CHUNK_INFO = 6, CONNECTION = 7 };
enum { FIRST_RECORD = sizeof VERSION_LINE - 1, MOST_HEADER_BYTES = 1 << 16 };

// The value of a field, which is overrun if there is none.
static bore_bytes field_of(bore_bytes fields, const char *name_and_sign) {
  while (fields.size > 0) {
    bore_bytes field = bore_take_counted(&fields);
    if (!bore_bytes_start_with(field, name_and_sign)) continue;
    bore_take_bytes(&field, strlen(name_and_sign));
    return field;
  }
  return (bore_bytes){.at = "", .overrun = true};
}

typedef struct {
  bore_bytes header, data;
  uint64_t op;
  bool is_broken;  // Also once a field that was asked for is missing.
} record;

static uint64_t whole_field(record *from, const char *name_and_sign, size_t size) {
  bore_bytes field = field_of(from->header, name_and_sign);
  from->is_broken |= field.size != size;
  return bore_take_whole(&field, size);
}

static int64_t time_field(record *from, const char *name_and_sign) {
  const uint64_t both = whole_field(from, name_and_sign, 8);
  return (int64_t)(uint32_t)both * 1000000000 + (int64_t)(both >> 32);
}

static record take_record(bore_bytes *from) {
  record taken = {.header = bore_take_counted(from)};
  taken.data = bore_take_counted(from);
  taken.is_broken = from->overrun;
  taken.op = whole_field(&taken, "op=", 1);
  return taken;
}

// The header's topic is the one that the messages are stored under. The data's may be another.
static bore_status read_connection(bore_part *part, record *from) {
  const uint64_t id = whole_field(from, "conn=", 4);
  const bore_bytes names[3] = {field_of(from->header, "topic="), field_of(from->data, "type="),
                               bore_bytes_of("ros1")};
  from->is_broken |= names[0].overrun || names[1].overrun;
  return from->is_broken ? BORE_OK : bore_channel_add(part, &part->channels, id, names);
}

static bore_status read_message(const bore_part *part, record *from, bore_batch *batch) {
  const uint64_t id = whole_field(from, "conn=", 4);
  const int64_t log_ns = time_field(from, "time=");
  return from->is_broken ? BORE_OK : bore_batch_add(batch, part, id, log_ns, from->data);
}

static bore_status load(bore_part *part, const bore_block *block, bore_batch *batch) {
  bore_status status = bore_part_read(part, block->start, block->size, &batch->bytes);
  if (status != BORE_OK) return status;
  bore_bytes records = bore_buffer_bytes(&batch->bytes);
  bore_bytes ahead = records;
  record first = take_record(&ahead);
  if (first.op == CHUNK) {
    const bore_chunk chunk = {block->start, field_of(first.header, "compression="), first.data,
                              whole_field(&first, "size=", 4)};
    if (first.is_broken) return bore_refuse_damaged(part, block->start, "a broken chunk");
    status = bore_expand_chunk(part, &chunk, batch, &records);
  }
  while (status == BORE_OK && records.size > 0) {
    record next = take_record(&records);
    if (next.op == MESSAGE) status = read_message(part, &next, batch);
    if (next.op == CONNECTION) status = read_connection(part, &next);
    if (next.is_broken) return bore_refuse_damaged(part, block->start, "a broken record follows");
  }
  return status;
}

// A record without its data. `size` gets the size of the whole.
static record peek_record(bore_part *part, uint64_t start, uint64_t *size) {
  bore_bytes bytes = bore_part_peek(part, start, 4);
  const uint64_t header_size = bore_take_whole(&bytes, 4);
  bytes = bore_part_peek(part, start, header_size > MOST_HEADER_BYTES ? 0 : 8 + header_size);
  record found = {.header = bore_take_counted(&bytes)};
  *size = 8 + header_size + bore_take_whole(&bytes, 4);
  found.is_broken = bytes.overrun;
  found.op = whole_field(&found, "op=", 1);
  return found;
}

// The chunk that was open when a recorder died claims to be empty. If it is not compressed, its
// messages then count as loose ones, and are kept.
static bore_record_head head_at(bore_part *part, uint64_t start) {
  bore_record_head head = {BORE_RECORD_SKIPPED, 0};
  const record found = peek_record(part, start, &head.size);
  if (found.op == CHUNK) head.role = BORE_RECORD_CHUNK;
  if (found.op == MESSAGE || found.op == CONNECTION) head.role = BORE_RECORD_LOOSE;
  if (found.is_broken) head.role = BORE_RECORD_BROKEN;
  return head;
}

// In what follows, BORE_BAD_INPUT means only that the index will not do.

// The index gives no chunk's size, so a block reaches to the next one, or to the index.
static bore_status read_chunk_info(bore_part *part, record *from, uint64_t index_start) {
  bore_block block = {.start = whole_field(from, "chunk_pos=", 8)};
  block.first_ns = time_field(from, "start_time=");
  block.last_ns = time_field(from, "end_time=");
  if (whole_field(from, "ver=", 4) != 1 || block.start >= index_start) return BORE_BAD_INPUT;
  block.size = index_start - block.start;
  if (part->blocks.size > 0) {
    bore_block *last = (bore_block *)part->blocks.data + BORE_LENGTH(part->blocks, bore_block) - 1;
    if (last->start >= block.start) return BORE_BAD_INPUT;
    last->size = block.start - last->start;
  }
  while (from->data.size > 0) {
    bore_channel *channel = bore_channel_find(&part->channels, bore_take_whole(&from->data, 4));
    const uint64_t count = bore_take_whole(&from->data, 4);
    if (!channel || from->data.overrun || count > BORE_MOST_BLOCK_BYTES) return BORE_BAD_INPUT;
    channel->count += count;
    block.channel_bits |= bore_channel_bit(channel->id);
  }
  return bore_block_add(part, block);
}

static bore_status survey_by_index(bore_part *part, uint64_t start, uint64_t chunks_left) {
  if (start == 0 || start > part->input.size) return BORE_BAD_INPUT;
  bore_buffer loaded = {0};
  bore_status status = bore_part_read(part, start, part->input.size - start, &loaded);
  for (bore_bytes records = bore_buffer_bytes(&loaded); status == BORE_OK && records.size > 0;) {
    record next = take_record(&records);
    if (next.op == CONNECTION) status = read_connection(part, &next);
    if (next.op == CHUNK_INFO) status = read_chunk_info(part, &next, start);
    if (next.op == CHUNK_INFO) chunks_left--;
    if (next.is_broken) status = BORE_BAD_INPUT;
  }
  bore_buffer_free(&loaded);
  return status == BORE_OK && chunks_left != 0 ? BORE_BAD_INPUT : status;
}

static bore_status survey(bore_part *part) {
  if (!bore_bytes_are(bore_part_peek(part, 0, FIRST_RECORD), VERSION_LINE)) {
    return bore_refuse(&part->input, 1, "it is no bag of version 2.0; update it with rosbag fix");
  }
  uint64_t size = 0;
  record header = peek_record(part, FIRST_RECORD, &size);
  const uint64_t index_start = whole_field(&header, "index_pos=", 8);
  const uint64_t chunk_count = whole_field(&header, "chunk_count=", 4);
  if (header.is_broken || header.op != BAG_HEADER) {
    return bore_refuse_damaged(part, FIRST_RECORD, "the bag's header is missing");
  }
  if (field_of(header.header, "encryptor=").size > 0 &&
      !bore_bytes_are(field_of(header.header, "encryptor="), "rosbag/NoEncryptor")) {
    return bore_refuse(&part->input, 0, "the bag is encrypted; run rosbag decrypt on it");
  }
  const bore_status status = survey_by_index(part, index_start, chunk_count);
  return status == BORE_BAD_INPUT ? bore_scan_records(part, FIRST_RECORD, false, head_at) : status;
}

const bore_container bore_ros1 = {"ros1", "#ROSBAG", .survey = survey, .load = load};
