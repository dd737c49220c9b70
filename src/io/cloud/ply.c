// PLY, after Greg Turk's description. Only the element "vertex" is kept.
#include "base/sizes.h"
#include "io/cloud/formats.h"
#include "io/text/number.h"

static const struct {
  const char *name, *sized_name;
  bore_type type;
} ply_types[] = {
    {"uchar", "uint8", BORE_TYPE_UINT8},     {"char", "int8", BORE_TYPE_INT8},
    {"ushort", "uint16", BORE_TYPE_UINT16},  {"short", "int16", BORE_TYPE_INT16},
    {"uint", "uint32", BORE_TYPE_UINT32},    {"int", "int32", BORE_TYPE_INT32},
    {"float", "float32", BORE_TYPE_FLOAT32}, {"double", "float64", BORE_TYPE_FLOAT64},
    {"uint64", "uint64", BORE_TYPE_UINT64},  {"int64", "int64", BORE_TYPE_INT64},
};

// PLY has no standard 64-bit integers, so a stamp in nanoseconds is written as two halves.
static const char low_suffix[] = "_low32";
static const char high_suffix[] = "_high32";

typedef struct {
  bore_span name;
  bore_type type;
  bool is_list;
  bore_type length_type;
} ply_property;

typedef struct {
  bore_span name;
  size_t count;
  ply_property *properties;
  size_t property_count;
} ply_element;

typedef struct {
  const bore_input *input;
  bore_cloud_data *data;
  bore_lines lines;  // After the header, its rest is the body that is yet to be read.
  bool is_ascii, is_big_endian;
  ply_element *elements;
  size_t element_count;
  ply_property *next_property;
  size_t grid_columns, grid_rows;
} ply_file;

bool bore_is_ply(const bore_input *input) {
  bore_lines lines = bore_lines_of(input->bytes, bore_min_size(input->size, 16));
  bore_span line;
  return bore_take_line(&lines, &line) && bore_span_is(bore_take_word(&line), "ply");
}

static bool parse_type(bore_span word, bore_type *type) {
  for (size_t i = 0; i < BORE_COUNT_OF(ply_types); i++) {
    *type = ply_types[i].type;
    if (bore_span_is(word, ply_types[i].name)) return true;
    if (bore_span_is(word, ply_types[i].sized_name)) return true;
  }
  return false;
}

static bool parse_property(ply_file *file, bore_span line) {
  if (file->element_count == 0) return false;
  ply_property *property = file->next_property++;
  file->elements[file->element_count - 1].property_count++;
  bore_span word = bore_take_word(&line);
  *property = (ply_property){.is_list = bore_span_is(word, "list")};
  if (property->is_list) {
    if (!parse_type(bore_take_word(&line), &property->length_type)) return false;
    word = bore_take_word(&line);
  }
  if (!line.start) return false;
  property->name = bore_span_trim(line);
  return parse_type(word, &property->type);
}

static bool parse_element(ply_file *file, bore_span line) {
  ply_element *element = &file->elements[file->element_count++];
  *element = (ply_element){.name = bore_take_word(&line), .properties = file->next_property};
  return bore_cell_count(bore_take_word(&line), &element->count);
}

static bool parse_format(ply_file *file, bore_span line) {
  const bore_span word = bore_take_word(&line);
  file->is_ascii = bore_span_is(word, "ascii");
  file->is_big_endian = bore_span_is(word, "binary_big_endian");
  const bool is_binary = file->is_big_endian || bore_span_is(word, "binary_little_endian");
  if (file->is_ascii || is_binary) file->data->format = is_binary ? "ply" : "ply-ascii";
  return file->is_ascii || is_binary;
}

// Remarks are free text, so one that does not parse is passed over.
static void parse_remark(ply_file *file, bore_span line) {
  const bore_span topic = bore_take_word(&line);
  if (bore_span_is(topic, "num_cols")) bore_cell_count(bore_take_word(&line), &file->grid_columns);
  if (bore_span_is(topic, "num_rows")) bore_cell_count(bore_take_word(&line), &file->grid_rows);
  if (bore_span_is(topic, "viewpoint_xyz_wxyz")) bore_parse_viewpoint(file->data, line);
}

