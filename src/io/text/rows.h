// Reading rows of numbers into columns: the body of a table, or of an ascii PLY or PCD file.
#ifndef BORE_IO_TEXT_ROWS_H
#define BORE_IO_TEXT_ROWS_H

#include "io/file.h"
#include "io/text/span.h"

// The most values that one row or one point may have.
enum { BORE_MOST_COLUMNS = 4096 };

// Below this, a double is exact to a billionth.
enum { BORE_FINE_RANGE = 1000000 };

typedef union {
  int64_t whole;
  double real;
} bore_cell;

// Holds whole numbers until a cell is anything else. Empty cells and text are NaN.
typedef struct {
  bore_cell *cells;
  // The cells times 10^9, exactly, for decimals that start too large for a double to give that, as
  // stamps in seconds do. NULL otherwise, and if any cell does not fit.
  int64_t *billionths;
  bool is_real;
  bool is_list;  // Set beforehand: the cell counts further cells, which are skipped.

  size_t empty_count, text_count;
  size_t first_text_line;
  bore_excerpt first_text;
} bore_column;

typedef struct {
  bore_column *columns;  // Their cells lie in one block, `capacity` apart.
  size_t column_count;
  size_t count, capacity;
  char separator;

  bool has_count_lines;  // Set beforehand: a line of one whole number announces so many rows.
  size_t announced;
} bore_rows;

// Makes the columns. False if out of memory.
bool bore_rows_create(bore_rows *rows, size_t column_count, size_t capacity, char separator,
                      bore_arena *arena);

// Reads until the text ends or the columns are full. Skips empty lines and comments.
bore_status bore_rows_read(bore_rows *rows, bore_lines *lines, const bore_input *input);

// Takes the text of the next row that bore_rows_read() took from the same lines.
bool bore_rows_retake(const bore_rows *rows, bore_lines *lines, bore_span *line);

// Reads exactly `count` points of `column_count` numbers with spaces between them.
// `is_list` has an entry for each column, or is NULL.
bore_status bore_read_ascii_body(bore_rows *rows, bore_lines *lines, size_t count,
                                 size_t column_count, const bool *is_list, const bore_input *input);

// Refuses rows beyond those that a header promised.
bore_status bore_expect_no_more_rows(bore_lines lines, const bore_input *input);

// Refuses a column that has text in it.
bore_status bore_column_expect_numbers(const bore_column *column, const bore_input *input);

void bore_column_make_real(bore_column *column, size_t count);

#endif
