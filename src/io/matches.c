// Match lists and weights.
#include "base/sizes.h"
#include "base/status.h"
#include "io/text/table.h"

#define WEIGHT_NAMES "weight weights w"

// What stands before or after the axis in a column's name, for the source and for the target.
static const char *const sides[][2] = {
    {"s", "t"}, {"source", "target"}, {"src", "tgt"}, {"src", "dst"}, {"from", "to"},
    {"a", "b"}, {"p", "q"},           {"1", "2"},     {"0", "1"},     {"", ""},
};

// The spellings of one column, such as "sx xs".
static bore_excerpt column_names(const char *side, size_t axis) {
  bore_excerpt names;
  snprintf(names.text, sizeof names.text, "%s%c %c%s", side, "xyz"[axis], "xyz"[axis], side);
  return names;
}

static bool find_named_columns(const bore_table *table, const char *const side[2],
                               size_t columns[6]) {
  for (size_t c = 0; c < 6; c++) {
    // A header may also say x, y, z twice.
    const size_t start = c >= 3 && !side[0][0] ? columns[c - 3] + 1 : 0;
    columns[c] = bore_table_find(table, column_names(side[c / 3], c % 3).text, start);
    if (columns[c] == BORE_NO_COLUMN) return false;
  }
  return true;
}

// The source's three, the target's three, and the weight or BORE_NO_COLUMN.
static bore_status find_columns(const bore_table *table, size_t columns[7]) {
  if (table->headings) {
    columns[6] = bore_table_find(table, WEIGHT_NAMES, 0);
    for (size_t s = 0; s < BORE_COUNT_OF(sides); s++) {
      if (find_named_columns(table, sides[s], columns)) return BORE_OK;
    }
    return bore_table_refuse_header(table, "sx, sy, sz, tx, ty, tz and perhaps weight");
  }
  if (table->numeric_count != 6 && table->numeric_count != 7) {
    return bore_refuse(table->input, 0,
                       "its rows have %zu numbers, but a match is sx, sy, sz, tx, ty, tz and "
                       "perhaps a weight; add a header, or give a source and a target file",
                       table->numeric_count);
  }
  columns[6] = BORE_NO_COLUMN;
  memcpy(columns, table->numeric, table->numeric_count * sizeof *columns);
  if (table->numeric_count == 6) return BORE_OK;
  return bore_table_expect_no_index(table, "id,sx,sy,sz,tx,ty,tz");
}

static bore_status read_matches(const bore_input *input, bore_match_list *matches) {
  bore_reason known = {{0}};
  for (size_t s = 0; s < BORE_COUNT_OF(sides); s++) {
    bore_reason_append(&known, "%s ", column_names(sides[s][0], 0).text);
    bore_reason_append(&known, "%s ", column_names(sides[s][0], 1).text);
    bore_reason_append(&known, "%s ", column_names(sides[s][0], 2).text);
  }
  bore_table table;
  size_t columns[7] = {0};
  bore_status status = bore_read_table(input, known.text, &table);
  table.has_namesakes = true;
  if (status == BORE_OK) status = find_columns(&table, columns);
  if (status == BORE_OK) status = bore_table_points(&table, columns, &matches->source);
  if (status == BORE_OK) status = bore_table_points(&table, columns + 3, &matches->target);
  if (status != BORE_OK || columns[6] == BORE_NO_COLUMN) return status;
  return bore_table_reals(&table, columns[6], &matches->weights);
}

bore_status bore_read_matches(const char *path, bore_match_list *matches, bore_reason *reason) {
  *matches = (bore_match_list){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_matches(&input, matches);
  return bore_input_finish(&input, status, &matches->storage);
}

static bore_status read_weights(const bore_input *input, bore_weight_list *weights) {
  bore_table table;
  const bore_status status = bore_read_table(input, WEIGHT_NAMES, &table);
  if (status != BORE_OK) return status;
  size_t column = bore_table_find(&table, WEIGHT_NAMES, 0);
  if (column == BORE_NO_COLUMN && table.numeric_count == 1) column = table.numeric[0];
  if (column != BORE_NO_COLUMN) {
    weights->count = table.rows.count;
    return bore_table_reals(&table, column, &weights->values);
  }
  if (table.rows.count == 1) return bore_table_flatten(&table, &weights->values, &weights->count);
  return bore_refuse(input, 0,
                     "it has %zu columns, or one with decimal commas; add a header that calls one "
                     "column weight",
                     table.numeric_count);
}

bore_status bore_read_weights(const char *path, bore_weight_list *weights, bore_reason *reason) {
  *weights = (bore_weight_list){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_weights(&input, weights);
  return bore_input_finish(&input, status, &weights->storage);
}
