// A compressor for LZF that looks for repeats of whole 32-bit words. In a cloud's columns these are
// nearly all the repeats that pay, and liblzf spends its time on each byte between them.
#ifndef BORE_IO_CLOUD_LZF_WORDS_H
#define BORE_IO_CLOUD_LZF_WORDS_H

#include <stddef.h>

static inline size_t bore_lzf_room(size_t size) {
  return size + size / 32 + 64;
}

// Returns the end of what it wrote. The results of several calls may be joined.
char *bore_lzf_compress(const char *bytes, size_t size, char *to);

#endif
