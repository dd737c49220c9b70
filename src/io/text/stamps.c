#include "io/text/stamps.h"

#include <math.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/text/date.h"
#include "io/text/number.h"

enum { SECOND_NS = 1000000000 };

// The sensor's own time comes before that of its logging. "" is a bare unit, such as sec.
static const char *const stems[] = {"*headerstamp", "t",        "time",       "stamp",
                                    "timestamp",    "ts",       "timestamps", "stamps",
                                    "times",        "datetime", "date",       ""};

// 0 if the heading is not the stem, perhaps with a unit joined on as in TimeUS. -1 if it is bare.
static int64_t ns_after_stem(const bore_heading *heading, const char *stem) {
  const bore_excerpt name = bore_squeezed(bore_span_of(heading->name.text));
  const char *rest = bore_after_stem(name.text, bore_span_of(stem));
  if (!rest || !name.text[0] || strcmp(rest, "s") == 0) return 0;  // A plural, or short.
  const double unit_s = bore_unit_size(rest, BORE_TIME);
  return isnan(unit_s) ? 0 : unit_s == 0 ? -1 : llround(1e9 * unit_s);
}

static bool holds_dates(const bore_table *table, size_t column) {
  int64_t stamp_ns;
  return bore_cell_date(bore_span_of(table->rows.columns[column].first_text.text), &stamp_ns);
}

// The unit that a heading names in any way, or 0.
static int64_t named_unit_ns(const bore_heading *heading) {
  const double unit_s = bore_unit_size(heading->unit.text, BORE_TIME);
  if (unit_s > 0) return llround(1e9 * unit_s);
  for (size_t n = 0; n < BORE_COUNT_OF(stems); n++) {
    const int64_t unit_ns = ns_after_stem(heading, stems[n]);
    if (unit_ns > 0) return unit_ns;
  }
  return 0;
}

size_t bore_table_find_stamps(const bore_table *table) {
  for (size_t n = 0; table->headings && n < BORE_COUNT_OF(stems); n++) {
    const bool needs_dates = strcmp(stems[n], "date") == 0;  // And not just the day.
    for (size_t c = 0; c < table->rows.column_count; c++) {
      if (ns_after_stem(&table->headings[c], stems[n]) && (!needs_dates || holds_dates(table, c))) {
        return c;
      }
    }
  }
  const bool is_named = table->headings && table->headings[0].name.text[0];
  return !is_named && holds_dates(table, 0) ? 0 : BORE_NO_COLUMN;
}

static int64_t unit_by_size_ns(double first) {
  const double unix_ns = 1e17;  // The year 1973.
  int64_t unit_ns = 1;
  while (unit_ns < SECOND_NS && !(first * (double)unit_ns >= unix_ns)) unit_ns *= 1000;
  return unit_ns;
}

// A number as it is written: its digits around any decimal mark, and its exponent.
typedef struct {
  bore_span digits;
  long whole_digits, exponent;
} decimal;

static decimal decimal_of(bore_span cell) {
  const char *at = cell.start;
  while (at < cell.end && !bore_is_digit(*at) && *at != '.' && *at != ',') at++;
  decimal number = {.digits.start = at};
  while (at < cell.end && bore_is_digit(*at)) at++;
  number.whole_digits = at - number.digits.start;
  while (at < cell.end && bore_lower(*at) != 'e') at++;
  number.digits.end = at;
  if (at < cell.end) number.exponent = strtol(at + 1, NULL, 10);
  if (number.exponent < -400 || number.exponent > 400) number.exponent = -400;  // Only 0 is left.
  return number;
}

// Goes digit by digit: a double resolves Unix time to only 240 ns.
static int64_t size_in_ns(decimal number, int64_t unit_ns) {
  long places = number.whole_digits + number.exponent;
  for (int64_t unit = unit_ns; unit > 1; unit /= 10) places++;
  int64_t size_ns = 0;
  for (const char *at = number.digits.start; places >= 0; places--) {
    at += at < number.digits.end && !bore_is_digit(*at);
    const int digit = at < number.digits.end ? *at++ - '0' : 0;
    size_ns = places > 0 ? 10 * size_ns + digit : size_ns + (digit >= 5);
  }
  return size_ns;
}

// As a spreadsheet or %g writes a long number: 1.40364E+18.
static bool is_abridged(decimal number) {
  return number.exponent >= 9 && bore_span_length(number.digits) <= strlen("1.234567890");
}

// The short way, for a number with decimals but none beyond the nanosecond.
static bool scale_plain_number(bore_span cell, int64_t unit_ns, int64_t *stamp_ns) {
  bore_number number;
  if (bore_parse_number_in(cell, true, &number) != cell.end || number.decimals <= 0) return false;
  for (; number.decimals > 0 && unit_ns > 0; number.decimals--) unit_ns /= 10;
  return unit_ns > 0 && !__builtin_mul_overflow(number.whole, unit_ns, stamp_ns);
}

