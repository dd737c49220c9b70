// Looking into folders.
#ifndef BORE_IO_FOLDER_H
#define BORE_IO_FOLDER_H

#include "base/arena.h"

bool bore_path_exists(const char *path);
bool bore_is_folder(const char *path);

// NULL if out of memory.
char *bore_join_path(bore_arena *arena, const char *folder, const char *name);

typedef struct {
  const char **names;
  size_t count;
} bore_name_list;

// The names in a folder, in natural order: 9 comes before 10. Hidden ones are left out.
bore_status bore_list_folder(const char *path, bore_arena *arena, bore_name_list *list,
                             bore_reason *reason);

#endif
