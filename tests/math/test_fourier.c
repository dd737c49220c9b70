#include "math/fourier.h"
#include "support/check.h"

static void correlation_equals_the_plain_sums(void **state) {
  enum { MOST = 128 };
  bore_random random = {1};
  bore_arena arena = {0};
  for (size_t size = 2; size <= MOST; size *= 2) {
    const bore_fourier plan = bore_fourier_plan(size - size / 4, &arena);
    const bore_complex_array a = bore_fourier_array(&plan, &arena);
    const bore_complex_array b = bore_fourier_array(&plan, &arena);
    const bore_complex_array sums = bore_fourier_array(&plan, &arena);
    assert_int_equal(plan.size, size);
    double re[MOST] = {0}, im[MOST] = {0};
    double *const parts[] = {a.re, a.im, b.re, b.im};
    for (size_t k = 0; k < 4 * size; k++) parts[k % 4][k / 4] = bore_random_normal(&random);
    for (size_t k = 0; k < size * size; k++) {
      const size_t lag = k / size, i = k % size, j = (i + lag) % size;
      re[lag] += a.re[j] * b.re[i] + a.im[j] * b.im[i];
      im[lag] += a.im[j] * b.re[i] - a.re[j] * b.im[i];
    }
    bore_fourier_transform(&plan, a);
    bore_fourier_transform(&plan, b);
    bore_fourier_correlate(&plan, a, b, sums);
    for (size_t lag = 0; lag < size; lag++) {
      assert_near(hypot(sums.re[lag] - re[lag], sums.im[lag] - im[lag]), 0, 1e-12);
    }
  }
  bore_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(correlation_equals_the_plain_sums),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
