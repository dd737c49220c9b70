// Reading a file into memory, and writing one whole or not at all.
#ifndef BORE_IO_FILE_H
#define BORE_IO_FILE_H

#include <boresight/io.h>
#include <stdio.h>

#include "base/arena.h"
#include "io/draft.h"

struct bore_storage {
  bore_arena arena;
  bore_arena file;  // The file's bytes, apart so that they can go once text is parsed.
  const struct bore_las_source *las;        // What a LAS file hands on to the next one, or NULL.
  const struct bore_las_source *las_frame;  // Another file, whose coordinate system now holds.
  bore_reason warning;
};

typedef struct {
  const char *path;
  char *bytes;  // A zero byte follows them.
  size_t size;
  bore_storage *storage;
  bore_arena *arena;  // The storage's.
  bore_reason *reason;
} bore_input;

// Loads a file, and refuses an empty one. Whatever the status, end with bore_input_finish().
bore_status bore_input_load(bore_input *input, const char *path, bore_reason *reason);

// Starts an input that has storage but no bytes yet. End it likewise.
bore_status bore_input_start(bore_input *input, const char *path, bore_reason *reason);

enum { BORE_PEEK_BYTES = 1 << 16 };

// Loads only the first bytes of a regular file, to see what it holds. It gives no reasons.
bore_status bore_input_peek(bore_input *input, const char *path);

// Passes the status on. Hands the memory to `storage` on success, and frees it otherwise or if
// `storage` is NULL.
bore_status bore_input_finish(bore_input *input, bore_status status, bore_storage **storage);

// BORE_BAD_INPUT, with a reason that starts with the path and, unless it is 0, the line.
__attribute__((format(printf, 3, 4))) bore_status bore_refuse(const bore_input *input, size_t line,
                                                              const char *format, ...);

// BORE_FILE_ERROR, with `errno` in words. The verb is such as "read".
bore_status bore_system_failure(bore_reason *reason, const char *verb, const char *path);

// Passes a status on, and gives a reason to BORE_NO_MEMORY and BORE_CANCELLED, which steps return
// without one. `doing` is such as "reading".
bore_status bore_explain_shortfall(bore_reason *reason, bore_status status, const char *doing,
                                   const char *path);

// BORE_CANCELLED if the watcher of bore_watch_files() wants that. Long loops ask now and then.
bore_status bore_ask_watcher(void);

// Adds to a warning, with a semicolon between the entries.
__attribute__((format(printf, 2, 3))) void bore_add_warning(bore_reason *warning,
                                                            const char *format, ...);

// Refuses unless `count` records of `record_size` bytes follow byte `start`.
bore_status bore_expect_records(const bore_input *input, size_t start, uint64_t count,
                                size_t record_size, const char *what);

// A file in the making. It takes its place once it is complete.
typedef struct {
  const char *path;
  FILE *stream;
  bore_reason *reason;
  char final_path[PATH_MAX];  // Where the path leads, so that a link keeps pointing at its file.
  bool is_drafted;            // False for a device or a pipe, which is written directly.
  bool replaces;
  bore_draft draft;
} bore_output;

bore_status bore_output_open(bore_output *output, const char *path, bore_reason *reason);

// Puts the file in place if `status` is BORE_OK and every write succeeded, and else removes it.
bore_status bore_output_finish(bore_output *output, bore_status status);

// Whether a path is such as /dev/stdout.
bool bore_is_standard_output(const char *path);

// In any letter case. `ending` is in lower case.
bool bore_path_ends_with(const char *path, const char *ending);

#endif
