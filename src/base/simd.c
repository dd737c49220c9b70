#include "base/simd.h"

#include "base/sizes.h"

// The instruction sets here match the compiler flags in cmake/modules.cmake.
bool bore_simd_supported(bore_simd simd) {
  switch (simd) {
    case BORE_SIMD_WIDEST:
    case BORE_SIMD_BASELINE:
#ifdef __aarch64__
    case BORE_SIMD_NEON:
#endif
      return true;
#ifdef __x86_64__
    case BORE_SIMD_AVX2:
      return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
             __builtin_cpu_supports("bmi2");
    case BORE_SIMD_AVX512:
      return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#endif
    default:
      return false;
  }
}

bore_simd bore_simd_widest(void) {
  if (bore_simd_supported(BORE_SIMD_AVX512)) return BORE_SIMD_AVX512;
  if (bore_simd_supported(BORE_SIMD_AVX2)) return BORE_SIMD_AVX2;
  if (bore_simd_supported(BORE_SIMD_NEON)) return BORE_SIMD_NEON;
  return BORE_SIMD_BASELINE;
}

const char *bore_simd_name(bore_simd simd) {
  static const char *const names[] = {
      [BORE_SIMD_WIDEST] = "widest", [BORE_SIMD_BASELINE] = "baseline", [BORE_SIMD_AVX2] = "avx2",
      [BORE_SIMD_AVX512] = "avx512", [BORE_SIMD_NEON] = "neon",
  };
  return (size_t)simd < BORE_COUNT_OF(names) ? names[simd] : NULL;
}
