// Moving and thinning a cloud with its fields. New values go to new memory, and the cloud changes
// only once nothing more can fail.
#include <stdlib.h>

#include "base/status.h"
#include "cloud/points.h"
#include "io/cloud/field.h"
#include "io/cloud/viewpoint.h"
#include "io/file.h"
#include "math/pose.h"

// The storage's arena, and a copy of the list of fields to change. NULL if out of memory.
static bore_arena *start_edit(bore_cloud_data *data, bore_field_list *fields) {
  if (!data->storage) data->storage = calloc(1, sizeof *data->storage);
  if (!data->storage) return NULL;
  bore_arena *arena = &data->storage->arena;
  *fields = (bore_field_list){BORE_NEW(arena, bore_field, data->field_count), data->field_count};
  for (size_t f = 0; fields->items && f < fields->count; f++) fields->items[f] = data->fields[f];
  return fields->items ? arena : NULL;
}

static bore_status out_of_memory(bore_reason *reason) {
  return bore_fail(reason, BORE_NO_MEMORY, "the cloud does not fit in memory twice; split it");
}

static bore_points move_points(const bore_points *points, const bore_pose *new_from_old,
                               bore_arena *arena) {
  double *xyz = bore_arena_take(arena, points->count, 3 * sizeof *xyz);
  bool stays_float = xyz && points->precision == BORE_FLOAT32;
  for (size_t i = 0; xyz && i < points->count; i++) {
    const bore_vec3 point = bore_point_at(points, i);
    bore_vec3_to(bore_is_return(point) ? bore_transform(new_from_old, point) : point, xyz + 3 * i);
    for (size_t k = 0; k < 3; k++) stays_float &= bore_float_holds(xyz[3 * i + k]);
  }
  if (!stays_float) return bore_points_from_doubles(xyz, points->count);
  for (size_t i = 0; i < 3 * points->count; i++) {
    bore_store((char *)xyz + i * sizeof(float), BORE_TYPE_FLOAT32, xyz[i]);
  }
  return bore_points_from_floats((void *)xyz, points->count);
}

static void turn_normals(bore_field_list fields, size_t count, bore_mat3 rotation,
                         bore_arena *arena) {
  bore_field *normal[3];
  if (!bore_find_triple(fields, BORE_ROLE_NORMAL_X, normal)) return;
  const bore_type type = normal[0]->type == BORE_TYPE_FLOAT32 ? normal[0]->type : BORE_TYPE_FLOAT64;
  const size_t size = bore_type_size(type);
  char *values = bore_arena_take(arena, count, 3 * size);
  if (!values) return;
  for (size_t i = 0; i < count; i++) {
    double xyz[3];
    for (size_t k = 0; k < 3; k++) xyz[k] = bore_field_at(normal[k], i);
    bore_vec3_to(bore_mat3_apply(rotation, bore_vec3_from(xyz)), xyz);
    for (size_t k = 0; k < 3; k++) bore_store(values + (3 * i + k) * size, type, xyz[k]);
  }
  for (size_t k = 0; k < 3; k++) {
    *normal[k] =
        bore_scalar_field(normal[k]->name, type, count ? values + k * size : NULL, 3 * size);
  }
}

bore_status bore_cloud_data_move(bore_cloud_data *data, bore_pose new_from_old,
                                 bore_reason *reason) {
  bore_field_list fields;
  bore_arena *arena = start_edit(data, &fields);
  if (!arena) return out_of_memory(reason);
  const bore_points points = move_points(&data->cloud.points, &new_from_old, arena);
  turn_normals(fields, points.count, new_from_old.rotation, arena);
  if (arena->exhausted) return out_of_memory(reason);
  data->cloud.points = points;
  data->fields = fields.items;
  bore_move_viewpoint(data, new_from_old);
  return BORE_OK;
}

bore_status bore_cloud_data_thin(bore_cloud_data *data, double voxel_m, const bore_compute *compute,
                                 bore_reason *reason) {
  bore_points *points = &data->cloud.points;
  bore_field_list fields;
  bore_arena *arena = start_edit(data, &fields);
  size_t *kept = arena ? BORE_NEW(arena, size_t, points->count) : NULL;
  if (!kept) return out_of_memory(reason);
  size_t count = 0;
  const bore_status status = bore_cloud_thin(*points, voxel_m, compute, kept, &count, reason);
  if (status != BORE_OK) return status;

  bore_field xyz = bore_points_axis(points, 0);
  xyz.width = 3;
  xyz = bore_field_select(&xyz, kept, count, arena);
  for (size_t f = 0; f < fields.count; f++) {
    fields.items[f] = bore_field_select(&fields.items[f], kept, count, arena);
  }
  if (arena->exhausted) return out_of_memory(reason);
  *points = (bore_points){xyz.data, count, points->precision, xyz.point_stride, xyz.value_stride};
  data->fields = fields.items;
  data->grid_rows = 0;
  return BORE_OK;
}

bore_status bore_cloud_data_intensity(bore_cloud_data *data, const float **intensity,
                                      bore_reason *reason) {
  bore_field_list fields;
  bore_arena *arena = start_edit(data, &fields);
  if (!arena) return out_of_memory(reason);
  const bore_field *field = bore_find_role(fields, BORE_ROLE_INTENSITY);
  *intensity = NULL;
  if (!field) return BORE_OK;

  float *values = BORE_NEW(arena, float, data->cloud.points.count);
  if (!values) return out_of_memory(reason);
  for (size_t i = 0; i < data->cloud.points.count; i++) values[i] = (float)bore_field_at(field, i);
  *intensity = values;
  return BORE_OK;
}
