// The table of readers that libFuzzer feeds, and replay.c in its place.
#ifndef BORE_TESTS_FUZZ_READERS_H
#define BORE_TESTS_FUZZ_READERS_H

#include <boresight/base.h>

// Saves the bytes in the current folder, and runs the reader that $READER names on them. Aborts if
// that refuses them with no reason.
bore_status feed_reader(const uint8_t *bytes, size_t size, bore_reason *reason);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
