// The part of cmocka that the core's tests use, for cross builds: a distribution has cmocka for
// another architecture only through multiarch. The first failure ends the program.
#ifndef BORE_TESTS_CROSS_CMOCKA_H
#define BORE_TESTS_CROSS_CMOCKA_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRIAL_DIVISOR 10  // See trials() in support/check.h.

struct CMUnitTest {
  const char *name;
  void (*run)(void **state);
};

#define cmocka_unit_test(function) \
  { #function, function }

#define cmocka_run_group_tests(tests, setup, teardown) \
  run_tests(tests, sizeof(tests) / sizeof *(tests), setup, teardown)

static inline int run_tests(const struct CMUnitTest *tests, size_t count, int (*setup)(void **),
                            int (*teardown)(void **)) {
  void *state = NULL;
  if (setup && setup(&state)) return EXIT_FAILURE;
  for (size_t i = 0; i < count; i++) {
    fprintf(stderr, "%s\n", tests[i].name);
    tests[i].run(&state);
  }
  return teardown ? teardown(&state) : EXIT_SUCCESS;
}

static inline void require(int holds, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed\n", file, line);
  exit(EXIT_FAILURE);
}

#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define print_message(...) printf(__VA_ARGS__)
#define _fail(file, line) require(0, file, line)
#define fail_msg(...) (print_error(__VA_ARGS__), assert_true(0))

#define assert_true(value) require(!!(value), __FILE__, __LINE__)
#define assert_false(value) assert_true(!(value))
#define assert_null(pointer) assert_false(pointer)
#define assert_non_null(pointer) assert_true(pointer)
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define assert_int_not_equal(a, b) assert_true((uintmax_t)(a) != (uintmax_t)(b))
#define assert_in_range(value, low, high) \
  assert_true((uintmax_t)(value) - (uintmax_t)(low) <= (uintmax_t)(high) - (uintmax_t)(low))
#define assert_string_equal(a, b) assert_false(strcmp(a, b))
#define assert_memory_equal(a, b, size) assert_false(memcmp(a, b, size))
#define assert_memory_not_equal(a, b, size) assert_true(memcmp(a, b, size))

#endif
