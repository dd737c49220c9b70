#include "io/folder.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/board/views.h"
#include "io/file.h"
#include "io/text/span.h"

bool bore_path_exists(const char *path) {
  struct stat about;
  return stat(path, &about) == 0;
}

bool bore_is_folder(const char *path) {
  struct stat about;
  return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

char *bore_join_path(bore_arena *arena, const char *folder, const char *name) {
  const size_t length = strlen(folder);
  const size_t size = length + strlen(name) + 2;
  char *path = BORE_NEW(arena, char, size);
  const bool has_slash = length > 0 && folder[length - 1] == '/';
  if (path) snprintf(path, size, "%s%s%s", folder, has_slash ? "" : "/", name);
  return path;
}

static int is_visible(const struct dirent *entry) {
  return entry->d_name[0] != '.';
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
  return bore_compare_naturally((*a)->d_name, (*b)->d_name);
}

bore_status bore_list_folder(const char *path, bore_arena *arena, bore_name_list *list,
                             bore_reason *reason) {
  *list = (bore_name_list){0};
  struct dirent **entries = NULL;
  const int count = scandir(path, &entries, is_visible, compare_entries);
  if (count < 0) return bore_system_failure(reason, "read", path);
  const char **names = BORE_NEW(arena, const char *, (size_t)count);
  for (int i = 0; i < count; i++) {
    if (names) names[i] = bore_span_copy(bore_span_of(entries[i]->d_name), arena);
    free(entries[i]);
  }
  free((void *)entries);
  if (arena->exhausted) return BORE_NO_MEMORY;
  *list = (bore_name_list){names, (size_t)count};
  return BORE_OK;
}
