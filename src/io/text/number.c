#include "io/text/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/text/decimal.h"

enum {
  WORD_DIGITS = 19,      // So many digits always fit in 64 bits.
  LONGEST_NUMBER = 400,  // Digits. The largest double, printed in full, has 309.
};

// The library's conversion. It is given no decimal mark, so the locale has no say.
static double library_value(bore_span digits, int decimals) {
  char text[LONGEST_NUMBER + 16];
  size_t length = 0;
  for (const char *at = digits.start; at < digits.end; at++) {
    if (bore_is_digit(*at)) text[length++] = *at;
  }
  snprintf(text + length, sizeof text - length, "e%d", -decimals);
  return strtod(text, NULL);
}

static const char *parse_word(const char *text, bool negative, bore_number *number) {
  static const struct {
    const char *word;
    double value;
  } words[] = {{"nan(ind)", NAN}, {"nan", NAN}, {"infinity", INFINITY}, {"inf", INFINITY}};
  const bore_span start = {text, text + strnlen(text, 8)};
  for (size_t i = 0; i < BORE_COUNT_OF(words); i++) {
    if (!bore_span_starts_with(start, words[i].word)) continue;
    *number = (bore_number){.real = negative ? -words[i].value : words[i].value, .decimals = -1};
    return text + strlen(words[i].word);
  }
  return NULL;
}

