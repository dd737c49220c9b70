// The values of a field, whatever their type, and finding a field by what it means.
#ifndef BORE_IO_CLOUD_FIELD_H
#define BORE_IO_CLOUD_FIELD_H

#include <boresight/io.h>
#include <math.h>

#include "base/arena.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are viewed in place");

// Below this size a float rounds by at most 0.03 mm, which no range sensor resolves.
#define BORE_FLOAT_RANGE 1024.0

static inline bool bore_float_holds(double value) {
  return !(fabs(value) >= BORE_FLOAT_RANGE) || (float)value == value;
}

size_t bore_type_size(bore_type type);

static inline bool bore_type_is_real(bore_type type) {
  return type == BORE_TYPE_FLOAT32 || type == BORE_TYPE_FLOAT64;
}

// Whether the type can hold this very value, or each of these.
bool bore_type_holds(bore_type type, double value);
bool bore_type_holds_all(bore_type type, const double *values, size_t count);

double bore_load(const void *bytes, bore_type type);

// An integer type must hold the value.
void bore_store(void *bytes, bore_type type, double value);

static inline const char *bore_field_bytes(const bore_field *field, size_t point) {
  return (const char *)field->data + (ptrdiff_t)point * field->point_stride;
}

// The first value of a point.
static inline double bore_field_at(const bore_field *field, size_t point) {
  return bore_load(bore_field_bytes(field, point), field->type);
}

enum { BORE_FIELD_BLOCK = 512 };

// The same for a block of points from `first` on, but none from `end` on. Returns their count.
size_t bore_field_load(const bore_field *field, size_t first, size_t end,
                       double values[BORE_FIELD_BLOCK]);

// A field of one value a point.
bore_field bore_scalar_field(const char *name, bore_type type, const void *data, size_t stride);

// A new field of one value a point, for the caller to fill. NULL if out of memory.
char *bore_new_field(bore_field *field, const char *name, bore_type type, size_t count,
                     bore_arena *arena);

// Value k of a wider field, or axis k of points, as a field of its own.
bore_field bore_field_part(const bore_field *field, size_t k);
bore_field bore_points_axis(const bore_points *points, size_t axis);

// Copies all the values of `count` points, side by side, to places that lie `stride` apart.
void bore_field_copy(const bore_field *field, size_t first, size_t count, char *to, size_t stride);

// A copy with only the points at `indices`. Its data is NULL if out of memory.
bore_field bore_field_select(const bore_field *field, const size_t *indices, size_t count,
                             bore_arena *arena);

// Whether `type` holds each value of the field exactly.
bool bore_field_fits(const bore_field *field, size_t count, bore_type type);

// Fields that have a meaning, under whichever name a format or a program gives them.
typedef enum {
  BORE_ROLE_X,
  BORE_ROLE_Y,
  BORE_ROLE_Z,
  BORE_ROLE_NORMAL_X,
  BORE_ROLE_NORMAL_Y,
  BORE_ROLE_NORMAL_Z,
  BORE_ROLE_RED,
  BORE_ROLE_GREEN,
  BORE_ROLE_BLUE,
  BORE_ROLE_ALPHA,
  BORE_ROLE_INTENSITY,
  BORE_ROLE_RING,
} bore_role;

// A role's names, for bore_name_among().
const char *bore_role_names(bore_role role);

typedef struct {
  bore_field *items;
  size_t count;
} bore_field_list;

// The field of one value that has the earliest of these names, or NULL.
bore_field *bore_find_named(bore_field_list fields, const char *names);
bore_field *bore_find_role(bore_field_list fields, bore_role role);

// Finds three roles in a row, such as red, green and blue. False unless all are there.
bool bore_find_triple(bore_field_list fields, bore_role first, bore_field *found[3]);

// Removes a field, and returns it. The rest keep their order, so pointers to them go stale.
bore_field bore_remove_field(bore_field_list *fields, bore_field *field);

// Makes room for `count` more fields after this one. The list's memory must allow it.
void bore_open_fields(bore_field_list *fields, bore_field *field, size_t count);

// The bytes that a point's fields take side by side.
size_t bore_record_size(bore_field_list fields);

// Points the fields at `count` such records.
void bore_view_records(bore_field_list fields, const char *records, size_t count);

#endif