static bool parse_header_line(ply_file *file, bore_span line) {
  const bore_span keyword = bore_take_word(&line);
  if (bore_span_is(keyword, "property")) return parse_property(file, line);
  if (bore_span_is(keyword, "element")) return parse_element(file, line);
  if (bore_span_is(keyword, "format")) return parse_format(file, line);
  if (bore_span_is(keyword, "comment") || bore_span_is(keyword, "obj_info")) {
    parse_remark(file, line);
    return true;
  }
  // Some programs leave stray text here, which is harmless unless it is a damaged property.
  return !memmem(keyword.start, bore_span_length(keyword), "property", strlen("property"));
}

static bore_status read_header(ply_file *file) {
  const bore_input *input = file->input;
  file->elements = BORE_NEW(&input->storage->file, ply_element, BORE_MOST_COLUMNS);
  file->next_property = BORE_NEW(&input->storage->file, ply_property, BORE_MOST_COLUMNS);
  if (!file->next_property) return BORE_NO_MEMORY;
  bore_span line;
  while (file->lines.number < BORE_MOST_COLUMNS && bore_take_line(&file->lines, &line)) {
    if (bore_span_is(bore_span_trim(line), "end_header")) {
      if (file->data->format) return BORE_OK;
      return bore_refuse(input, 2, "the header lacks its format line; export the file again");
    }
    if (parse_header_line(file, line)) continue;
    return bore_refuse(input, file->lines.number,
                       "\"%s\" is not a valid line of a PLY header; export the file again",
                       bore_span_excerpt(line).text);
  }
  return bore_refuse(input, file->lines.number,
                     "the header has no end_header within %d lines; if the file is cut short, "
                     "copy or export it again",
                     BORE_MOST_COLUMNS);
}

static size_t body_offset(const ply_file *file) {
  return (size_t)(file->lines.rest.start - file->input->bytes);
}

static void copy_value(const ply_file *file, char *to, const char *from, size_t size) {
  char value[8];
  for (size_t i = 0; i < size; i++) value[i] = from[file->is_big_endian ? size - 1 - i : i];
  memcpy(to, value, size);
}

// Passes a value or a list. A value is copied to `*to`, which moves on. False if the file ends.
static bool pass_property(ply_file *file, const ply_property *property, char **to) {
  bore_span *body = &file->lines.rest;
  const size_t size = bore_type_size(property->is_list ? property->length_type : property->type);
  if (bore_span_length(*body) < size) return false;
  char length[8];
  copy_value(file, property->is_list ? length : *to, body->start, size);
  body->start += size;
  if (!property->is_list) {
    *to += size;
    return true;
  }
  const double bytes =
      bore_load(length, property->length_type) * (double)bore_type_size(property->type);
  if (!(bytes >= 0 && bytes <= (double)bore_span_length(*body))) return false;
  body->start += (size_t)bytes;
  return true;
}

// Passes a binary element, and leaves its values at its start as packed little-endian records.
static bore_status pack_element(ply_file *file, const ply_element *element) {
  bool has_lists = false;
  size_t record_size = 0;
  for (size_t p = 0; p < element->property_count; p++) {
    has_lists |= element->properties[p].is_list;
    if (!element->properties[p].is_list) record_size += bore_type_size(element->properties[p].type);
  }
  if (element->property_count == 0) return BORE_OK;
  const bore_status status =
      bore_expect_records(file->input, body_offset(file), element->count, record_size + has_lists,
                          bore_span_is(element->name, "vertex") ? "points" : "records");
  if (status != BORE_OK) return status;
  if (!has_lists && !file->is_big_endian) {
    file->lines.rest.start += element->count * record_size;
    return BORE_OK;
  }
  char *to = file->input->bytes + body_offset(file);
  for (size_t i = 0; i < element->count; i++) {
    for (size_t p = 0; p < element->property_count; p++) {
      if (pass_property(file, &element->properties[p], &to)) continue;
      return bore_refuse(file->input, 0,
                         "%s %zu, at byte %zu, runs past the end; the file is cut short or "
                         "damaged, so copy or export it again",
                         bore_span_excerpt(element->name).text, i, body_offset(file));
    }
  }
  return BORE_OK;
}

