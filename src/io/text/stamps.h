// The column of a table that says when each row was measured.
#ifndef BORE_IO_TEXT_STAMPS_H
#define BORE_IO_TEXT_STAMPS_H

#include "io/text/table.h"

// The column of a ROS header's stamp, or that named t, time, stamp or timestamp. Failing those,
// an unnamed first column of dates. Otherwise BORE_NO_COLUMN.
size_t bore_table_find_stamps(const bore_table *table);

// Reads a column of numbers or dates as nanoseconds. A number with no unit is in seconds, unless it
// has the size of Unix time in ms, us or ns. Whole seconds are joined with a column of their
// fractions, as sec is with nanosec.
bore_status bore_table_stamps(const bore_table *table, size_t column, const int64_t **stamps_ns);

// Whether a column holds only the seconds of such stamps, or only their fractions.
bool bore_stamps_are_split(const bore_table *table, size_t column);

#endif
