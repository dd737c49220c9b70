// Dates as Unix time.
#ifndef BORE_IO_TEXT_DATE_H
#define BORE_IO_TEXT_DATE_H

#include "io/text/span.h"

// Takes the year first and the time to the second, as in 2024-01-31T12:00:00.25+08:00 or
// 2024/1/31 4:00:00. With no zone it is in UTC.
bool bore_cell_date(bore_span cell, int64_t *stamp_ns);

#endif
