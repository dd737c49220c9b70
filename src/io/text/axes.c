#include "io/text/axes.h"

#include <math.h>

// Only its letters and digits, in lower case.
static bore_excerpt squeezed(bore_span text) {
  bore_excerpt result = {{0}};
  size_t length = 0;
  for (const char *at = text.start; at < text.end && length + 1 < sizeof result.text; at++) {
    const bool is_kept = bore_is_letter(*at) || bore_is_digit(*at) || (unsigned char)*at >= 0x80;
    if (is_kept) result.text[length++] = bore_lower(*at);
  }
  return result;
}

static double size_of_unit(const bore_unit_names *units, const char *name) {
  if (!squeezed(bore_span_of(name)).text[0]) return 0;
  for (; units && units->names; units++) {
    if (bore_name_among(name, units->names)) return units->si;
  }
  return NAN;
}

static bool names_part(const bore_heading *heading, bore_span stem, bore_span part,
                       const bore_unit_names *units, double *si) {
  const bore_excerpt name = squeezed(bore_span_of(heading->name.text));
  const bore_excerpt start = squeezed(stem);
  const char *at = strstr(name.text, start.text);
  if (!at || (at != name.text && *stem.start != '*')) return false;
  at += strlen(start.text);
  if (strncmp(at, part.start, bore_span_length(part)) != 0) return false;
  const char *suffix = at + bore_span_length(part);
  *si = size_of_unit(units, *suffix ? suffix : heading->unit.text);
  return !*suffix || !isnan(*si);
}

static bool find_parts(const bore_table *table, const bore_quantity *quantity, bore_span stem,
                       bore_column_set *axes) {
  *axes = (bore_column_set){0};
  bore_span parts = bore_span_of(quantity->parts);
  for (bore_span part; bore_take_cell(&parts, ' ', &part); axes->count++) {
    size_t c = 0;
    while (c < table->rows.column_count &&
           !names_part(&table->headings[c], stem, part, quantity->units, &axes->si[axes->count])) {
      c++;
    }
    if (c == table->rows.column_count) return false;
    axes->columns[axes->count] = c;
  }
  return true;
}

bool bore_table_find_axes(const bore_table *table, const bore_quantity *quantity,
                          bore_column_set *axes) {
  bore_span stems = bore_span_of(quantity->stems);
  for (bore_span stem; table->headings && bore_take_cell(&stems, ' ', &stem);) {
    if (find_parts(table, quantity, stem, axes)) return true;
  }
  *axes = (bore_column_set){0};
  return false;
}

void bore_table_units_of(const bore_table *table, const size_t *columns, size_t count,
                         const bore_unit_names *units, bore_column_set *axes) {
  *axes = (bore_column_set){.count = count};
  for (size_t k = 0; k < count; k++) {
    const bore_heading *heading = &table->headings[columns[k]];
    const double of_suffix = size_of_unit(units, bore_heading_suffix(heading));
    axes->columns[k] = columns[k];
    axes->si[k] = of_suffix > 0 ? of_suffix : size_of_unit(units, heading->unit.text);
  }
}

bore_status bore_expect_known_units(const bore_table *table, const bore_column_set *axes,
                                    const char *known) {
  for (size_t k = 0; k < axes->count; k++) {
    if (!isnan(axes->si[k])) continue;
    const bore_heading *heading = &table->headings[axes->columns[k]];
    return bore_refuse(table->input, table->header_line, "the unit of %s, %s, is not known; use %s",
                       heading->name.text, heading->unit.text, known);
  }
  return BORE_OK;
}
