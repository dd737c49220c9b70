// Clouds as text tables: XYZ, CSV and Leica's PTS.
#include "base/sizes.h"
#include "base/status.h"
#include "io/cloud/formats.h"
#include "io/text/table.h"

static const char *const normal_names[] = {"nx", "ny", "nz"};
static const char *const colour_names[] = {"red", "green", "blue"};

static bore_status find_axes(const bore_table *table, size_t axes[3]) {
  if (table->headings) {
    for (unsigned k = 0; k < 3; k++) {
      axes[k] = bore_table_find(table, bore_role_names((bore_role)(BORE_ROLE_X + k)), 0);
      if (axes[k] == BORE_NO_COLUMN) return bore_table_refuse_header(table, "x, y and z");
    }
    return BORE_OK;
  }
  if (table->numeric_count < 3) {
    for (size_t c = 0; c < table->rows.column_count; c++) {
      const bore_status status = bore_column_expect_numbers(&table->rows.columns[c], table->input);
      if (status != BORE_OK) return status;
    }
    return bore_refuse(table->input, 0,
                       "its rows have %zu of the 3 numbers x, y and z; add the rest",
                       table->numeric_count);
  }
  memcpy(axes, table->numeric, 3 * sizeof *axes);
  return table->numeric_count > 3 ? bore_table_expect_no_index(table, "id,x,y,z") : BORE_OK;
}

// A table declares no types, so whole numbers get the smallest usual one.
static bore_field column_as_field(bore_table *table, size_t column, const char *name) {
  static const bore_type types[] = {BORE_TYPE_UINT8, BORE_TYPE_UINT16, BORE_TYPE_INT32,
                                    BORE_TYPE_UINT32};
  bore_field field = bore_scalar_field(name, BORE_TYPE_INT64, NULL, 0);
  if (table->rows.columns[column].is_real) field.type = BORE_TYPE_FLOAT64;
  bore_field_from_columns(&field, &table->rows, column);
  for (size_t t = 0; field.type == BORE_TYPE_INT64 && t < BORE_COUNT_OF(types); t++) {
    field.type = types[t];
    bore_field_from_columns(&field, &table->rows, column);
  }
  return field;
}

static const char *column_name(const bore_table *table, size_t column) {
  char numbered[32];
  snprintf(numbered, sizeof numbered, "column_%zu", column + 1);
  const bool is_named = table->headings && bore_span_length(table->headings[column].text) > 0;
  return bore_span_copy(is_named ? table->headings[column].text : bore_span_of(numbered),
                        table->input->arena);
}

static bool are_normals(const bore_field three[3], size_t count) {
  bool any_unit = false;
  for (size_t i = 0; i < count; i++) {
    double square = 0;
    for (size_t k = 0; k < 3; k++) square += pow(bore_field_at(&three[k], i), 2);
    const bool is_unit = fabs(square - 1) < 0.05;
    if (!is_unit && square > 0) return false;
    any_unit |= is_unit;
  }
  return any_unit;
}

static bool are_bytes(const bore_field three[3]) {
  return three[0].type == BORE_TYPE_UINT8 && three[1].type == BORE_TYPE_UINT8 &&
         three[2].type == BORE_TYPE_UINT8;
}

// The names that three fields from `first` on have, to judge by their values, or NULL.
static const char *const *triple_names(bore_field_list fields, size_t first, size_t count) {
  if (first + 3 > fields.count) return NULL;
  if (are_normals(fields.items + first, count)) return normal_names;
  return are_bytes(fields.items + first) ? colour_names : NULL;
}

// With no header, scanners write intensity first, and colour and normals in threes.
static void name_by_custom(bore_field_list fields, size_t count) {
  const bool triple_first = triple_names(fields, 0, count) && !triple_names(fields, 1, count);
  size_t f = fields.count % 3 != 0 && !triple_first;
  if (f == 1) fields.items[0].name = "intensity";
  while (f < fields.count) {
    const char *const *names = triple_names(fields, f, count);
    const bool is_new = names && !bore_find_named(fields, names[0]);
    for (size_t k = 0; is_new && k < 3; k++) fields.items[f + k].name = names[k];
    f += is_new ? 3 : 1;
  }
}

