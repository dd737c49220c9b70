#include "io/recording/message/wire.h"

#include <stdarg.h>

#include "base/status.h"

// The second byte of CDR's encapsulation. The lowest bit is set for little-endian.
enum { CDR_VERSION_1 = 0, CDR_VERSION_2 = 6, MOST_PADDING_BYTES = 7 };

bore_reason bore_name_of_message(const bore_message *message) {
  bore_reason name;
  bore_fail(&name, BORE_OK, "%s:%s@%zu", message->path, message->topic->name, message->index);
  return name;
}

bore_status bore_wire_refuse(const bore_wire *wire, const char *format, ...) {
  bore_reason cause;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause.text, sizeof cause.text, format, arguments);
  va_end(arguments);
  return bore_fail(wire->reason, BORE_BAD_INPUT, "%s: %s", bore_name_of_message(wire->message).text,
                   cause.text);
}

void bore_swap_bytes(void *numbers, size_t count, size_t size) {
  for (char *number = numbers; count-- > 0; number += size) {
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
      const char byte = number[low];
      number[low] = number[high];
      number[high] = byte;
    }
  }
}

static bore_status take_encapsulation(bore_wire *wire) {
  const unsigned first = bore_wire_byte(wire);
  const unsigned second = bore_wire_byte(wire);
  const unsigned version = second & ~1U;
  bore_take_bytes(&wire->rest, 2);  // Options.
  wire->origin = wire->rest.at;
  wire->alignment = version == CDR_VERSION_2 ? 4 : 8;
  wire->is_big_endian = second == version;
  if (first == 0 && (version == CDR_VERSION_1 || version == CDR_VERSION_2)) return BORE_OK;
  return bore_wire_refuse(wire, "it is no plain CDR, but starts with %02x %02x; record it again",
                          first, second);
}

bore_status bore_wire_open(bore_wire *wire, const bore_message *message, unsigned kinds,
                           bore_header *header, bore_reason *reason) {
  const bore_topic *topic = message->topic;
  *wire = (bore_wire){.rest = {.at = message->bytes, .size = message->size},
                      .origin = message->bytes,
                      .alignment = 1,
                      .message = message,
                      .reason = reason};
  if (reason) reason->text[0] = '\0';
  if (!topic) return bore_fail(reason, BORE_BAD_INPUT, "there is no message to decode");
  if (!topic->layout && !bore_can_decode(topic->encoding)) {
    return bore_wire_refuse(wire, "it is encoded as \"%.30s\", and only CDR and ROS 1 are read",
                            topic->encoding);
  }
  if (!topic->layout) return bore_wire_refuse(wire, "%s is not a type that is read", topic->type);
  if (!(topic->kind & kinds)) {
    return bore_wire_refuse(wire, "the topic holds %s, not %s", topic->type,
                            bore_noun_of_kinds(kinds));
  }
  const bore_status status = topic->encoding[0] == 'c' ? take_encapsulation(wire) : BORE_OK;
  header->stamp_ns = message->log_ns;
  header->frame[0] = '\0';
  if (topic->layout->has & BORE_HAS_HEADER) bore_wire_header(wire, header);
  return status;
}

bore_status bore_wire_close(const bore_wire *wire) {
  bool is_padding = true;
  for (size_t i = MOST_PADDING_BYTES; i < wire->rest.size; i++) is_padding &= !wire->rest.at[i];
  if (!wire->rest.overrun && is_padding) return BORE_OK;
  return bore_wire_refuse(wire,
                          "its %zu bytes are no %s; the recording is damaged, or was made with "
                          "another definition of that type",
                          wire->message->size, wire->message->topic->type);
}

size_t bore_wire_count(bore_wire *wire, size_t item_bytes) {
  const size_t count = bore_wire_whole(wire);
  wire->rest.overrun |= count > wire->rest.size / item_bytes;
  return wire->rest.overrun ? 0 : count;
}

void bore_wire_text(bore_wire *wire, char text[BORE_FRAME_BYTES]) {
  const bore_bytes bytes = bore_wire_bytes(wire);
  size_t length = strnlen(bytes.at, bytes.size);
  wire->rest.overrun |= length >= BORE_FRAME_BYTES;
  if (wire->rest.overrun) length = 0;
  for (size_t i = 0; i < length; i++) {
    text[i] = (char)((unsigned char)bytes.at[i] < ' ' ? '?' : bytes.at[i]);
  }
  text[length] = '\0';
}

void bore_wire_header(bore_wire *wire, bore_header *header) {
  if (bore_wire_is_ros1(wire)) bore_wire_whole(wire);  // The sequence number.
  const uint32_t bits = bore_wire_whole(wire);
  const int64_t seconds = bore_wire_is_ros1(wire) ? (int64_t)bits : (int32_t)bits;
  header->stamp_ns = seconds * 1000000000 + bore_wire_whole(wire);
  bore_wire_text(wire, header->frame);
}
