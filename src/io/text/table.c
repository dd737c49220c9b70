#include "io/text/table.h"

#include <math.h>

#include "base/platform.h"
#include "base/sizes.h"
#include "base/status.h"
#include "io/text/layout.h"
#include "io/text/number.h"
#include "io/text/plain.h"
#include "io/text/ros_echo.h"

// In blocks that a byte can count, which the compiler turns into vectors.
static size_t count_lines(bore_lines lines) {
  enum { BLOCK = 192 };
  size_t count = 1;
  const char *at = lines.rest.start;
  for (; lines.rest.end - at >= BLOCK; at += BLOCK) {
    uint8_t found = 0;
    for (size_t i = 0; i < BLOCK; i++) found += at[i] == lines.newline;
    count += found;
  }
  for (; at < lines.rest.end; at++) count += *at == lines.newline;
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
  const size_t capacity = bore_min_size(
      count_lines(layout.body), bore_span_length(layout.body.rest) / layout.column_count + 2);
  if (!bore_rows_create(rows, layout.column_count, capacity, layout.separator, input->arena)) {
    return BORE_NO_MEMORY;
  }
  table->body = layout.body;
  rows->has_count_lines = layout.starts_with_count;
  const bore_status status = bore_rows_read(rows, &layout.body, input);
  if (status != BORE_OK) return status;
  if (!rows->has_count_lines || rows->announced == rows->count) {
    return rows->count > 0 ? BORE_OK : bore_refuse(input, 0, "it has no rows; export it again");
  }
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

// Below a column of labels, a spreadsheet's row of sums looks like one more row.
static bore_status expect_no_summary(const bore_table *table) {
  if (table->rows.columns[0].text_count == 0) return BORE_OK;
  bore_lines lines = table->body;
  bore_span cell = {0};
  for (size_t i = 0; i < table->rows.count; i++) cell = bore_table_take_cell(table, &lines, 0);
  const bore_excerpt label = bore_span_excerpt(cell);
  if (!bore_name_among(label.text, "total totals grand_total sum mean average")) return BORE_OK;
  return bore_refuse(table->input, lines.number,
                     "the row \"%s\" seems to sum up the others; remove it, or give it another "
                     "label if it is data",
                     label.text);
}

static void supply_header(const bore_table *table, bore_layout *layout) {
  const bore_reason header = bore_ros_echo_header(&table->rows);
  const char *text =
      header.text[0] ? bore_span_copy(bore_span_of(header.text), table->input->arena) : NULL;
  if (text) layout->header = (bore_label_row){bore_span_of(text), ',', 1};
}

bore_status bore_read_table(const bore_input *input, const char *known_names, bore_table *table) {
  *table = (bore_table){.input = input};
  bore_input text = *input;
  bore_status status = bore_decode_text(&text);
  if (status != BORE_OK) return status;
  bore_undress_table(&text);
  bore_layout layout;
  status = bore_find_layout(&text, known_names, &layout);
  if (status == BORE_OK) status = read_body(layout, table);
  if (status == BORE_OK) status = expect_no_summary(table);
  if (status != BORE_OK) return status;

  table->numeric = BORE_NEW_ZEROS(input->arena, size_t, layout.column_count);
  if (!layout.header.line) supply_header(table, &layout);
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
    for (size_t c = start; c < table->rows.column_count; c++) {
      const bore_excerpt name = bore_squeezed(bore_span_of(table->headings[c].name.text));
      const char *after = bore_after_stem(name.text, word);
      if (after && !*after) return c;
    }
  }
  return BORE_NO_COLUMN;
}

bool bore_table_find_all(const bore_table *table, const char *const *names, size_t count,
                         size_t *columns) {
  bool found = true;
  for (size_t c = 0; c < count; c++) {
    columns[c] = bore_table_find(table, names[c], 0);
    found &= columns[c] != BORE_NO_COLUMN;
  }
  return found;
}

bore_status bore_table_columns(const bore_table *table, const char *const *names, size_t count,
                               const char *wanted, size_t *columns) {
  if (bore_table_find_all(table, names, count, columns)) return BORE_OK;
  const bool takes_all = table->rows.column_count == count;
  if (table->headings || (!takes_all && table->numeric_count != count)) {
    return bore_table_refuse_header(table, wanted);
  }
  for (size_t c = 0; c < count; c++) columns[c] = takes_all ? c : table->numeric[c];
  return BORE_OK;
}

