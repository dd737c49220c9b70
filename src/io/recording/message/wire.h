// Taking a message's fields in turn, from ROS 1's serialisation or from ROS 2's CDR. They differ in
// that CDR aligns its numbers, ends its strings with a zero, and may be big-endian.
#ifndef BORE_IO_RECORDING_MESSAGE_WIRE_H
#define BORE_IO_RECORDING_MESSAGE_WIRE_H

#include "io/file.h"
#include "io/recording/bytes.h"
#include "io/recording/message/types.h"

typedef struct {
  bore_bytes rest;
  const char *origin;  // Numbers are aligned from here,
  size_t alignment;    // to their own size but to no more than this. 1 in ROS 1.
  bool is_big_endian;
  const bore_message *message;
  bore_reason *reason;
} bore_wire;

// Refuses a message that is of none of these kinds. Takes the header, or makes one up for a type
// that has none.
bore_status bore_wire_open(bore_wire *wire, const bore_message *message, unsigned kinds,
                           bore_header *header, bore_reason *reason);

// Refuses a message whose fields did not fit it, or did not fill it.
bore_status bore_wire_close(const bore_wire *wire);

// A message as a refusal names it: RECORDING:/topic@12.
bore_reason bore_name_of_message(const bore_message *message);

__attribute__((format(printf, 2, 3))) bore_status bore_wire_refuse(const bore_wire *wire,
                                                                   const char *format, ...);

// Reverses each of `count` numbers of `size` bytes that lie side by side.
void bore_swap_bytes(void *numbers, size_t count, size_t size);

static inline bool bore_wire_is_ros1(const bore_wire *wire) {
  return wire->alignment == 1;
}

// Numbers of `size` bytes, side by side. They are zeros if the message has ended.
static inline void bore_wire_numbers(bore_wire *wire, void *to, size_t count, size_t size) {
  if (count == 0) return;
  const size_t alignment = size < wire->alignment ? size : wire->alignment;
  bore_take_bytes(&wire->rest, ((uintptr_t)wire->origin - (uintptr_t)wire->rest.at) % alignment);
  const bore_bytes taken = bore_take_bytes(&wire->rest, count * size);
  if (taken.overrun) {
    memset(to, 0, count * size);
  } else {
    memcpy(to, taken.at, count * size);
  }
  if (wire->is_big_endian) bore_swap_bytes(to, count, size);
}

// Into a vector, a quaternion, a matrix or an array.
#define BORE_WIRE_DOUBLES(wire, target) \
  bore_wire_numbers(wire, &(target), sizeof(target) / 8, sizeof(double))

static inline uint32_t bore_wire_whole(bore_wire *wire) {
  uint32_t value = 0;
  bore_wire_numbers(wire, &value, 1, sizeof value);
  return value;
}

static inline uint8_t bore_wire_byte(bore_wire *wire) {
  return (uint8_t)bore_take_whole(&wire->rest, 1);
}

static inline bore_bytes bore_wire_bytes(bore_wire *wire) {
  return bore_take_bytes(&wire->rest, bore_wire_whole(wire));
}

// The length of a list, or 0 if its items cannot be there, as each has at least `item_bytes`.
size_t bore_wire_count(bore_wire *wire, size_t item_bytes);

// A string that is too long counts as an overrun. Control characters become question marks.
void bore_wire_text(bore_wire *wire, char text[BORE_FRAME_BYTES]);

void bore_wire_header(bore_wire *wire, bore_header *header);

#endif
