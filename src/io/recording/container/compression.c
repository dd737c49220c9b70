#include "io/recording/container/compression.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/folder.h"
#include "io/text/span.h"

enum { MOST_FILE_RATIO = 1000 };

// In what follows, BORE_BAD_INPUT comes without a reason.

static bool lacks_memory(size_t zstd_outcome) {
  return ZSTD_getErrorCode(zstd_outcome) == ZSTD_error_memory_allocation;
}

static bore_status expand_zstd(bore_bytes packed, char *to, size_t size) {
  const size_t made = ZSTD_decompress(to, size, packed.at, packed.size);
  if (lacks_memory(made)) return BORE_NO_MEMORY;
  return made == size ? BORE_OK : BORE_BAD_INPUT;
}

static bore_status expand_lz4(bore_bytes packed, char *to, size_t size) {
  LZ4F_dctx *context = NULL;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) return BORE_NO_MEMORY;
  const LZ4F_decompressOptions_t options = {.stableDst = 1};
  size_t awaited = 0;
  size_t done = 0;
  for (bool moves = true; moves && packed.size > 0;) {
    size_t taken = packed.size;
    size_t made = size - done;
    awaited = LZ4F_decompress(context, to + done, &made, packed.at, &taken, &options);
    moves = !LZ4F_isError(awaited) && taken + made > 0;
    bore_take_bytes(&packed, taken);
    done += made;
  }
  LZ4F_freeDecompressionContext(context);
  if (strstr(LZ4F_getErrorName(awaited), "allocation")) return BORE_NO_MEMORY;  // It has no code.
  return awaited == 0 && done == size ? BORE_OK : BORE_BAD_INPUT;
}

static bore_status expand_bz2(bore_bytes packed, char *to, size_t size) {
  unsigned made = (unsigned)size;
  const int outcome =
      BZ2_bzBuffToBuffDecompress(to, &made, (char *)packed.at, (unsigned)packed.size, 0, 0);
  if (outcome == BZ_MEM_ERROR) return BORE_NO_MEMORY;
  return outcome == BZ_OK && made == size ? BORE_OK : BORE_BAD_INPUT;
}

typedef struct {
  const char *name;
  uint64_t best_ratio;  // That the format can reach, on a run of one byte.
  bore_status (*expand)(bore_bytes packed, char *to, size_t size);
} codec;

static const codec codecs[] = {
    {"zstd", 1 << 15, expand_zstd}, {"lz4", 256, expand_lz4}, {"bz2", 1 << 21, expand_bz2}};

bore_status bore_refuse_large(const bore_part *part, uint64_t byte) {
  return bore_refuse(&part->input, 0,
                     "the chunk at byte %llu claims over 1 GiB; copy the file again, or rewrite it "
                     "with smaller chunks",
                     (unsigned long long)byte);
}

static bore_status expand(const codec *with, bore_bytes packed, uint64_t size, bore_buffer *to) {
  if (size > BORE_MOST_BLOCK_BYTES || size / with->best_ratio > packed.size) return BORE_BAD_INPUT;
  to->size = 0;
  char *bytes = bore_buffer_extend(to, size);
  return bytes ? with->expand(packed, bytes, size) : BORE_NO_MEMORY;
}

bore_status bore_expand_chunk(bore_part *part, const bore_chunk *chunk, bore_batch *batch,
                              bore_bytes *records) {
  *records = chunk->packed;
  if (chunk->compression.size == 0 || bore_bytes_are(chunk->compression, "none")) return BORE_OK;
  if (chunk->size > BORE_MOST_BLOCK_BYTES) return bore_refuse_large(part, chunk->start);
  for (const codec *with = codecs; with < codecs + BORE_COUNT_OF(codecs); with++) {
    if (!bore_bytes_are(chunk->compression, with->name)) continue;
    bore_buffer *scratch = &part->commons->scratch;
    const bore_status status = expand(with, chunk->packed, chunk->size, scratch);
    if (status == BORE_BAD_INPUT) {
      return bore_refuse_damaged(part, chunk->start, "a chunk does not expand to its stated size");
    }
    const bore_buffer expanded = *scratch;
    *scratch = batch->bytes;
    batch->bytes = expanded;
    *records = bore_buffer_bytes(&expanded);
    return status;
  }
  const bore_span name = {chunk->compression.at, chunk->compression.at + chunk->compression.size};
  return bore_refuse(&part->input, 0,
                     "its chunks are compressed with \"%s\"; rewrite it with zstd, lz4 or bz2",
                     bore_span_excerpt(name).text);
}

