#include "io/text/stamps.h"

#include <math.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/text/number.h"

static const char *const stamp_names[] = {"field.header.stamp", "t", "time", "stamp",
                                          "timestamp",          "ts"};

static const struct {
  const char *names;
  int64_t ns;
} units[] = {
    {"s sec secs second seconds", 1000000000},
    {"ms msec milliseconds", 1000000},
    {"us usec microseconds \xC2\xB5s \xCE\xBCs", 1000},
    {"ns nsec nanoseconds", 1},
};

static int64_t ns_per_unit(const char *unit) {
  for (size_t i = 0; i < BORE_COUNT_OF(units); i++) {
    if (bore_name_among(unit, units[i].names)) return units[i].ns;
  }
  return 0;
}

// The length of the unit that follows `word` in a name such as time_ms, or 0.
static int64_t ns_per_suffix(const bore_heading *heading, const char *word) {
  const char *name = heading->name.text;
  if (bore_span_is(bore_span_of(name), "ts")) return 0;  // Short for timestamp.
  return bore_span_starts_with(bore_span_of(name), word) ? ns_per_unit(name + strlen(word)) : 0;
}

size_t bore_table_find_stamps(const bore_table *table) {
  for (size_t n = 0; table->headings && n < BORE_COUNT_OF(stamp_names); n++) {
    for (size_t c = 0; c < table->rows.column_count; c++) {
      const bore_heading *heading = &table->headings[c];
      if (bore_name_among(heading->name.text, stamp_names[n])) return c;
      if (ns_per_suffix(heading, stamp_names[n])) return c;
    }
  }
  return BORE_NO_COLUMN;
}

// 0 if the heading names a unit that is no time.
static int64_t unit_of(const bore_table *table, size_t column) {
  const bore_heading *heading = table->headings ? &table->headings[column] : NULL;
  if (heading && heading->unit.text[0]) return ns_per_unit(heading->unit.text);
  if (heading && ns_per_unit(bore_heading_suffix(heading))) {
    return ns_per_unit(bore_heading_suffix(heading));
  }
  for (size_t n = 0; heading && n < BORE_COUNT_OF(stamp_names); n++) {
    const int64_t unit_ns = ns_per_suffix(heading, stamp_names[n]);
    if (unit_ns) return unit_ns;
  }
  const double first = bore_table_cell(table, 0, column);
  const double unix_ns = 1e17;  // The year 1973.
  for (size_t i = BORE_COUNT_OF(units) - 1; i > 0 && first == floor(first); i--) {
    if (first * (double)units[i].ns >= unix_ns) return units[i].ns;
  }
  return units[0].ns;
}

// Goes digit by digit: a double resolves Unix time to only 240 ns.
static bool parse_stamp(const char *text, int64_t unit_ns, int64_t *stamp_ns) {
  bore_number number;
  if (!bore_cell_number(bore_span_of(text), &number)) return false;
  if (!(fabs(number.real) * (double)unit_ns < 9e18)) return false;
  const char *digits = text + strcspn(text, "0123456789.,");
  const char *end = digits + strspn(digits, "0123456789.,");
  const long exponent = *end ? strtol(end + 1, NULL, 10) : 0;
  long places = (long)strspn(digits, "0123456789") + (labs(exponent) < 400 ? exponent : -400);
  for (int64_t unit = unit_ns; unit > 1; unit /= 10) places++;

  int64_t size_ns = 0;
  for (; places >= 0; places--) {
    digits += *digits == '.' || *digits == ',';
    const int digit = digits < end ? *digits++ - '0' : 0;
    size_ns = places > 0 ? 10 * size_ns + digit : size_ns + (digit >= 5);
  }
  *stamp_ns = number.real < 0 ? -size_ns : size_ns;
  return true;
}

// The short way, for cells that are exact as they were parsed.
static bool scale_whole_numbers(const bore_table *table, size_t column, int64_t unit_ns,
                                const int64_t **stamps_ns) {
  const bore_column *whole = &table->rows.columns[column];
  int64_t *stamps =
      whole->is_real ? NULL : BORE_NEW(table->input->arena, int64_t, table->rows.count);
  for (size_t i = 0; stamps && i < table->rows.count; i++) {
    if (__builtin_mul_overflow(whole->cells[i].whole, unit_ns, &stamps[i])) return false;
  }
  *stamps_ns = stamps;
  return stamps != NULL;
}

bore_status bore_table_stamps(const bore_table *table, size_t column, const int64_t **stamps_ns) {
  const int64_t unit_ns = unit_of(table, column);
  if (unit_ns == 0) {
    return bore_refuse(table->input, table->header_line,
                       "the unit of the stamps, %s, is no known time; use s, ms, us or ns",
                       table->headings[column].unit.text);
  }
  if (scale_whole_numbers(table, column, unit_ns, stamps_ns)) return BORE_OK;
  const char *const *texts = bore_table_texts(table, column);
  const size_t *lines = bore_table_lines(table);
  int64_t *stamps = BORE_NEW(table->input->arena, int64_t, table->rows.count);
  if (!texts || !lines || !stamps) return BORE_NO_MEMORY;
  for (size_t i = 0; i < table->rows.count; i++) {
    if (parse_stamp(texts[i], unit_ns, &stamps[i])) continue;
    return bore_refuse(table->input, lines[i],
                       "\"%s\" is no stamp; write a number of seconds, or name the unit in the "
                       "header, as in t_ms; if the rows need no stamps, remove that column",
                       bore_span_excerpt(bore_span_of(texts[i])).text);
  }
  *stamps_ns = stamps;
  return BORE_OK;
}
