// A file that has no name while it is written, so that a program that is killed leaves nothing.
#ifndef BORE_IO_DRAFT_H
#define BORE_IO_DRAFT_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  int descriptor;  // The caller closes it.
  size_t folder_length;
  bool has_name;        // From the start, on a file system such as FAT or NFS.
  char path[PATH_MAX];  // The folder, and any hidden name.
} bore_draft;

// These two set `errno` if they fail. The draft lies in the same folder as `neighbour`.
bool bore_draft_open(bore_draft *draft, const char *neighbour, mode_t mode);
bool bore_draft_give_name(bore_draft *draft);

void bore_draft_remove_name(bore_draft *draft);

#endif
