// The stamp and the log time of each message of a topic.
#include "io/recording/bytes.h"
#include "io/recording/message/types.h"
#include "io/recording/topic/readers.h"
#include "io/recording/topic/source.h"

static bore_status read_pairs(bore_source *source, bore_buffer *pairs) {
  bore_status status = bore_source_expect_whole(source);
  if (status == BORE_OK) status = bore_source_find(source, BORE_MESSAGE_DECODED);
  for (bore_message message; bore_source_next(source, &message, &status);) {
    if (!(message.topic->layout->has & BORE_HAS_HEADER)) {
      return bore_refuse(&source->input, 0, "%s has no header with a stamp; choose another topic",
                         message.topic->type);
    }
    bore_header header;
    status = bore_decode_header(&message, &header, source->input.reason);
    if (status != BORE_OK) break;
    const bore_stamp_pair pair = {header.stamp_ns, message.log_ns, 0};
    if (!bore_buffer_append(pairs, &pair, sizeof pair)) return BORE_NO_MEMORY;
  }
  return status;
}

bore_status bore_read_topic_stamps(const char *path, bore_stamp_pair_list *list,
                                   bore_reason *reason) {
  *list = (bore_stamp_pair_list){0};
  bore_source source;
  bore_buffer pairs = {0};
  bore_status status = bore_source_open(&source, path, reason);
  if (status == BORE_OK) status = read_pairs(&source, &pairs);
  if (status == BORE_OK) {
    list->count = BORE_LENGTH(pairs, bore_stamp_pair);
    list->pairs = BORE_NEW(source.input.arena, bore_stamp_pair, list->count);
    list->corrected = BORE_NEW(source.input.arena, bore_corrected_stamp, list->count);
    if (!list->pairs || !list->corrected) status = BORE_NO_MEMORY;
  }
  if (status == BORE_OK) memcpy(list->pairs, bore_buffer_bytes(&pairs).at, pairs.size);
  bore_buffer_free(&pairs);
  return bore_source_finish(&source, status, &list->storage);
}
