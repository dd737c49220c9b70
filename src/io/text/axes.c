#include "io/text/axes.h"

#include <math.h>

// The unit may also be joined on, as in gyroXdps.
static bool names_part(const bore_heading *heading, bore_span stem, bore_span part,
                       bore_dimension dimension, double *si) {
  const bore_excerpt name = bore_squeezed(bore_span_of(heading->name.text));
  const char *rest = bore_after_stem(name.text, stem);
  const char *suffix = rest ? bore_after_stem(rest, part) : NULL;
  if (!suffix) return false;
  *si = bore_unit_size(*suffix ? suffix : heading->unit.text, dimension);
  return !*suffix || (!isnan(*si) && dimension != BORE_LENGTH);
}

static size_t find_part(const bore_table *table, size_t start, bore_span stem, bore_span part,
                        bore_dimension dimension, double *si) {
  for (size_t c = start; c < table->rows.column_count; c++) {
    if (names_part(&table->headings[c], stem, part, dimension, si)) return c;
  }
  return BORE_NO_COLUMN;
}

static bool find_parts(const bore_table *table, const bore_quantity *quantity, bore_span stem,
                       bore_column_set *axes) {
  *axes = (bore_column_set){.dimension = quantity->dimension};
  bool is_twice = true;
  bore_span parts = bore_span_of(quantity->parts);
  for (bore_span part; bore_take_cell(&parts, ' ', &part); axes->count++) {
    const size_t column = find_part(table, 0, stem, part, axes->dimension, &axes->si[axes->count]);
    if (column == BORE_NO_COLUMN) return false;
    axes->columns[axes->count] = column;
    const size_t rival = find_part(table, column + 1, stem, part, axes->dimension, &(double){0});
    if (axes->count == 0) axes->rival = rival;
    is_twice &= rival != BORE_NO_COLUMN;
  }
  if (!is_twice) axes->rival = 0;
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

bore_status bore_expect_clear_axes(const bore_table *table, const bore_column_set *axes) {
  if (axes->rival) return bore_table_refuse_rivals(table, axes->columns[0], axes->rival);
  if (axes->dimension == BORE_UNITLESS) return BORE_OK;
  return bore_table_expect_units(table, axes->columns, axes->count, axes->dimension);
}
