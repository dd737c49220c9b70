#include "base/status.h"
#include "base/work.h"
#include "support/check.h"

enum { PIECES = 60 };

// Takes pieces of up to 2 MB, and checks that none overwrites another.
static void take_pieces(bore_arena *arena, unsigned char *pieces[PIECES]) {
  bore_random random = {1};
  size_t sizes[PIECES];
  for (int i = 0; i < PIECES; i++) {
    sizes[i] = bore_random_index(&random, (size_t)1 << (i % 22));
    pieces[i] = BORE_NEW_ZEROS(arena, unsigned char, sizes[i]);
    assert_non_null(pieces[i]);
    assert_int_equal((uintptr_t)pieces[i] % 64, 0);
    if (sizes[i] > 0) assert_int_equal(pieces[i][0] | pieces[i][sizes[i] - 1], 0);
    memset(pieces[i], i + 1, sizes[i]);
  }
  for (int i = 0; i < PIECES; i++) {
    if (sizes[i] > 0) assert_true(pieces[i][0] == i + 1 && pieces[i][sizes[i] - 1] == i + 1);
  }
}

static void the_same_work_gets_the_same_memory_again(void **state) {
  bore_arena arena = {0};
  unsigned char *first[PIECES], *second[PIECES];
  take_pieces(&arena, first);
  bore_arena_rewind(&arena, (bore_arena_mark){0});
  take_pieces(&arena, second);
  assert_memory_equal(first, second, sizeof first);
  bore_arena_free(&arena);
}

static void rewinding_keeps_what_came_before_the_mark(void **state) {
  bore_arena arena = {0};
  int *kept = BORE_NEW(&arena, int, 1);
  *kept = 42;
  const bore_arena_mark mark = arena.top;
  for (size_t bytes = 1000; bytes < 20000000; bytes *= 10) {
    assert_non_null(BORE_NEW_ZEROS(&arena, char, bytes));
    bore_arena_rewind(&arena, mark);
  }
  assert_int_equal(*kept, 42);
  bore_arena_free(&arena);
}

static void an_impossible_size_fails_the_call_and_spares_the_workspace(void **state) {
  const bore_compute compute = {.workspace = bore_workspace_create()};
  bore_work work;
  bore_reason reason;
  assert_int_equal(bore_work_begin(&work, &compute, &reason), BORE_OK);
  assert_null(BORE_NEW(work.arena, double, SIZE_MAX / 4));
  assert_null(BORE_NEW(work.arena, double, 1));
  assert_false(bore_work_continues(&work));
  assert_int_equal(bore_work_end(&work, BORE_OK, &reason), BORE_NO_MEMORY);

  assert_int_equal(bore_work_begin(&work, &compute, &reason), BORE_OK);
  assert_string_equal(reason.text, "");
  assert_non_null(BORE_NEW(work.arena, double, 1));
  assert_int_equal(bore_work_end(&work, BORE_INCONSISTENT, &reason), BORE_INCONSISTENT);
  bore_workspace_destroy(compute.workspace);
}

static void a_target_that_the_cpu_lacks_is_refused(void **state) {
  const bore_simd lacking = bore_simd_supported(BORE_SIMD_NEON) ? BORE_SIMD_AVX2 : BORE_SIMD_NEON;
  bore_work work;
  bore_reason reason;
  assert_int_equal(bore_work_begin(&work, &(bore_compute){.simd = lacking}, &reason),
                   BORE_BAD_INPUT);
  assert_contains(reason.text, bore_simd_name(lacking));
}

static void a_long_reason_is_cut(void **state) {
  bore_reason reason;
  assert_int_equal(bore_fail(&reason, BORE_BAD_INPUT, "%400d", 1), BORE_BAD_INPUT);
  for (int i = 0; i < 2; i++) bore_reason_append(&reason, "%400d", 2);
  assert_int_equal(strlen(reason.text), sizeof reason.text - 1);
}

static void count_release(void *count) {
  ++*(int *)count;
}

static void a_tie_is_released_once_with_its_place(void **state) {
  bore_arena arena = {0};
  int early = 0, late = 0;
  assert_true(bore_arena_tie_in(&arena, count_release, &early));
  const bore_arena_mark mark = arena.top;
  assert_true(bore_arena_tie_in(&arena, count_release, &late));
  assert_non_null(BORE_NEW(&arena, char, 1 << 20));  // In another block.
  bore_arena_rewind(&arena, mark);
  assert_true(early == 0 && late == 1);
  arena.exhausted = true;
  assert_false(bore_arena_tie_in(&arena, count_release, &late));
  bore_arena_free(&arena);
  assert_true(early == 1 && late == 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_same_work_gets_the_same_memory_again),
      cmocka_unit_test(rewinding_keeps_what_came_before_the_mark),
      cmocka_unit_test(a_tie_is_released_once_with_its_place),
      cmocka_unit_test(an_impossible_size_fails_the_call_and_spares_the_workspace),
      cmocka_unit_test(a_target_that_the_cpu_lacks_is_refused),
      cmocka_unit_test(a_long_reason_is_cut),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
