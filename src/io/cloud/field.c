#include "io/cloud/field.h"

#include <string.h>

#include "base/sizes.h"
#include "io/text/span.h"

// Each type, with its lowest value and, for integers, the first value that is too high.
#define FOR_EACH_TYPE(DO)                      \
  DO(UINT8, uint8_t, "uint8", 0, 0x1p8)        \
  DO(INT8, int8_t, "int8", -0x1p7, 0x1p7)      \
  DO(UINT16, uint16_t, "uint16", 0, 0x1p16)    \
  DO(INT16, int16_t, "int16", -0x1p15, 0x1p15) \
  DO(UINT32, uint32_t, "uint32", 0, 0x1p32)    \
  DO(INT32, int32_t, "int32", -0x1p31, 0x1p31) \
  DO(UINT64, uint64_t, "uint64", 0, 0x1p64)    \
  DO(INT64, int64_t, "int64", -0x1p63, 0x1p63) \
  DO(FLOAT32, float, "float32", 0, 0)          \
  DO(FLOAT64, double, "float64", 0, 0)

#define DESCRIBE(TYPE, c_type, name, low, high) \
  [BORE_TYPE_##TYPE] = {name, sizeof(c_type), low, high},
static const struct {
  const char *name;
  size_t size;
  double low, high;
} types[] = {FOR_EACH_TYPE(DESCRIBE)};

const char *bore_type_name(bore_type type) {
  return (size_t)type < BORE_COUNT_OF(types) ? types[type].name : NULL;
}

size_t bore_type_size(bore_type type) {
  return types[type].size;
}

bool bore_type_holds_all(bore_type type, const double *values, size_t count) {
  if (type == BORE_TYPE_FLOAT64) return true;
  const double low = types[type].low;
  const double high = types[type].high;
  for (const double *value = values; value < values + count; value++) {
    const bool holds = type == BORE_TYPE_FLOAT32
                           ? (float)*value == *value || isnan(*value)
                           : *value >= low && *value < high &&
                                 (*value >= 0x1p52 || (double)(int64_t)*value == *value);
    if (!holds) return false;
  }
  return true;
}

bool bore_type_holds(bore_type type, double value) {
  return bore_type_holds_all(type, &value, 1);
}

#define LOAD(TYPE, c_type, ...)          \
  case BORE_TYPE_##TYPE: {               \
    c_type value;                        \
    memcpy(&value, bytes, sizeof value); \
    return (double)value;                \
  }

double bore_load(const void *bytes, bore_type type) {
  switch (type) { FOR_EACH_TYPE(LOAD) }
  return NAN;
}

#define LOAD_BLOCK(TYPE, ...)                                                 \
  case BORE_TYPE_##TYPE:                                                      \
    for (size_t i = 0; i < count; i++) {                                      \
      values[i] = bore_load(bytes + (ptrdiff_t)i * stride, BORE_TYPE_##TYPE); \
    }                                                                         \
    break;

size_t bore_field_load(const bore_field *field, size_t first, size_t end,
                       double values[BORE_FIELD_BLOCK]) {
  const size_t count = bore_min_size(BORE_FIELD_BLOCK, end - first);
  const char *bytes = bore_field_bytes(field, first);
  const ptrdiff_t stride = field->point_stride;
  switch (field->type) { FOR_EACH_TYPE(LOAD_BLOCK) }
  return count;
}

#define STORE(TYPE, c_type, ...)                             \
  case BORE_TYPE_##TYPE:                                     \
    memcpy(bytes, &(c_type){(c_type)value}, sizeof(c_type)); \
    break;

void bore_store(void *bytes, bore_type type, double value) {
  switch (type) { FOR_EACH_TYPE(STORE) }
}

bore_field bore_scalar_field(const char *name, bore_type type, const void *data, size_t stride) {
  return (bore_field){name, type, 1, data, (ptrdiff_t)stride, (ptrdiff_t)bore_type_size(type)};
}

char *bore_new_field(bore_field *field, const char *name, bore_type type, size_t count,
                     bore_arena *arena) {
  char *values = bore_arena_take(arena, count, bore_type_size(type));
  *field = bore_scalar_field(name, type, values, bore_type_size(type));
  return values;
}

bore_field bore_field_part(const bore_field *field, size_t k) {
  bore_field part = *field;
  part.width = 1;
  if (k > 0 && part.data) part.data = (const char *)part.data + (ptrdiff_t)k * part.value_stride;
  return part;
}

bore_field bore_points_axis(const bore_points *points, size_t axis) {
  static const char *const names[] = {"x", "y", "z"};
  const bore_type type = points->precision == BORE_FLOAT32 ? BORE_TYPE_FLOAT32 : BORE_TYPE_FLOAT64;
  const bore_field all = {names[axis],        type, 3, points->data, points->point_stride,
                          points->axis_stride};
  return bore_field_part(&all, axis);
}

// Inlined with a constant size, each copy is one move.
static inline void copy_strided(char *to, size_t to_stride, const char *from, ptrdiff_t from_stride,
                                size_t count, size_t size) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    memcpy(to + i * to_stride, from + (ptrdiff_t)i * from_stride, size);
  }
}