// Takes eight digits in one step, as pairs, fours and then all. False if any byte is no digit.
static inline bool parse_eight(const char *at, uint64_t *digits) {
  const uint64_t each = 0x0101010101010101;
  uint64_t word;
  memcpy(&word, at, sizeof word);
  word ^= '0' * each;
  if ((word | (word + (0x80 - 10) * each)) & 0x80 * each) return false;
  word = (10 * word + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (100 * word + (word >> 16)) & 0x0000FFFF0000FFFF;
  *digits = 100000000 * *digits + (uint32_t)(10000 * word + (word >> 32));
  return true;
}

// Too many digits wrap around; the caller counts them.
static inline const char *parse_digits(const char *at, uint64_t *digits) {
  uint64_t value = *digits;
  for (; bore_is_digit(*at); at++) value = 10 * value + (uint64_t)(*at - '0');
  *digits = value;
  return at;
}

static size_t leading_zeros(bore_span digits) {
  size_t zeros = 0;
  for (const char *at = digits.start; at < digits.end && (*at < '1' || *at > '9'); at++) {
    zeros += *at == '0';
  }
  return zeros;
}

static unsigned kind_of_mark(const char *start, const char *mark, size_t fraction_digits) {
  if (*mark == '.') return BORE_MARK_POINT;
  const bool grouped = fraction_digits == 3 && mark > start && mark <= start + 3 && *start != '0';
  return grouped ? BORE_MARK_COMMA_OR_THOUSANDS : BORE_MARK_COMMA;
}

static inline const char *parse_many_digits(const char *at, const char *readable,
                                            uint64_t *digits) {
  while (readable - at >= 8 && parse_eight(at, digits)) at += 8;
  return parse_digits(at, digits);
}

const char *bore_parse_number_in(bore_span line, bool decimal_comma, bore_number *number) {
  const char *text = line.start;
  const bool negative = *text == '-';
  const char *start = text + (negative | (*text == '+'));
  uint64_t digits = 0;
  const char *mark = parse_many_digits(start, line.end, &digits);
  const bool has_mark = *mark == '.' || (decimal_comma && *mark == ',' && bore_is_digit(mark[1]));
  const bore_span all = {start, has_mark ? parse_many_digits(mark + 1, line.end, &digits) : mark};
  const size_t count = bore_span_length(all) - has_mark;
  if (count == 0) return parse_word(start, negative, number);
  if (count > LONGEST_NUMBER) return NULL;

  int exponent = 0;
  const char *end = bore_parse_exponent(all.end, &exponent);
  const size_t fraction_digits = count - (size_t)(mark - start);
  const int decimals = (int)fraction_digits - exponent;
  const bool fits = count <= WORD_DIGITS || count - leading_zeros(all) <= WORD_DIGITS;
  const bool quick = fits && decimals >= 0 && decimals <= BORE_MOST_DECIMALS;
  const double size = quick ? bore_decimal_value(digits, decimals) : library_value(all, decimals);

  // Signs come at random, so they are applied without a branch. Only a double has a minus zero.
  const int sign = 1 - 2 * negative;
  number->real = sign * size;
  number->decimals = fits && digits <= INT64_MAX ? decimals : -1;
  number->is_whole = end == mark && number->decimals == 0 && (digits || !negative);
  number->whole = sign * (int64_t)(digits & INT64_MAX);
  number->mark = has_mark ? kind_of_mark(start, mark, fraction_digits) : 0;
  return end;
}

const char *bore_parse_number(const char *text, bool decimal_comma, bore_number *number) {
  return bore_parse_number_in((bore_span){text, text}, decimal_comma, number);
}

bool bore_cell_number(bore_span cell, bore_number *number) {
  char text[LONGEST_NUMBER + 16];
  const bool typeset_minus = bore_span_starts_with(cell, "\xE2\x88\x92");
  if (typeset_minus) cell.start += 2;
  const size_t length = bore_span_length(cell);
  if (length >= sizeof text) return false;
  memcpy(text, cell.start, length);
  text[length] = '\0';
  if (typeset_minus) text[0] = '-';
  return bore_parse_number(text, true, number) == text + length;
}

bool bore_cell_count(bore_span cell, size_t *count) {
  bore_number number;
  if (!bore_cell_number(cell, &number) || !number.is_whole || number.whole < 0) return false;
  *count = (size_t)number.whole;
  return true;
}

// Splits a number below 10^8 into fours, pairs and single digits, all within one word.
static inline uint64_t eight_digits(uint64_t value) {
  uint64_t word = value / 10000 | value % 10000 << 32;
  const uint64_t hundreds = word * 10486 >> 20 & 0x0000007F0000007F;
  word = hundreds | (word - 100 * hundreds) << 16;
  const uint64_t tens = word * 103 >> 10 & 0x000F000F000F000F;
  return tens | (word - 10 * tens) << 8;
}

// Leaves out the first few, but always writes eight bytes.
static inline char *print_digits(char *text, uint64_t word, int skipped) {
  word = (word + '0' * UINT64_C(0x0101010101010101)) >> 8 * skipped;
  memcpy(text, &word, sizeof word);
  return text + 8 - skipped;
}

char *bore_print_whole(char *text, bool negative, uint64_t magnitude) {
  const uint64_t eight = 100000000, upper = magnitude / eight, top = upper / eight;
  *text = '-';
  const uint64_t first = eight_digits(top ? top : upper ? upper : magnitude);
  const int zeros = __builtin_ctzll(first | UINT64_C(1) << 56) / 8;
  text = print_digits(text + negative, first, zeros);
  if (top) text = print_digits(text, eight_digits(upper % eight), 0);
  return upper ? print_digits(text, eight_digits(magnitude % eight), 0) : text;
}

// Prints digits / 10^decimals, with an exponent only where zeros would run long.
static char *print_decimal(char *text, uint64_t digits, int decimals) {
  for (; decimals >= 4 && digits % 10000 == 0; decimals -= 4) digits /= 10000;
  for (; decimals > 0 && digits % 10 == 0; decimals--) digits /= 10;
  char *end = bore_print_whole(text, false, digits);
  const int length = (int)(end - text);
  if (decimals == 0) return end;
  if (decimals < 0 || decimals > length + 6) {
    const int exponent = length - 1 - decimals;
    while (end > text + 1 && end[-1] == '0') end--;
    if (end > text + 1) {
      memmove(text + 2, text + 1, (size_t)(end++ - text - 1));
      text[1] = '.';
    }
    *end = 'e';
    return bore_print_whole(end + 1, exponent < 0, (uint64_t)abs(exponent));
  }
  if (decimals < length) {
    memmove(end - decimals + 1, end - decimals, (size_t)decimals);
    end[-decimals] = '.';
    return end + 1;
  }
  const size_t lead = (size_t)(decimals - length) + 2;
  memmove(text + lead, text, (size_t)length);
  memset(text, '0', lead);
  text[1] = '.';
  return end + lead;
}

// The library's digits, without the locale's decimal mark.
static char *print_by_library(char *text, double size, int digit_count) {
  char printed[2 * BORE_NUMBER_BYTES];
  snprintf(printed, sizeof printed, "%.*e", digit_count - 1, size);
  uint64_t digits = (uint64_t)(printed[0] - '0');
  int exponent = 0;
  bore_parse_exponent(parse_digits(strpbrk(printed + 1, "0123456789"), &digits), &exponent);
  return print_decimal(text, digits, digit_count - 1 - exponent);
}

// Tries ever more digits, from as many as any decimal keeps to as many as any value needs.
static char *print_size(char *text, double size, bool is_float) {
  const int fewest = is_float ? FLT_DIG : DBL_DIG;
  const int most = is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
  // As frexp() has them. Subnormal sizes go to the library.
  const uint64_t unit = UINT64_C(1) << (DBL_MANT_DIG - 1);
  uint64_t bits;
  memcpy(&bits, &size, sizeof bits);
  const uint64_t mantissa = unit + bits % unit;
  const int exponent = (int)(bits / unit) + DBL_MIN_EXP - 1;
  // The power of ten of the first digit, or one less: 78913 / 2^18 is log10(2).
  const int magnitude = (exponent - 1) * 78913 >> 18;
  const int first = fewest - 2 - magnitude;
  const int last = most - 1 - magnitude;
  if (first < 0 || last > BORE_MOST_DECIMALS) return print_by_library(text, size, most);

  // size * 10^decimals = mantissa * 5^decimals / 2^shift, exactly.
  bore_uint128 scaled = (bore_uint128)mantissa * bore_power_of_five(first);
  for (int decimals = first;; decimals++, scaled *= 5) {
    const int shift = DBL_MANT_DIG - exponent - decimals;
    const uint64_t digits = (uint64_t)((scaled >> (shift - 1)) + 1) / 2;
    const double read = bore_decimal_value(digits, decimals);
    if ((is_float ? (float)read : read) == size || decimals >= last) {
      return print_decimal(text, digits, decimals);
    }
  }
}

static char *print_real(char *text, double value, bool is_float) {
  if (isnan(value)) return stpcpy(text, "nan");
  *text = '-';
  text += signbit(value) != 0;
  const double size = fabs(value);
  if (isinf(size)) return stpcpy(text, "inf");
  if (size < 0x1p53 && size == (double)(int64_t)size)
    return bore_print_whole(text, false, (uint64_t)size);
  return print_size(text, size, is_float);
}

char *bore_print_double(char *text, double value) {
  return print_real(text, value, false);
}

char *bore_print_float(char *text, float value) {
  return print_real(text, value, true);
}
