// Lines that end in CR never take the quick way of bare_rows.simd.c, so they are its reference.
#include <stdio.h>
#include <stdlib.h>

#include "io/text/bare_rows.h"
#include "support/check.h"

enum { ROWS = 300, COLUMNS = 5, LINE_BYTES = 200 };

static const char *const oddities[] = {
    "",
    "-0",
    "+1.5",
    "5.",
    ".5",
    "-.5",
    "-",
    ".",
    "1e5",
    "1.5E+03",
    "1.5e",
    "1.5e-400",
    "1.2.3",
    "1-2",
    "--1",
    "nan",
    "inf",
    "north",
    "\"7\"",
    " 8 ",
    "007",
    "-0.0",
    "2,5",
    "9223372036854775808",
    "18446744073709551616.0",
    "18439999999999999.999",
    "0.00000000000000000000001",
    "123456789012345678901234567890123456789012345678901234567890123456789.5"};

static char *add_cell(char *end, size_t column, bore_random *random) {
  static const char *const formats[] = {"%.3f", "%.17g", "%.18e", "%9.0f", "%.20f", "%.6f"};
  const double value = bore_random_normal(random) * pow(10, bore_random_between(random, -6, 9));
  if (bore_random_index(random, 700) == 0) {
    return stpcpy(end, oddities[bore_random_index(random, BORE_COUNT_OF(oddities))]);
  }
  if (column == 0)
    return end + sprintf(end, "1700000000.%09zu", bore_random_index(random, 1000000000));
  if (column == 1) return end + sprintf(end, "%lld", (long long)(1e9 * value));
  if (column == 2) return stpcpy(end, value > 0 ? "imu0" : "left");
  return end + sprintf(end, formats[bore_random_index(random, BORE_COUNT_OF(formats))], value);
}

// Exactly as large as it must be, for the address sanitizer.
static char *random_table(char separator, bore_random *random) {
  static char text[ROWS * LINE_BYTES];
  char *end = text;
  for (size_t i = 0; i < ROWS; i++) {
    for (size_t c = 0; c < COLUMNS; c++) {
      end = add_cell(end, c, random);
      *end++ = separator;
    }
    end = stpcpy(end - (i % 7 > 0), i % 50 == 9 ? "\n\n# 1.5\n" : "\n");
  }
  return strdup(text);
}

typedef struct {
  bore_rows rows;
  bore_status status;
  bore_reason reason;
} reading;

static reading read_text(const char *text, char separator, bore_arena *arena) {
  reading read = {0};
  const bore_input input = {"table", .arena = arena, .reason = &read.reason};
  bore_lines lines = bore_lines_of(text, strlen(text));
  assert_true(bore_rows_create(&read.rows, COLUMNS, ROWS, separator, arena));
  read.status = bore_rows_read(&read.rows, &lines, &input);
  return read;
}

static void assert_same_column(const bore_column *found, const bore_column *expected,
                               size_t count) {
  assert_int_equal(found->is_real, expected->is_real);
  assert_int_equal(found->empty_count, expected->empty_count);
  assert_int_equal(found->text_count, expected->text_count);
  assert_int_equal(found->first_text_line, expected->first_text_line);
  assert_memory_equal(found->cells, expected->cells, count * sizeof(bore_cell));
  assert_int_equal(!found->billionths, !expected->billionths);
  if (found->billionths)
    assert_memory_equal(found->billionths, expected->billionths, count * sizeof(int64_t));
}

static void the_quick_way_changes_nothing(void **state) {
  bore_random random = {1};
  size_t whole_tables = 0;
  for (size_t trial = 0; trial < 150; trial++) {
    const char separator = ",\t ;"[trial % 4];
    bore_arena arena = {0};
    char *text = random_table(separator, &random);
    const reading quick = read_text(text, separator, &arena);
    for (char *at = text; (at = strchr(at, '\n'));) *at = '\r';
    const reading slow = read_text(text, separator, &arena);
    assert_string_equal(quick.reason.text, slow.reason.text);
    assert_int_equal(quick.rows.count, slow.rows.count);
    for (size_t c = 0; slow.status == BORE_OK && c < COLUMNS; c++) {
      assert_same_column(&quick.rows.columns[c], &slow.rows.columns[c], slow.rows.count);
    }
    whole_tables += slow.status == BORE_OK;
    free(text);
    bore_arena_free(&arena);
  }
  assert_true(whole_tables > 100);
}

static void bare_rows_take_the_quick_way(void **state) {
  static const char row[] = "1403636579.763555584, -12,cam0,-1.25e-01,3\r\n";
  static char text[ROWS * sizeof row];
  char *end = text;
  for (size_t i = 0; i < ROWS; i++) end = stpcpy(end, row);
  bore_arena arena = {0};
  bore_rows rows = read_text(text, ',', &arena).rows;
  rows.count = rows.columns[2].text_count = 1;
  rows.columns[0].billionths[200] = 0;
  bore_lines lines = {{text + strlen(row), end}, 1, '\n', false};
  BORE_KERNEL(bore_simd_widest(), bore_take_bare_rows)(&rows, &lines, ROWS);
  assert_true(rows.count > ROWS - 5);
  assert_int_equal(lines.number, rows.count);
  assert_int_equal(rows.columns[0].billionths[200], 1403636579763555584);
  assert_int_equal(rows.columns[1].cells[200].whole, -12);
  assert_near(rows.columns[3].cells[200].real, -0.125, 0);
  bore_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_quick_way_changes_nothing),
      cmocka_unit_test(bare_rows_take_the_quick_way),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
