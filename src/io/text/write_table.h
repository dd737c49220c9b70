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

#endif
