#include "io/cloud/reader.h"

#include <stdarg.h>

#include "base/status.h"

void bore_list_add(bore_reason *list, const char *format, ...) {
  bore_reason entry;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(entry.text, sizeof entry.text, format, arguments);
  va_end(arguments);
  bore_reason_append(list, "%s%s", list->text[0] ? ", " : "", entry.text);
}

// Packed colour holds these bytes, in this order.
static const char *const channel_names[] = {"blue", "green", "red", "alpha"};

bool bore_is_packed_colour(const bore_field *field) {
  return bore_name_among(field->name, "rgb rgba") && field->width == 1 &&
         bore_type_size(field->type) == 4;
}

void bore_tidy_pcl_fields(bore_field_list *fields, size_t count) {
  for (size_t f = fields->count; f-- > 0;) {
    if (strcmp(fields->items[f].name, "_") == 0) bore_remove_field(fields, &fields->items[f]);
  }
  bore_field *packed = bore_find_named(*fields, "rgba rgb");
  if (!packed || !bore_is_packed_colour(packed) || bore_find_role(*fields, BORE_ROLE_RED)) return;
  bore_field bytes = *packed;
  bytes.type = BORE_TYPE_UINT8;
  bytes.value_stride = count > 0;
  const size_t channels = bore_name_among(packed->name, "rgba") ? 4 : 3;
  bore_open_fields(fields, packed, channels - 1);
  for (size_t k = 0; k < channels; k++) {
    const size_t byte = k < 3 ? 2 - k : k;
    packed[k] = bore_field_part(&bytes, byte);
    packed[k].name = channel_names[byte];
  }
}

static bool view_axes(const bore_field axes[3], size_t count, bore_points *points) {
  const uintptr_t step = (uintptr_t)axes[1].data - (uintptr_t)axes[0].data;
  bool even = (uintptr_t)axes[2].data - (uintptr_t)axes[1].data == step;
  for (int k = 1; k < 3; k++) {
    even = even && axes[k].type == axes[0].type && axes[k].point_stride == axes[0].point_stride;
  }
  const bore_precision precision = axes[0].type == BORE_TYPE_FLOAT32 ? BORE_FLOAT32 : BORE_FLOAT64;
  *points = (bore_points){axes[0].data, count, precision, axes[0].point_stride, (ptrdiff_t)step};
  return even && bore_type_is_real(axes[0].type);
}

static bool copy_axes(const bore_field axes[3], size_t count, bore_points *points,
                      bore_arena *arena) {
  double *xyz = bore_arena_take(arena, count, 3 * sizeof *xyz);
  for (size_t i = 0; xyz && i < count; i++) {
    for (size_t k = 0; k < 3; k++) xyz[3 * i + k] = bore_field_at(&axes[k], i);
  }
  *points = bore_points_from_doubles(xyz, count);
  return xyz != NULL;
}

bore_status bore_cloud_assemble(bore_cloud_data *data, bore_field_list fields, size_t count,
                                const bore_input *input) {
  bore_reason names = {{0}};
  for (size_t f = 0; f < fields.count; f++) {
    bore_list_add(&names, "%s", bore_span_excerpt(bore_span_of(fields.items[f].name)).text);
  }
  bore_field axes[3];
  for (unsigned k = 0; k < 3; k++) {
    bore_field *axis = bore_find_role(fields, (bore_role)(BORE_ROLE_X + k));
    if (!axis) {
      return bore_refuse(input, 0, "the points have no %c, only %.200s; a cloud needs x, y and z",
                         "xyz"[k], names.text);
    }
    axes[k] = bore_remove_field(&fields, axis);
  }
  data->fields = fields.items;
  data->field_count = fields.count;
  if (view_axes(axes, count, &data->cloud.points)) return BORE_OK;
  return copy_axes(axes, count, &data->cloud.points, input->arena) ? BORE_OK : BORE_NO_MEMORY;
}

// Text may hold more digits than its declared float, as UTM coordinates often do.
static bool narrows_to_float(const bore_column *columns, size_t width, size_t count) {
  for (const bore_column *column = columns; column < columns + width; column++) {
    for (size_t i = 0; i < count; i++) {
      const bore_cell cell = column->cells[i];
      if (!bore_float_holds(column->is_real ? cell.real : (double)cell.whole)) return false;
    }
  }
  return true;
}

static bool none_negative(const bore_column *columns, size_t width, size_t count) {
  for (size_t k = 0; k < width; k++) {
    for (size_t i = 0; i < count; i++) {
      if (columns[k].cells[i].whole < 0) return false;
    }
  }
  return true;
}

void bore_field_from_columns(bore_field *field, bore_rows *rows, size_t first) {
  bore_column *columns = rows->columns + first;
  const bore_type declared = field->type;
  bool is_real = bore_type_is_real(declared);
  for (size_t k = 0; k < field->width; k++) is_real |= columns[k].is_real;
  for (size_t k = 0; is_real && k < field->width; k++) {
    bore_column_make_real(&columns[k], rows->count);
  }
  const bore_type wide = is_real ? BORE_TYPE_FLOAT64 : BORE_TYPE_INT64;
  field->type = wide;
  field->data = columns->cells;
  field->point_stride = sizeof(bore_cell);
  field->value_stride = (ptrdiff_t)(rows->capacity * sizeof(bore_cell));
  if (declared == wide) return;
  if (declared == BORE_TYPE_UINT64 && !is_real) {
    if (none_negative(columns, field->width, rows->count)) field->type = declared;
    return;
  }
  const bool narrows = declared == BORE_TYPE_FLOAT32
                           ? narrows_to_float(columns, field->width, rows->count)
                           : bore_field_fits(field, rows->count, declared);
  if (!narrows) return;

  const size_t size = bore_type_size(declared);
  for (size_t k = 0; k < field->width; k++) {
    bore_cell *cells = columns[k].cells;
    for (size_t i = 0; i < rows->count; i++) {
      bore_store((char *)cells + i * size, declared,
                 is_real ? cells[i].real : (double)cells[i].whole);
    }
  }
  field->type = declared;
  field->point_stride = (ptrdiff_t)size;
}

void bore_fields_from_rows(bore_field_list fields, bore_rows *rows) {
  size_t firsts[BORE_MOST_COLUMNS];
  for (size_t f = 0, column = 0; f < fields.count; column += fields.items[f++].width) {
    while (rows->columns[column].is_list) column++;
    firsts[f] = column;
  }
  // If one axis needs doubles, all three keep their digits.
  bore_field *axes[3];
  bool widens = false;
  for (size_t k = 0; k < 3 && bore_find_triple(fields, BORE_ROLE_X, axes); k++) {
    widens |= !narrows_to_float(&rows->columns[firsts[axes[k] - fields.items]], 1, rows->count);
  }
  for (size_t k = 0; widens && k < 3; k++) axes[k]->type = BORE_TYPE_FLOAT64;
  for (size_t f = 0; f < fields.count; f++)
    bore_field_from_columns(&fields.items[f], rows, firsts[f]);
}
