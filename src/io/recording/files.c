#include "io/recording/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/folder.h"
#include "io/recording/container/euroc.h"
#include "io/tree/tree.h"

static const char METADATA[] = "metadata.yaml";

// The length of a name without the extension of a recording's file, or 0 if it has none.
static size_t stem_length(const char *name) {
  static const char *const endings[] = {".mcap",      ".db3",      ".bag",      ".bag.active",
                                        ".mcap.zstd", ".db3.zstd", ".mcap.zst", ".db3.zst"};
  for (size_t i = 0; i < BORE_COUNT_OF(endings); i++) {
    if (bore_path_ends_with(name, endings[i])) return strlen(name) - strlen(endings[i]);
  }
  return 0;
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

// The 3 of run_3.mcap, or -1.
static long part_number(const char *name) {
  const size_t end = stem_length(name);
  size_t start = end;
  while (start > 0 && bore_is_digit(name[start - 1])) start--;
  const bool is_numbered = start > 0 && start < end && end - start < 8 && name[start - 1] == '_';
  return is_numbered ? strtol(name + start, NULL, 10) : -1;
}

static bore_input input_of(bore_recording *recording) {
  return (bore_input){.path = recording->contents.path, .reason = &recording->commons.fault};
}

// Early versions list each file with its folder's name, and that may have changed since.
static bore_status add_listed(bore_recording *recording, const char *folder, const char *listed) {
  const char *path = bore_join_path(&recording->commons.arena, folder, base_name(listed));
  if (!bore_recording_add_part(recording, path)) return BORE_NO_MEMORY;
  if (bore_path_exists(path)) return BORE_OK;
  const bore_input whole = input_of(recording);
  return bore_refuse(&whole, 0, "its file %s is missing; restore it, or remove %s to read the rest",
                     bore_span_excerpt(bore_span_of(base_name(listed))).text, METADATA);
}

static bore_status follow_metadata(bore_recording *recording, const char *folder,
                                   const char *path) {
  bore_input input;
  bore_document document = {&input, bore_input_load(&input, path, &recording->commons.fault)};
  const bore_node *root = document.status == BORE_OK ? bore_parse_document(&document) : NULL;
  const bore_node *about = bore_node_need(&document, root, "rosbag2_bagfile_information");
  const bore_node *files = bore_node_need(&document, about, "relative_file_paths");
  if (files && !files->first) bore_document_refuse(&document, files, "it lists no files");
  if (document.status == BORE_BAD_INPUT) {
    bore_reason_append(input.reason, "; without this file the bag can still be read");
  }
  for (const bore_node *file = files ? files->first : NULL; file; file = file->next) {
    if (document.status == BORE_OK) document.status = add_listed(recording, folder, file->text);
  }
  return bore_input_finish(&input, document.status, NULL);
}

// With no metadata, several files are one recording only if they are numbered in a row.
static bore_status add_numbered(bore_recording *recording, bore_name_list names) {
  const bore_input whole = input_of(recording);
  const char *last = NULL;
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.names[i];
    const size_t stem = stem_length(name);
    // A file that was being compressed follows its original.
    if (stem == 0 || (last && strncmp(name, last, strlen(last)) == 0)) continue;
    const long step = last && part_number(last) >= 0 ? part_number(name) - part_number(last) : 0;
    if (last && step < 1) {
      return bore_refuse(&whole, 0, "it holds several recordings, such as %s and %s; name one",
                         last, name);
    }
    if (step > 1) {
      bore_add_warning(&recording->commons.warning, "%s lacks a file between %s and %s", whole.path,
                       last, name);
    }
    const char *path = bore_join_path(&recording->commons.arena, whole.path, name);
    if (!bore_recording_add_part(recording, path)) return BORE_NO_MEMORY;
    last = name;
  }
  if (last) return BORE_OK;
  return bore_refuse(&whole, 0,
                     "the folder holds no .mcap, .db3 or .bag file, and no EuRoC sensors; check "
                     "the path");
}

