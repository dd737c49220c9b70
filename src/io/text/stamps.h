// The column of a table that says when each row was measured.
#ifndef BORE_IO_TEXT_STAMPS_H
#define BORE_IO_TEXT_STAMPS_H

#include "io/text/table.h"

// The column named t, time, stamp or timestamp, perhaps with a unit, or BORE_NO_COLUMN.
size_t bore_table_find_stamps(const bore_table *table);

// Reads a column as nanoseconds. With no unit it is in seconds, unless it holds whole numbers of
// the size of Unix time in ms, us or ns.
bore_status bore_table_stamps(const bore_table *table, size_t column, const int64_t **stamps_ns);

#endif
