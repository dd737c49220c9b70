#include "support/allocations.h"

#include <stdatomic.h>

#include "base/arena.h"
#include "support/wrap.h"

static atomic_size_t made[2], doomed[2], held;

size_t allocations_made(allocation_kind kind) {
  return made[kind];
}

size_t allocations_held(void) {
  return held;
}

void fail_allocation_after(allocation_kind kind, size_t successes) {
  doomed[kind] = made[kind] + successes + 1;
}

static bool fails(allocation_kind kind) {
  return ++made[kind] == doomed[kind];
}

static void *hold(void *block) {
  held += block != NULL;
  return block;
}

WRAP(void *, malloc, (size_t size)) {
  return fails(ALLOCATION_HEAP) ? NULL : hold(real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size)) {
  return fails(ALLOCATION_HEAP) ? NULL : hold(real_calloc(count, size));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size)) {
  return fails(ALLOCATION_HEAP) ? NULL : hold(real_aligned_alloc(alignment, size));
}

WRAP(void *, realloc, (void *block, size_t size)) {
  if (fails(ALLOCATION_HEAP)) return NULL;
  return block ? real_realloc(block, size) : hold(real_realloc(NULL, size));
}

WRAP(void, free, (void *block)) {
  held -= block != NULL;
  real_free(block);
}

WRAP(void *, bore_arena_take, (bore_arena * arena, size_t count, size_t size)) {
  arena->exhausted |= fails(ALLOCATION_ARENA);
  return real_bore_arena_take(arena, count, size);
}

WRAP(void *, bore_arena_take_zeros, (bore_arena * arena, size_t count, size_t size)) {
  arena->exhausted |= fails(ALLOCATION_ARENA);
  return real_bore_arena_take_zeros(arena, count, size);
}
