#include "io/recording/container/scan.h"

typedef struct {
  bore_part *part;
  bore_batch batch;
  uint64_t counted;  // All before this byte is in the survey.
} scan;

static bore_status count_up_to(scan *state, uint64_t end) {
  bore_part *part = state->part;
  bore_block block = bore_empty_block(state->counted);
  block.size = end - state->counted;
  if (block.size == 0) return BORE_OK;
  state->batch.bytes.size = state->batch.entries.size = 0;
  const bore_status status = part->container->load(part, &block, &state->batch);
  if (status != BORE_OK) return status;

  const bore_entry *entries = state->batch.entries.data;
  for (size_t i = 0; i < BORE_LENGTH(state->batch.entries, bore_entry); i++) {
    bore_channel *channel = bore_channel_find(&part->channels, entries[i].channel_id);
    bore_block_count(&block, channel, entries[i].log_ns);
  }
  state->counted = end;
  return bore_block_add(part, block);
}

static bore_status walk(scan *state, bore_record_head (*head_at)(bore_part *, uint64_t)) {
  bore_part *part = state->part;
  uint64_t at = state->counted;
  while (at < part->input.size) {
    bore_record_head head = head_at(part, at);
    if (head.size > part->input.size - at) head.role = BORE_RECORD_BROKEN;
    const bool run_goes_on =
        head.role == BORE_RECORD_LOOSE && at - state->counted < BORE_USUAL_BLOCK_BYTES;
    bore_status status = run_goes_on ? BORE_OK : count_up_to(state, at);
    if (status != BORE_OK || head.role == BORE_RECORD_LAST) return status;
    if (head.role == BORE_RECORD_BROKEN) return bore_refuse_damaged(part, at, "a broken record");
    at += head.size;
    if (head.role == BORE_RECORD_SKIPPED) state->counted = at;
    if (head.role == BORE_RECORD_CHUNK) status = count_up_to(state, at);
    if (status != BORE_OK) return status;
  }
  return count_up_to(state, at);
}

bore_status bore_scan_records(bore_part *part, uint64_t start, bool was_closed,
                              bore_record_head (*head_at)(bore_part *part, uint64_t start)) {
  scan state = {.part = part, .counted = start};
  bore_part_forget(part);
  const bore_status status = walk(&state, head_at);
  bore_buffer_free(&state.batch.bytes);
  bore_buffer_free(&state.batch.entries);
  if (was_closed || (status != BORE_OK && status != BORE_BAD_INPUT)) return status;
  bore_warn_cut_off(part, state.counted);
  return BORE_OK;
}
