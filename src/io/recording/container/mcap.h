// The MCAP format, as far as its reader and its writer share it. A record is an opcode, a length of
// 64 bits, and that many bytes; later versions may add fields at a record's end.
#ifndef BORE_IO_RECORDING_CONTAINER_MCAP_H
#define BORE_IO_RECORDING_CONTAINER_MCAP_H

#include <zlib.h>

#include "io/recording/bytes.h"

#define BORE_MCAP_MAGIC "\x89MCAP0\r\n"

enum { BORE_MCAP_MAGIC_BYTES = 8, BORE_MCAP_HEAD_BYTES = 9, BORE_MCAP_FOOTER_BYTES = 20 };

typedef enum {
  BORE_MCAP_HEADER = 0x01,
  BORE_MCAP_FOOTER = 0x02,
  BORE_MCAP_SCHEMA = 0x03,
  BORE_MCAP_CHANNEL = 0x04,
  BORE_MCAP_MESSAGE = 0x05,
  BORE_MCAP_CHUNK = 0x06,
  BORE_MCAP_MESSAGE_INDEX = 0x07,
  BORE_MCAP_CHUNK_INDEX = 0x08,
  BORE_MCAP_STATISTICS = 0x0B,
  BORE_MCAP_SUMMARY_OFFSET = 0x0E,
  BORE_MCAP_DATA_END = 0x0F,
} bore_mcap_opcode;

static inline uint32_t bore_mcap_crc(bore_bytes bytes) {
  return (uint32_t)crc32_z(0, (const Bytef *)bytes.at, bytes.size);
}

#endif
