#include <stdio.h>
#include <stdlib.h>

#include "io/text/number.h"
#include "support/check.h"

enum { TRIALS = 100000 };

static double parsed(const char *text) {
  bore_number number;
  assert_true(bore_cell_number(bore_span_of(text), &number));
  return number.real;
}

static void assert_same_bits(double value, double expected, const char *text) {
  if (memcmp(&value, &expected, sizeof value) != 0)
    fail_msg("%s: %a, not %a", text, value, expected);
}

// Half are of everyday size, and half any finite bits.
static double random_double(bore_random *random) {
  const uint64_t bits = bore_random_bits(random);
  double value;
  memcpy(&value, &bits, sizeof value);
  if (isfinite(value) && bits % 2) return value;
  return bore_random_normal(random) * pow(10, bore_random_between(random, -14, 18));
}

static void parsing_rounds_as_strtod_does(void **state) {
  bore_random random = {1};
  for (int i = 0; i < TRIALS; i++) {
    char text[400];
    const int digits = (int)bore_random_index(&random, 24);
    snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", digits, random_double(&random));
    assert_same_bits(parsed(text), strtod(text, NULL), text);
  }
}

// Nineteen digits of the point midway between two doubles lie within a thousandth of a step of it.
static void near_ties_round_as_strtod_does(void **state) {
  bore_random random = {3};
  for (int i = 0; i < TRIALS / 4; i++) {
    char text[64];
    const double low = pow(10, bore_random_between(&random, -9, 18));
    snprintf(text, sizeof text, "%.18Le", ((long double)low + nextafter(low, INFINITY)) / 2);
    assert_same_bits(parsed(text), strtod(text, NULL), text);
  }
}

static void halfway_cases_round_to_even(void **state) {
  static const char *const texts[] = {
      "9007199254740993",
      "9007199254740995",
      "4503599627370496.5",
      "4503599627370497.5",
      "9007199254740993.01",
      "18446744073709551615",
      "2.4703282292062328e-324",
      "1e23",
      "1e999",
      "-0",
      "1e-99999999999",
      "0.000000000000000000000",
  };
  for (size_t i = 0; i < BORE_COUNT_OF(texts); i++) {
    assert_same_bits(parsed(texts[i]), strtod(texts[i], NULL), texts[i]);
  }
}

static void printed_numbers_read_back_unchanged(void **state) {
  bore_random random = {2};
  for (int i = 0; i < TRIALS; i++) {
    char text[BORE_NUMBER_BYTES + 1];
    const double value = random_double(&random);
    *bore_print_double(text, value) = '\0';
    assert_same_bits(strtod(text, NULL), value, text);
    *bore_print_float(text, (float)value) = '\0';
    assert_same_bits(strtof(text, NULL), (float)value, text);
    assert_same_bits((float)parsed(text), (float)value, text);
  }
}

static void short_decimals_print_as_they_were_typed(void **state) {
  static const char *const texts[] = {"0.1", "-12.345", "1000", "0.000123", "-0", "nan", "-inf"};
  for (size_t i = 0; i < BORE_COUNT_OF(texts); i++) {
    char text[BORE_NUMBER_BYTES + 1];
    *bore_print_double(text, parsed(texts[i])) = '\0';
    assert_string_equal(text, texts[i]);
    *bore_print_float(text, (float)parsed(texts[i])) = '\0';
    assert_string_equal(text, texts[i]);
  }
}

static void a_stamp_keeps_its_last_nanosecond(void **state) {
  bore_number number;
  assert_true(bore_cell_number(bore_span_of("1800000000000000001"), &number));
  assert_true(number.is_whole);
  assert_int_equal(number.whole, 1800000000000000001);
}

static void near_numbers_are_no_numbers(void **state) {
  static const char *const texts[] = {"",    "-",    ".",     "1e",      "1.2.3", "1,",
                                      "0x1", "info", "1 234", "1.234,5", "3m"};
  bore_number number;
  for (size_t i = 0; i < BORE_COUNT_OF(texts); i++) {
    if (bore_cell_number(bore_span_of(texts[i]), &number)) fail_msg("took \"%s\"", texts[i]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(parsing_rounds_as_strtod_does),
      cmocka_unit_test(near_ties_round_as_strtod_does),
      cmocka_unit_test(halfway_cases_round_to_even),
      cmocka_unit_test(printed_numbers_read_back_unchanged),
      cmocka_unit_test(short_decimals_print_as_they_were_typed),
      cmocka_unit_test(a_stamp_keeps_its_last_nanosecond),
      cmocka_unit_test(near_numbers_are_no_numbers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
