// Exact arithmetic on a number's digits and decimals, for the parsers and the printer.
#ifndef BORE_IO_TEXT_DECIMAL_H
#define BORE_IO_TEXT_DECIMAL_H

#include <float.h>

#include "io/text/span.h"

__extension__ typedef unsigned __int128 bore_uint128;

enum { BORE_MOST_DECIMALS = 27 };  // Five to this power still fits in 64 bits.

// A list of f(5^n), for n up to BORE_MOST_DECIMALS.
#define BORE_FOUR_FIVES(f, first) f(first), f(5 * (first)), f(25 * (first)), f(125 * (first))
#define BORE_ALL_FIVES(f)                                                              \
  BORE_FOUR_FIVES(f, 1ULL), BORE_FOUR_FIVES(f, 625ULL), BORE_FOUR_FIVES(f, 390625ULL), \
      BORE_FOUR_FIVES(f, 244140625ULL), BORE_FOUR_FIVES(f, 152587890625ULL),           \
      BORE_FOUR_FIVES(f, 95367431640625ULL), BORE_FOUR_FIVES(f, 59604644775390625ULL)

static inline uint64_t bore_power_of_five(int exponent) {
  static const uint64_t fives[BORE_MOST_DECIMALS + 1] = {BORE_ALL_FIVES((uint64_t))};
  return fives[exponent];
}

// 5^-n, shifted so that its first bit is the highest of 64, and rounded down.
#define BORE_FIFTH(five_n) \
  (uint64_t)((((bore_uint128)1 << (127 - __builtin_clzll(five_n))) - 1) / (five_n))

static inline double bore_power_of_two(int exponent) {
  const uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

// A quotient of 63 or 64 bits, whose last bit tells of any remainder, rounds once.
__attribute__((cold)) static inline double bore_divided_exactly(uint64_t digits, int decimals) {
  const uint64_t divisor = bore_power_of_five(decimals);
  const int shift = 63 + __builtin_clzll(digits) - __builtin_clzll(divisor);
  const bore_uint128 dividend = (bore_uint128)digits << shift;
  const uint64_t quotient = (uint64_t)(dividend / divisor);
  const bool inexact = (bore_uint128)quotient * divisor != dividend;
  return (double)(quotient | inexact) * bore_power_of_two(-shift - decimals);
}

// digits / 10^decimals, correctly rounded, for up to BORE_MOST_DECIMALS decimals.
static inline double bore_decimal_value(uint64_t digits, int decimals) {
  static const uint64_t fifths[BORE_MOST_DECIMALS + 1] = {BORE_ALL_FIVES(BORE_FIFTH)};
  static const double tens[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
  // Both are exact, so the quotient is rounded once.
  if (decimals <= 12 && digits < UINT64_C(1) << DBL_MANT_DIG)
    return (double)(int64_t)digits / tens[decimals];
  if (digits == 0) return 0;
  if (decimals == 0) return (double)digits;

  // The product's upper half has 63 or 64 bits, and is less than two too small. That changes the
  // rounding to 53 bits only just below a tie.
  const int zeros = __builtin_clzll(digits);
  const uint64_t product = (uint64_t)((bore_uint128)(digits << zeros) * fifths[decimals] >> 64);
  const uint64_t tie = (uint64_t)512 << (product >> 63);
  if (((product + 2 - tie) & (2 * tie - 1)) <= 2) return bore_divided_exactly(digits, decimals);
  const int five_bits = decimals * 2378 >> 10;  // log2(5^decimals), rounded down.
  return (double)(int64_t)(product >> 1 | 1) * bore_power_of_two(1 - zeros - five_bits - decimals);
}

static inline const char *bore_parse_exponent(const char *text, int *exponent) {
  if (*text != 'e' && *text != 'E') return text;
  const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
  if (!bore_is_digit(*at)) return text;
  int size = 0;
  for (; bore_is_digit(*at); at++) size = size < 100000 ? 10 * size + (*at - '0') : size;
  *exponent = (1 - 2 * (text[1] == '-')) * size;
  return at;
}

// 10^9 * whole / 10^decimals, rounded half away from zero. False if that is out of reach.
static inline bool bore_to_billionths(int64_t whole, int decimals, int64_t *billionths) {
  static const int64_t tens[] = {1,      10,      100,      1000,      10000,
                                 100000, 1000000, 10000000, 100000000, 1000000000};
  if (decimals < 0 || decimals > 18) return false;
  if (decimals <= 9) return !__builtin_mul_overflow(whole, tens[9 - decimals], billionths);
  const int64_t divisor = tens[decimals - 9];
  *billionths = whole / divisor + 2 * (whole % divisor) / divisor;
  return true;
}

#endif
