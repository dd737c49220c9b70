// Vectors of the target's own width, for *.simd.c files. Arithmetic and comparisons are the
// compiler's operators, and a scalar operand stands for that value in every lane. This file holds
// the few operations that have no operator, and is the only one that names an instruction.
#ifndef BORE_BASE_LANES_H
#define BORE_BASE_LANES_H

#include <math.h>
#include <string.h>

#include "base/simd.h"

#if defined(__AVX512DQ__)
#include <immintrin.h>
#define BORE_LANES 16
#define BORE_X86(operation) _mm512_##operation
#define BORE_X86_WHOLE __m512i
#elif defined(__AVX2__)
#include <immintrin.h>
#define BORE_LANES 8
#define BORE_X86(operation) _mm256_##operation
#define BORE_X86_WHOLE __m256i
#elif defined(__SSE2__)
#include <emmintrin.h>
#define BORE_LANES 4
#define BORE_X86(operation) _mm_##operation
#define BORE_X86_WHOLE __m128i
#elif defined(__aarch64__)
#include <arm_neon.h>
#define BORE_LANES 4
#else
#define BORE_LANES 4
#endif

#define BORE_INLINE static inline __attribute__((always_inline))

typedef float bore_floats __attribute__((vector_size(4 * BORE_LANES)));
typedef double bore_doubles __attribute__((vector_size(4 * BORE_LANES)));  // Half as many lanes.

// Four doubles on every target.
typedef double bore_quad __attribute__((vector_size(4 * sizeof(double))));

// Also what a comparison gives: all ones where it holds, and zero elsewhere.
typedef int32_t bore_ints __attribute__((vector_size(4 * BORE_LANES)));

typedef uint8_t bore_bytes __attribute__((vector_size(4 * BORE_LANES)));

BORE_INLINE bore_floats bore_splat(float value) {
  return value - (bore_floats){0};
}

BORE_INLINE bore_floats bore_load(const float *values) {
  bore_floats lanes;
  memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

BORE_INLINE bore_doubles bore_load_doubles(const double *values) {
  bore_doubles lanes;
  memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

BORE_INLINE void bore_store_doubles(double *values, bore_doubles lanes) {
  memcpy(values, &lanes, sizeof lanes);
}

BORE_INLINE bore_ints bore_load_ints(const int32_t *values) {
  bore_ints lanes;
  memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

BORE_INLINE bore_bytes bore_load_bytes(const void *bytes) {
  bore_bytes lanes;
  memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

BORE_INLINE bore_ints bore_load_shorts(const uint16_t *values) {
#if BORE_LANES == 16
  return (bore_ints)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)values));
#elif BORE_LANES == 8
  return (bore_ints)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)values));
#elif defined(BORE_X86)
  return (bore_ints)_mm_unpacklo_epi16(_mm_loadl_epi64((const __m128i *)values), (__m128i){0});
#elif defined(__aarch64__)
  return (bore_ints)vmovl_u16(vld1_u16(values));
#else
  return (bore_ints){values[0], values[1], values[2], values[3]};
#endif
}

BORE_INLINE void bore_store(float *values, bore_floats lanes) {
  memcpy(values, &lanes, sizeof lanes);
}

BORE_INLINE void bore_store_ints(int32_t *values, bore_ints lanes) {
  memcpy(values, &lanes, sizeof lanes);
}

// The 4 bytes at each offset from `base`, at any alignment.
BORE_INLINE bore_ints bore_gather(const uint8_t *base, bore_ints offsets) {
#if BORE_LANES == 16
  return (bore_ints)_mm512_i32gather_epi32((__m512i)offsets, base, 1);
#elif BORE_LANES == 8
  return (bore_ints)_mm256_i32gather_epi32((const int *)base, (__m256i)offsets, 1);
#else
  int32_t words[BORE_LANES];
#pragma GCC unroll 4
  for (int lane = 0; lane < BORE_LANES; lane++) memcpy(words + lane, base + offsets[lane], 4);
  return (bore_ints){words[0], words[1], words[2], words[3]};
#endif
}

// For each lane, the lane of `values` that it numbers. Quick only where BORE_LANES is above 4.
BORE_INLINE bore_ints bore_permute(bore_ints values, bore_ints numbers) {
#if BORE_LANES == 16
  return (bore_ints)_mm512_permutexvar_epi32((__m512i)numbers, (__m512i)values);
#elif BORE_LANES == 8
  return (bore_ints)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)numbers);
