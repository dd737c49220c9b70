// Memory that is taken piece by piece and given back all at once.
#ifndef BORE_BASE_ARENA_H
#define BORE_BASE_ARENA_H

#include <boresight/base.h>

typedef struct bore_arena_block bore_arena_block;
typedef struct bore_arena_tie bore_arena_tie;

// A place to rewind to. All zeros is the start.
typedef struct {
  bore_arena_block *block;
  size_t used;
  bore_arena_tie *tie;  // The latest.
} bore_arena_mark;

// All zeros is an empty arena.
typedef struct {
  bore_arena_block *first;
  bore_arena_mark top;
  bool exhausted;  // Stays set, so that one check can follow several allocations.
  bool is_fixed;   // It lies within another arena, and cannot grow.
} bore_arena;

// Uninitialised memory, aligned for the widest vectors. NULL if there is none.
void *bore_arena_take(bore_arena *arena, size_t count, size_t size);
void *bore_arena_take_zeros(bore_arena *arena, size_t count, size_t size);

#define BORE_NEW(arena, type, count) ((type *)bore_arena_take(arena, count, sizeof(type)))
#define BORE_NEW_ZEROS(arena, type, count) \
  ((type *)bore_arena_take_zeros(arena, count, sizeof(type)))

// Has `release(resource)` called when this place in the arena is given back, or at once if there is
// no memory, which gives false. A GPU's memory thus lives as long as the host's that points to it.
bool bore_arena_tie_in(bore_arena *arena, void (*release)(void *), void *resource);

// An arena of a fixed capacity within another, for a thread of its own. It needs no freeing.
bore_arena bore_arena_within(bore_arena *outer, size_t capacity);

// The same on the caller's own memory, such as its stack, for a call that must not allocate. Each
// piece takes a multiple of 64 bytes. Call bore_arena_leave() before the memory goes.
bore_arena bore_arena_on(void *bytes, size_t size);
void bore_arena_leave(bore_arena *arena);

// Gives back all that was taken since `arena->top` was `mark`, and keeps the memory for reuse.
void bore_arena_rewind(bore_arena *arena, bore_arena_mark mark);

// Returns the memory to the system, and leaves the arena empty.
void bore_arena_free(bore_arena *arena);

#endif
