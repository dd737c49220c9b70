#include "io/cloud/lzf_words.h"

#include <stdint.h>
#include <string.h>

#include "base/sizes.h"

enum { WORD = 4, MOST_LITERALS = 32, LONGEST_MATCH = 264, FARTHEST_MATCH = 8192, HASH_BITS = 12 };

static uint32_t word_at(const char *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

// Each run has its length less one in front.
static char *put_literals(const char *from, size_t count, char *to) {
  while (count > 0) {
    const size_t run = bore_min_size(count, MOST_LITERALS);
    *to++ = (char)(run - 1);
    memcpy(to, from, run);
    to += run;
    from += run;
    count -= run;
  }
  return to;
}

// 3 bits for the length less two, with a further byte from 7 on, and 13 for the distance less one.
static char *put_match(size_t length, size_t distance, char *to) {
  const size_t short_length = bore_min_size(length - 2, 7);
  *to++ = (char)(short_length << 5 | (distance - 1) >> 8);
  if (short_length == 7) *to++ = (char)(length - 2 - 7);
  *to++ = (char)(distance - 1);
  return to;
}

char *bore_lzf_compress(const char *bytes, size_t size, char *to) {
  uint32_t last_seen[1 << HASH_BITS] = {0};
  size_t done = 0;
  for (size_t at = WORD; at + WORD <= size; at += WORD) {
    const uint32_t word = word_at(bytes + at);
    uint32_t *entry = &last_seen[word * 2654435761U >> (32 - HASH_BITS)];
    const size_t distance = at - *entry;
    *entry = (uint32_t)at;
    if (word_at(bytes + at - distance) != word || distance > FARTHEST_MATCH) continue;

    const size_t start = at;
    const size_t last = bore_min_size(size, start + LONGEST_MATCH) - WORD;
    while (at + WORD <= last &&
           word_at(bytes + at + WORD) == word_at(bytes + at + WORD - distance)) {
      at += WORD;
    }
    to = put_literals(bytes + done, start - done, to);
    done = at + WORD;
    to = put_match(done - start, distance, to);
  }
  return put_literals(bytes + done, size - done, to);
}