static bore_status parse_cells(const bore_table *table, size_t column, int64_t unit_ns,
                               int64_t *stamps_ns) {
  bore_lines lines = table->body;
  bore_span cell = bore_span_of("");
  size_t abridged = 0;
  for (size_t i = 0; i < table->rows.count; i++) {
    cell = bore_table_take_cell(table, &lines, column);
    if (scale_plain_number(cell, unit_ns, &stamps_ns[i])) continue;
    const double value = bore_table_cell(table, i, column);
    if (fabs(value) * (double)unit_ns < 9e18) {
      const decimal number = decimal_of(cell);
      stamps_ns[i] = (value < 0 ? -1 : 1) * size_in_ns(number, unit_ns);
      abridged += is_abridged(number);
    } else if (!bore_cell_date(cell, &stamps_ns[i])) {
      return bore_refuse(table->input, lines.number,
                         "\"%s\" is no stamp; write plain seconds, a date as 2024-01-31 "
                         "12:00:00.25, or name the unit in the header, as in t_ms; if the rows "
                         "need no stamps, remove that column",
                         bore_span_excerpt(cell).text);
    }
  }
  if (abridged < table->rows.count) return BORE_OK;
  return bore_refuse(table->input, lines.number,
                     "stamps such as %s have lost their last digits, as in a spreadsheet; export "
                     "them again in full",
                     bore_span_excerpt(cell).text);
}

// Whole numbers are exact as they were parsed, and so are small ones. False if any is neither.
static bool scale_cells(const bore_column *column, size_t count, int64_t unit_ns,
                        int64_t *stamps_ns) {
  for (size_t i = 0; i < count; i++) {
    const bore_cell cell = column->cells[i];
    if (column->is_real) {
      if (!(fabs(cell.real) < BORE_FINE_RANGE) || unit_ns > SECOND_NS) return false;
      stamps_ns[i] = (int64_t)(cell.real * (double)unit_ns + copysign(0.5, cell.real));
    } else if (__builtin_mul_overflow(cell.whole, unit_ns, &stamps_ns[i])) {
      return false;
    }
  }
  return true;
}

static bore_status read_column(const bore_table *table, size_t column, int64_t *stamps) {
  int64_t unit_ns = SECOND_NS;
  if (!holds_dates(table, column)) {
    const bore_status status = bore_table_unit(table, column, BORE_TIME, &(double){0});
    if (status != BORE_OK) return status;
    unit_ns = table->headings ? named_unit_ns(&table->headings[column]) : 0;
    if (unit_ns == 0) unit_ns = unit_by_size_ns(bore_table_cell(table, 0, column));
  }
  const bore_column *parsed = &table->rows.columns[column];
  if (parsed->billionths && unit_ns == SECOND_NS) {
    memcpy(stamps, parsed->billionths, table->rows.count * sizeof *stamps);
    return BORE_OK;
  }
  if (scale_cells(parsed, table->rows.count, unit_ns, stamps)) return BORE_OK;
  return parse_cells(table, column, unit_ns, stamps);
}

static bool is_whole_below(const bore_table *table, size_t column, double limit) {
  for (size_t i = 0; i < table->rows.count; i++) {
    const double value = bore_table_cell(table, i, column);
    if (!(value >= 0 && value < limit && value == floor(value))) return false;
  }
  return true;
}

// Whether two columns are a stamp's seconds and its fraction, as in stamp.sec and stamp.nanosec.
static bool are_halves(const bore_table *table, size_t seconds, size_t fraction) {
  if (!table->headings || seconds >= table->rows.column_count ||
      fraction >= table->rows.column_count) {
    return false;
  }
  const bore_heading *first = &table->headings[seconds], *second = &table->headings[fraction];
  const int64_t first_ns = named_unit_ns(first), second_ns = named_unit_ns(second);
  const bool is_kin = strcmp(first->name.text, second->name.text) == 0 || !second->unit.text[0];
  return is_kin && first_ns == SECOND_NS && second_ns > 0 && second_ns < SECOND_NS &&
         is_whole_below(table, seconds, 8e9) &&
         is_whole_below(table, fraction, 1e9 / (double)second_ns);
}

// The columns of the seconds and of their fraction, if `column` is either.
static bool find_halves(const bore_table *table, size_t column, size_t halves[2]) {
  const size_t pairs[][2] = {{column, column + 1}, {column, column - 1}, {column + 1, column}};
  for (size_t k = 0; k < BORE_COUNT_OF(pairs); k++) {
    memcpy(halves, pairs[k], sizeof pairs[k]);
    if (are_halves(table, halves[0], halves[1])) return true;
  }
  return false;
}

bool bore_stamps_are_split(const bore_table *table, size_t column) {
  return find_halves(table, column, (size_t[2]){0});
}

bore_status bore_table_stamps(const bore_table *table, size_t column, const int64_t **stamps_ns) {
  int64_t *stamps = BORE_NEW(table->input->arena, int64_t, table->rows.count);
  if (!stamps) return BORE_NO_MEMORY;
  *stamps_ns = stamps;
  size_t halves[2];
  if (!find_halves(table, column, halves)) return read_column(table, column, stamps);
  const int64_t unit_ns = named_unit_ns(&table->headings[halves[1]]);
  for (size_t i = 0; i < table->rows.count; i++) {
    stamps[i] = SECOND_NS * (int64_t)bore_table_cell(table, i, halves[0]) +
                unit_ns * (int64_t)bore_table_cell(table, i, halves[1]);
  }
  return BORE_OK;
}
