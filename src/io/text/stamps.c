#include "io/text/stamps.h"

#include <math.h>

#include "base/sizes.h"
#include "io/text/number.h"

static const char *const stamp_names[] = {"t", "time", "stamp", "timestamp"};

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
  for (size_t n = 0; heading && n < BORE_COUNT_OF(stamp_names); n++) {
    const int64_t unit_ns = ns_per_suffix(heading, stamp_names[n]);
    if (unit_ns) return unit_ns;
  }
  const bore_column *cells = &table->rows.columns[column];
  const double first = cells->is_real ? cells->cells->real : (double)cells->cells->whole;
  const double unix_ns = 1e17;  // The year 1973.
  for (size_t i = BORE_COUNT_OF(units) - 1; i > 0 && first == floor(first); i--) {
    if (first * (double)units[i].ns >= unix_ns) return units[i].ns;
  }
  return units[0].ns;
}

// Takes a fraction apart from its whole number: a double resolves Unix time to only 240 ns.
static bool parse_stamp(const char *text, int64_t unit_ns, int64_t *stamp_ns) {
  bore_number number, fraction;
  if (!bore_cell_number(bore_span_of(text), &number)) return false;
  if (!(fabs(number.real) * (double)unit_ns < 9e18)) return false;
  const int64_t whole = number.is_whole ? number.whole : (int64_t)number.real;
  double rest = number.is_whole ? 0 : number.real - (double)whole;
  const char *mark = strpbrk(text, ".,");
  if (mark && !strpbrk(text, "eE") && bore_parse_number(mark, true, &fraction)) {
    const double exact = copysign(fraction.real, number.real);
    rest = exact - round(exact - rest);
  }
  *stamp_ns = whole * unit_ns + llround(rest * (double)unit_ns);
  return true;
}

bore_status bore_table_stamps(const bore_table *table, size_t column, const int64_t **stamps_ns) {
  const int64_t unit_ns = unit_of(table, column);
  if (unit_ns == 0) {
    return bore_refuse(table->input, table->header_line,
                       "the unit of the stamps, %s, is no known time; use s, ms, us or ns",
                       table->headings[column].unit.text);
  }
  const char *const *texts = bore_table_texts(table, column);
  const size_t *lines = bore_table_lines(table);
  int64_t *stamps = BORE_NEW(table->input->arena, int64_t, table->rows.count);
  if (!texts || !lines || !stamps) return BORE_NO_MEMORY;
  for (size_t i = 0; i < table->rows.count; i++) {
    if (parse_stamp(texts[i], unit_ns, &stamps[i])) continue;
    return bore_refuse(table->input, lines[i],
                       "\"%s\" is no stamp; write a number of seconds, or name the unit in the "
                       "header, as in t_ms",
                       bore_span_excerpt(bore_span_of(texts[i])).text);
  }
  *stamps_ns = stamps;
  return BORE_OK;
}