static bore_status skip_element(ply_file *file, const ply_element *element) {
  if (!file->is_ascii) return pack_element(file, element);
  bore_span line;
  size_t left = element->property_count ? element->count : 0;
  while (left > 0 && bore_take_line(&file->lines, &line)) left -= !bore_line_is_blank(line);
  return BORE_OK;
}

static bore_status read_binary(ply_file *file, const ply_element *vertex, bore_field_list fields) {
  const char *records = file->lines.rest.start;
  const bore_status status = pack_element(file, vertex);
  if (status == BORE_OK) bore_view_records(fields, records, vertex->count);
  return status;
}

static bore_status read_ascii(ply_file *file, const ply_element *vertex, bore_field_list fields) {
  bool is_list[BORE_MOST_COLUMNS];
  for (size_t p = 0; p < vertex->property_count; p++) is_list[p] = vertex->properties[p].is_list;
  bore_rows rows;
  const bore_status status = bore_read_ascii_body(&rows, &file->lines, vertex->count,
                                                  vertex->property_count, is_list, file->input);
  if (status == BORE_OK) bore_fields_from_rows(fields, &rows);
  return status;
}

static bool join_halves(bore_field_list *fields, size_t count, bore_arena *arena) {
  for (size_t f = 0; f + 1 < fields->count; f++) {
    const bore_field low = fields->items[f];
    const bore_field high = fields->items[f + 1];
    if (!bore_path_ends_with(low.name, low_suffix) ||
        !bore_path_ends_with(high.name, high_suffix) || low.type != BORE_TYPE_UINT32 ||
        bore_type_size(high.type) != 4) {
      continue;
    }
    const bore_span stem = {low.name, low.name + strlen(low.name) - strlen(low_suffix)};
    const bore_type type = high.type == BORE_TYPE_INT32 ? BORE_TYPE_INT64 : BORE_TYPE_UINT64;
    char *values =
        bore_new_field(&fields->items[f], bore_span_copy(stem, arena), type, count, arena);
    if (!values) return false;
    bore_field_copy(&low, 0, count, values, 8);
    bore_field_copy(&high, 0, count, values + 4, 8);
    bore_remove_field(fields, &fields->items[f + 1]);
  }
  return true;
}

static bore_status read_vertices(ply_file *file, const ply_element *vertex) {
  bore_arena *arena = file->input->arena;
  bore_field_list fields = {BORE_NEW(arena, bore_field, vertex->property_count), 0};
  for (size_t p = 0; fields.items && p < vertex->property_count; p++) {
    const ply_property *property = &vertex->properties[p];
    if (property->is_list) {
      bore_list_add(&file->data->left_out, "the list %s", bore_span_excerpt(property->name).text);
      continue;
    }
    fields.items[fields.count++] =
        bore_scalar_field(bore_span_copy(property->name, arena), property->type, NULL, 0);
  }
  if (arena->exhausted) return BORE_NO_MEMORY;
  const bore_status status =
      file->is_ascii ? read_ascii(file, vertex, fields) : read_binary(file, vertex, fields);
  if (status != BORE_OK) return status;
  if (!join_halves(&fields, vertex->count, arena)) return BORE_NO_MEMORY;

  const size_t rows = file->grid_rows;
  if (rows > 1 && vertex->count % rows == 0 && vertex->count / rows == file->grid_columns) {
    file->data->grid_rows = rows;
  }
  return bore_cloud_assemble(file->data, fields, vertex->count, file->input);
}

