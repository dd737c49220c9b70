#include "base/work.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/status.h"

struct bore_workspace {
  bore_arena arena;
};

bore_workspace *bore_workspace_create(void) {
  return calloc(1, sizeof(bore_workspace));
}

void bore_workspace_destroy(bore_workspace *workspace) {
  if (workspace) bore_arena_free(&workspace->arena);
  free(workspace);
}

bore_status bore_work_begin(bore_work *work, const bore_compute *compute, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  *work = (bore_work){.compute = compute ? *compute : (bore_compute){0}};
  const bore_simd asked = work->compute.simd;
  if (!bore_simd_supported(asked)) {
    const char *name = bore_simd_name(asked);
    return bore_fail(reason, BORE_BAD_INPUT, "this CPU lacks the SIMD target %s; its widest is %s",
                     name ? name : "that was asked for", bore_simd_name(bore_simd_widest()));
  }
  work->simd = asked == BORE_SIMD_WIDEST ? bore_simd_widest() : asked;
  work->pool = work->compute.pool;
  work->arena = work->compute.workspace ? &work->compute.workspace->arena : &work->temporary;
  return BORE_OK;
}

bool bore_work_continues(bore_work *work) {
  if (!work->cancelled && work->compute.should_stop) {
    work->cancelled = work->compute.should_stop(work->compute.user);
  }
  return !work->cancelled && !work->arena->exhausted;
}

typedef struct {
  bore_work *work;
  bore_task *task;
  void *context;
  atomic_bool stopped;
} watched_loop;

// Only the calling thread polls.
static void run_unless_stopped(void *context, bore_chunk chunk) {
  watched_loop *loop = context;
  if (chunk.thread == 0 && !bore_work_continues(loop->work)) loop->stopped = true;
  if (!loop->stopped) loop->task(loop->context, chunk);
}

bool bore_work_loop(bore_work *work, size_t count, size_t grain, bore_task *task, void *context) {
  watched_loop loop = {.work = work, .task = task, .context = context};
  bore_parallel_for(work->pool, count, grain, run_unless_stopped, &loop);
  return !loop.stopped;
}

typedef struct {
  bore_work *works;  // One for each thread.
  bore_step *step;
  void *context;
} steps;

static void run_step(void *context, bore_chunk chunk) {
  const steps *all = context;
  bore_work *work = all->works + chunk.thread;
  bore_arena_rewind(work->arena, (bore_arena_mark){0});
  all->step(work, all->context, chunk.index);
}

bool bore_work_each(bore_work *work, size_t count, size_t scratch_bytes, bore_step *step,
                    void *context) {
  const bore_arena_mark scratch = work->arena->top;
  const size_t threads = bore_pool_threads(work->pool);
  steps all = {BORE_NEW(work->arena, bore_work, threads), step, context};
  if (!all.works) return false;
  for (bore_work *own = all.works; own < all.works + threads; own++) {
    *own =
        (bore_work){.simd = work->simd, .temporary = bore_arena_within(work->arena, scratch_bytes)};
    own->arena = &own->temporary;
  }
  if (!bore_work_continues(work)) return false;
  bore_parallel_for(work->pool, count, 1, run_step, &all);
  for (size_t i = 0; i < threads; i++) work->arena->exhausted |= all.works[i].arena->exhausted;
  bore_arena_rewind(work->arena, scratch);
  return bore_work_continues(work);
}

bore_status bore_work_end(bore_work *work, bore_status status, bore_reason *reason) {
  const bool exhausted = work->arena->exhausted;
  work->arena->exhausted = false;
  bore_arena_rewind(work->arena, (bore_arena_mark){0});
  bore_arena_free(&work->temporary);
  if (work->cancelled) return bore_fail(reason, BORE_CANCELLED, "cancelled");
  if (work->device_fault) {
    return bore_fail(reason, work->device_status, "the GPU failed: %s", work->device_fault);
  }
  if (exhausted) return bore_fail(reason, BORE_NO_MEMORY, "out of memory; use fewer points");
  return status;
}
