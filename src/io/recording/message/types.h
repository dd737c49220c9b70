// The table of the message types that can be decoded.
#ifndef BORE_IO_RECORDING_MESSAGE_TYPES_H
#define BORE_IO_RECORDING_MESSAGE_TYPES_H

#include <boresight/recording.h>

// What a type has, as bits.
enum {
  BORE_HAS_HEADER = 1,
  BORE_HAS_CHILD = 2,
  BORE_HAS_COVARIANCE = 4,
  BORE_HAS_TWIST = 8,
  BORE_HAS_IMAGE_FILE = 16,
  BORE_HAS_LIVOX_POINTS = 32,
};

typedef struct bore_message_type {
  const char *name;
  bore_message_kind kind;
  unsigned has;
  unsigned item_has;  // For a list of poses, what each of them has.
} bore_message_type;

// A topic with no messages yet. It keeps the three names.
bore_topic bore_topic_of(const char *name, const char *type, const char *encoding);

bool bore_can_decode(const char *encoding);

// Such as "images".
const char *bore_noun_of_kinds(unsigned wanted);

#endif