// A body that outlasts its header was counted wrongly, or had its line ends changed in transit.
static bore_status expect_end(const ply_file *file) {
  if (file->is_ascii) return bore_expect_no_more_rows(file->lines, file->input);
  const bore_span rest = file->lines.rest;
  const size_t smallest_point = 3 * sizeof(float);
  if (bore_span_length(rest) < smallest_point) return BORE_OK;
  return bore_refuse(file->input, 0,
                     "%zu bytes follow the last point, at byte %zu; the header's count or types "
                     "are wrong, so copy or export the file again",
                     bore_span_length(rest), body_offset(file));
}

bore_status bore_read_ply(const bore_input *input, bore_cloud_data *data) {
  ply_file file = {.input = input, .data = data, .lines = bore_lines_of(input->bytes, input->size)};
  bore_status status = read_header(&file);
  const ply_element *vertex = NULL;
  for (size_t e = 0; status == BORE_OK && e < file.element_count; e++) {
    const ply_element *element = &file.elements[e];
    if (!vertex && bore_span_is(element->name, "vertex") && element->property_count > 0) {
      vertex = element;
      status = read_vertices(&file, vertex);
      if (status == BORE_OK && e + 1 == file.element_count) status = expect_end(&file);
      continue;
    }
    if (!vertex) status = skip_element(&file, element);
    if (element->count == 0) continue;
    bore_list_add(&data->left_out, "the element %s (%zu)", bore_span_excerpt(element->name).text,
                  element->count);
  }
  if (status == BORE_OK && !vertex) {
    return bore_refuse(input, 0, "it has no element vertex; a cloud needs one with x, y and z");
  }
  if (file.is_ascii) bore_arena_free(&input->storage->file);
  return status;
}

static void split_long_fields(bore_writer *writer) {
  bore_field_list *fields = &writer->fields;
  for (size_t f = 0; f < fields->count; f++) {
    bore_field *low = &fields->items[f];
    if (low->type != BORE_TYPE_UINT64 && low->type != BORE_TYPE_INT64) continue;
    if (bore_field_fits(low, writer->count, BORE_TYPE_FLOAT64)) {
      bore_writer_convert(writer, low, BORE_TYPE_FLOAT64, 1);
      continue;
    }
    bore_open_fields(fields, low, 1);
    bore_field *high = low + 1;
    *high = *low;
    high->name = bore_writer_name(writer, low->name, high_suffix);
    high->type = low->type == BORE_TYPE_INT64 ? BORE_TYPE_INT32 : BORE_TYPE_UINT32;
    high->data = (const char *)low->data + 4;
    low->name = bore_writer_name(writer, low->name, low_suffix);
    low->type = BORE_TYPE_UINT32;
  }
}

static void write_header(bore_writer *writer, const char *encoding) {
  bore_writer_flatten(writer);
  bore_writer_narrow_colour(writer);
  bore_writer_rename(writer, BORE_ROLE_NORMAL_X, (const char *[]){"nx", "ny", "nz"});
  bore_writer_rename(writer, BORE_ROLE_RED, (const char *[]){"red", "green", "blue"});
  split_long_fields(writer);

  FILE *stream = writer->stream;
  fprintf(stream, "ply\nformat %s 1.0\n", encoding);
  if (bore_has_viewpoint(writer->data)) {
    bore_write_viewpoint(writer->data, "comment viewpoint_xyz_wxyz", stream);
  }
  const size_t rows = writer->data->grid_rows;
  if (rows > 1) {
    fprintf(stream, "obj_info num_cols %zu\nobj_info num_rows %zu\n", writer->count / rows, rows);
  }
  fprintf(stream, "element vertex %zu\n", writer->count);
  for (size_t f = 0; f < writer->fields.count; f++) {
    const bore_field *field = &writer->fields.items[f];
    size_t t = 0;
    while (ply_types[t].type != field->type) t++;
    fprintf(stream, "property %s %s\n", ply_types[t].name, field->name);
  }
  fputs("end_header\n", stream);
}

bore_status bore_write_ply(bore_writer *writer) {
  write_header(writer, "binary_little_endian");
  bore_write_records(writer);
  return BORE_OK;
}

bore_status bore_write_ply_ascii(bore_writer *writer) {
  write_header(writer, "ascii");
  bore_write_lines(writer, ' ');
  return BORE_OK;
}
