// Run-time choice among the builds of a kernel.
//
// A kernel is written once, in a file named *.simd.c, with the types of base/lanes.h:
//
//   BORE_DECLARE_KERNEL(void, bore_halve, (float *values, size_t count));  // halve.h
//   void BORE_DEFINE_KERNEL(bore_halve)(float *values, size_t count) {}    // halve.simd.c
//   BORE_KERNEL(work->simd, bore_halve)(values, count);                    // A caller.
#ifndef BORE_BASE_SIMD_H
#define BORE_BASE_SIMD_H

#include <boresight/base.h>

// The most floats in a vector of any target. Arrays that kernels read are padded to a multiple.
enum { BORE_MAX_LANES = 16 };

#ifdef __x86_64__

#define BORE_DECLARE_KERNEL(result, name, parameters) \
  result name##_baseline parameters;                  \
  result name##_avx2 parameters;                      \
  result name##_avx512 parameters

#define BORE_KERNEL(simd, name)               \
  ((simd) == BORE_SIMD_AVX512 ? name##_avx512 \
   : (simd) == BORE_SIMD_AVX2 ? name##_avx2   \
                              : name##_baseline)

#else

#define BORE_DECLARE_KERNEL(result, name, parameters) result name##_baseline parameters
#define BORE_KERNEL(simd, name) ((void)(simd), name##_baseline)

#endif

#define BORE_JOIN(name, target) name##_##target
#define BORE_JOIN_EXPANDED(name, target) BORE_JOIN(name, target)
#define BORE_DEFINE_KERNEL(name) BORE_JOIN_EXPANDED(name, BORE_SIMD_TARGET)

#endif
