// A table's cells as text, and the lines that they stand on.
#include <math.h>

#include "base/sizes.h"
#include "io/text/number.h"
#include "io/text/table.h"

bore_span bore_table_take_cell(const bore_table *table, bore_lines *lines, size_t column) {
  bore_span line = {0}, cell = bore_span_of("");
  bore_rows_retake(&table->rows, lines, &line);
  for (size_t c = 0; c <= column; c++) bore_take_cell(&line, table->rows.separator, &cell);
  return cell;
}

// NumPy and pandas write 3 as 3.0 or 3.000e+00 once an array or a column is of floats.
static bool holds_whole_floats(const bore_table *table, size_t column) {
  const bore_column *found = &table->rows.columns[column];
  bool is_whole = found->is_real && found->text_count == 0;
  for (size_t i = 0; is_whole && i < table->rows.count; i++) {
    const double value = found->cells[i].real;
    is_whole = isnan(value) || (fabs(value) < 0x1p53 && value == floor(value));
  }
  return is_whole;
}

// Inside quotes, a doubled quote stands for one. Returns the end.
static char *copy_cell(char *to, bore_span cell, bool is_number) {
  for (const char *at = cell.start; at < cell.end; at++) {
    *to++ = (char)(is_number && *at == ',' ? '.' : *at);
    at += at + 1 < cell.end && at[0] == '"' && at[1] == '"';
  }
  return to;
}

const char *const *bore_table_texts(const bore_table *table, size_t column) {
  enum { BLOCK_BYTES = 1 << 16 };
  const bool is_whole = holds_whole_floats(table, column);
  const bool has_text = table->rows.columns[column].text_count > 0;
  const char **texts = BORE_NEW(table->input->arena, const char *, table->rows.count);
  bore_lines lines = table->body;
  char *next = NULL;
  for (size_t i = 0, room = 0; texts && i < table->rows.count; i++) {
    const bore_span cell = bore_table_take_cell(table, &lines, column);
    const size_t most = bore_max_size(bore_span_length(cell), BORE_NUMBER_BYTES) + 1;
    if (most > room) next = BORE_NEW(table->input->arena, char, room = most + BLOCK_BYTES);
    if (!next) return NULL;
    const double value = bore_table_cell(table, i, column);
    const bool is_dressed = is_whole && !isnan(value) &&
                            (memchr(cell.start, '.', bore_span_length(cell)) ||
                             memchr(cell.start, ',', bore_span_length(cell)));
    char *end = is_dressed ? bore_print_double(next, value) : copy_cell(next, cell, !has_text);
    *end++ = '\0';
    texts[i] = next;
    room -= (size_t)(end - next);
    next = end;
  }
  return texts;
}

const size_t *bore_table_lines(const bore_table *table) {
  size_t *numbers = BORE_NEW(table->input->arena, size_t, table->rows.count);
  bore_lines lines = table->body;
  bore_span line;
  for (size_t i = 0; numbers && i < table->rows.count; i++) {
    bore_rows_retake(&table->rows, &lines, &line);
    numbers[i] = lines.number;
  }
  return numbers;
}

size_t bore_table_line(const bore_table *table, size_t row) {
  bore_lines lines = table->body;
  bore_span line;
  for (size_t i = 0; i <= row; i++) bore_rows_retake(&table->rows, &lines, &line);
  return lines.number;
}
