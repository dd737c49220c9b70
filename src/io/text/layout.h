// Finding how a table is laid out: its separator, its header and where its rows begin.
#ifndef BORE_IO_TEXT_LAYOUT_H
#define BORE_IO_TEXT_LAYOUT_H

#include "io/file.h"
#include "io/text/span.h"

// A row that names the columns, or that gives their units.
typedef struct {
  bore_span text;
  char separator;  // A comment need not be separated as the rows are.
  size_t line;     // 0 if there is no such row.
} bore_label_row;

typedef struct {
  char separator;
  size_t column_count;
  bore_label_row header, units;
  bore_lines body;
  bool starts_with_count;  // Its first line is one number, as in PTS.
} bore_layout;

// `known_names` tells the header from titles and comments; see bore_name_among().
bore_status bore_find_layout(const bore_input *input, const char *known_names, bore_layout *layout);

#endif
