// Loops that several threads share.
#ifndef BORE_BASE_POOL_H
#define BORE_BASE_POOL_H

#include <boresight/base.h>

// Items `begin` to `end` of a loop. Chunks depend only on the loop's size, so partial results that
// are stored by `index` and added in order give the same bits at every thread count.
typedef struct {
  size_t index, begin, end;
  size_t thread;  // Below bore_pool_threads(). Chooses scratch memory, never a result's place.
} bore_chunk;

typedef void bore_task(void *context, bore_chunk chunk);

// Runs `task` on `count` items in chunks of `grain`, and returns when all are done.
// With a NULL pool the caller runs them all.
void bore_parallel_for(bore_pool *pool, size_t count, size_t grain, bore_task *task, void *context);

size_t bore_pool_threads(const bore_pool *pool);

#endif
