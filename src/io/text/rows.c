#include "io/text/rows.h"

#include <math.h>

#include "base/sizes.h"
#include "io/text/bare_rows.h"
#include "io/text/decimal.h"
#include "io/text/number.h"

typedef enum { NO_CELL, NUMBER, OTHER } cell_kind;

bool bore_rows_create(bore_rows *rows, size_t column_count, size_t capacity, char separator,
                      bore_arena *arena) {
  *rows = (bore_rows){.columns = BORE_NEW_ZEROS(arena, bore_column, column_count),
                      .column_count = column_count,
                      .capacity = capacity,
                      .separator = separator};
  bore_cell *cells = bore_arena_take(arena, capacity, column_count * sizeof *cells);
  if (!cells) return false;
  for (size_t c = 0; c < column_count; c++) rows->columns[c].cells = cells + c * capacity;
  return true;
}

void bore_column_make_real(bore_column *column, size_t count) {
  if (column->is_real) return;
  for (size_t i = 0; i < count; i++) column->cells[i].real = (double)column->cells[i].whole;
  column->is_real = true;
}

// Most cells are a bare number and a separator, which one pass both finds and parses.
static inline cell_kind take_value(bore_span *line, char separator, bore_number *number,
                                   bore_span *cell) {
  if (!line->start) return NO_CELL;
  const char *start = line->start;
  while (start < line->end && *start == ' ') start++;
  const char *end = bore_parse_number_in((bore_span){start, line->end}, separator != ',', number);
  if (end && (end == line->end || (*end == '\r' && end + 1 == line->end))) {
    line->start = NULL;
    return NUMBER;
  }
  if (end && *end == separator) {
    line->start = end + 1;
    return NUMBER;
  }
  if (!bore_take_cell(line, separator, cell)) return NO_CELL;
  return bore_cell_number(*cell, number) ? NUMBER : OTHER;
}

static inline void store(bore_column *column, size_t row, const bore_number *number) {
  if (!column->is_real && number->is_whole) {
    column->cells[row].whole = number->whole;
    return;
  }
  if (!column->is_real) bore_column_make_real(column, row);
  column->cells[row].real = number->real;
}

static void store_billionths(bore_column *column, size_t row, const bore_number *number) {
  if ((number->decimals <= 0 && !number->is_whole) ||
      !bore_to_billionths(number->whole, number->decimals, &column->billionths[row])) {
    column->billionths = NULL;
  }
}

static void note_other(bore_column *column, bore_span cell, size_t line) {
  if (cell.start == cell.end) {
    column->empty_count++;
  } else if (column->text_count++ == 0) {
    column->first_text_line = line;
    column->first_text = bore_span_excerpt(cell);
  }
}

// The cells up to the last that holds anything.
static size_t count_filled(bore_span line, char separator) {
  size_t filled = 0;
  bore_span cell;
  for (size_t count = 1; bore_take_cell(&line, separator, &cell); count++) {
    if (cell.start < cell.end) filled = count;
  }
  return filled;
}

static bool skip_list(bore_span *line, const bore_number *length) {
  bore_span cell;
  for (int64_t i = 0; length->is_whole && i < length->whole; i++) {
    if (!bore_take_cell(line, ' ', &cell)) return false;
  }
  return length->is_whole;
}

// False if the line has too few or too many cells.
static bool read_row(bore_rows *rows, bore_span line, size_t line_number, unsigned *marks,
                     bore_arena *arena) {
  for (size_t c = 0; c < rows->column_count; c++) {
    bore_column *column = &rows->columns[c];
    bore_number number;
    bore_span cell = {0};
    const cell_kind kind = take_value(&line, rows->separator, &number, &cell);
    if (kind == NO_CELL) return false;
    if (kind == OTHER) {
      note_other(column, cell, line_number);
      number = (bore_number){.real = NAN};
    }
    *marks |= number.mark;
    store(column, rows->count, &number);
    if (rows->count == 0 && number.mark && number.real >= BORE_FINE_RANGE) {
      column->billionths = BORE_NEW(arena, int64_t, rows->capacity);
    }
    if (column->billionths) store_billionths(column, rows->count, &number);
    if (column->is_list && !skip_list(&line, &number)) return false;
  }
  return !line.start || count_filled(line, rows->separator) == 0;
}

static bool take_count_line(bore_rows *rows, bore_span line) {
  bore_span cell;
  size_t count = 0;
  const bool is_count = rows->has_count_lines && bore_take_cell(&line, rows->separator, &cell) &&
                        count_filled(line, rows->separator) == 0 && bore_cell_count(cell, &count);
  rows->announced += is_count ? count : 0;
  return is_count;
}

static bore_status refuse_row(const bore_rows *rows, const bore_lines *lines, bore_span line,
                              const bore_input *input) {
  const size_t found = count_filled(line, rows->separator);
  const bool cut = found < rows->column_count && bore_line_is_blank(lines->rest);
  return bore_refuse(
      input, lines->number, "expected %zu values, but found %zu in \"%s\"; %s", rows->column_count,
      found, bore_span_excerpt(bore_span_trim(line)).text,
      cut ? "if the file is cut short, copy or export it again" : "correct or remove the line");
}

static inline bool holds_no_row(bore_span line) {
  const bool plain = bore_is_digit(*line.start) || *line.start == '-';
  return !plain && (bore_line_is_blank(line) || bore_strip_comment_mark(&line));
}

