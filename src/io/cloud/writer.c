#include "io/cloud/writer.h"

#include "base/sizes.h"
#include "base/status.h"
#include "io/cloud/reader.h"
#include "io/text/number.h"

const char *bore_writer_name(bore_writer *writer, const char *name, const char *suffix) {
  char *joined = BORE_NEW(&writer->arena, char, strlen(name) + strlen(suffix) + 1);
  if (!joined) return "";
  stpcpy(stpcpy(joined, name), suffix);
  return joined;
}

static const char *numbered_name(bore_writer *writer, const char *name, size_t number) {
  char suffix[24];
  snprintf(suffix, sizeof suffix, "_%zu", number);
  return bore_writer_name(writer, name, suffix);
}

// A name that cannot break a header or act as a formula in a spreadsheet.
static const char *plain_name(bore_writer *writer, const char *name) {
  char *plain = bore_span_copy(bore_span_of(name), &writer->arena);
  if (!plain) return "";
  bool has_letter = false;
  for (char *at = plain; *at; at++) {
    const bool is_letter = bore_is_letter(*at) || (unsigned char)*at >= 0x80;
    has_letter |= is_letter;
    if (!is_letter && !bore_is_digit(*at) && (at == plain || !strchr(".-[]()", *at))) *at = '_';
  }
  bore_number number;
  const bool is_name = has_letter && !bore_cell_number(bore_span_of(plain), &number);
  return is_name ? plain : bore_writer_name(writer, "field_", plain);
}

static void make_names_distinct(bore_writer *writer) {
  bore_field *items = writer->fields.items;
  for (size_t f = 1; f < writer->fields.count; f++) {
    for (size_t other = 0; other < f; other++) {
      if (strcmp(items[other].name, items[f].name) != 0) continue;
      items[f].name = numbered_name(writer, items[f].name, f);
    }
  }
}

bore_status bore_writer_start(bore_writer *writer) {
  const bore_cloud_data *data = writer->data;
  writer->count = data->cloud.points.count;
  if (data->grid_rows > 1 && writer->count % data->grid_rows != 0) {
    return bore_fail(&writer->result->reason, BORE_BAD_INPUT,
                     "%s: %zu points do not make %zu equal rows; correct grid_rows", writer->path,
                     writer->count, data->grid_rows);
  }
  size_t values = 3;
  for (size_t f = 0; f < data->field_count; f++) {
    const bore_field *field = &data->fields[f];
    const bool is_whole = field->name && bore_type_name(field->type) && field->width > 0 &&
                          (field->data || writer->count == 0);
    values += bore_min_size(field->width, BORE_MOST_COLUMNS);
    if (!is_whole || values > BORE_MOST_COLUMNS) {
      return bore_fail(&writer->result->reason, BORE_BAD_INPUT,
                       "%s: field %zu needs a name, a type, data and a width, and a point may "
                       "have up to %d values",
                       writer->path, f, BORE_MOST_COLUMNS);
    }
  }
  // Room for every value to become two fields, and for a format's own few.
  bore_field *items = BORE_NEW(&writer->arena, bore_field, 2 * values + 8);
  if (!items) return BORE_NO_MEMORY;
  for (size_t k = 0; k < 3; k++) items[k] = bore_points_axis(&data->cloud.points, k);
  for (size_t f = 0; f < data->field_count; f++) {
    items[3 + f] = data->fields[f];
    items[3 + f].name = plain_name(writer, data->fields[f].name);
  }
  writer->fields = (bore_field_list){items, 3 + data->field_count};
  make_names_distinct(writer);
  return writer->arena.exhausted ? BORE_NO_MEMORY : BORE_OK;
}

void bore_writer_flatten(bore_writer *writer) {
  bore_field *items = writer->fields.items;
  size_t values = 0;
  for (size_t f = 0; f < writer->fields.count; f++) values += items[f].width;
  for (size_t f = writer->fields.count, end = values; f-- > 0;) {
    const bore_field field = items[f];
    for (size_t k = field.width; k-- > 0;) {
      items[--end] = bore_field_part(&field, k);
      if (field.width > 1) items[end].name = numbered_name(writer, field.name, k);
    }
  }
  writer->fields.count = values;
  make_names_distinct(writer);
}

void bore_writer_rename(bore_writer *writer, bore_role first, const char *const names[3]) {
  bore_field *found[3];
  if (!bore_find_triple(writer->fields, first, found)) return;
  for (size_t k = 0; k < 3; k++) found[k]->name = names[k];
  make_names_distinct(writer);
}

void bore_writer_convert(bore_writer *writer, bore_field *field, bore_type type, double factor) {
  if (field->type == type && factor == 1) return;
  bore_field converted;
  char *values = bore_new_field(&converted, field->name, type, writer->count, &writer->arena);
  if (!values) return;
  const size_t size = bore_type_size(type);
  for (size_t i = 0; i < writer->count; i++) {
    const double value = factor * bore_field_at(field, i);
    bore_store(values + i * size, type, bore_type_is_real(type) ? value : round(value));
  }
  *field = converted;
}

static bool is_bytes_times(bore_field *const colour[3], size_t count, double step) {
  for (size_t i = 0; i < count; i++) {
    for (size_t k = 0; k < 3; k++) {
      if (!bore_type_holds(BORE_TYPE_UINT8, bore_field_at(colour[k], i) / step)) return false;
    }
  }
  return true;
}

