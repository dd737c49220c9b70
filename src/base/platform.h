// What differs between operating systems and build modes.
#ifndef BORE_BASE_PLATFORM_H
#define BORE_BASE_PLATFORM_H

#include <boresight/base.h>

// The cores that this process may run on.
size_t bore_core_count(void);

// Hints that a large buffer will be written in full, which saves most of its page faults.
void bore_prefer_huge_pages(void *bytes, size_t size);

// Lets the address sanitizer see the bounds of pieces within one allocation.
void bore_forbid_access(const void *bytes, size_t size);
void bore_allow_access(const void *bytes, size_t size);

// Lets the system have the pages of a large piece of an arena, which is never used again.
void bore_abandon(const void *bytes, size_t size);

#endif
