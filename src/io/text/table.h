// The one reader of text tables, as people and spreadsheets save them.
#ifndef BORE_IO_TEXT_TABLE_H
#define BORE_IO_TEXT_TABLE_H

#include "io/text/heading.h"
#include "io/text/rows.h"
#include "io/text/units.h"

#define BORE_NO_COLUMN SIZE_MAX

typedef struct {
  const bore_input *input;
  bore_rows rows;
  bore_lines body;         // The text of the rows.
  bore_heading *headings;  // One for each column, or NULL.
  size_t header_line;
  size_t *numeric;  // The columns that hold any number, as opposed to labels or nothing.
  size_t numeric_count;
  bool has_namesakes;  // Set by a caller that can tell columns of one name apart.
} bore_table;

// Reads a table of one row or more. `known_names` lists what the caller looks for, with spaces
// between; it tells the header from titles and comments. It edits the input's bytes.
bore_status bore_read_table(const bore_input *input, const char *known_names, bore_table *table);

// The first column from `start` on with the earliest of these names, or BORE_NO_COLUMN. A name
// that starts with * may end a longer one.
size_t bore_table_find(const bore_table *table, const char *names, size_t start);

// Each entry of `names` lists the spellings of one column. False unless all are there.
bool bore_table_find_all(const bore_table *table, const char *const *names, size_t count,
                         size_t *columns);

// Likewise, or with no header by their places. Refuses a table that lacks any.
bore_status bore_table_columns(const bore_table *table, const char *const *names, size_t count,
                               const char *wanted, size_t *columns);

// Refuses a table that lacks the columns that `wanted` describes, or a header for them.
bore_status bore_table_refuse_header(const bore_table *table, const char *wanted);

// Refuses two columns of which either may be the one that is meant.
bore_status bore_table_refuse_rivals(const bore_table *table, size_t first, size_t second);

// Makes a column's cells doubles. Refuses its first text, and a later column of the same name.
bore_status bore_table_reals(bore_table *table, size_t column, const double **values);

// Likewise, and converts them in place from their heading's unit.
bore_status bore_table_si(bore_table *table, size_t column, bore_dimension dimension,
                          const double **values);

// The size of a column's unit, or 0 if it names none. Refuses one of another dimension.
bore_status bore_table_unit(const bore_table *table, size_t column, bore_dimension dimension,
                            double *si);

// Refuses such a unit in columns that belong together, and a unit that only some of them name.
bore_status bore_table_expect_units(const bore_table *table, const size_t *columns, size_t count,
                                    bore_dimension dimension);

// NaN if it holds no number.
static inline double bore_table_cell(const bore_table *table, size_t row, size_t column) {
  const bore_column *found = &table->rows.columns[column];
  return found->is_real ? found->cells[row].real : (double)found->cells[row].whole;
}

// A column's cell in the next row, as it was written. `lines` starts as a copy of the body.
bore_span bore_table_take_cell(const bore_table *table, bore_lines *lines, size_t column);

// A column's cells as labels. Numbers keep their digits, but get a decimal point, and none if all
// are whole. NULL if out of memory.
const char *const *bore_table_texts(const bore_table *table, size_t column);

// The line of the file that each row stands on. NULL if out of memory.
const size_t *bore_table_lines(const bore_table *table);

// That of one row, for a refusal. It reads the text again.
size_t bore_table_line(const bore_table *table, size_t row);

// Three columns as points in metres. They are viewed in place if they are evenly spaced.
bore_status bore_table_points(bore_table *table, const size_t columns[3], bore_points *points);

// Refuses a table with no header whose first column counts the rows, where that is ambiguous.
bore_status bore_table_expect_no_index(const bore_table *table, const char *example_header);

// A table's text and cells are several times the size of what a reader makes of them. After these
// calls only the headings are left of the text, so that no stamps, labels or lines can be read,
void bore_table_drop_text(bore_table *table);

// and nothing of the cells, or of any view of them.
void bore_table_drop_rows(bore_table *table);

// All the numbers, row by row.
bore_status bore_table_flatten(bore_table *table, const double **values, size_t *count);

#endif