#else
  return (bore_ints){values[numbers[0]], values[numbers[1]], values[numbers[2]],
                     values[numbers[3]]};
#endif
}

// Rounded up.
BORE_INLINE bore_bytes bore_mean_bytes(bore_bytes a, bore_bytes b) {
#if defined(BORE_X86)
  return (bore_bytes)BORE_X86(avg_epu8)((BORE_X86_WHOLE)a, (BORE_X86_WHOLE)b);
#else
  return (a | b) - ((a ^ b) >> 1);
#endif
}

// Stores a byte of each of three vectors in turn.
BORE_INLINE void bore_interleave_bytes(const bore_bytes planes[3], uint8_t *restrict to) {
#if BORE_LANES >= 8
  // Bytes can be shuffled only within 16, so each 16 first get the words that they draw on.
#pragma GCC unroll 3
  for (int part = 0; part < 3; part++) {
    bore_ints words;
    bore_bytes places, joined = {0};
#pragma GCC unroll 16
    for (int k = 0; k < BORE_LANES; k++)
      words[k] = ((part * BORE_LANES + k) / 4 * 4 / 3 + k % 4) % BORE_LANES;
#pragma GCC unroll 3
    for (int plane = 0; plane < 3; plane++) {
#pragma GCC unroll 64
      for (int k = 0; k < 4 * BORE_LANES; k++) {
        const int place = 4 * BORE_LANES * part + k;
        places[k] = (uint8_t)(place % 3 == plane ? place / 3 - place / 16 * 4 / 3 * 4 : 128);
      }
      const bore_ints near = bore_permute((bore_ints)planes[plane], words);
      joined |= (bore_bytes)BORE_X86(shuffle_epi8)((BORE_X86_WHOLE)near, (BORE_X86_WHOLE)places);
    }
    memcpy(to + part * sizeof joined, &joined, sizeof joined);
  }
#elif defined(__aarch64__)
  vst3q_u8(to, (uint8x16x3_t){{planes[0], planes[1], planes[2]}});
#else
  uint8_t bytes[3][4 * BORE_LANES];
  memcpy(bytes, planes, sizeof bytes);
#pragma GCC unroll 1
  for (int k = 0; k < 4 * BORE_LANES; k++) {
    for (int plane = 0; plane < 3; plane++) to[3 * k + plane] = bytes[plane][k];
  }
#endif
}

// 0, 1, 2, ...
BORE_INLINE bore_ints bore_lane_numbers(void) {
  static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return bore_load_ints(numbers);
}

BORE_INLINE bore_ints bore_select_ints(bore_ints mask, bore_ints then, bore_ints otherwise) {
  return (mask & then) | (~mask & otherwise);
}

BORE_INLINE bore_floats bore_select(bore_ints mask, bore_floats then, bore_floats otherwise) {
  return (bore_floats)bore_select_ints(mask, (bore_ints)then, (bore_ints)otherwise);
}

// The values where the mask is set, and zero elsewhere.
BORE_INLINE bore_floats bore_where(bore_ints mask, bore_floats values) {
  return (bore_floats)(mask & (bore_ints)values);
}

BORE_INLINE bore_floats bore_abs(bore_floats values) {
  return (bore_floats)((bore_ints)values & INT32_MAX);
}

// The values, negated where `sign` is negative.
BORE_INLINE bore_floats bore_times_sign(bore_floats values, bore_floats sign) {
  return (bore_floats)((bore_ints)values ^ ((bore_ints)sign & INT32_MIN));
}

// Targets differ on NaN, so bore_min() and bore_max() must not be given one.
BORE_INLINE bore_floats bore_min(bore_floats a, bore_floats b) {
#if defined(BORE_X86)
  return BORE_X86(min_ps)(a, b);
#elif defined(__aarch64__)
  return vminq_f32(a, b);
#else
  return bore_select(a < b, a, b);
#endif
}

BORE_INLINE bore_floats bore_max(bore_floats a, bore_floats b) {
#if defined(BORE_X86)
  return BORE_X86(max_ps)(a, b);
#elif defined(__aarch64__)
  return vmaxq_f32(a, b);
#else
  return bore_select(a > b, a, b);
#endif
}

BORE_INLINE bore_floats bore_sqrt(bore_floats values) {
#if defined(BORE_X86)
  return BORE_X86(sqrt_ps)(values);
#elif defined(__aarch64__)
  return vsqrtq_f32(values);
#else
  for (int lane = 0; lane < BORE_LANES; lane++) values[lane] = sqrtf(values[lane]);
  return values;
#endif
}

