#include "io/text/table.h"

#include "base/sizes.h"
#include "base/status.h"
#include "io/text/layout.h"
#include "io/text/number.h"

static size_t count_lines(bore_lines lines) {
  size_t count = 1;
  for (const char *at = lines.rest.start;
       (at = memchr(at, lines.newline, (size_t)(lines.rest.end - at))); at++) {
    count++;
  }
  return count;
}

static void read_headings(bore_layout layout, bore_heading *headings) {
  for (size_t c = 0; c < layout.column_count; c++) {
    bore_take_heading(&layout.header.text, layout.header.separator, &headings[c]);
    bore_span unit;
    if (layout.units.line && bore_take_cell(&layout.units.text, layout.units.separator, &unit) &&
        unit.start < unit.end) {
      headings[c].unit = bore_span_excerpt(unit);
    }
  }
}

static bore_status read_body(bore_layout layout, bore_table *table) {
  const bore_input *input = table->input;
  bore_rows *rows = &table->rows;
  // A row takes a byte or more for each column, which bounds the memory by the file's size.
  const size_t capacity =
      bore_min_size(count_lines(layout.body), input->size / layout.column_count + 2);
  if (!bore_rows_create(rows, layout.column_count, capacity, layout.separator, input->arena)) {
    return BORE_NO_MEMORY;
  }
  table->body = layout.body;
  rows->has_count_lines = layout.starts_with_count;
  const bore_status status = bore_rows_read(rows, &layout.body, input);
  if (status != BORE_OK || !rows->has_count_lines || rows->announced == rows->count) return status;
  return bore_refuse(input, layout.body.number,
                     "the file ends after %zu rows, but its count line says %zu; if it is cut "
                     "short, copy it again, and else correct the count",
                     rows->count, rows->announced);
}

static bool has_numbers(const bore_column *column, size_t count) {
  return column->empty_count + column->text_count < count;
}

// With no header, values go by their place, so a column of damaged numbers must not pass for
// labels.
static bore_status expect_labels_aside(const bore_table *table) {
  for (size_t c = 0; table->numeric_count > 0 && c < table->rows.column_count; c++) {
    const bore_column *column = &table->rows.columns[c];
    if (has_numbers(column, table->rows.count)) continue;
    const bool is_between = c > table->numeric[0] && c < table->numeric[table->numeric_count - 1];
    bore_number number;
    const bool starts_as_decimal =
        bore_parse_number(column->first_text.text, true, &number) && number.mark;
    if (column->text_count > 0 && (is_between || starts_as_decimal)) {
      return bore_refuse(table->input, column->first_text_line,
                         "\"%s\" is not a number; write it plainly or, if it is a label, add a "
                         "header that names the columns",
                         column->first_text.text);
    }
  }
  return BORE_OK;
}

bore_status bore_read_table(const bore_input *input, const char *known_names, bore_table *table) {
  *table = (bore_table){.input = input};
  bore_layout layout;
  bore_status status = bore_find_layout(input, known_names, &layout);
  if (status == BORE_OK) status = read_body(layout, table);
  if (status != BORE_OK) return status;

  table->numeric = BORE_NEW(input->arena, size_t, layout.column_count);
  if (layout.header.line) {
    table->headings = BORE_NEW_ZEROS(input->arena, bore_heading, layout.column_count);
    table->header_line = layout.header.line;
  }
  if (input->arena->exhausted) return BORE_NO_MEMORY;
  if (table->headings) read_headings(layout, table->headings);
  for (size_t c = 0; c < layout.column_count; c++) {
    if (has_numbers(&table->rows.columns[c], table->rows.count)) {
      table->numeric[table->numeric_count++] = c;
    }
  }
  return table->headings ? BORE_OK : expect_labels_aside(table);
}

size_t bore_table_find(const bore_table *table, const char *names, size_t start) {
  bore_span rest = bore_span_of(names);
  for (bore_span word; table->headings && bore_take_cell(&rest, ' ', &word);) {
    const bore_excerpt name = bore_span_excerpt(word);
    for (size_t c = start; c < table->rows.column_count; c++) {
      if (bore_name_among(table->headings[c].name.text, name.text)) return c;
    }
  }
  return BORE_NO_COLUMN;
}

bore_status bore_table_refuse_header(const bore_table *table, const char *wanted) {
  bore_reason names = {{0}};
  for (size_t c = 0; c < table->rows.column_count; c++) {
    bore_reason_append(&names, "%s%s", c ? ", " : "", table->headings[c].name.text);
  }
  return bore_refuse(table->input, table->header_line, "the columns are named %.160s; name them %s",
                     names.text, wanted);
}

