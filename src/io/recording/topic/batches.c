// A topic's images, several at a time, for threads to share.
#include "io/recording/bytes.h"
#include "io/recording/topic/readers.h"
#include "io/recording/topic/source.h"

enum { MOST_BATCH_BYTES = 48 << 20, MOST_BATCH_MESSAGES = 256 };

// Fills the batch with copies, and returns their count.
static size_t take_batch(bore_source *source, bore_message *batch, bore_status *status) {
  bore_arena *copies = &source->input.storage->file;
  bore_arena_rewind(copies, (bore_arena_mark){0});
  size_t count = 0;
  for (size_t bytes = 0; count < MOST_BATCH_MESSAGES && bytes < MOST_BATCH_BYTES; count++) {
    bore_message *message = &batch[count];
    if (!bore_source_next(source, message, status)) break;
    void *copy = bore_arena_take(copies, message->size, 1);
    if (!copy) *status = BORE_NO_MEMORY;
    if (copy) message->bytes = memcpy(copy, message->bytes, message->size);
    bytes += message->size;
  }
  return *status == BORE_OK ? count : 0;
}

bore_status bore_visit_images(const char *path, bore_batch_visitor *visit, void *user,
                              bore_reason *warning, bore_reason *reason) {
  bore_source source;
  bore_message batch[MOST_BATCH_MESSAGES];
  bore_status status = bore_source_open(&source, path, reason);
  if (status == BORE_OK) status = bore_source_find(&source, BORE_MESSAGE_IMAGE);
  if (status == BORE_OK && warning) *warning = source.input.storage->warning;
  for (size_t count = 1; status == BORE_OK && count > 0;) {
    count = take_batch(&source, batch, &status);
    if (count > 0) status = visit(user, batch, count);
  }
  return bore_source_finish(&source, status, NULL);
}
