#include "batch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/status.h"
#include "describe/summary.h"
#include "io/folder.h"
#include "io/image/listing.h"
#include "io/recording/files.h"
#include "io/recording/topic/source.h"
#include "io/text/span.h"

static bore_span last_name(const char *path) {
  bore_span name = bore_span_of(path);
  while (name.end > path + 1 && name.end[-1] == '/') name.end--;
  for (name.start = name.end; name.start > path && name.start[-1] != '/';) name.start--;
  return name;
}

// The folder, followed by the last name of `path`. Empty if memory ran out.
static const char *within(const char *folder, const char *path, bore_arena *arena) {
  const bore_span name = last_name(path);
  const size_t size = strlen(folder) + bore_span_length(name) + 2;
  char *joined = BORE_NEW(arena, char, size);
  if (!joined) return "";
  const bool has_slash = folder[0] && folder[strlen(folder) - 1] == '/';
  snprintf(joined, size, "%s%s%.*s", folder, has_slash ? "" : "/", (int)bore_span_length(name),
           name.start);
  return joined;
}

static bool holds_several(const char *path) {
  return bore_is_folder(path) || bore_is_whole_topic(path);
}

// A topic's images are put in the order of its messages, and are named by their stamps.
static void add_listed(const bore_listing *listing, size_t operand, bore_arena *arena,
                       cli_batch *batch) {
  for (size_t i = 0; i < listing->count; i++) {
    const bore_listed_image *image = &listing->images[i];
    cli_batch_file file = {image->path, image->path, .operand = operand};
    size_t place = i;
    if (listing->is_topic[0]) {
      place = bore_picked_index(image->path);
      file.name = bore_span_copy(bore_span_of(bore_phrase_from("%s.png", image->name).text), arena);
    }
    batch->files[batch->count + place] = file;
  }
  batch->count += listing->count;
}

static bore_status list_inputs(cli_call *call, bore_arena *arena, cli_batch *batch) {
  bore_listing *listings = BORE_NEW_ZEROS(arena, bore_listing, call->operand_count);
  if (!listings) return BORE_NO_MEMORY;
  size_t count = 0;
  for (size_t k = 0; k < call->operand_count; k++) {
    const char *path = call->operands[k];
    const bore_status status =
        holds_several(path) ? bore_list_images(&path, 1, NULL, arena, &listings[k], &call->reason)
                            : BORE_OK;
    if (status != BORE_OK) return status;
    cli_warn(call, listings[k].warning.text);
    count += listings[k].count ? listings[k].count : 1;
  }
  *batch = (cli_batch){.files = BORE_NEW(arena, cli_batch_file, count)};
  if (!batch->files) return BORE_NO_MEMORY;
  for (size_t k = 0; k < call->operand_count; k++) {
    const char *path = call->operands[k];
    if (!listings[k].count)
      batch->files[batch->count++] = (cli_batch_file){path, path, .operand = k};
    add_listed(&listings[k], k, arena, batch);
  }
  return arena->exhausted ? BORE_NO_MEMORY : BORE_OK;
}

static bore_status make_folder(cli_call *call, const char *path) {
  if (bore_is_folder(path) || mkdir(path, 0777) == 0) return BORE_OK;
  return bore_fail(&call->reason, BORE_FILE_ERROR, "cannot make the folder %s: %s", path,
                   strerror(errno));
}

// A file that is there is known by its inode, under any name.
typedef struct {
  dev_t device;
  ino_t inode;
  const char *path;
  bool is_output;
} file_identity;

static file_identity identify(const char *path, bool is_output) {
  struct stat about;
  if (stat(path, &about) != 0) return (file_identity){0, 0, path, is_output};
  return (file_identity){about.st_dev, about.st_ino, path, is_output};
}

static int compare_files(const void *a, const void *b) {
  const file_identity *first = a, *second = b;
  if (first->device != second->device) return first->device < second->device ? -1 : 1;
  if (first->inode != second->inode) return first->inode < second->inode ? -1 : 1;
  return first->inode ? 0 : strcmp(first->path, second->path);
}

static bore_status refuse_clashes(cli_call *call, const cli_batch *batch, bore_arena *arena) {
  file_identity *files = BORE_NEW(arena, file_identity, 2 * batch->count);
  if (arena->exhausted) return BORE_NO_MEMORY;
  for (size_t i = 0; i < batch->count; i++) {
    const cli_batch_file *file = &batch->files[i];
    const bool is_in_recording = bore_recording_includes(file->input, file->output);
    files[2 * i] = identify(is_in_recording ? file->output : file->input, false);
    files[2 * i + 1] = identify(file->output, true);
  }
  qsort(files, 2 * batch->count, sizeof *files, compare_files);
  for (const file_identity *file = files + 1; file < files + 2 * batch->count; file++) {
    if (compare_files(file - 1, file) != 0 || !(file[-1].is_output || file->is_output)) continue;
    if (file[-1].is_output && file->is_output) {
      return cli_wrong_usage(call,
                             "two inputs would both be written as %s; give their folders, or "
                             "one at a time",
                             file->path);
    }
    return cli_wrong_usage(call, "%s is an input, and would be replaced; give -o another folder",
                           file->path);
  }
  return BORE_OK;
}

static const char *folder_for(const cli_call *call, const char *output, size_t operand,
                              bore_arena *arena) {
  const char *path = call->operands[operand];
  const char *topic = path + bore_recording_path_length(path);
  if (call->operand_count > 1 && topic[0] && bore_is_whole_topic(path)) {
    bore_phrase name = bore_phrase_from("%s", topic + strspn(topic, ":/"));
    for (char *slash; (slash = strchr(name.text, '/'));) *slash = '_';
    return within(output, name.text, arena);
  }
  const bool has_own =
      call->operand_count > 1 && bore_is_folder(path) && *last_name(path).start != '.';
  return has_own ? within(output, path, arena) : output;
}

bore_status cli_plan_batch(cli_call *call, const char *output, bore_arena *arena,
                           cli_batch *batch) {
  bore_status status = list_inputs(call, arena, batch);
  if (status != BORE_OK) return status;
  const bool names_file =
      !bore_is_folder(output) && strchr(last_name(output).start, '.') && !*last_name(output).end;
  if (names_file && batch->count == 1 &&
      (!bore_is_folder(call->operands[0]) || bore_is_recording(call->operands[0]))) {
    batch->files[0].output = output;
    return BORE_OK;
  }
  if (names_file && bore_is_image_path(output)) {
    return cli_wrong_usage(call, "there are several inputs, so -o must name a folder, not %s",
                           output);
  }
  for (cli_batch_file *file = batch->files; file < batch->files + batch->count; file++) {
    file->output = within(folder_for(call, output, file->operand, arena), file->name, arena);
  }
  status = refuse_clashes(call, batch, arena);
  if (status == BORE_OK) status = make_folder(call, output);
  for (size_t k = 0; status == BORE_OK && k < call->operand_count; k++) {
    status = make_folder(call, folder_for(call, output, k, arena));
  }
  return status;
}