bore_status bore_table_reals(bore_table *table, size_t column, const double **values) {
  bore_column *found = &table->rows.columns[column];
  bore_column_make_real(found, table->rows.count);
  *values = &found->cells->real;
  return bore_column_expect_numbers(found, table->input);
}

double bore_table_cell(const bore_table *table, size_t row, size_t column) {
  const bore_column *found = &table->rows.columns[column];
  return found->is_real ? found->cells[row].real : (double)found->cells[row].whole;
}

// Inside quotes, a doubled quote stands for one.
static void undouble_quotes(char *text) {
  for (const char *from = text; (*text++ = *from); from++) from += from[0] == '"' && from[1] == '"';
}

const char *const *bore_table_texts(const bore_table *table, size_t column) {
  const char **texts = BORE_NEW(table->input->arena, const char *, table->rows.count);
  bore_lines lines = table->body;
  for (size_t i = 0; texts && i < table->rows.count; i++) {
    bore_span line = {0}, cell = bore_span_of("");
    bore_rows_retake(&table->rows, &lines, &line);
    for (size_t c = 0; c <= column; c++) bore_take_cell(&line, table->rows.separator, &cell);
    char *text = bore_span_copy(cell, table->input->arena);
    if (!text) return NULL;
    undouble_quotes(text);
    texts[i] = text;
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

bore_status bore_table_metres(bore_table *table, size_t column, const double **values) {
  const bore_status status = bore_table_reals(table, column, values);
  const bore_heading *heading = table->headings ? &table->headings[column] : NULL;
  if (status != BORE_OK || !heading || !heading->unit.text[0]) return status;
  const double per_metre = bore_units_per_metre(heading->unit.text);
  if (per_metre == 0) {
    return bore_refuse(table->input, table->header_line,
                       "the unit of %s, %s, is no known length; use m, cm, mm, um, km, in or ft",
                       heading->name.text, heading->unit.text);
  }
  bore_cell *cells = table->rows.columns[column].cells;
  for (size_t i = 0; per_metre != 1 && i < table->rows.count; i++) cells[i].real /= per_metre;
  return BORE_OK;
}

bore_status bore_table_points(bore_table *table, const size_t columns[3], bore_points *points) {
  const double *axes[3];
  for (size_t k = 0; k < 3; k++) {
    const bore_status status = bore_table_metres(table, columns[k], &axes[k]);
    if (status != BORE_OK) return status;
  }
  const size_t count = table->rows.count;
  if (axes[1] - axes[0] != axes[2] - axes[1]) {
    double *copy = bore_arena_take(table->input->arena, count, 3 * sizeof *copy);
    if (!copy) return BORE_NO_MEMORY;
    for (size_t k = 0; k < 3; k++)
      axes[k] = memcpy(copy + k * count, axes[k], count * sizeof *copy);
  }
  *points = (bore_points){axes[0], count, BORE_FLOAT64, sizeof(double),
                          (const char *)axes[1] - (const char *)axes[0]};
  return BORE_OK;
}

bore_status bore_table_expect_no_index(const bore_table *table, const char *example_header) {
  const bore_column *columns = table->rows.columns;
  const bore_column *first = &columns[table->numeric[0]];
  bool counts = !first->is_real && columns[table->numeric[1]].is_real && table->rows.count >= 3;
  for (size_t i = 1; counts && i < table->rows.count; i++) {
    counts = first->cells[i].whole > first->cells[i - 1].whole && first->cells[0].whole >= 0;
  }
  if (!counts) return BORE_OK;
  return bore_refuse(table->input, 0,
                     "the first column counts upwards, so it may be an index or a coordinate; add "
                     "a header such as %s",
                     example_header);
}

bore_status bore_table_flatten(bore_table *table, const double **values, size_t *count) {
  *count = table->rows.count * table->numeric_count;
  double *all = BORE_NEW(table->input->arena, double, *count);
  if (!all) return BORE_NO_MEMORY;
  for (size_t c = 0; c < table->numeric_count; c++) {
    const double *column = NULL;
    const bore_status status = bore_table_reals(table, table->numeric[c], &column);
    if (status != BORE_OK) return status;
    for (size_t i = 0; i < table->rows.count; i++) all[i * table->numeric_count + c] = column[i];
  }
  *values = all;
  return BORE_OK;
}
