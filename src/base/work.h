// The resources of one public call, as its internal steps see them.
#ifndef BORE_BASE_WORK_H
#define BORE_BASE_WORK_H

#include "base/arena.h"
#include "base/pool.h"

// A step that takes a bore_work and returns `bool` returns false when memory ran out or the user
// cancelled. Its caller passes that up, and bore_work_end() turns it into a status.
typedef struct {
  bore_arena *arena;
  bore_pool *pool;
  bore_simd simd;  // Never BORE_SIMD_WIDEST.

  bore_compute compute;
  bore_arena temporary;
  bool cancelled;

  // A GPU that fails says why here, and marks the arena as exhausted, which ends the work.
  bore_status device_status;
  const char *device_fault;
} bore_work;

// Clears the reason. `compute` may be NULL. If this fails there is nothing to end.
bore_status bore_work_begin(bore_work *work, const bore_compute *compute, bore_reason *reason);

// Whether to go on: memory has not run out, and the user has not cancelled.
bool bore_work_continues(bore_work *work);

// bore_parallel_for() for a loop that may take long: the user can cancel between its chunks.
bool bore_work_loop(bore_work *work, size_t count, size_t grain, bore_task *task, void *context);

// Runs `count` independent steps at once. Each is serial, and has `scratch_bytes` of its own.
typedef bool bore_step(bore_work *work, void *context, size_t index);
bool bore_work_each(bore_work *work, size_t count, size_t scratch_bytes, bore_step *step,
                    void *context);

// Releases the memory. Returns `status`, unless the work was cut short.
bore_status bore_work_end(bore_work *work, bore_status status, bore_reason *reason);

#endif
