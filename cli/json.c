#include "json.h"

#include <boresight/solve.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *cli_json_number(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

json_t *cli_json_count(size_t count) {
  return json_integer((json_int_t)count);
}

static json_t *numbers(const double *values, size_t count) {
  json_t *array = json_array();
  for (size_t i = 0; i < count; i++) json_array_append_new(array, cli_json_number(values[i]));
  return array;
}

static json_t *square_matrix(const double *values, size_t side) {
  json_t *rows = json_array();
  for (size_t i = 0; i < side; i++) json_array_append_new(rows, numbers(values + i * side, side));
  return rows;
}

json_t *cli_json_vector(bore_vec3 vector) {
  return numbers((const double[]){vector.x, vector.y, vector.z}, 3);
}

json_t *cli_json_pose(bore_pose pose) {
  double rows[16];
  bore_pose_to_matrix(pose, rows);
  return square_matrix(rows, 4);
}

json_t *cli_json_text(const char *text) {
  json_t *string = json_string(text);
  if (string) return string;
  char *ascii = strdup(text);
  for (char *byte = ascii; byte && *byte; byte++) {
    if ((unsigned char)*byte > 127) *byte = '?';
  }
  string = json_string(ascii);
  free(ascii);
  return string;
}

static json_t *free_directions(const bore_pose_uncertainty *uncertainty) {
  json_t *list = json_array();
  for (size_t i = 0; i < uncertainty->unobservable_count; i++) {
    const bore_free_direction *direction = &uncertainty->unobservable[i];
    const bool turns = direction->kind == BORE_FREE_ROTATION;
    json_t *entry = json_pack("{ss so}", "kind", turns ? "rotation" : "translation", "axis",
                              cli_json_vector(direction->axis));
    if (turns) json_object_set_new(entry, "through_m", cli_json_vector(direction->through_m));
    json_array_append_new(list, entry);
  }
  return list;
}

static json_t *derived(bore_value value) {
  if (value.text) return cli_json_text(value.text);
  if (value.numbers && value.columns == 0) return numbers(value.numbers, value.rows);
  json_t *rows = json_array();
  for (size_t i = 0; i < value.rows; i++) {
    const void *first = value.numbers ? value.numbers : value.records;
    const void *row = (const char *)first + i * value.row_bytes;
    json_array_append_new(rows, value.numbers ? numbers(row, value.columns)
                                              : cli_json_result(value.description, row));
  }
  return rows;
}

static json_t *member_value(const bore_member *member, const void *value) {
  switch (member->kind) {
    case BORE_MEMBER_DERIVED:
      return derived(member->derive(value));
    case BORE_MEMBER_NUMBER:
      return cli_json_number(*(const double *)value);
    case BORE_MEMBER_COUNT:
      return cli_json_count(*(const size_t *)value);
    case BORE_MEMBER_FLAG:
      return json_boolean(*(const bool *)value);
    case BORE_MEMBER_STAMP:
      return json_integer(*(const int64_t *)value);
    case BORE_MEMBER_TEXT:
      return cli_json_text(*(const char *const *)value);
    case BORE_MEMBER_VECTOR:
      return cli_json_vector(*(const bore_vec3 *)value);
    case BORE_MEMBER_POSE:
      return cli_json_pose(*(const bore_pose *)value);
    case BORE_MEMBER_MATRIX:
      return square_matrix(value, 3);
    case BORE_MEMBER_COVARIANCE:
      return square_matrix(value, 6);
    case BORE_MEMBER_UNOBSERVABLE:
      return free_directions(value);
  }
  return json_null();
}

json_t *cli_json_result(const bore_description *description, const void *result) {
  json_t *object = json_object();
  for (size_t i = 0; i < description->member_count; i++) {
    const bore_member *member = &description->members[i];
    const void *value = (const char *)result + member->offset;
    json_object_set_new(object, member->name, member_value(member, value));
  }
  return object;
}
