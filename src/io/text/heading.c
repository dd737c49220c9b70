#include "io/text/heading.h"

#include "base/sizes.h"
#include "io/text/units.h"

enum { LONGEST_UNIT_BYTES = 24 };

static bool opens_bracket(char c) {
  return c == '[' || c == '(';
}

// The digits in q[0] are a part of the name.
static const char *find_bracketed_unit(bore_span text) {
  const char *at = text.end - 1;
  while (at > text.start && !opens_bracket(*at)) at--;
  return opens_bracket(*at) && !bore_is_digit(at[1]) ? at : text.end;
}

// Where the unit's bracket or joining character is, or the end. The longest unit counts, as in
// wz_rad_s.
static const char *find_unit(bore_span text) {
  if (text.start == text.end) return text.end;
  if (text.end[-1] == ']' || text.end[-1] == ')') return find_bracketed_unit(text);
  const size_t reach = bore_min_size(bore_span_length(text) - 1, LONGEST_UNIT_BYTES);
  for (const char *at = text.end - reach; at < text.end; at++) {
    if (strchr("_/. ", *at) && bore_is_unit(bore_span_excerpt((bore_span){at, text.end}).text)) {
      return at;
    }
  }
  return text.end;
}

// Names that are paths, as ROS's tools write them, differ at their ends.
static bore_excerpt end_of(bore_span name) {
  const size_t kept = bore_min_size(bore_span_length(name), sizeof(bore_excerpt) - 1);
  return bore_span_excerpt((bore_span){name.end - kept, name.end});
}

bool bore_take_heading(bore_span *line, char separator, bore_heading *heading) {
  bore_span text;
  if (!bore_take_cell(line, separator, &text)) return false;
  bore_span after = *line;
  bore_span next;
  const bool unit_follows = separator == ' ' && text.start < text.end &&
                            !opens_bracket(*text.start) && bore_take_cell(&after, ' ', &next) &&
                            next.start < next.end && opens_bracket(*next.start);
  if (unit_follows) {
    // A unit may have spaces in it, as in [rad s^-1].
    const char *close = memchr(next.start, *next.start == '[' ? ']' : ')',
                               bore_min_size((size_t)(line->end - next.start), LONGEST_UNIT_BYTES));
    while (close && close >= next.end && bore_take_cell(&after, ' ', &next)) continue;
    text.end = next.end;
    *line = after;
  }
  const char *unit = find_unit(text);
  *heading = (bore_heading){text, end_of(bore_span_trim((bore_span){text.start, unit})),
                            bore_span_excerpt((bore_span){unit, text.end})};
  return true;
}