void bore_writer_narrow_colour(bore_writer *writer) {
  static const double steps[] = {1, 257, 256};
  bore_field *colour[3];
  if (!bore_find_triple(writer->fields, BORE_ROLE_RED, colour)) return;
  if (bore_type_size(colour[0]->type) == 1 || bore_type_is_real(colour[0]->type)) return;
  for (size_t s = 0; s < BORE_COUNT_OF(steps); s++) {
    if (!is_bytes_times(colour, writer->count, steps[s])) continue;
    for (size_t k = 0; k < 3; k++) {
      bore_writer_convert(writer, colour[k], BORE_TYPE_UINT8, 1 / steps[s]);
    }
    return;
  }
}

void bore_writer_keep_roles(bore_writer *writer, const bore_role *roles, size_t role_count) {
  static const uint8_t zero = 0;
  bore_field kept[BORE_ROLE_RING + 1];
  for (size_t r = 0; r < role_count; r++) {
    bore_field *field = bore_find_role(writer->fields, roles[r]);
    kept[r] = field ? bore_remove_field(&writer->fields, field)
                    : bore_scalar_field("zero", BORE_TYPE_UINT8, &zero, 0);
  }
  for (size_t f = 3; f < writer->fields.count; f++) {
    bore_list_add(&writer->result->left_out, "%s", writer->fields.items[f].name);
  }
  memcpy(writer->fields.items + 3, kept, role_count * sizeof *kept);
  writer->fields.count = 3 + role_count;
}

bool bore_writer_put(bore_writer *writer, const void *bytes, size_t size) {
  writer->is_cancelled |= bore_ask_watcher() != BORE_OK;
  return !writer->is_cancelled && fwrite(bytes, 1, size, writer->stream) == size;
}

// Whether the fields lie in memory as they will in the file.
static bool lie_as_records(bore_field_list fields, size_t record_size) {
  uintptr_t next = (uintptr_t)fields.items[0].data;
  for (const bore_field *field = fields.items; field < fields.items + fields.count; field++) {
    const size_t size = bore_type_size(field->type);
    if ((uintptr_t)field->data != next || field->point_stride != (ptrdiff_t)record_size ||
        (field->width > 1 && field->value_stride != (ptrdiff_t)size)) {
      return false;
    }
    next += field->width * size;
  }
  return true;
}

static void gather_records(bore_field_list fields, size_t first, size_t count, char *to) {
  const size_t record_size = bore_record_size(fields);
  for (const bore_field *field = fields.items; field < fields.items + fields.count; field++) {
    bore_field_copy(field, first, count, to, record_size);
    to += field->width * bore_type_size(field->type);
  }
}

void bore_write_records(bore_writer *writer) {
  const size_t record_size = bore_max_size(bore_record_size(writer->fields), 1);
  const bool is_packed = lie_as_records(writer->fields, record_size);
  const size_t block_points = (is_packed ? 64U : 1U) * (BORE_WRITER_BLOCK_BYTES / record_size);
  char *block = BORE_NEW(&writer->arena, char, BORE_WRITER_BLOCK_BYTES);
  for (size_t first = 0; block && first < writer->count; first += block_points) {
    const size_t count = bore_min_size(block_points, writer->count - first);
    if (!is_packed) gather_records(writer->fields, first, count, block);
    const char *records = is_packed ? bore_field_bytes(writer->fields.items, first) : block;
    if (!bore_writer_put(writer, records, count * record_size)) return;
  }
}

static char *print_value(char *text, const char *bytes, bore_type type) {
  const double value = bore_load(bytes, type);
  if (type == BORE_TYPE_UINT64 || type == BORE_TYPE_INT64) {
    uint64_t bits;
    memcpy(&bits, bytes, sizeof bits);
    return bore_print_whole(text, value < 0, value < 0 ? -bits : bits);
  }
  // A large float gets all its digits, so that it also reads back unchanged as a double.
  const bool is_short = type == BORE_TYPE_FLOAT32 && fabs(value) < BORE_FLOAT_RANGE;
  return is_short ? bore_print_float(text, (float)value) : bore_print_double(text, value);
}

void bore_write_lines(bore_writer *writer, char separator) {
  const size_t longest_line = bore_record_size(writer->fields) * (BORE_NUMBER_BYTES + 1);
  char *block = BORE_NEW(&writer->arena, char, BORE_WRITER_BLOCK_BYTES + longest_line);
  char *end = block;
  for (size_t i = 0; block && i < writer->count; i++) {
    for (size_t f = 0; f < writer->fields.count; f++) {
      const bore_field *field = &writer->fields.items[f];
      for (ptrdiff_t k = 0; k < (ptrdiff_t)field->width; k++) {
        end = print_value(end, bore_field_bytes(field, i) + k * field->value_stride, field->type);
        *end++ = separator;
      }
    }
    end[-1] = '\n';
    const size_t size = (size_t)(end - block);
    if (size < BORE_WRITER_BLOCK_BYTES && i + 1 < writer->count) continue;
    if (!bore_writer_put(writer, block, size)) return;
    end = block;
  }
}
