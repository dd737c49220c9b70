// Numbers as decimal text, exactly and in any locale.
#ifndef BORE_IO_TEXT_NUMBER_H
#define BORE_IO_TEXT_NUMBER_H

#include "io/text/span.h"

// How a number's fraction was set off. These are bits, so that a file's can be collected.
enum {
  BORE_MARK_POINT = 1,
  BORE_MARK_COMMA = 2,
  BORE_MARK_COMMA_OR_THOUSANDS = 4,  // As in 1,234.
};

typedef struct {
  double real;    // Correctly rounded.
  int64_t whole;  // Valid if `is_whole`: a double would round a stamp in nanoseconds.
  bool is_whole;
  int decimals;  // If not negative, the number is exactly whole / 10^decimals.
  unsigned mark;
} bore_number;

// Parses the number at the start of text that ends in a zero byte, and returns its end, or NULL.
// NaN and infinity count as numbers.
const char *bore_parse_number(const char *text, bool decimal_comma, bore_number *number);

// The same, and faster for knowing that all of `line` can be read.
const char *bore_parse_number_in(bore_span line, bool decimal_comma, bore_number *number);

// Whether the whole of a cell is one number, with either decimal mark.
bool bore_cell_number(bore_span cell, bore_number *number);

// Whether the whole of a cell is a whole number, zero or more.
bool bore_cell_count(bore_span cell, size_t *count);

// The room that the functions below need. They add no zero byte, and return the end.
enum { BORE_NUMBER_BYTES = 32 };

// Few digits, yet enough to read back as the same value.
char *bore_print_double(char *text, double value);
char *bore_print_float(char *text, float value);

char *bore_print_whole(char *text, bool negative, uint64_t magnitude);

#endif
