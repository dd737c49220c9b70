// Pieces of text: lines, and the cells of a line. Nothing here depends on the locale.
#ifndef BORE_IO_TEXT_SPAN_H
#define BORE_IO_TEXT_SPAN_H

#include <string.h>

#include "base/arena.h"

typedef struct {
  const char *start, *end;
} bore_span;

static inline bore_span bore_span_of(const char *text) {
  return (bore_span){text, text + strlen(text)};
}

static inline size_t bore_span_length(bore_span span) {
  return (size_t)(span.end - span.start);
}

static inline bool bore_is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline char bore_lower(char c) {
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool bore_is_letter(char c) {
  return bore_lower(c) >= 'a' && bore_lower(c) <= 'z';
}

// Space around a cell. The separator ' ' stands for any run of it.
static inline bool bore_is_padding(char c, char separator) {
  return c == ' ' || c == '\r' || (c == '\t' && separator != '\t');
}

bore_span bore_span_trim(bore_span span);

// These compare in any letter case. The word is in lower case.
bool bore_span_starts_with(bore_span span, const char *word);
bool bore_span_is(bore_span span, const char *word);

// With a zero at its end. NULL if out of memory.
char *bore_span_copy(bore_span span, bore_arena *arena);

// The start of a user's text, safe to print in a reason.
typedef struct {
  char text[48];
} bore_excerpt;

bore_excerpt bore_span_excerpt(bore_span span);

// Whether a name is among those in `names`, which has a space between them. Letter case and
// punctuation do not count: "GpsTime" is "gps_time".
bool bore_name_among(const char *name, const char *names);

// Only its letters and digits, in lower case.
bore_excerpt bore_squeezed(bore_span text);

// What follows a stem in a squeezed name, or NULL. A stem that starts with * may stand anywhere.
const char *bore_after_stem(const char *name, bore_span stem);

typedef struct {
  bore_span rest;
  size_t number;  // Of the line that was taken last, from 1.
  char newline;
  bool has_quotes;  // If set, a quoted cell may run over several lines.
} bore_lines;

// Skips a byte order mark. Lines end in LF or CRLF, or else in CR.
bore_lines bore_lines_of(const char *bytes, size_t size);

// False at the end.
bool bore_take_line(bore_lines *lines, bore_span *line);

// Takes a cell off the front of a line, without its padding and quotes. False if there is none.
// After the last cell, `line->start` is NULL.
bool bore_take_cell(bore_span *line, char separator, bore_span *cell);

// The next word of a line; empty if there is none.
bore_span bore_take_word(bore_span *line);

// Whether a line starts with #, % or //. If so, removes the mark.
bool bore_strip_comment_mark(bore_span *line);

// Whether a line holds only separators and space.
bool bore_line_is_blank(bore_span line);

#endif
