#include "io/text/heading.h"

#include "base/sizes.h"

double bore_units_per_metre(const char *unit) {
  static const struct {
    const char *names;
    double per_metre;
  } lengths[] = {
      {"m metre metres meter meters", 1},
      {"mm millimetre millimetres millimeter millimeters", 1e3},
      {"cm centimetre centimetres centimeter centimeters", 1e2},
      {"um \xC2\xB5m \xCE\xBCm", 1e6},
      {"km", 1e-3},
      {"in inch inches", 1 / 0.0254},
      {"ft foot feet", 1 / 0.3048},
  };
  for (size_t i = 0; i < BORE_COUNT_OF(lengths); i++) {
    if (bore_name_among(unit, lengths[i].names)) return lengths[i].per_metre;
  }
  return 0;
}

static bool opens_bracket(char c) {
  return c == '[' || c == '(';
}

// Where the unit's bracket or joining character is, or the end.
static const char *find_unit(bore_span text) {
  const bool in_brackets = text.start < text.end && (text.end[-1] == ']' || text.end[-1] == ')');
  for (const char *at = text.end; at-- > text.start;) {
    if (in_brackets && opens_bracket(*at)) return at;
    if (in_brackets || (*at != '_' && *at != '/' && *at != ' ')) continue;
    const bore_excerpt suffix = bore_span_excerpt((bore_span){at, text.end});
    return bore_units_per_metre(suffix.text) > 0 ? at : text.end;
  }
  return text.end;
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
    text.end = next.end;
    *line = after;
  }
  const char *unit = find_unit(text);
  *heading = (bore_heading){text, bore_span_excerpt(bore_span_trim((bore_span){text.start, unit})),
                            bore_span_excerpt((bore_span){unit, text.end})};
  return true;
}

const char *bore_heading_suffix(const bore_heading *heading) {
  const char *suffix = "";
  for (const char *at = heading->name.text; (at = strpbrk(at, "_/ ")); at++) suffix = at;
  return suffix;
}