BORE_INLINE bore_doubles bore_sqrt_doubles(bore_doubles values) {
#if defined(BORE_X86)
  return BORE_X86(sqrt_pd)(values);
#elif defined(__aarch64__)
  return vsqrtq_f64(values);
#else
  return (bore_doubles){sqrt(values[0]), sqrt(values[1])};
#endif
}

// One bit for each lane of a mask, the first lane lowest.
BORE_INLINE uint32_t bore_mask_bits(bore_ints mask) {
#if BORE_LANES == 16
  return _mm512_movepi32_mask((__m512i)mask);
#elif defined(BORE_X86)
  return (uint32_t)BORE_X86(movemask_ps)((bore_floats)mask);
#elif defined(__aarch64__)
  return (uint32_t)vaddvq_s32(mask & (bore_ints){1, 2, 4, 8});
#else
  return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

// Likewise for a mask of bytes.
BORE_INLINE uint64_t bore_byte_bits(bore_bytes mask) {
#if BORE_LANES == 16
  return _mm512_movepi8_mask((__m512i)mask);
#elif BORE_LANES == 8
  return (uint32_t)_mm256_movemask_epi8((__m256i)mask);
#elif defined(BORE_X86)
  return (uint32_t)_mm_movemask_epi8((__m128i)mask);
#else
  const uint64_t gather = 0x0002040810204081, tops = 0x8080808080808080;
  uint64_t words[2];
  memcpy(words, &mask, sizeof words);
  return (words[0] & tops) * gather >> 56 | (words[1] & tops) * gather >> 56 << 8;
#endif
}

typedef uint8_t bore_32_bytes __attribute__((vector_size(32)));

// Each eight decimal digits, the first highest, as one number.
BORE_INLINE void bore_join_digits(const bore_32_bytes *digits, uint32_t eights[4]) {
#if BORE_LANES >= 8
  const __m256i twos = _mm256_maddubs_epi16((__m256i)*digits, _mm256_set1_epi16(1 << 8 | 10));
  const __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
  const __m128i packed =
      _mm_packus_epi32(_mm256_castsi256_si128(fours), _mm256_extracti128_si256(fours, 1));
  _mm_storeu_si128((__m128i *)eights, _mm_madd_epi16(packed, _mm_set1_epi32(1 << 16 | 10000)));
#else
  typedef uint16_t shorts __attribute__((vector_size(32)));
  typedef uint32_t words __attribute__((vector_size(32)));
  const shorts twos = (shorts)*digits * (10 << 8 | 1) >> 8;
  const words fours = (words)twos * (100 << 16 | 1) >> 16;
  for (int k = 0; k < 4; k++) eights[k] = 10000 * fours[2 * k] + fours[2 * k + 1];
#endif
}

// bore_mask_bits(a < b), which AVX-512 has as one instruction.
BORE_INLINE uint32_t bore_less_bits(bore_floats a, bore_floats b) {
#if BORE_LANES == 16
  return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#else
  return bore_mask_bits(a < b);
#endif
}

// Exchanges each lane with the one whose number differs by the bit `distance`.
BORE_INLINE bore_floats bore_swap_lanes(bore_floats values, int distance) {
#ifdef __clang__
  bore_floats swapped = values;
  for (int lane = 0; lane < BORE_LANES; lane++) swapped[lane] = values[lane ^ distance];
  return swapped;
#else
  return __builtin_shuffle(values, bore_lane_numbers() ^ distance);
#endif
}

BORE_INLINE float bore_sum_of_lanes(bore_floats values) {
#pragma GCC unroll 4
  for (int step = BORE_LANES / 2; step > 0; step /= 2) values += bore_swap_lanes(values, step);
  return values[0];
}

BORE_INLINE double bore_sum_of_doubles(bore_doubles lanes) {
  typedef double pair __attribute__((vector_size(16)));
  pair sum = {lanes[0], lanes[1]};
#pragma GCC unroll 4
  for (int lane = 2; lane < BORE_LANES / 2; lane += 2) sum += (pair){lanes[lane], lanes[lane + 1]};
  return sum[0] + sum[1];
}

BORE_INLINE float bore_min_of_lanes(bore_floats values) {
#pragma GCC unroll 4
  for (int step = BORE_LANES / 2; step > 0; step /= 2) {
    values = bore_min(values, bore_swap_lanes(values, step));
  }
  return values[0];
}

BORE_INLINE float bore_max_of_lanes(bore_floats values) {
  return -bore_min_of_lanes(-values);
}

#endif
