// Tables of what the cameras of a rig saw, and of the points where their rays meet.
#include <math.h>
#include <stdlib.h>

#include "io/labelled.h"
#include "io/pixel_columns.h"

#define CAMERA_NAMES "camera cam camera_id cam_id sensor view"
#define POINT_NAMES "point point_id track track_id landmark feature id"

static const double MAX_CELLS = 2e8;  // Of points times cameras.

static bore_status make_room(const bore_input *input, size_t width, bore_point_views *views,
                             bore_vec2 **pixels) {
  if ((double)views->count * (double)width > MAX_CELLS) {
    return bore_refuse(input, 0, "%zu points in %zu cameras are too many at once; split the file",
                       views->count, width);
  }
  views->pixels = *pixels = BORE_NEW(input->arena, bore_vec2, views->count * width);
  views->rejected = BORE_NEW(input->arena, bool, views->count *width);
  views->points = BORE_NEW(input->arena, bore_triangulated, views->count);
  views->cameras = BORE_NEW(input->arena, bore_sensor_verdict, width);
  if (input->arena->exhausted) return BORE_NO_MEMORY;
  for (size_t i = 0; i < views->count * width; i++) (*pixels)[i] = (bore_vec2){NAN, NAN};
  return BORE_OK;
}

static bore_status read_views(const bore_input *input, const bore_rig *rig, bore_view_table *out) {
  bore_table table;
  enum { POINT, CAMERA, U, V };
  const char *const names[] = {POINT_NAMES, CAMERA_NAMES, BORE_U_NAMES " x", BORE_V_NAMES " y"};
  size_t columns[4] = {0};
  const double *u = NULL, *v = NULL;
  const int64_t *cameras = NULL;
  bore_status status = bore_read_table(
      input, POINT_NAMES " " CAMERA_NAMES " x y " BORE_U_NAMES " " BORE_V_NAMES, &table);
  if (status == BORE_OK)
    status = bore_table_columns(&table, names, 4, "point, camera, u, v", columns);
  if (status == BORE_OK) status = bore_table_reals(&table, columns[U], &u);
  if (status == BORE_OK) status = bore_table_reals(&table, columns[V], &v);
  if (status == BORE_OK) status = bore_table_cameras(&table, columns[CAMERA], rig, &cameras);
  if (status != BORE_OK) return status;
  const size_t moment = bore_table_find_moments(&table);
  const size_t width = bore_rig_camera_count(rig);
  const int64_t *points =
      bore_table_groups(&table, columns[POINT], moment, &out->labels, &out->views.count);
  bore_vec2 *pixels = NULL;
  status = points ? make_room(input, width, &out->views, &pixels) : BORE_NO_MEMORY;
  for (size_t i = 0; pixels && cameras && status == BORE_OK && i < table.rows.count; i++) {
    bore_vec2 *pixel = &pixels[(size_t)points[i] * width + (size_t)cameras[i]];
    if (isunordered(u[i], v[i])) continue;
    if (!isnan(pixel->x) && (pixel->x != u[i] || pixel->y != v[i])) {
      return bore_refuse(input, bore_table_line(&table, i),
                         "camera %d has point %.40s a second time; keep one, or tell their "
                         "moments apart with a column t",
                         (int)cameras[i], out->labels.names[points[i]]);
    }
    *pixel = (bore_vec2){u[i], v[i]};
  }
  bore_table_drop_rows(&table);
  return status;
}

bore_status bore_read_point_views(const char *path, const bore_rig *rig, bore_view_table *table,
                                  bore_reason *reason) {
  *table = (bore_view_table){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_views(&input, rig, table);
  return bore_input_finish(&input, status, &table->storage);
}

bore_status bore_write_triangulated(const char *path, const bore_view_table *table,
                                    size_t camera_count, bore_reason *reason) {
  const bore_point_views *views = &table->views;
  bore_labelled_row *rows = calloc(views->count + 1, sizeof *rows);
  bool is_complete = rows;
  for (size_t i = 0; is_complete && i < views->count; i++) {
    const bore_triangulated *point = &views->points[i];
    rows[i] = (bore_labelled_row){{point->position_m, point->covariance},
                                  bore_point_status_name(point->status),
                                  point->views,
                                  .rmse_px = point->rmse_px};
    for (size_t c = 0; c < camera_count; c++) {
      if (!views->rejected[i * camera_count + c]) continue;
      char number[24];
      snprintf(number, sizeof number, "%zu", c);
      is_complete &= bore_note_rejected(&rows[i], number);
    }
  }
  return bore_write_labelled(path, &table->labels, rows, views->count, true, is_complete, reason);
}

static bore_status read_rig_sightings(const bore_input *input, const bore_rig *rig,
                                      bore_rig_sightings *sightings) {
  bore_table table;
  bore_sighting_list list = {0};
  bore_status status =
      bore_read_table(input, CAMERA_NAMES " x y z " BORE_U_NAMES " " BORE_V_NAMES, &table);
  if (status != BORE_OK) return status;
  const size_t column = bore_table_find(&table, CAMERA_NAMES, 0);
  if (column == BORE_NO_COLUMN) {
    return bore_refuse(input, 0,
                       "it does not say which camera saw each row; add a header with x, y, z, u, "
                       "v, camera, or choose one camera with --sensor");
  }
  status = bore_table_sightings(&table, &list);
  if (status == BORE_OK)
    status = bore_table_cameras(&table, column, rig, &sightings->camera_of_row);
  sightings->points_m = list.points;
  sightings->pixels = (const bore_vec2 *)list.pixels;
  sightings->cameras = BORE_NEW(input->arena, bore_sensor_verdict, bore_rig_camera_count(rig));
  return input->arena->exhausted ? BORE_NO_MEMORY : status;
}

bore_status bore_read_rig_sightings(const char *path, const bore_rig *rig,
                                    bore_rig_sightings *sightings, bore_storage **storage,
                                    bore_reason *reason) {
  *sightings = (bore_rig_sightings){0};
  *storage = NULL;
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_rig_sightings(&input, rig, sightings);
  return bore_input_finish(&input, status, storage);
}
