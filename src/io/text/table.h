// The one reader of text tables, as people and spreadsheets save them.
#ifndef BORE_IO_TEXT_TABLE_H
#define BORE_IO_TEXT_TABLE_H

#include "io/text/heading.h"
#include "io/text/rows.h"

#define BORE_NO_COLUMN SIZE_MAX

typedef struct {
  const bore_input *input;
  bore_rows rows;
  bore_lines body;         // The text of the rows.
  bore_heading *headings;  // One for each column, or NULL.
  size_t header_line;
  size_t *numeric;  // The columns that hold any number, as opposed to labels or nothing.
  size_t numeric_count;
} bore_table;

// Reads a table of one row or more. `known_names` lists what the caller looks for, with spaces
// between; it tells the header from titles and comments.
bore_status bore_read_table(const bore_input *input, const char *known_names, bore_table *table);

// The first column from `start` on with the earliest of these names, or BORE_NO_COLUMN.
size_t bore_table_find(const bore_table *table, const char *names, size_t start);

// Refuses a header that lacks the columns that `wanted` describes.
bore_status bore_table_refuse_header(const bore_table *table, const char *wanted);

// Makes a column's cells doubles, or refuses its first text.
bore_status bore_table_reals(bore_table *table, size_t column, const double **values);

// Likewise for lengths, which it converts in place from their heading's unit.
bore_status bore_table_metres(bore_table *table, size_t column, const double **values);

// NaN if it holds no number.
double bore_table_cell(const bore_table *table, size_t row, size_t column);

// A column's cells as they were written, without padding and quotes. NULL if out of memory.
const char *const *bore_table_texts(const bore_table *table, size_t column);

// The line of the file that each row stands on. NULL if out of memory.
const size_t *bore_table_lines(const bore_table *table);

// Three columns as points in metres. They are viewed in place if they are evenly spaced.
bore_status bore_table_points(bore_table *table, const size_t columns[3], bore_points *points);

// Refuses a table with no header whose first column counts the rows, where that is ambiguous.
bore_status bore_table_expect_no_index(const bore_table *table, const char *example_header);

// All the numbers, row by row.
bore_status bore_table_flatten(bore_table *table, const double **values, size_t *count);

#endif