static bore_status search_folder(bore_recording *recording) {
  const char *folder = recording->contents.path;
  bore_arena *arena = &recording->commons.arena;
  const char *metadata = bore_join_path(arena, folder, METADATA);
  if (!metadata) return BORE_NO_MEMORY;
  if (bore_path_exists(metadata)) return follow_metadata(recording, folder, metadata);

  bore_name_list sensors;
  bore_status status = bore_find_euroc_sensors(folder, arena, &sensors, &recording->commons.fault);
  for (size_t i = 0; status == BORE_OK && i < sensors.count; i++) {
    bore_part *part = bore_recording_add_part(recording, sensors.names[i]);
    if (!part) return BORE_NO_MEMORY;
    part->container = &bore_euroc;
  }
  if (status != BORE_OK || sensors.count > 0) return status;

  bore_name_list names;
  status = bore_list_folder(folder, arena, &names, &recording->commons.fault);
  return status == BORE_OK ? add_numbered(recording, names) : status;
}

bore_status bore_find_parts(bore_recording *recording) {
  const char *path = recording->contents.path;
  if (bore_is_folder(path)) return search_folder(recording);
  const char *name = base_name(path);
  if (strcmp(name, METADATA) != 0) {
    return bore_recording_add_part(recording, path) ? BORE_OK : BORE_NO_MEMORY;
  }
  const char *folder = bore_span_copy((bore_span){path, name}, &recording->commons.arena);
  return folder ? follow_metadata(recording, folder[0] ? folder : ".", path) : BORE_NO_MEMORY;
}

// A folder of images is none, although a bag may lie among them.
static bool is_recording_folder(const char *path) {
  bore_arena arena = {0};
  bore_name_list names = {0};
  bool has_files = false;
  bool has_images = false;
  bore_list_folder(path, &arena, &names, NULL);
  for (size_t i = 0; i < names.count; i++) {
    has_files |= stem_length(names.names[i]) > 0;
    has_images |= bore_is_image_path(names.names[i]);
  }
  bore_name_list sensors = {0};
  if (!has_files && !has_images) bore_find_euroc_sensors(path, &arena, &sensors, NULL);
  bore_arena_free(&arena);
  return !has_images && (has_files || sensors.count > 0);
}

static bool is_whole_recording(const char *path) {
  if (bore_is_folder(path)) return is_recording_folder(path);
  if (stem_length(path) > 0 || strcmp(base_name(path), METADATA) == 0) return true;
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return false;
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  char start[16];
  const ssize_t size = read(descriptor, start, sizeof start);
  close(descriptor);
  return size > 0 && bore_container_of((bore_bytes){.at = start, .size = (size_t)size});
}

// A colon may also be part of a name, as in a time of day. The first that ends a recording counts.
size_t bore_recording_path_length(const char *path) {
  if (!strchr(path, ':') || bore_path_exists(path)) return strlen(path);
  for (const char *colon = strchr(path, ':'); colon; colon = strchr(colon + 1, ':')) {
    char before[PATH_MAX];
    snprintf(before, sizeof before, "%.*s", (int)(colon - path), path);
    if (is_whole_recording(before)) return (size_t)(colon - path);
  }
  return strlen(path);
}

bool bore_is_recording(const char *path) {
  return path[bore_recording_path_length(path)] == ':' || is_whole_recording(path);
}

bool bore_recording_includes(const char *path, const char *file) {
  char whole[PATH_MAX];
  char own[PATH_MAX];
  char other[PATH_MAX];
  const size_t length = bore_recording_path_length(path);
  snprintf(whole, sizeof whole, "%.*s", (int)length, path);
  if (!realpath(whole, own) || !realpath(file, other) || !is_whole_recording(own)) return false;
  if (strcmp(base_name(own), METADATA) == 0) own[base_name(own) - own - 1] = '\0';
  const size_t shared = strlen(own);
  if (strncmp(own, other, shared) != 0) return false;
  const char *within = other + shared;
  if (within[0] != '/') return within[0] == '\0';
  return is_whole_recording(other) || strstr(within, "/data") || strstr(within, "/sensor.yaml");
}
