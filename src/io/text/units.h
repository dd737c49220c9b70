// The units that a table's header or an option may name.
#ifndef BORE_IO_TEXT_UNITS_H
#define BORE_IO_TEXT_UNITS_H

#include <stdbool.h>

typedef enum {
  BORE_UNITLESS,
  BORE_LENGTH,
  BORE_AREA,
  BORE_TIME,
  BORE_ANGLE,
  BORE_SPEED,
  BORE_TURN_RATE,
  BORE_ACCELERATION,
  BORE_PIXELS,
} bore_dimension;

// A unit's size in SI. It is 0 if the text has only punctuation, and NaN if it is no unit of this
// dimension. Letter case and punctuation do not count.
double bore_unit_size(const char *text, bore_dimension dimension);

// Whether it is a unit of any dimension.
bool bore_is_unit(const char *text);

// The usual units of a dimension, for a person.
const char *bore_usual_units(bore_dimension dimension);

#endif
