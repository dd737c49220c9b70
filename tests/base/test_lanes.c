#include "base/lanes_check.h"
#include "support/check.h"

static void every_target_agrees_with_scalar_code(void **state) {
  const int widths[] = {[BORE_SIMD_BASELINE] = 4,
                        [BORE_SIMD_AVX2] = 8,
                        [BORE_SIMD_AVX512] = 16,
                        [BORE_SIMD_NEON] = 4};
  bore_random random = {1};
  FOR_EACH_SIMD(simd) {
    for (int trial = 0; trial < 100; trial++) {
      float values[2 * BORE_MAX_LANES + 1];
      for (size_t i = 0; i < BORE_COUNT_OF(values); i++)
        values[i] = (float)round(9 * bore_random_normal(&random));
      const float *unaligned = values + 1;
      assert_int_equal(BORE_KERNEL(simd, check_lanes)(unaligned, unaligned + BORE_MAX_LANES),
                       widths[simd]);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_target_agrees_with_scalar_code),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
