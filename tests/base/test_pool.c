#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/pool.h"
#include "support/check.h"

enum { MAX_ITEMS = 1000 };

typedef struct {
  bore_pool *pool;
  size_t grain;
  bool nests;
  int visits[MAX_ITEMS];
} loop;

static bool visits_each_once(bore_pool *pool, size_t count, size_t grain, bool nests);

// cmocka's assertions are for its own thread, so a faulty chunk shows as a visit that is missing.
static void visit(void *context, bore_chunk chunk) {
  loop *shared = context;
  if (chunk.begin != chunk.index * shared->grain || chunk.end - chunk.begin > shared->grain) return;
  if (chunk.thread >= bore_pool_threads(shared->pool)) return;
  if (shared->nests && !visits_each_once(shared->pool, 20, 3, false)) return;
  for (size_t i = chunk.begin; i < chunk.end; i++) shared->visits[i]++;
}

static bool visits_each_once(bore_pool *pool, size_t count, size_t grain, bool nests) {
  loop shared = {.pool = pool, .grain = grain, .nests = nests};
  bore_parallel_for(pool, count, grain, visit, &shared);
  for (size_t i = 0; i < MAX_ITEMS; i++) {
    if (shared.visits[i] != (i < count)) return false;
  }
  return true;
}

static void every_item_is_visited_once(void **state) {
  bore_random random = {1};
  for (size_t threads = 0; threads <= 5; threads++) {
    bore_pool *pool = threads < 5 ? bore_pool_create(threads) : NULL;
    for (size_t count = 0; count <= MAX_ITEMS; count += 1 + count / 8) {
      assert_true(visits_each_once(pool, count, 1 + bore_random_index(&random, 40), count % 2));
    }
    bore_pool_destroy(pool);
  }
}

// Each chunk waits for the other, which only another thread can run.
static void meet(void *barrier, bore_chunk chunk) {
  pthread_barrier_wait(barrier);
}

static void workers_do_take_part(void **state) {
  bore_pool *pool = bore_pool_create(2);
  pthread_barrier_t barrier;
  assert_int_equal(pthread_barrier_init(&barrier, NULL, 2), 0);
  for (int job = 0; job < 20; job++) bore_parallel_for(pool, 2, 1, meet, &barrier);
  assert_int_equal(pthread_barrier_destroy(&barrier), 0);
  bore_pool_destroy(pool);
}

static void *use_repeatedly(void *pool) {
  for (int i = 0; i < 300; i++) {
    if (!visits_each_once(pool, MAX_ITEMS, 7, false)) return NULL;
  }
  return pool;
}

static void several_threads_may_share_a_pool(void **state) {
  bore_pool *pool = bore_pool_create(3);
  pthread_t callers[3];
  for (int i = 0; i < 3; i++)
    assert_int_equal(pthread_create(&callers[i], NULL, use_repeatedly, pool), 0);
  for (int i = 0; i < 3; i++) {
    void *outcome = NULL;
    pthread_join(callers[i], &outcome);
    assert_ptr_equal(outcome, pool);
  }
  bore_pool_destroy(pool);
}

static void a_forked_child_works_alone(void **state) {
  bore_pool *pool = bore_pool_create(3);
  assert_true(visits_each_once(pool, MAX_ITEMS, 7, false));
  const pid_t child = fork();
  if (child == 0) {
    const bool works = visits_each_once(pool, MAX_ITEMS, 7, false);
    bore_pool_destroy(pool);
    _exit(!works);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_true(visits_each_once(pool, MAX_ITEMS, 7, false));
  bore_pool_destroy(pool);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_item_is_visited_once),
      cmocka_unit_test(workers_do_take_part),
      cmocka_unit_test(several_threads_may_share_a_pool),
      cmocka_unit_test(a_forked_child_works_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
