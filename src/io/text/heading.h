// The cells of a header: a name, and perhaps a unit.
#ifndef BORE_IO_TEXT_HEADING_H
#define BORE_IO_TEXT_HEADING_H

#include "io/text/span.h"

typedef struct {
  bore_span text;     // As written.
  bore_excerpt name;  // Without the unit. Of a long one, the end.
  bore_excerpt unit;  // Empty if there is none.
} bore_heading;

// Takes a heading off a line. The unit may be given as in `x [mm]`, `x (mm)`, `x/mm` or `x_mm`.
bool bore_take_heading(bore_span *line, char separator, bore_heading *heading);

#endif
