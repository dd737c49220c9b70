// Tables in the dress that another program expects.
#ifndef BORE_IO_TEXT_WRITE_TABLE_H
#define BORE_IO_TEXT_WRITE_TABLE_H

#include <boresight/io.h>

typedef struct {
  const char *separator;
  const char *header_mark;  // What precedes the header, such as "# ". NULL for no header.
} bore_table_style;

bore_status bore_write_styled_table(const char *path, bore_table_style style,
                                    const bore_table_column *columns, size_t column_count,
                                    size_t row_count, bore_reason *reason);

// Rows that are made one at a time, in the one place that the columns point at.
typedef struct {
  size_t count;
  bool (*make)(void *user, size_t row);  // False leaves the row out.
  void *user;
} bore_row_maker;

bore_status bore_write_made_table(const char *path, const bore_table_column *columns,
                                  size_t column_count, bore_row_maker rows, bore_reason *reason);

#endif
