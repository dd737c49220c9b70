#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/recording/bytes.h"
#include "io/text/span.h"

// Up to this much is read from a pipe or a device, which has no size to go by.
enum { STREAM_LIMIT_BYTES = 1 << 30 };

static struct {
  bool (*should_stop)(void *user);
  void *user;
} watcher;

void bore_watch_files(bool (*should_stop)(void *user), void *user) {
  watcher.should_stop = should_stop;
  watcher.user = user;
}

bore_status bore_ask_watcher(void) {
  return watcher.should_stop && watcher.should_stop(watcher.user) ? BORE_CANCELLED : BORE_OK;
}

void bore_storage_destroy(bore_storage *storage) {
  if (!storage) return;
  bore_arena_free(&storage->arena);
  bore_arena_free(&storage->file);
  free(storage);
}

const char *bore_storage_warning(const bore_storage *storage) {
  return storage ? storage->warning.text : "";
}

void bore_add_warning(bore_reason *warning, const char *format, ...) {
  bore_reason entry;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(entry.text, sizeof entry.text, format, arguments);
  va_end(arguments);
  bore_reason_append(warning, "%s%s", warning->text[0] ? "; " : "", entry.text);
}

bore_status bore_system_failure(bore_reason *reason, const char *verb, const char *path) {
  const int error = errno;
  if (error == ENOMEM) return bore_explain_shortfall(reason, BORE_NO_MEMORY, "using", path);
  bore_fail(reason, BORE_FILE_ERROR, "cannot %s %s: %s", verb, path, strerror(error));
  if (error == ENOENT) bore_reason_append(reason, "; check the path");
  if (error == ENOSPC || error == EDQUOT) bore_reason_append(reason, "; make room on the disk");
  errno = error;
  return BORE_FILE_ERROR;
}

bore_status bore_explain_shortfall(bore_reason *reason, bore_status status, const char *doing,
                                   const char *path) {
  if (status == BORE_CANCELLED) return bore_fail(reason, status, "cancelled");
  if (status != BORE_NO_MEMORY) return status;
  return bore_fail(reason, status, "out of memory while %s %s; free some, or split the data", doing,
                   path);
}

// Appends up to `size` bytes. A pipe may stay silent for ever, so it is not waited for unwatched.
static bore_status read_piece(bore_input *input, int descriptor, size_t size, bool *has_ended) {
  enum { PATIENCE_MS = 100, MOST_BYTES = 16 << 20 };
  if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, PATIENCE_MS) > 0) {
    const ssize_t got =
        read(descriptor, input->bytes + input->size, bore_min_size(size, MOST_BYTES));
    if (got < 0 && errno != EINTR) return bore_system_failure(input->reason, "read", input->path);
    if (got > 0) input->size += (size_t)got;
    *has_ended = got == 0;
  }
  return bore_ask_watcher();
}

static bore_status read_sized(bore_input *input, int descriptor, size_t size) {
  input->bytes = BORE_NEW(&input->storage->file, char, size + 1);
  bore_status status = input->bytes ? BORE_OK : BORE_NO_MEMORY;
  for (bool has_ended = false; status == BORE_OK && !has_ended && input->size < size;) {
    status = read_piece(input, descriptor, size - input->size, &has_ended);
  }
  return status;
}

static bore_status read_stream(bore_input *input, int descriptor) {
  enum { PIECE_BYTES = 1 << 16 };
  bore_buffer buffer = {0};
  bore_status status = BORE_OK;
  for (bool has_ended = false; status == BORE_OK && !has_ended; buffer.size = input->size) {
    const bool has_room = bore_buffer_extend(&buffer, PIECE_BYTES + 1);
    input->bytes = buffer.data;
    status = has_room ? read_piece(input, descriptor, PIECE_BYTES, &has_ended) : BORE_NO_MEMORY;
    if (input->size <= STREAM_LIMIT_BYTES) continue;
    status = bore_refuse(input, 0, "a pipe may hold up to 1 GiB; save the data to a file");
  }
  return bore_arena_tie_in(&input->storage->file, free, buffer.data) ? status : BORE_NO_MEMORY;
}

static bore_status read_up_to(bore_input *input, int descriptor, size_t limit) {
  struct stat about;
  if (fstat(descriptor, &about) != 0)
    return bore_system_failure(input->reason, "read", input->path);
  const size_t size = bore_min_size((size_t)about.st_size, limit);
  const bore_status status =
      S_ISREG(about.st_mode) ? read_sized(input, descriptor, size) : read_stream(input, descriptor);
  if (status != BORE_OK) return status;
  input->bytes[input->size] = '\0';
  if (input->size == 0) return bore_refuse(input, 0, "the file is empty; copy or export it again");
  return BORE_OK;
}

bore_status bore_input_start(bore_input *input, const char *path, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  *input = (bore_input){.path = path, .storage = calloc(1, sizeof(bore_storage)), .reason = reason};
  if (!input->storage) return BORE_NO_MEMORY;
  input->arena = &input->storage->arena;
  return BORE_OK;
}

static bore_status load(bore_input *input, const char *path, size_t limit, bore_reason *reason) {
  if (bore_input_start(input, path, reason) != BORE_OK) return BORE_NO_MEMORY;
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return bore_system_failure(reason, "read", path);
  const bore_status status = read_up_to(input, descriptor, limit);
  close(descriptor);
  return status;
}

bore_status bore_input_load(bore_input *input, const char *path, bore_reason *reason) {
  return load(input, path, SIZE_MAX, reason);
}

bore_status bore_input_peek(bore_input *input, const char *path) {
  *input = (bore_input){0};
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return BORE_FILE_ERROR;
  return load(input, path, BORE_PEEK_BYTES, NULL);
}

bore_status bore_input_finish(bore_input *input, bore_status status, bore_storage **storage) {
  bore_explain_shortfall(input->reason, status, "reading", input->path);
  if (status == BORE_OK && storage) {
    *storage = input->storage;
  } else {
    bore_storage_destroy(input->storage);
  }
  return status;
}

bore_status bore_refuse(const bore_input *input, size_t line, const char *format, ...) {
  bore_reason cause;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause.text, sizeof cause.text, format, arguments);
  va_end(arguments);
  if (line == 0) return bore_fail(input->reason, BORE_BAD_INPUT, "%s: %s", input->path, cause.text);
  return bore_fail(input->reason, BORE_BAD_INPUT, "%s, line %zu: %s", input->path, line,
                   cause.text);
}

bore_status bore_expect_records(const bore_input *input, size_t start, uint64_t count,
                                size_t record_size, const char *what) {
  const size_t room = start < input->size ? (input->size - start) / record_size : 0;
  if (count <= room && start <= input->size) return BORE_OK;
  return bore_refuse(input, 0,
                     "the header promises %llu %s, but the file ends at byte %zu, with room for "
                     "%zu; it is cut short or its header is wrong, so copy or export it again",
                     (unsigned long long)count, what, input->size, room);
}

bool bore_path_ends_with(const char *path, const char *ending) {
  const size_t length = strlen(path);
  const size_t tail = strlen(ending);
  return length >= tail && bore_span_is(bore_span_of(path + length - tail), ending);
}
