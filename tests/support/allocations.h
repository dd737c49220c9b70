// Counts the allocations of the library and the test, and makes a chosen one fail.
#ifndef BORE_TESTS_ALLOCATIONS_H
#define BORE_TESTS_ALLOCATIONS_H

#include <stddef.h>

typedef enum {
  ALLOCATION_HEAP,   // malloc(), calloc() and realloc().
  ALLOCATION_ARENA,  // Each piece of an arena. Any of them may be the one that needs a new block.
} allocation_kind;

// How many were asked for since the program began.
size_t allocations_made(allocation_kind kind);

// Heap blocks that were allocated and not freed.
size_t allocations_held(void);

// Lets `successes` more succeed, and fails the next one only.
void fail_allocation_after(allocation_kind kind, size_t successes);

#endif
