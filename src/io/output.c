// Writing a file whole or not at all.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"

// The 1 of /dev/fd/1 or /proc/self/fd/1, or else -1.
static int descriptor_named(const char *path) {
  const bool is_own = strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0;
  if (!is_own) return -1;
  const char *digits = strrchr(path, '/') + 1;
  char *end = NULL;
  const long number = strtol(digits, &end, 10);
  return end > digits && !*end && number <= INT_MAX ? (int)number : -1;
}

// Stops at a name that is no link, which need not exist, or at that of a descriptor.
static bool follow_links(const char *path, char end[PATH_MAX]) {
  enum { MOST_LINKS = 40 };
  size_t length = (size_t)snprintf(end, PATH_MAX, "%s", path);
  for (int links = 0; length < PATH_MAX && links < MOST_LINKS; links++) {
    char target[PATH_MAX];
    const ssize_t size = descriptor_named(end) < 0 ? readlink(end, target, sizeof target) : -1;
    if (size < 0) return true;
    const char *slash = strrchr(end, '/');
    const size_t kept = slash && target[0] != '/' ? (size_t)(slash + 1 - end) : 0;
    length = kept + (size_t)snprintf(end + kept, PATH_MAX - kept, "%.*s", (int)size, target);
  }
  errno = length < PATH_MAX ? ELOOP : ENAMETOOLONG;
  return false;
}

bool bore_is_standard_output(const char *path) {
  char end[PATH_MAX];
  return follow_links(path, end) && descriptor_named(end) == STDOUT_FILENO;
}

// A descriptor of the program's own is shared, as the shell may have opened it to append.
static int open_descriptor(bore_output *output) {
  const char *path = output->final_path;
  if (descriptor_named(path) >= 0) return fcntl(descriptor_named(path), F_DUPFD_CLOEXEC, 0);
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return open(path, O_WRONLY | O_CLOEXEC);
  if (exists && access(path, W_OK) != 0) return -1;

  output->is_drafted = bore_draft_open(&output->draft, path, exists ? 0600 : 0666);
  output->replaces = exists;
  const int descriptor = output->draft.descriptor;
  if (output->is_drafted && exists) {
    // Only root may give a file away, but a member of the group may keep that.
    (void)(fchown(descriptor, old.st_uid, old.st_gid) && fchown(descriptor, (uid_t)-1, old.st_gid));
    (void)fchmod(descriptor, old.st_mode & 0777);
  }
  return descriptor;
}

bore_status bore_output_open(bore_output *output, const char *path, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  *output = (bore_output){.path = path, .reason = reason};
  const int descriptor = follow_links(path, output->final_path) ? open_descriptor(output) : -1;
  if (descriptor >= 0) output->stream = fdopen(descriptor, "wb");
  if (output->stream) return BORE_OK;
  const bore_status status = bore_system_failure(reason, "write", path);
  if (descriptor >= 0) close(descriptor);
  bore_draft_remove_name(&output->draft);
  return status;
}

// An old file goes only once the new one would outlast a power cut.
static bool complete(bore_output *output) {
  if (fflush(output->stream) != 0 || ferror(output->stream)) return false;
  if (output->replaces && fsync(output->draft.descriptor) != 0) return false;
  return !output->is_drafted || bore_draft_give_name(&output->draft);
}

bore_status bore_output_finish(bore_output *output, bore_status status) {
  bool is_whole = status == BORE_OK && complete(output);
  is_whole = fclose(output->stream) == 0 && is_whole;
  if (is_whole && (!output->is_drafted || rename(output->draft.path, output->final_path) == 0)) {
    return BORE_OK;
  }
  if (status == BORE_OK) status = bore_system_failure(output->reason, "write", output->path);
  bore_draft_remove_name(&output->draft);
  return bore_explain_shortfall(output->reason, status, "writing", output->path);
}

bore_status bore_write_file(const char *path, const void *bytes, size_t size, bore_reason *reason) {
  bore_output output;
  const bore_status status = bore_output_open(&output, path, reason);
  if (status != BORE_OK) return status;
  fwrite(bytes, 1, size, output.stream);
  return bore_output_finish(&output, BORE_OK);
}
