// Tables of several sensors' estimates of some objects, and of their combinations.
#include <stdlib.h>

#include "cloud/points.h"
#include "io/labelled.h"
#include "math/mat3.h"

#define OBJECT_NAMES "object object_id point target track track_id id"
#define SENSOR_NAMES "sensor sensor_id camera cam source"
#define WANTED "object, sensor, x, y, z, and sigma, or sigma_x to sigma_z, or cov_xx to cov_zz"

// A bare spread beside positions in another unit could be in either.
static bore_status expect_plain_unit(const bore_table *table, size_t spread) {
  const char *position = table->headings[bore_table_find(table, "x", 0)].unit.text;
  const double unit_m = bore_unit_size(position, BORE_LENGTH);
  if (table->headings[spread].unit.text[0] || unit_m == 0 || unit_m == 1) return BORE_OK;
  return bore_refuse(table->input, table->header_line,
                     "the unit of %s is unclear; write it as sigma [mm] or cov_xx [mm2]",
                     table->headings[spread].name.text);
}

static bore_status read_covariances(bore_table *table, const size_t *columns, size_t count,
                                    bore_position *estimates) {
  static const int places[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  for (size_t c = 0; c < count; c++) {
    const double *values = NULL;
    bore_status status = expect_plain_unit(table, columns[c]);
    if (status == BORE_OK) status = bore_table_si(table, columns[c], BORE_AREA, &values);
    if (status != BORE_OK) return status;
    for (size_t i = 0; i < table->rows.count; i++) {
      double(*m)[3] = estimates[i].covariance.m;
      m[places[c][0]][places[c][1]] = m[places[c][1]][places[c][0]] = values[i];
    }
  }
  return BORE_OK;
}

static bore_status read_spreads(bore_table *table, bore_position *estimates) {
  const char *const names[][3] = {
      {"cov_xx cxx var_x", "cov_yy cyy var_y", "cov_zz czz var_z"},
      {"cov_xy cxy cov_yx", "cov_xz cxz cov_zx", "cov_yz cyz cov_zy"},
      {"sigma_x x_sigma std_x sx sigma", "sigma_y y_sigma std_y sy sigma",
       "sigma_z z_sigma std_z sz sigma"}};
  size_t columns[6];
  const bool has_variances = bore_table_find_all(table, names[0], 3, columns);
  const bool has_all = bore_table_find_all(table, names[1], 3, columns + 3) && has_variances;
  const bool has_none = (columns[3] & columns[4] & columns[5]) == BORE_NO_COLUMN;
  if (has_all || (has_variances && has_none)) {
    return read_covariances(table, columns, has_all ? 6 : 3, estimates);
  }
  if (!has_none || !bore_table_find_all(table, names[2], 3, columns)) {
    return bore_table_refuse_header(table, WANTED);
  }
  for (size_t axis = 0; axis < 3; axis++) {
    const double *sigmas = NULL;
    bore_status status = expect_plain_unit(table, columns[axis]);
    if (status == BORE_OK) status = bore_table_si(table, columns[axis], BORE_LENGTH, &sigmas);
    if (status != BORE_OK) return status;
    table->headings[columns[axis]].unit = (bore_excerpt){"m"};  // One column may serve all axes.
    for (size_t i = 0; i < table->rows.count; i++) {
      estimates[i].covariance.m[axis][axis] = sigmas[i] * fabs(sigmas[i]);
    }
  }
  return BORE_OK;
}

static bore_status read_labels(const bore_table *table, size_t object, size_t sensor,
                               bore_estimate_table *out) {
  bore_estimates *rows = &out->rows;
  bore_arena *arena = table->input->arena;
  bore_labels sensors;
  const size_t moment = bore_table_find_moments(table);
  rows->object_of_row = bore_table_groups(table, object, moment, &out->labels, &rows->object_count);
  rows->sensor_of_row =
      bore_table_groups(table, sensor, BORE_NO_COLUMN, &sensors, &rows->sensor_count);
  rows->rejected = BORE_NEW(arena, bool, rows->count);
  rows->objects = BORE_NEW(arena, bore_combined, rows->object_count);
  rows->sensors = BORE_NEW(arena, bore_sensor_verdict, rows->sensor_count);
  if (arena->exhausted) return BORE_NO_MEMORY;
  for (size_t i = 0; i < rows->sensor_count; i++) {
    snprintf(rows->sensors[i].name, BORE_NAME_BYTES, "%s", sensors.names[i]);
  }
  return BORE_OK;
}

static bore_status read_estimates(const bore_input *input, bore_estimate_table *out) {
  bore_table table;
  bore_status status = bore_read_table(input, OBJECT_NAMES " " SENSOR_NAMES " x y z sigma", &table);
  if (status != BORE_OK) return status;
  const size_t object = bore_table_find(&table, OBJECT_NAMES, 0);
  const size_t sensor = bore_table_find(&table, SENSOR_NAMES, 0);
  size_t axes[3];
  if (!bore_table_find_all(&table, (const char *const[]){"x", "y", "z"}, 3, axes) ||
      object == BORE_NO_COLUMN || sensor == BORE_NO_COLUMN) {
    return bore_table_refuse_header(&table, WANTED);
  }
  out->rows = (bore_estimates){.count = table.rows.count};
  status = read_labels(&table, object, sensor, out);
  if (status != BORE_OK) return status;
  bore_table_drop_text(&table);

  bore_position *estimates = BORE_NEW_ZEROS(input->arena, bore_position, table.rows.count);
  bore_points points;
  status = estimates ? read_spreads(&table, estimates) : BORE_NO_MEMORY;
  if (status == BORE_OK) status = bore_table_points(&table, axes, &points);
  if (status != BORE_OK) return status;
  for (size_t i = 0; i < points.count; i++) estimates[i].position_m = bore_point_at(&points, i);
  out->rows.estimates = estimates;
  bore_table_drop_rows(&table);
  return BORE_OK;
}

bore_status bore_read_estimates(const char *path, bore_estimate_table *table, bore_reason *reason) {
  *table = (bore_estimate_table){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_estimates(&input, table);
  return bore_input_finish(&input, status, &table->storage);
}

bore_status bore_write_combined(const char *path, const bore_estimate_table *table,
                                bore_reason *reason) {
  const bore_estimates *given = &table->rows;
  bore_labelled_row *rows = calloc(given->object_count + 1, sizeof *rows);
  bool is_complete = rows;
  for (size_t i = 0; rows && i < given->object_count; i++) {
    const bore_combined *object = &given->objects[i];
    rows[i] = (bore_labelled_row){object->estimate, bore_status_name(object->status),
                                  .used = object->used};
  }
  for (size_t i = 0; is_complete && i < given->count; i++) {
    const char *name = given->sensors[given->sensor_of_row[i]].name;
    if (given->rejected[i]) is_complete = bore_note_rejected(&rows[given->object_of_row[i]], name);
  }
  return bore_write_labelled(path, &table->labels, rows, given->object_count, false, is_complete,
                             reason);
}