bool bore_rows_retake(const bore_rows *rows, bore_lines *lines, bore_span *line) {
  bore_rows unchanged = *rows;
  while (bore_take_line(lines, line)) {
    if (!holds_no_row(*line) && !take_count_line(&unchanged, *line)) return true;
  }
  return false;
}

static bool may_be_bare(const bore_rows *rows, const bore_lines *lines) {
  for (size_t c = 0; c < rows->column_count; c++) {
    if (rows->columns[c].is_list) return false;
  }
  return lines->newline == '\n';
}

// The quick way reports no marks, so a column of reals may take it only once a point was seen.
static bool expects_points(const bore_rows *rows, unsigned marks) {
  for (size_t c = 0; marks == 0 && c < rows->column_count; c++) {
    const bore_column *column = &rows->columns[c];
    if (column->is_real && column->text_count < rows->count) return false;
  }
  return marks <= BORE_MARK_POINT;
}

enum { WATCH_ROWS = 1 << 16 };

// The last row is left to the caller. Returns the row at which to try again.
static size_t take_bare_rows(bore_rows *rows, bore_lines *lines) {
  enum { PAUSE_ROWS = 8 };
  const size_t before = rows->count, most = bore_min_size(before + WATCH_ROWS, rows->capacity - 1);
  BORE_KERNEL(bore_simd_widest(), bore_take_bare_rows)(rows, lines, most);
  return rows->count > before ? rows->count : before + PAUSE_ROWS;
}

static bore_status watch(size_t row, size_t *next_row) {
  if (row < *next_row) return BORE_OK;
  *next_row = row + WATCH_ROWS;
  return bore_ask_watcher();
}

static bore_status expect_no_grouping(const bore_rows *rows, unsigned marks, size_t line,
                                      const bore_input *input) {
  // Programs that group thousands with a comma separate cells with a comma or a tab.
  if (marks != BORE_MARK_COMMA_OR_THOUSANDS || !strchr(",\t", rows->separator)) return BORE_OK;
  return bore_refuse(input, line,
                     "a comma before three digits may be a decimal comma or may group "
                     "thousands; save the file with decimal points and no grouping");
}

bore_status bore_rows_read(bore_rows *rows, bore_lines *lines, const bore_input *input) {
  unsigned marks = 0;
  size_t first_comma_line = 0;
  const char *start = lines->rest.start;
  size_t next_try = may_be_bare(rows, lines) ? 1 : SIZE_MAX;  // The first row sets the kinds.
  for (size_t next_watch = WATCH_ROWS; rows->count < rows->capacity;) {
    if (watch(rows->count, &next_watch) != BORE_OK) return BORE_CANCELLED;
    if (rows->count >= next_try && expects_points(rows, marks) &&
        lines->rest.start - start >= BORE_BARE_LOOKBACK) {
      next_try = take_bare_rows(rows, lines);
    }
    bore_span line;
    if (!bore_take_line(lines, &line)) break;
    if (holds_no_row(line)) continue;
    if (!read_row(rows, line, lines->number, &marks, input->arena)) {
      if (take_count_line(rows, line)) continue;
      return refuse_row(rows, lines, line, input);
    }
    rows->count++;
    if (marks <= BORE_MARK_POINT) continue;
    if (first_comma_line == 0) first_comma_line = lines->number;
    if (marks & BORE_MARK_POINT) {
      return bore_refuse(input, lines->number,
                         "some numbers have a point and some a comma, so either may group "
                         "thousands; save the file with one decimal mark and no grouping");
    }
  }
  return expect_no_grouping(rows, marks, first_comma_line, input);
}

bore_status bore_column_expect_numbers(const bore_column *column, const bore_input *input) {
  if (column->text_count == 0) return BORE_OK;
  return bore_refuse(input, column->first_text_line,
                     "\"%s\" is not a number; write it plainly, with no unit or grouping of "
                     "thousands, or write nan if it is missing",
                     column->first_text.text);
}

bore_status bore_read_ascii_body(bore_rows *rows, bore_lines *lines, size_t count,
                                 size_t column_count, const bool *is_list,
                                 const bore_input *input) {
  // A value takes a digit and a space, or more. The last may lack the space.
  const size_t start = (size_t)(lines->rest.start - input->bytes) - 1;
  bore_status status = bore_expect_records(input, start, count, 2 * column_count, "points");
  if (status != BORE_OK) return status;
  if (!bore_rows_create(rows, column_count, count, ' ', input->arena)) return BORE_NO_MEMORY;
  for (size_t c = 0; is_list && c < column_count; c++) rows->columns[c].is_list = is_list[c];

  status = bore_rows_read(rows, lines, input);
  for (size_t c = 0; status == BORE_OK && c < column_count; c++) {
    status = bore_column_expect_numbers(&rows->columns[c], input);
  }
  if (status != BORE_OK || rows->count == count) return status;
  return bore_refuse(input, lines->number,
                     "the file ends after %zu of the %zu points that its header promises; it is "
                     "cut short, so copy or export it again",
                     rows->count, count);
}

bore_status bore_expect_no_more_rows(bore_lines lines, const bore_input *input) {
  for (bore_span line; bore_take_line(&lines, &line);) {
    bore_number number;
    if (!bore_cell_number(bore_take_word(&line), &number)) continue;
    return bore_refuse(input, lines.number,
                       "there are more points than the header says; correct its count");
  }
  return BORE_OK;
}
