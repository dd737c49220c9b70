// The one writer of tables of results.
#include "io/text/write_table.h"

#include "io/file.h"
#include "io/text/number.h"

// A stamp in seconds, with every digit and one decimal at least.
static char *print_stamp(char *text, int64_t stamp_ns) {
  const uint64_t second_ns = 1000000000;
  const uint64_t size_ns = stamp_ns < 0 ? -(uint64_t)stamp_ns : (uint64_t)stamp_ns;
  char *point = bore_print_whole(text, stamp_ns < 0, size_ns / second_ns);
  char *end = bore_print_whole(point, false, second_ns + size_ns % second_ns);
  *point = '.';
  while (end > point + 2 && end[-1] == '0') end--;
  return end;
}

// Text on its way to a stream, whose own calls would cost more than printing a number does.
typedef struct {
  FILE *stream;
  char *end;
  char text[1 << 15];
} page;

static void turn_page(page *to) {
  fwrite(to->text, 1, (size_t)(to->end - to->text), to->stream);
  to->end = to->text;
}

// Where a number can be written next.
static char *room_in(page *to) {
  if (to->end > to->text + sizeof to->text - BORE_NUMBER_BYTES) turn_page(to);
  return to->end;
}

static void put(page *to, char c) {
  *room_in(to) = c;
  to->end++;
}

static void write_text(page *to, const char *text) {
  bore_number number;
  const bool is_formula =
      text[0] && strchr("=+-@\t\r", text[0]) && !bore_cell_number(bore_span_of(text), &number);
  const bool is_quoted = strpbrk(text, ",;#\"\t\r\n");
  if (is_quoted) put(to, '"');
  if (is_formula) put(to, '\'');
  for (; *text; text++) {
    if (*text == '"') put(to, '"');
    put(to, *text);
  }
  if (is_quoted) put(to, '"');
}

static const void *cell_at(const void *first, size_t size, size_t stride, size_t row) {
  return (const char *)first + row * (stride ? stride : size);
}

static void write_cell(page *to, const bore_table_column *column, size_t row) {
  const size_t stride = column->stride;
  char *text = room_in(to);
  if (column->numbers) {
    to->end = bore_print_double(
        text, *(const double *)cell_at(column->numbers, sizeof(double), stride, row));
  } else if (column->stamps_ns) {
    to->end = print_stamp(
        text, *(const int64_t *)cell_at(column->stamps_ns, sizeof(int64_t), stride, row));
  } else if (column->wholes) {
    const int64_t whole = *(const int64_t *)cell_at(column->wholes, sizeof whole, stride, row);
    to->end = bore_print_whole(text, whole < 0, whole < 0 ? -(uint64_t)whole : (uint64_t)whole);
  } else {
    write_text(to, *(const char *const *)cell_at(column->texts, sizeof(char *), stride, row));
  }
}

// Line 0 is the header.
static void write_line(page *to, bore_table_style style, const bore_table_column *columns,
                       size_t count, size_t line) {
  const char *separator = line == 0 ? style.header_mark : "";
  for (const bore_table_column *column = columns; column < columns + count; column++) {
    if (!column->numbers && !column->stamps_ns && !column->wholes && !column->texts) continue;
    while (*separator) put(to, *separator++);
    separator = style.separator;
    if (line == 0) {
      write_text(to, column->name);
    } else {
      write_cell(to, column, line - 1);
    }
  }
  put(to, '\n');
}

// Without `make`, the columns hold all rows.
static bore_status write_rows(const char *path, bore_table_style style,
                              const bore_table_column *columns, size_t column_count,
                              bore_row_maker rows, bore_reason *reason) {
  bore_output output;
  const bore_status status = bore_output_open(&output, path, reason);
  if (status != BORE_OK) return status;
  setvbuf(output.stream, NULL, _IONBF, 0);
  page to = {.stream = output.stream};
  to.end = to.text;
  if (style.header_mark) write_line(&to, style, columns, column_count, 0);
  for (size_t row = 0; row < rows.count; row++) {
    if (rows.make && !rows.make(rows.user, row)) continue;
    write_line(&to, style, columns, column_count, rows.make ? 1 : row + 1);
  }
  turn_page(&to);
  return bore_output_finish(&output, BORE_OK);
}

bore_status bore_write_styled_table(const char *path, bore_table_style style,
                                    const bore_table_column *columns, size_t column_count,
                                    size_t row_count, bore_reason *reason) {
  return write_rows(path, style, columns, column_count, (bore_row_maker){.count = row_count},
                    reason);
}

static const bore_table_style csv = {",", ""};

bore_status bore_write_made_table(const char *path, const bore_table_column *columns,
                                  size_t column_count, bore_row_maker rows, bore_reason *reason) {
  return write_rows(path, csv, columns, column_count, rows, reason);
}

bore_status bore_write_table(const char *path, const bore_table_column *columns,
                             size_t column_count, size_t row_count, bore_reason *reason) {
  return bore_write_styled_table(path, csv, columns, column_count, row_count, reason);
}
