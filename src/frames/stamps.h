// Searching a list of stamps.
#ifndef BORE_FRAMES_STAMPS_H
#define BORE_FRAMES_STAMPS_H

#include <boresight/frames.h>

// How many of the stamps, which are in order, are not later than `stamp_ns`.
size_t bore_stamps_up_to(const int64_t *stamps_ns, size_t count, int64_t stamp_ns);

// The first stamp that is earlier than the one before it, or `count`.
size_t bore_first_step_back(const int64_t *stamps_ns, size_t count);

#endif
