#include "io/recording/topic/source.h"

#include <stdlib.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "io/recording/files.h"
#include "io/text/number.h"

// Ends the text at a mark, and returns what followed it, or NULL.
static char *cut_at(char *text, char mark) {
  char *found = strchr(text, mark);
  if (found) *found++ = '\0';
  return found;
}

bore_status bore_source_open(bore_source *source, const char *path, bore_reason *reason) {
  *source = (bore_source){0};
  if (bore_input_start(&source->input, path, reason) != BORE_OK) return BORE_NO_MEMORY;
  char *copy = bore_span_copy(bore_span_of(path), source->input.arena);
  if (!copy) return BORE_NO_MEMORY;
  char *end = copy + bore_recording_path_length(path);
  char *name = *end ? end + 1 : end;
  *end = '\0';
  source->name = name;
  source->pick = cut_at(name, '@');
  source->frames = cut_at(name, ':');
  const bore_status status = bore_recording_open(copy, &source->recording, reason);
  if (status == BORE_OK) {
    source->input.storage->warning = bore_recording_contents_of(source->recording)->warning;
  }
  return status;
}

bore_status bore_source_find(bore_source *source, unsigned kinds) {
  bore_reason *reason = source->input.reason;
  const bore_status status =
      bore_recording_find(source->recording, source->name, kinds, &source->topic, reason);
  const char *warning = source->input.storage->warning.text;
  if (status != BORE_OK && reason && warning[0]) bore_reason_append(reason, "; %s", warning);
  if (status != BORE_OK) return status;
  if (source->frames && source->topic->kind != BORE_MESSAGE_TRANSFORMS) {
    return bore_refuse(&source->input, 0, "only tf takes frames; leave out :%s", source->frames);
  }
  bore_recording_select(source->recording, &source->topic, 1);
  return BORE_OK;
}

bore_status bore_source_expect_whole(const bore_source *source) {
  if (!source->pick) return BORE_OK;
  return bore_refuse(&source->input, 0, "the whole topic is needed; leave out @%s", source->pick);
}

bool bore_source_next(bore_source *source, bore_message *message, bore_status *status) {
  if (*status == BORE_OK) {
    *status = bore_recording_next(source->recording, message, source->input.reason);
  }
  return *status == BORE_OK && message->topic;
}

static bool parse_pick(const char *pick, size_t *index, double *after_s) {
  if (bore_cell_count(bore_span_of(pick), index)) return true;
  bore_number number;
  const char *unit = bore_parse_number(pick, false, &number);
  if (!unit || strcmp(unit, "s") != 0) return false;
  *after_s = number.real;
  return number.real >= 0;
}

bore_status bore_source_pick(bore_source *source, bore_message *message) {
  size_t index = 0;
  double after_s = 0;
  if (source->pick && !parse_pick(source->pick, &index, &after_s)) {
    return bore_refuse(&source->input, 0, "pick a message by its index or time, as @12 or @3.5s");
  }
  const bore_recording_contents *contents = bore_recording_contents_of(source->recording);
  const size_t count = source->topic->count;
  bore_status status = BORE_OK;
  while (index < count && bore_source_next(source, message, &status)) {
    const double elapsed_s = bore_seconds_between(contents->first_log_ns, message->log_ns);
    if (message->index < index || (after_s > 0 && elapsed_s < after_s)) continue;
    if (!source->pick && count > 1) {
      bore_add_warning(&source->input.storage->warning,
                       "the first of %zu messages on %s is taken; pick another with @12 or @3.5s",
                       count, source->topic->name);
    }
    return BORE_OK;
  }
  if (status != BORE_OK) return status;
  return bore_refuse(&source->input, 0,
                     "%s has %zu messages in %.6g s; pick an earlier one, from @0",
                     source->topic->name, count,
                     bore_seconds_between(contents->first_log_ns, contents->last_log_ns));
}

bore_status bore_source_finish(bore_source *source, bore_status status, bore_storage **storage) {
  bore_recording_close(source->recording);
  return bore_input_finish(&source->input, status, storage);
}

size_t bore_picked_index(const char *path) {
  return strtoull(strrchr(path, '@') + 1, NULL, 10);
}

bool bore_is_whole_topic(const char *path) {
  return bore_is_recording(path) && !strchr(path + bore_recording_path_length(path), '@');
}

bore_status bore_recording_kind_of(const char *path, bore_message_kind *kind, bore_reason *reason) {
  bore_source source;
  bore_status status = bore_source_open(&source, path, reason);
  if (status == BORE_OK) status = bore_source_find(&source, BORE_MESSAGE_DECODED);
  *kind = status == BORE_OK ? source.topic->kind : BORE_MESSAGE_OTHER;
  return bore_source_finish(&source, status, NULL);
}
