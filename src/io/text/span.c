#include "io/text/span.h"

#include "base/sizes.h"

// A quote that is not closed within this many bytes is an ordinary character.
enum { LONGEST_QUOTE_BYTES = 4096 };

bore_span bore_span_trim(bore_span span) {
  while (span.start < span.end && bore_is_padding(*span.start, ' ')) span.start++;
  while (span.start < span.end && bore_is_padding(span.end[-1], ' ')) span.end--;
  return span;
}

bool bore_span_starts_with(bore_span span, const char *word) {
  for (; *word; word++, span.start++) {
    if (span.start == span.end || bore_lower(*span.start) != *word) return false;
  }
  return true;
}

bool bore_span_is(bore_span span, const char *word) {
  return bore_span_length(span) == strlen(word) && bore_span_starts_with(span, word);
}

char *bore_span_copy(bore_span span, bore_arena *arena) {
  char *copy = BORE_NEW_ZEROS(arena, char, bore_span_length(span) + 1);
  return copy ? memcpy(copy, span.start, bore_span_length(span)) : NULL;
}

bore_excerpt bore_span_excerpt(bore_span span) {
  bore_excerpt excerpt = {{0}};
  size_t length = bore_min_size(bore_span_length(span), sizeof excerpt.text - 1);
  // No character of UTF-8 is cut in two.
  while (length > 0 && span.start + length < span.end && (span.start[length] & 0xC0) == 0x80) {
    length--;
  }
  for (size_t i = 0; i < length; i++) {
    excerpt.text[i] = (char)((unsigned char)span.start[i] < ' ' ? ' ' : span.start[i]);
  }
  return excerpt;
}

static bool is_punctuation(char c) {
  return c && (unsigned char)c < 0x80 && !bore_is_letter(c) && !bore_is_digit(c);
}

static bool same_name(const char *name, bore_span other) {
  for (;; name++, other.start++) {
    while (is_punctuation(*name)) name++;
    while (other.start < other.end && is_punctuation(*other.start)) other.start++;
    if (other.start == other.end) return !*name;
    if (bore_lower(*name) != bore_lower(*other.start)) return false;
  }
}

bool bore_name_among(const char *name, const char *names) {
  bore_span rest = bore_span_of(names);
  for (bore_span other; bore_take_cell(&rest, ' ', &other);) {
    if (same_name(name, other)) return true;
  }
  return false;
}

bore_excerpt bore_squeezed(bore_span text) {
  bore_excerpt result = {{0}};
  size_t length = 0;
  for (const char *at = text.start; at < text.end && length + 1 < sizeof result.text; at++) {
    if (!is_punctuation(*at)) result.text[length++] = bore_lower(*at);
  }
  return result;
}

const char *bore_after_stem(const char *name, bore_span stem) {
  const bore_excerpt start = bore_squeezed(stem);
  const char *at = strstr(name, start.text);
  return at && (at == name || *stem.start == '*') ? at + strlen(start.text) : NULL;
}

bore_lines bore_lines_of(const char *bytes, size_t size) {
  bore_span text = {bytes, bytes + size};
  if (bore_span_starts_with(text, "\xEF\xBB\xBF")) text.start += 3;
  return (bore_lines){.rest = text, .newline = memchr(bytes, '\n', size) ? '\n' : '\r'};
}

// The quote that closes the one at `open`, or NULL. A doubled quote stands for itself.
static const char *closing_quote(const char *open, const char *end) {
  end = open + bore_min_size((size_t)(end - open), LONGEST_QUOTE_BYTES);
  for (const char *at = open + 1; at < end; at++) {
    if (*at != '"') continue;
    if (at + 1 == end || at[1] != '"') return at;
    at++;
  }
  return NULL;
}

static const char *end_of_quoted_line(bore_lines *lines) {
  const char *at = lines->rest.start;
  for (; at < lines->rest.end && *at != lines->newline; at++) {
    const bool opens = *at == '"' && (at == lines->rest.start || strchr(",;\t", at[-1]));
    const char *close = opens ? closing_quote(at, lines->rest.end) : NULL;
    if (!close || !strchr(",;\t\r\n", close[1])) continue;
    for (; at < close; at++) lines->number += *at == lines->newline;
  }
  return at;
}

bool bore_take_line(bore_lines *lines, bore_span *line) {
  bore_span *rest = &lines->rest;
  if (rest->start == rest->end) return false;
  const char *end = lines->has_quotes
                        ? end_of_quoted_line(lines)
                        : memchr(rest->start, lines->newline, bore_span_length(*rest));
  *line = (bore_span){rest->start, end ? end : rest->end};
  rest->start = line->end + (line->end < rest->end);
  lines->number++;
  return true;
}

bool bore_take_cell(bore_span *line, char separator, bore_span *cell) {
  if (!line->start) return false;
  const bool spaced = separator == ' ';
  const char *start = line->start;
  while (start < line->end && bore_is_padding(*start, separator)) start++;
  if (spaced && (start == line->end || *start == '#')) {
    line->start = NULL;
    return false;
  }
  const char *close = start < line->end && *start == '"' ? closing_quote(start, line->end) : NULL;
  const char *end = close ? close : start;
  while (end < line->end && !(spaced ? bore_is_padding(*end, ' ') : *end == separator)) end++;

  *cell = bore_span_trim((bore_span){start, end});
  if (close && cell->end == close + 1) *cell = bore_span_trim((bore_span){start + 1, close});
  line->start = end < line->end ? end + 1 : NULL;
  return true;
}

bore_span bore_take_word(bore_span *line) {
  bore_span word;
  return bore_take_cell(line, ' ', &word) ? word : (bore_span){line->end, line->end};
}

bool bore_strip_comment_mark(bore_span *line) {
  static const char *const spreadsheet_errors[] = {"#n/a",  "#div/0!", "#value!",
                                                   "#ref!", "#num!",   "#name?"};
  bore_span text = bore_span_trim(*line);
  if (text.start == text.end) return false;
  const char mark = *text.start;
  if (mark != '#' && mark != '%' && !bore_span_starts_with(text, "//")) return false;
  for (size_t i = 0; i < BORE_COUNT_OF(spreadsheet_errors); i++) {
    if (bore_span_starts_with(text, spreadsheet_errors[i])) return false;
  }
  while (text.start < text.end && *text.start == mark) text.start++;
  line->start = text.start;
  return true;
}

bool bore_line_is_blank(bore_span line) {
  const char end_of_dos_file = 0x1A;
  for (const char *at = line.start; at < line.end; at++) {
    const bool filler = *at == ',' || *at == ';' || *at == '|' || *at == '"';
    if (!filler && !bore_is_padding(*at, ' ') && *at != end_of_dos_file) return false;
  }
  return true;
}
