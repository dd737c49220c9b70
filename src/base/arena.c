#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/platform.h"
#include "base/sizes.h"

enum {
  ALIGNMENT = 64,
  FIRST_BLOCK_BYTES = 64 << 10,
  // Growing fast keeps most of a call's memory in one block, which malloc then recycles without
  // new page faults. It does so only for blocks below 32 MiB.
  GROWTH = 8,
  LARGEST_SHARED_BLOCK_BYTES = 30 << 20,
};

struct bore_arena_block {
  bore_arena_block *next;
  char *bytes;
  size_t capacity;
};

struct bore_arena_tie {
  bore_arena_tie *earlier;
  void (*release)(void *);
  void *resource;
};

static bore_arena_block *new_block(size_t capacity, bore_arena_block *next) {
  bore_arena_block *block = malloc(sizeof *block + ALIGNMENT + capacity);
  if (!block) return NULL;
  char *unaligned = (char *)(block + 1);
  const size_t padding = ALIGNMENT - (uintptr_t)unaligned % ALIGNMENT;
  *block = (bore_arena_block){.next = next, .bytes = unaligned + padding, .capacity = capacity};
  bore_prefer_huge_pages(block->bytes, capacity);
  bore_forbid_access(block->bytes, capacity);
  return block;
}

// Moves on to a block that holds `bytes`. A spare block that is too small is replaced, so an arena
// that does the same work again and again soon stops allocating.
static bool advance(bore_arena *arena, size_t bytes) {
  const bore_arena_block *full = arena->top.block;
  bore_arena_block **link = full ? &arena->top.block->next : &arena->first;
  bore_arena_block *spare = *link;
  if (!spare || spare->capacity < bytes) {
    if (arena->is_fixed) return false;
    const size_t grown = full ? GROWTH * full->capacity : FIRST_BLOCK_BYTES;
    const size_t capacity = bore_max_size(bytes, bore_min_size(grown, LARGEST_SHARED_BLOCK_BYTES));
    bore_arena_block *block = new_block(capacity, spare ? spare->next : NULL);
    if (!block) return false;
    free(spare);
    *link = block;
  }
  arena->top = (bore_arena_mark){.block = *link, .tie = arena->top.tie};
  return true;
}

void *bore_arena_take(bore_arena *arena, size_t count, size_t size) {
  size_t bytes = 0;
  arena->exhausted |= __builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 16;
  if (arena->exhausted) return NULL;

  const size_t padded = bore_round_up(bytes + 1, ALIGNMENT);
  const bool fits = arena->top.block && padded <= arena->top.block->capacity - arena->top.used;
  if (!fits && !advance(arena, padded)) {
    arena->exhausted = true;
    return NULL;
  }
  char *piece = arena->top.block->bytes + arena->top.used;
  arena->top.used += padded;
  bore_forbid_access(piece, padded);
  bore_allow_access(piece, bytes);
  return piece;
}

void *bore_arena_take_zeros(bore_arena *arena, size_t count, size_t size) {
  void *piece = bore_arena_take(arena, count, size);
  return piece ? memset(piece, 0, count * size) : NULL;
}

bool bore_arena_tie_in(bore_arena *arena, void (*release)(void *), void *resource) {
  bore_arena_tie *tie = BORE_NEW(arena, bore_arena_tie, 1);
  if (!tie) {
    release(resource);
    return false;
  }
  *tie = (bore_arena_tie){arena->top.tie, release, resource};
  arena->top.tie = tie;
  return true;
}

bore_arena bore_arena_within(bore_arena *outer, size_t capacity) {
  bore_arena_block *block = BORE_NEW(outer, bore_arena_block, 1);
  char *bytes = BORE_NEW(outer, char, capacity);
  if (!block || !bytes) return (bore_arena){.exhausted = true, .is_fixed = true};
  *block = (bore_arena_block){.bytes = bytes, .capacity = capacity};
  return (bore_arena){.first = block, .is_fixed = true};
}

bore_arena bore_arena_on(void *bytes, size_t size) {
  const size_t padding = -(uintptr_t)bytes % ALIGNMENT, used = padding + ALIGNMENT;
  if (size < used) return (bore_arena){.exhausted = true, .is_fixed = true};
  bore_arena_block *block = (bore_arena_block *)((char *)bytes + padding);
  *block = (bore_arena_block){.bytes = (char *)bytes + used, .capacity = size - used};
  return (bore_arena){.first = block, .is_fixed = true};
}

void bore_arena_leave(bore_arena *arena) {
  if (arena->first) bore_allow_access(arena->first->bytes, arena->first->capacity);
  *arena = (bore_arena){.exhausted = true, .is_fixed = true};
}

void bore_arena_rewind(bore_arena *arena, bore_arena_mark mark) {
  for (const bore_arena_tie *tie = arena->top.tie; tie != mark.tie; tie = tie->earlier) {
    tie->release(tie->resource);
  }
  arena->top = mark;
}

void bore_arena_free(bore_arena *arena) {
  bore_arena_rewind(arena, (bore_arena_mark){0});
  while (arena->first) {
    bore_arena_block *next = arena->first->next;
    free(arena->first);
    arena->first = next;
  }
  *arena = (bore_arena){0};
}
