// Taking values off untrusted bytes, and collecting bytes. In both a failure is sticky, so that one
// check can follow several steps.
#ifndef BORE_IO_RECORDING_BYTES_H
#define BORE_IO_RECORDING_BYTES_H

#include <boresight/base.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

typedef struct {
  const char *at;
  size_t size;   // Of what is left.
  bool overrun;  // More was asked for than there was. Such values are zero or empty.
} bore_bytes;

static inline bore_bytes bore_take_bytes(bore_bytes *from, uint64_t size) {
  if (size > from->size) {
    *from = (bore_bytes){.at = "", .overrun = true};
    return *from;
  }
  const bore_bytes taken = {from->at, size, from->overrun};
  from->at += size;
  from->size -= size;
  return taken;
}

// A little-endian number of up to 8 bytes.
static inline uint64_t bore_take_whole(bore_bytes *from, size_t size) {
  uint64_t value = 0;
  const bore_bytes taken = bore_take_bytes(from, size);
  if (!taken.overrun) memcpy(&value, taken.at, size);
  return value;
}

// Bytes that follow their count, which has 32 bits.
static inline bore_bytes bore_take_counted(bore_bytes *from) {
  return bore_take_bytes(from, bore_take_whole(from, 4));
}

static inline bore_bytes bore_bytes_of(const char *text) {
  return (bore_bytes){.at = text, .size = strlen(text)};
}

static inline bool bore_bytes_start_with(bore_bytes bytes, const char *text) {
  return bytes.size >= strlen(text) && memcmp(bytes.at, text, strlen(text)) == 0;
}

static inline bool bore_bytes_are(bore_bytes bytes, const char *text) {
  return bytes.size == strlen(text) && bore_bytes_start_with(bytes, text);
}

// Bytes, or a list of structs, that can grow and move. All zeros is empty.
typedef struct {
  void *data;
  size_t size, capacity;
  bool exhausted;
} bore_buffer;

#define BORE_LENGTH(buffer, type) ((buffer).size / sizeof(type))

// Room for `size` more bytes at the end. NULL if out of memory.
void *bore_buffer_extend(bore_buffer *buffer, size_t size);

// These two return false if out of memory.
bool bore_buffer_append(bore_buffer *buffer, const void *bytes, size_t size);
bool bore_buffer_insert(bore_buffer *buffer, size_t offset, const void *bytes, size_t size);

void bore_put_whole(bore_buffer *buffer, uint64_t value, size_t size);
void bore_put_counted(bore_buffer *buffer, bore_bytes bytes);

void bore_buffer_free(bore_buffer *buffer);

static inline bore_bytes bore_buffer_bytes(const bore_buffer *buffer) {
  return (bore_bytes){.at = buffer->data ? buffer->data : "", .size = buffer->size};
}

#endif