bore_status bore_table_refuse_header(const bore_table *table, const char *wanted) {
  if (!table->headings) {
    return bore_refuse(table->input, 0,
                       "its rows have %zu numbers and no header; add one that names %s",
                       table->numeric_count, wanted);
  }
  bore_reason names = {{0}};
  for (size_t c = 0; c < table->rows.column_count; c++) {
    const bore_excerpt name = bore_span_excerpt(table->headings[c].text);
    if (strlen(names.text) < 120) bore_reason_append(&names, "%s%s", c ? ", " : "", name.text);
  }
  return bore_refuse(table->input, table->header_line, "the columns are named %s%s; name them %s",
                     names.text, strlen(names.text) < 120 ? "" : ", ...", wanted);
}

bore_status bore_table_refuse_rivals(const bore_table *table, size_t first, size_t second) {
  return bore_refuse(table->input, table->header_line,
                     "columns %zu and %zu, %s and %s, name the same; remove or rename those that "
                     "are not meant",
                     first + 1, second + 1, bore_span_excerpt(table->headings[first].text).text,
                     bore_span_excerpt(table->headings[second].text).text);
}

static bore_status expect_no_namesake(const bore_table *table, size_t column) {
  if (!table->headings || table->has_namesakes) return BORE_OK;
  const bore_span own = table->headings[column].text;
  const size_t length = bore_span_length(own);
  for (size_t c = column + 1; length > 0 && c < table->rows.column_count; c++) {
    const bore_span other = table->headings[c].text;
    if (bore_span_length(other) == length && memcmp(other.start, own.start, length) == 0) {
      return bore_table_refuse_rivals(table, column, c);
    }
  }
  return BORE_OK;
}

bore_status bore_table_reals(bore_table *table, size_t column, const double **values) {
  bore_column *found = &table->rows.columns[column];
  bore_column_make_real(found, table->rows.count);
  *values = &found->cells->real;
  const bore_status status = expect_no_namesake(table, column);
  return status == BORE_OK ? bore_column_expect_numbers(found, table->input) : status;
}

bore_status bore_table_unit(const bore_table *table, size_t column, bore_dimension dimension,
                            double *si) {
  const bore_heading *heading = table->headings ? &table->headings[column] : NULL;
  *si = heading ? bore_unit_size(heading->unit.text, dimension) : 0;
  if (!heading || !isnan(*si)) return BORE_OK;
  return bore_refuse(table->input, table->header_line, "the unit in %s is not known; use %s",
                     bore_span_excerpt(heading->text).text, bore_usual_units(dimension));
}

bore_status bore_table_expect_units(const bore_table *table, const size_t *columns, size_t count,
                                    bore_dimension dimension) {
  size_t bare = BORE_NO_COLUMN, scaled = BORE_NO_COLUMN;
  for (size_t k = 0; k < count; k++) {
    double unit = 0;
    const bore_status status = bore_table_unit(table, columns[k], dimension, &unit);
    if (status != BORE_OK) return status;
    if (unit != 1) *(unit == 0 ? &bare : &scaled) = columns[k];
  }
  if (bare == BORE_NO_COLUMN || scaled == BORE_NO_COLUMN) return BORE_OK;
  return bore_refuse(table->input, table->header_line, "%s has a unit and %s has none; give each",
                     bore_span_excerpt(table->headings[scaled].text).text,
                     bore_span_excerpt(table->headings[bare].text).text);
}

bore_status bore_table_si(bore_table *table, size_t column, bore_dimension dimension,
                          const double **values) {
  double unit = 0;
  bore_status status = bore_table_reals(table, column, values);
  if (status == BORE_OK) status = bore_table_unit(table, column, dimension, &unit);
  if (status != BORE_OK || unit == 0 || unit == 1) return status;
  const double per_si = 1 / unit;  // Dividing by 1000 rounds once, and multiplying by 0.001 twice.
  bore_cell *cells = table->rows.columns[column].cells;
  for (size_t i = 0; i < table->rows.count; i++) cells[i].real /= per_si;
  table->headings[column].unit = (bore_excerpt){""};
  return BORE_OK;
}

bore_status bore_table_points(bore_table *table, const size_t columns[3], bore_points *points) {
  const double *axes[3] = {0};
  bore_status status = bore_table_expect_units(table, columns, 3, BORE_LENGTH);
  for (size_t k = 0; status == BORE_OK && k < 3; k++) {
    status = bore_table_si(table, columns[k], BORE_LENGTH, &axes[k]);
  }
  if (status != BORE_OK) return status;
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

void bore_table_drop_text(bore_table *table) {
  bore_abandon(table->body.rest.start, bore_span_length(table->body.rest));
  table->body.rest.end = table->body.rest.start;
}

void bore_table_drop_rows(bore_table *table) {
  const bore_rows *rows = &table->rows;
  bore_table_drop_text(table);
  bore_abandon(rows->columns->cells, rows->column_count * rows->capacity * sizeof(bore_cell));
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
