#include "io/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NAME_BYTES = 48 };

// Only through this folder can an unprivileged program give an open file a name.
#define OPEN_FILES "/proc/self/fd"

static void choose_name(bore_draft *draft, unsigned attempt) {
  snprintf(draft->path + draft->folder_length, NAME_BYTES, ".boresight-%ld-%u.part", (long)getpid(),
           attempt);
}

bool bore_draft_open(bore_draft *draft, const char *neighbour, mode_t mode) {
  const char *slash = strrchr(neighbour, '/');
  *draft = (bore_draft){-1, .folder_length = slash ? (size_t)(slash + 1 - neighbour) : 0};
  errno = ENAMETOOLONG;
  if (draft->folder_length + NAME_BYTES > sizeof draft->path) return false;
  memcpy(draft->path, neighbour, draft->folder_length);
  if (access(OPEN_FILES, F_OK) == 0) {
    draft->descriptor = open(slash ? draft->path : ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  }
  for (unsigned attempt = 0; draft->descriptor < 0; attempt++) {
    choose_name(draft, attempt);
    draft->descriptor = open(draft->path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    draft->has_name = draft->descriptor >= 0;
    if (!draft->has_name && errno != EEXIST) return false;
  }
  return true;
}

bool bore_draft_give_name(bore_draft *draft) {
  char own[NAME_BYTES];
  snprintf(own, sizeof own, OPEN_FILES "/%d", draft->descriptor);
  for (unsigned attempt = 0; !draft->has_name; attempt++) {
    choose_name(draft, attempt);
    draft->has_name = linkat(AT_FDCWD, own, AT_FDCWD, draft->path, AT_SYMLINK_FOLLOW) == 0;
    if (!draft->has_name && errno != EEXIST) return false;
  }
  return true;
}

void bore_draft_remove_name(bore_draft *draft) {
  if (draft->has_name) unlink(draft->path);
  draft->has_name = false;
}
