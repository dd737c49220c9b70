#include "base/platform.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(bytes, size) ((void)(bytes), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(bytes, size) ((void)(bytes), (void)(size))
#endif

size_t bore_core_count(void) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (size_t)CPU_COUNT(&allowed);
#endif
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 0 ? (size_t)online : 1;
}

void bore_prefer_huge_pages(void *bytes, size_t size) {
#ifdef MADV_HUGEPAGE
  const size_t huge_page = (size_t)2 << 20;
  if (size < 4 * huge_page) return;
  const size_t skipped = huge_page - (uintptr_t)bytes % huge_page;
  (void)madvise((char *)bytes + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
#else
  (void)bytes, (void)size;
#endif
}

void bore_abandon(const void *bytes, size_t size) {
  const size_t step = (size_t)2 << 20;  // A multiple of any page's size.
  const size_t skipped = -(uintptr_t)bytes % step;
  if (size >= skipped + step)
    (void)madvise((char *)bytes + skipped, (size - skipped) / step * step, MADV_DONTNEED);
  bore_forbid_access(bytes, size);
}

void bore_forbid_access(const void *bytes, size_t size) {
  ASAN_POISON_MEMORY_REGION(bytes, size);
}

void bore_allow_access(const void *bytes, size_t size) {
  ASAN_UNPOISON_MEMORY_REGION(bytes, size);
}