void bore_field_copy(const bore_field *field, size_t first, size_t count, char *to, size_t stride) {
  const size_t size = bore_type_size(field->type);
  for (size_t k = 0; count > 0 && k < field->width; k++, to += size) {
    const char *from = bore_field_bytes(field, first) + (ptrdiff_t)k * field->value_stride;
    if (stride == size && field->point_stride == (ptrdiff_t)size) {
      memcpy(to, from, count * size);
      continue;
    }
    if (size == 1) copy_strided(to, stride, from, field->point_stride, count, 1);
    if (size == 2) copy_strided(to, stride, from, field->point_stride, count, 2);
    if (size == 4) copy_strided(to, stride, from, field->point_stride, count, 4);
    if (size == 8) copy_strided(to, stride, from, field->point_stride, count, 8);
  }
}

bore_field bore_field_select(const bore_field *field, const size_t *indices, size_t count,
                             bore_arena *arena) {
  const size_t stride = field->width * bore_type_size(field->type);
  char *values = bore_arena_take(arena, count, stride);
  for (size_t i = 0; values && i < count; i++) {
    bore_field_copy(field, indices[i], 1, values + i * stride, stride);
  }
  bore_field selection = bore_scalar_field(field->name, field->type, values, stride);
  selection.width = field->width;
  return selection;
}

bool bore_field_fits(const bore_field *field, size_t count, bore_type type) {
  if (field->type == type) return true;
  const bool is_long = field->type == BORE_TYPE_UINT64 || field->type == BORE_TYPE_INT64;
  for (size_t k = 0; k < field->width; k++) {
    const bore_field part = bore_field_part(field, k);
    for (size_t i = 0; i < count; i++) {
      const double value = bore_field_at(&part, i);
      if (!bore_type_holds(type, value) || (is_long && fabs(value) >= 0x1p53)) return false;
    }
  }
  return true;
}

const char *bore_role_names(bore_role role) {
  static const char *const names[] = {
      [BORE_ROLE_X] = "x easting east position_x pos_x point_x x_coord x_coordinate points_0",
      [BORE_ROLE_Y] = "y northing north position_y pos_y point_y y_coord y_coordinate points_1",
      [BORE_ROLE_Z] =
          "z elevation height up position_z pos_z point_z z_coord z_coordinate points_2",
      [BORE_ROLE_NORMAL_X] = "nx normal_x normals_0",
      [BORE_ROLE_NORMAL_Y] = "ny normal_y normals_1",
      [BORE_ROLE_NORMAL_Z] = "nz normal_z normals_2",
      [BORE_ROLE_RED] = "red r diffuse_red",
      [BORE_ROLE_GREEN] = "green g diffuse_green",
      [BORE_ROLE_BLUE] = "blue b diffuse_blue",
      [BORE_ROLE_ALPHA] = "alpha",
      [BORE_ROLE_INTENSITY] = "intensity scalar_intensity i reflectance reflectivity remission",
      [BORE_ROLE_RING] = "ring scalar_ring laser_id line",
  };
  return names[role];
}

bore_field *bore_find_named(bore_field_list fields, const char *names) {
  bore_span rest = bore_span_of(names);
  for (bore_span word; bore_take_cell(&rest, ' ', &word);) {
    const bore_excerpt name = bore_span_excerpt(word);
    for (size_t f = 0; f < fields.count; f++) {
      bore_field *field = &fields.items[f];
      if (field->width == 1 && bore_name_among(field->name, name.text)) return field;
    }
  }
  return NULL;
}

bore_field *bore_find_role(bore_field_list fields, bore_role role) {
  return bore_find_named(fields, bore_role_names(role));
}

bool bore_find_triple(bore_field_list fields, bore_role first, bore_field *found[3]) {
  for (unsigned k = 0; k < 3; k++) found[k] = bore_find_role(fields, (bore_role)(first + k));
  return found[0] && found[1] && found[2];
}

bore_field bore_remove_field(bore_field_list *fields, bore_field *field) {
  const bore_field removed = *field;
  const size_t after = --fields->count - (size_t)(field - fields->items);
  memmove(field, field + 1, after * sizeof *field);
  return removed;
}

void bore_open_fields(bore_field_list *fields, bore_field *field, size_t count) {
  const size_t after = fields->count - 1 - (size_t)(field - fields->items);
  memmove(field + 1 + count, field + 1, after * sizeof *field);
  fields->count += count;
}

size_t bore_record_size(bore_field_list fields) {
  size_t size = 0;
  for (size_t f = 0; f < fields.count; f++) {
    size += fields.items[f].width * bore_type_size(fields.items[f].type);
  }
  return size;
}

void bore_view_records(bore_field_list fields, const char *records, size_t count) {
  const size_t record_size = bore_record_size(fields);
  for (bore_field *field = fields.items; field < fields.items + fields.count; field++) {
    field->data = records;
    field->point_stride = (ptrdiff_t)record_size;
    if (count > 0) records += field->width * bore_type_size(field->type);
  }
}