bool bore_is_zstd(bore_bytes start) {
  return bore_take_whole(&start, 4) == ZSTD_MAGICNUMBER;
}

bore_status bore_expand_message(const bore_part *part, bore_bytes packed, bore_buffer *to) {
  const uint64_t size = ZSTD_getFrameContentSize(packed.at, packed.size);
  const bore_status status = expand(&codecs[0], packed, size, to);
  if (status != BORE_BAD_INPUT) return status;
  return bore_refuse(&part->input, 0, "a compressed message is damaged; copy the file again");
}

static bool write_all(int descriptor, bore_bytes bytes) {
  while (bytes.size > 0) {
    const ssize_t written = write(descriptor, bytes.at, bytes.size);
    if (written < 0) return false;
    bore_take_bytes(&bytes, (size_t)written);
  }
  return true;
}

static bore_status refuse_folder(const bore_part *part, const bore_draft *copy) {
  bore_reason folder;
  bore_fail(&folder, BORE_OK, "into %.*s", (int)copy->folder_length, copy->path);
  bore_system_failure(part->input.reason, "write", folder.text);
  bore_reason_append(part->input.reason, "; set TMPDIR to a folder with room to expand %s",
                     part->input.path);
  return BORE_FILE_ERROR;
}

// A stream that is cut short gives what it has, and the container then finds that cut short.
static bore_status unpack(bore_part *part, ZSTD_DCtx *context, const bore_draft *to) {
  bore_buffer *scratch = &part->commons->scratch;
  scratch->size = 0;
  char *room = bore_buffer_extend(scratch, BORE_USUAL_BLOCK_BYTES);
  if (!room || !context) return BORE_NO_MEMORY;
  for (uint64_t start = 0, made = 0;;) {
    const bore_bytes piece = bore_part_peek(part, start, BORE_USUAL_BLOCK_BYTES);
    ZSTD_inBuffer in = {piece.at, piece.size, 0};
    ZSTD_outBuffer out = {room, scratch->size, 0};
    do {
      out.pos = 0;
      const size_t outcome = ZSTD_decompressStream(context, &out, &in);
      if (lacks_memory(outcome)) return BORE_NO_MEMORY;
      if (ZSTD_isError(outcome)) {
        return bore_refuse_damaged(part, start + in.pos, ZSTD_getErrorName(outcome));
      }
      made += out.pos;
      if (made > BORE_MOST_BLOCK_BYTES && made / MOST_FILE_RATIO > part->input.size) {
        return bore_refuse(&part->input, 0,
                           "it expands over %d times, which no sensor's data does; if it is sound, "
                           "expand it with zstd -d",
                           MOST_FILE_RATIO);
      }
      if (!write_all(to->descriptor, (bore_bytes){.at = room, .size = out.pos})) {
        return refuse_folder(part, to);
      }
      if (bore_ask_watcher() != BORE_OK) return BORE_CANCELLED;
    } while (in.pos < in.size || out.pos == out.size);
    if (piece.size == 0) return part->peek_status;
    start += piece.size;
  }
}

bore_status bore_unpack_part(bore_part *part, bore_draft *copy) {
  const char *chosen = getenv("TMPDIR");
  const char *folder = chosen && chosen[0] ? chosen : "/var/tmp";  // /tmp may lie in memory.
  const char *within = bore_join_path(&part->commons->arena, folder, "");
  if (!within) return BORE_NO_MEMORY;
  if (!bore_draft_open(copy, within, 0600)) return refuse_folder(part, copy);
  ZSTD_DCtx *context = ZSTD_createDCtx();
  const bore_status status = unpack(part, context, copy);
  ZSTD_freeDCtx(context);
  close(part->descriptor);
  part->descriptor = copy->descriptor;
  part->is_unpacked = true;
  // SQLite opens a file only by its name.
  return status != BORE_OK || bore_draft_give_name(copy) ? status : refuse_folder(part, copy);
}
