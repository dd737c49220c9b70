// Threads, memory and cancelling.
#include <pthread.h>
#include <stdlib.h>

#include "support/allocations.h"
#include "support/scans.h"

static void assert_same_bits(const bore_register_result *a, const bore_register_result *b) {
  assert_memory_equal(&a->target_from_source, &b->target_from_source, sizeof(bore_pose));
  assert_memory_equal(&a->uncertainty.covariance, &b->uncertainty.covariance, sizeof(bore_mat6));
  assert_near(a->overlap, b->overlap, 0);
  assert_near(a->rmse_m, b->rmse_m, 0);
}

static void threads_and_a_used_workspace_change_no_bit(void **state) {
  bore_scan_pair pair = make_room(20000, 1);
  const bore_register_result alone = register_expecting(&pair, NULL, BORE_OK);
  bore_register_options options = {.compute.workspace = bore_workspace_create()};
  for (size_t threads = 2; threads <= 5; threads += 3) {
    options.compute.pool = bore_pool_create(threads);
    const bore_register_result shared = register_expecting(&pair, &options, BORE_OK);
    assert_same_bits(&alone, &shared);
    bore_pool_destroy(options.compute.pool);
  }
  bore_workspace_destroy(options.compute.workspace);
  bore_scan_pair_free(&pair);
}

typedef struct {
  const bore_target *target;
  bore_scan_pair pair;
  bore_register_options options;
  bore_register_result result;
  bore_status status;
} request;

static void *serve(void *context) {
  request *self = context;
  self->status = bore_register_to(&self->pair.source, self->target, &self->options, &self->result);
  return NULL;
}

static void threads_share_a_target_and_its_copy_serves_alike(void **state) {
  enum { THREADS = 3 };
  bore_scan_pair map = make_room(8000, 2);
  bore_target *target;
  assert_int_equal(bore_target_create(&map.target, NULL, &target, NULL), BORE_OK);
  bore_scan_pair_free(&map);
  const size_t size = bore_target_save(target, NULL);
  void *saved = malloc(size);
  assert_int_equal(bore_target_save(target, saved), size);
  bore_target *copy;
  assert_int_equal(bore_target_load(saved, size - 1, &copy, NULL), BORE_BAD_INPUT);
  assert_int_equal(bore_target_load(saved, size, &copy, NULL), BORE_OK);
  free(saved);

  bore_pool *pool = bore_pool_create(2);
  request requests[THREADS];
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    requests[i] =
        (request){target, make_room(4000 + 1000 * i, 2), .options = {.compute = {.pool = pool}}};
    if (i > 0) requests[i].options.init = &requests[i].pair.target_from_source;
  }
  for (size_t i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(threads + i, NULL, serve, requests + i), 0);
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  for (request *asked = requests; asked < requests + THREADS; asked++) {
    const bore_register_result together = asked->result;
    assert_int_equal(asked->status, BORE_OK);
    assert_pose_near(together.target_from_source, asked->pair.target_from_source, 0.02,
                     0.3 * DEGREE);
    asked->target = copy;
    serve(asked);
    assert_same_bits(&together, &asked->result);
    bore_scan_pair_free(&asked->pair);
  }
  bore_pool_destroy(pool);
  bore_target_destroy(target);
  bore_target_destroy(copy);
}

static void a_grown_workspace_allocates_nothing(void **state) {
  request asked = {
      .pair = make_room(4000, 3),
      .options.compute = {.pool = bore_pool_create(2), .workspace = bore_workspace_create()}};
  bore_target *target;
  assert_int_equal(bore_target_create(&asked.pair.target, &asked.options, &target, NULL), BORE_OK);
  asked.target = target;
  serve(&asked);
  const size_t before = allocations_made(ALLOCATION_HEAP);
  assert_true(before > 0);
  for (int call = 0; call < 2; call++) {
    asked.options.init = call ? &asked.pair.target_from_source : NULL;
    serve(&asked);
    assert_int_equal(asked.status, BORE_OK);
  }
  assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
  bore_target_destroy(target);
  bore_workspace_destroy(asked.options.compute.workspace);
  bore_pool_destroy(asked.options.compute.pool);
  bore_scan_pair_free(&asked.pair);
}

enum { FEW_RAYS = 600, COURSES = 4 };

// Between them, these courses take every step of every call.
static bore_status take_course(int course, const bore_scan_pair *pair, bore_compute compute) {
  bore_register_options options = {.compute = compute};
  bore_register_result result;
  if (course == 0) return bore_register(&pair->source, &pair->target, &options, &result);

  const bore_pose upside_down = {.rotation = bore_rotation_from_vector((bore_vec3){M_PI, 0, 0})};
  options.init = course == 1 ? &upside_down : &pair->target_from_source;
  options.features = BORE_FEATURES_SHOT;
  bore_target *target;
  bore_status status = bore_target_create(&pair->target, &options, &target, NULL);
  assert_int_equal(status == BORE_OK, target != NULL);
  if (status != BORE_OK) return status;
  float distances_m[FEW_RAYS];
  status = course < 3 ? bore_register_to(&pair->source, target, &options, &result)
                      : bore_target_distances(target, pair->source.points, *options.init, 1,
                                              &compute, distances_m, NULL);
  bore_target_destroy(target);
  return status;
}

// Where there are more chances than this, an even share of them is taken.
static size_t stride_for(size_t chances) {
  return bore_divide_up(chances, trials(150));
}

static void any_allocation_may_fail(void **state) {
  bore_scan_pair pair = make_room(FEW_RAYS, 4);
  const size_t held = allocations_held();
  for (int course = 0; course < COURSES; course++) {
    for (allocation_kind kind = ALLOCATION_HEAP; kind <= ALLOCATION_ARENA; kind++) {
      const size_t before = allocations_made(kind);
      assert_int_not_equal(take_course(course, &pair, (bore_compute){0}), BORE_NO_MEMORY);
      const size_t count = allocations_made(kind) - before;

      assert_true(count > 0);
      for (size_t successes = 0; successes < count; successes += stride_for(count)) {
        fail_allocation_after(kind, successes);
        assert_int_equal(take_course(course, &pair, (bore_compute){0}), BORE_NO_MEMORY);
        assert_int_equal(allocations_held(), held);
      }
    }
  }
  bore_scan_pair_free(&pair);
}

static bool stop_once(void *polls_left) {
  return (*(ptrdiff_t *)polls_left)-- == 0;
}

static void any_poll_may_cancel(void **state) {
  bore_scan_pair pair = make_room(FEW_RAYS, 4);
  const size_t held = allocations_held();
  ptrdiff_t polls_left;
  const bore_compute compute = {.should_stop = stop_once, .user = &polls_left};
  for (int course = 0; course < COURSES; course++) {
    polls_left = -1;
    assert_int_not_equal(take_course(course, &pair, compute), BORE_CANCELLED);
    const size_t count = (size_t)(-1 - polls_left);
    assert_true(count > 5);
    for (size_t polls = 0; polls < count; polls += stride_for(count)) {
      polls_left = (ptrdiff_t)polls;
      assert_int_equal(take_course(course, &pair, compute), BORE_CANCELLED);
      assert_int_equal(allocations_held(), held);
    }
  }
  bore_scan_pair_free(&pair);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_and_a_used_workspace_change_no_bit),
      cmocka_unit_test(threads_share_a_target_and_its_copy_serves_alike),
      cmocka_unit_test(a_grown_workspace_allocates_nothing),
      cmocka_unit_test(any_allocation_may_fail),
      cmocka_unit_test(any_poll_may_cancel),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
