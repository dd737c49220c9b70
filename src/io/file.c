#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/text/span.h"

// Up to this much is read from a pipe or a device, which has no size to go by.
enum { STREAM_LIMIT_BYTES = 1 << 30 };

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
  bore_fail(reason, BORE_FILE_ERROR, "cannot %s %s: %s", verb, path, strerror(error));
  if (error == ENOENT) bore_reason_append(reason, "; check the path");
  errno = error;
  return BORE_FILE_ERROR;
}

static bore_status read_up_to(bore_input *input, int descriptor, size_t limit) {
  struct stat about;
  if (fstat(descriptor, &about) != 0)
    return bore_system_failure(input->reason, "read", input->path);
  const bool sized = S_ISREG(about.st_mode);
  const size_t capacity = sized ? bore_min_size((size_t)about.st_size, limit) : STREAM_LIMIT_BYTES;
  input->bytes = BORE_NEW(&input->storage->file, char, capacity + 1);
  if (!input->bytes) return BORE_NO_MEMORY;

  while (input->size < capacity) {
    const ssize_t got = read(descriptor, input->bytes + input->size, capacity - input->size);
    if (got == 0) break;
    if (got > 0) input->size += (size_t)got;
    if (got < 0 && errno != EINTR) return bore_system_failure(input->reason, "read", input->path);
  }
  input->bytes[input->size] = '\0';
  if (!sized && input->size == capacity) {
    return bore_refuse(input, 0, "a pipe may hold up to 1 GiB; save the data to a file");
  }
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
  enum { PEEK_BYTES = 1 << 14 };
  *input = (bore_input){0};
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return BORE_FILE_ERROR;
  const bore_status status = load(input, path, PEEK_BYTES, NULL);
  if (status != BORE_OK || input->size < PEEK_BYTES) return status;
  while (input->size > 0 && !strchr("\r\n", input->bytes[input->size - 1])) input->size--;
  input->bytes[input->size] = '\0';
  return BORE_OK;
}

bore_status bore_input_finish(bore_input *input, bore_status status, bore_storage **storage) {
  if (status == BORE_NO_MEMORY) {
    bore_fail(input->reason, status, "%s does not fit in memory; split it", input->path);
  }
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

// Creates a file of a new name beside the final one, so that renaming it is one atomic step.
static FILE *open_draft(bore_output *output) {
  const char *slash = strrchr(output->final_path, '/');
  const int folder_length = slash ? (int)(slash + 1 - output->final_path) : 0;
  const size_t size = (size_t)folder_length + 64;
  output->draft_path = malloc(size);
  if (!output->draft_path) return NULL;
  for (unsigned attempt = 0;; attempt++) {
    snprintf(output->draft_path, size, "%.*s.boresight-%ld-%u.part", folder_length,
             output->final_path, (long)getpid(), attempt);
    FILE *stream = fopen(output->draft_path, "wbxe");
    if (stream || errno != EEXIST) return stream;
  }
}

static FILE *open_stream(bore_output *output) {
  struct stat old;
  const bool exists = stat(output->path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return fopen(output->path, "wbe");
  if (exists && access(output->path, W_OK) != 0) return NULL;

  // A link keeps pointing at its file, and the file keeps its permissions.
  output->final_path = exists ? realpath(output->path, NULL) : strdup(output->path);
  FILE *stream = output->final_path ? open_draft(output) : NULL;
  if (stream && exists) (void)fchmod(fileno(stream), old.st_mode & 0777);
  return stream;
}

bore_status bore_output_open(bore_output *output, const char *path, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  *output = (bore_output){.path = path, .reason = reason};
  output->stream = open_stream(output);
  if (output->stream) return BORE_OK;
  const bore_status status = bore_system_failure(reason, "write", path);
  free(output->final_path);
  free(output->draft_path);
  return status;
}

bore_status bore_output_finish(bore_output *output, bore_status status) {
  const char *draft = output->draft_path;
  bool whole = status == BORE_OK && fflush(output->stream) == 0 && !ferror(output->stream);
  whole = whole && (!draft || fsync(fileno(output->stream)) == 0);
  whole = fclose(output->stream) == 0 && whole;
  whole = whole && (!draft || rename(draft, output->final_path) == 0);
  if (!whole && status == BORE_OK)
    status = bore_system_failure(output->reason, "write", output->path);
  if (!whole && draft) unlink(draft);
  free(output->final_path);
  free(output->draft_path);
  return status;
}

bore_status bore_write_file(const char *path, const void *bytes, size_t size, bore_reason *reason) {
  bore_output output;
  const bore_status status = bore_output_open(&output, path, reason);
  if (status != BORE_OK) return status;
  fwrite(bytes, 1, size, output.stream);
  return bore_output_finish(&output, BORE_OK);
}

bool bore_path_ends_with(const char *path, const char *ending) {
  const size_t length = strlen(path);
  const size_t tail = strlen(ending);
  return length >= tail && bore_span_is(bore_span_of(path + length - tail), ending);
}
