#include "base/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/sizes.h"

enum { MAX_THREADS = 256 };

typedef struct {
  bore_task *task;
  void *context;
  size_t count, grain;
  atomic_size_t next_chunk;
} job;

struct bore_pool {
  size_t threads;
  pid_t owner;  // A forked child has the pool's memory and none of its threads.
  atomic_flag busy;
  size_t started;
  pthread_t workers[MAX_THREADS];

  pthread_mutex_t lock;  // Guards the fields below.
  pthread_cond_t job_posted, job_left;
  job *open_job;
  size_t jobs_posted, workers_numbered, workers_in_job;
  bool closing;
};

static void run_chunks(job *shared, size_t thread) {
  for (;;) {
    const size_t index = atomic_fetch_add_explicit(&shared->next_chunk, 1, memory_order_relaxed);
    const size_t begin = index * shared->grain;
    if (begin >= shared->count) return;
    const size_t end = bore_min_size(begin + shared->grain, shared->count);
    shared->task(shared->context, (bore_chunk){index, begin, end, thread});
  }
}

static void *serve(void *argument) {
  bore_pool *pool = argument;
  pthread_mutex_lock(&pool->lock);
  const size_t thread = ++pool->workers_numbered;
  size_t last_job = 0;
  while (!pool->closing) {
    job *shared = pool->open_job;
    if (!shared || last_job == pool->jobs_posted) {
      pthread_cond_wait(&pool->job_posted, &pool->lock);
      continue;
    }
    last_job = pool->jobs_posted;
    pool->workers_in_job++;
    pthread_mutex_unlock(&pool->lock);
    run_chunks(shared, thread);
    pthread_mutex_lock(&pool->lock);
    if (--pool->workers_in_job == 0) pthread_cond_signal(&pool->job_left);
  }
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

// Workers block signals, which belong to the program's own threads. If the system refuses a thread,
// the others do its share.
static void start_workers(bore_pool *pool, size_t wanted) {
  if (pool->started >= wanted) return;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  while (pool->started < wanted &&
         !pthread_create(&pool->workers[pool->started], NULL, serve, pool))
    pool->started++;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// The caller works too, and waits only for workers that joined in, so a worker that is slow to wake
// on a busy machine costs nothing.
static void share(bore_pool *pool, job *shared) {
  pthread_mutex_lock(&pool->lock);
  pool->open_job = shared;
  pool->jobs_posted++;
  pthread_mutex_unlock(&pool->lock);
  pthread_cond_broadcast(&pool->job_posted);

  run_chunks(shared, 0);

  pthread_mutex_lock(&pool->lock);
  pool->open_job = NULL;
  while (pool->workers_in_job > 0) pthread_cond_wait(&pool->job_left, &pool->lock);
  pthread_mutex_unlock(&pool->lock);
}

void bore_parallel_for(bore_pool *pool, size_t count, size_t grain, bore_task *task,
                       void *context) {
  job shared = {.task = task, .context = context, .count = count, .grain = grain};
  const bool worth_sharing = count > grain && bore_pool_threads(pool) > 1;
  if (!worth_sharing || pool->owner != getpid() || atomic_flag_test_and_set(&pool->busy)) {
    run_chunks(&shared, 0);
    return;
  }
  start_workers(pool, bore_min_size(pool->threads, bore_divide_up(count, grain)) - 1);
  share(pool, &shared);
  atomic_flag_clear(&pool->busy);
}

size_t bore_pool_threads(const bore_pool *pool) {
  return pool ? pool->threads : 1;
}

bore_pool *bore_pool_create(size_t threads) {
  bore_pool *pool = malloc(sizeof *pool);
  if (!pool) return NULL;
  *pool = (bore_pool){
      .threads = bore_min_size(threads ? threads : bore_core_count(), MAX_THREADS),
      .owner = getpid(),
      .busy = ATOMIC_FLAG_INIT,
      .lock = PTHREAD_MUTEX_INITIALIZER,
      .job_posted = PTHREAD_COND_INITIALIZER,
      .job_left = PTHREAD_COND_INITIALIZER,
  };
  return pool;
}

void bore_pool_destroy(bore_pool *pool) {
  if (pool && pool->owner == getpid()) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->job_posted);
    for (size_t i = 0; i < pool->started; i++) pthread_join(pool->workers[i], NULL);
    pthread_cond_destroy(&pool->job_posted);
    pthread_cond_destroy(&pool->job_left);
    pthread_mutex_destroy(&pool->lock);
  }
  free(pool);
}
