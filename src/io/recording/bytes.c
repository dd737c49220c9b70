#include "io/recording/bytes.h"

#include <stdlib.h>

#include "base/sizes.h"

enum { FIRST_CAPACITY = 256 };

void *bore_buffer_extend(bore_buffer *buffer, size_t size) {
  buffer->exhausted |= size > SIZE_MAX / 4 - buffer->size;
  if (buffer->exhausted) return NULL;
  const size_t needed = buffer->size + size;
  if (needed > buffer->capacity || !buffer->data) {
    const size_t grown = bore_max_size(buffer->capacity + buffer->capacity / 2, FIRST_CAPACITY);
    const size_t capacity = bore_max_size(needed, grown);
    void *data = realloc(buffer->data, capacity);
    buffer->exhausted = !data;
    if (!data) return NULL;
    buffer->data = data;
    buffer->capacity = capacity;
  }
  buffer->size = needed;
  return (char *)buffer->data + needed - size;
}

bool bore_buffer_append(bore_buffer *buffer, const void *bytes, size_t size) {
  void *room = bore_buffer_extend(buffer, size);
  if (room && size > 0) memcpy(room, bytes, size);
  return room;
}

bool bore_buffer_insert(bore_buffer *buffer, size_t offset, const void *bytes, size_t size) {
  const size_t tail = buffer->size - offset;
  if (!bore_buffer_extend(buffer, size)) return false;
  char *place = (char *)buffer->data + offset;
  memmove(place + size, place, tail);
  memcpy(place, bytes, size);
  return true;
}

void bore_put_whole(bore_buffer *buffer, uint64_t value, size_t size) {
  bore_buffer_append(buffer, &value, size);
}

void bore_put_counted(bore_buffer *buffer, bore_bytes bytes) {
  bore_put_whole(buffer, bytes.size, 4);
  bore_buffer_append(buffer, bytes.at, bytes.size);
}

void bore_buffer_free(bore_buffer *buffer) {
  free(buffer->data);
  *buffer = (bore_buffer){0};
}
