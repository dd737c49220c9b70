// Columns that belong together by their names, such as gyro_x, gyro_y and gyro_z.
#ifndef BORE_IO_TEXT_AXES_H
#define BORE_IO_TEXT_AXES_H

#include "io/text/table.h"

// A quantity with several parts. A part's column is named by a stem, the part and perhaps a unit.
typedef struct {
  const char *stems;  // With spaces between, each as for bore_after_stem(). "-" is none.
  const char *parts;  // Likewise with spaces, such as "x y z". Up to four.
  bore_dimension dimension;
} bore_quantity;

typedef struct {
  size_t count;
  size_t columns[4];
  double si[4];  // The size of each column's unit. 0 if it has none, and NaN if that is unknown.
  bore_dimension dimension;
  size_t rival;  // A later column that is named as the first part too, or 0.
} bore_column_set;

// False unless the header has every part under one stem. Letter case and punctuation do not count.
bool bore_table_find_axes(const bore_table *table, const bore_quantity *quantity,
                          bore_column_set *axes);

// Refuses unclear units, and a quantity that the table holds twice.
bore_status bore_expect_clear_axes(const bore_table *table, const bore_column_set *axes);

#endif
