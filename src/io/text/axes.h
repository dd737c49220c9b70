// Columns that belong together by their names, such as gyro_x, gyro_y and gyro_z.
#ifndef BORE_IO_TEXT_AXES_H
#define BORE_IO_TEXT_AXES_H

#include "io/text/table.h"

// A table of these ends with NULL names.
typedef struct {
  const char *names;  // As for bore_name_among().
  double si;
} bore_unit_names;

// A quantity with several parts. A part's column is named by a stem, the part and perhaps a unit.
typedef struct {
  const char *stems;  // With spaces between. "-" is none, and * stands for any start.
  const char *parts;  // Likewise with spaces, such as "x y z". Up to four.
  const bore_unit_names *units;
} bore_quantity;

typedef struct {
  size_t count;
  size_t columns[4];
  double si[4];  // The size of each column's unit. 0 if it has none, and NaN if that is unknown.
} bore_column_set;

// False unless the header has every part under one stem. Letter case and punctuation do not count.
bool bore_table_find_axes(const bore_table *table, const bore_quantity *quantity,
                          bore_column_set *axes);

// Columns that were found by their place, with the units that their headings end in.
void bore_table_units_of(const bore_table *table, const size_t *columns, size_t count,
                         const bore_unit_names *units, bore_column_set *axes);

// Refuses an unknown unit. `known` lists the others for a person.
bore_status bore_expect_known_units(const bore_table *table, const bore_column_set *axes,
                                    const char *known);

#endif
