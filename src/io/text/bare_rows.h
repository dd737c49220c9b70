// The quick way through a table: rows as programs write them, of bare numbers and labels.
#ifndef BORE_IO_TEXT_BARE_ROWS_H
#define BORE_IO_TEXT_BARE_ROWS_H

#include "base/simd.h"
#include "io/text/rows.h"

// So many bytes before the lines must be readable.
enum { BORE_BARE_LOOKBACK = 33 };

// Adds rows, as bore_rows_read() would, until there are `most` or one is not bare. A row that would
// change a column's kind is not bare, nor are the last few.
BORE_DECLARE_KERNEL(void, bore_take_bare_rows, (bore_rows * rows, bore_lines *lines, size_t most));

#endif