static bore_status read_fields(bore_table *table, const size_t axes[3], bore_cloud_data *data) {
  const bore_rows *rows = &table->rows;
  bore_field_list fields = {BORE_NEW(table->input->arena, bore_field, rows->column_count), 0};
  for (size_t c = 0; c < rows->column_count; c++) {
    const bore_column *column = &rows->columns[c];
    if (c == axes[0] || c == axes[1] || c == axes[2] || column->empty_count == rows->count)
      continue;
    const char *name = column_name(table, c);
    if (!name || !fields.items) return BORE_NO_MEMORY;
    if (column->text_count > 0) {
      bore_list_add(&data->left_out, "the text in %s", bore_span_excerpt(bore_span_of(name)).text);
    }
    if (column->text_count + column->empty_count < rows->count) {
      fields.items[fields.count++] = column_as_field(table, c, name);
    }
  }
  if (!table->headings) name_by_custom(fields, rows->count);
  data->fields = fields.items;
  data->field_count = fields.count;
  return BORE_OK;
}

bore_status bore_read_xyz(const bore_input *input, bore_cloud_data *data) {
  bore_reason known = {"qx qy qz qw "};  // So that a header of poses is no mere comment.
  for (unsigned role = BORE_ROLE_X; role <= BORE_ROLE_Z; role++) {
    bore_reason_append(&known, "%s ", bore_role_names((bore_role)role));
  }
  bore_table table;
  size_t axes[3] = {0};
  bore_status status = bore_read_table(input, known.text, &table);
  if (status == BORE_OK) status = find_axes(&table, axes);
  if (status == BORE_OK) status = bore_table_points(&table, axes, &data->cloud.points);
  if (status == BORE_OK) status = read_fields(&table, axes, data);
  bore_arena_free(&input->storage->file);
  return status;
}

static void write_names(const bore_writer *writer, const char *mark, char separator) {
  fputs(mark, writer->stream);
  for (size_t f = 0; f < writer->fields.count; f++) {
    fprintf(writer->stream, "%s%c", writer->fields.items[f].name,
            f + 1 < writer->fields.count ? separator : '\n');
  }
}

// Whether the reader would give every field its name without a header.
static bool follows_custom(bore_writer *writer) {
  const bore_field *own = writer->fields.items + 3;
  const size_t count = writer->fields.count - 3;
  const bore_field_list unnamed = {BORE_NEW(&writer->arena, bore_field, count), count};
  if (!unnamed.items) return false;
  for (size_t f = 0; f < count; f++) {
    unnamed.items[f] = own[f];
    unnamed.items[f].name = "";
  }
  name_by_custom(unnamed, writer->count);
  for (size_t f = 0; f < count; f++) {
    if (strcmp(unnamed.items[f].name, own[f].name) != 0) return false;
  }
  return true;
}

// Some programs stop at a comment, so the names are given only where they would be lost.
bore_status bore_write_xyz(bore_writer *writer) {
  bore_writer_flatten(writer);
  bore_writer_rename(writer, BORE_ROLE_NORMAL_X, normal_names);
  if (!follows_custom(writer)) write_names(writer, "# ", ' ');
  bore_write_lines(writer, ' ');
  return BORE_OK;
}

bore_status bore_write_csv(bore_writer *writer) {
  bore_writer_flatten(writer);
  write_names(writer, "", ',');
  bore_write_lines(writer, ',');
  return BORE_OK;
}

bore_status bore_write_pts(bore_writer *writer) {
  static const bore_role roles[] = {BORE_ROLE_INTENSITY, BORE_ROLE_RED, BORE_ROLE_GREEN,
                                    BORE_ROLE_BLUE};
  bore_writer_narrow_colour(writer);
  bore_field *colour[3];
  const bool has_colour = bore_find_triple(writer->fields, BORE_ROLE_RED, colour);
  const bool has_intensity = bore_find_role(writer->fields, BORE_ROLE_INTENSITY) != NULL;
  bore_writer_keep_roles(writer, roles, has_colour ? BORE_COUNT_OF(roles) : has_intensity);
  fprintf(writer->stream, "%zu\n", writer->count);
  bore_write_lines(writer, ' ');
  return BORE_OK;
}
