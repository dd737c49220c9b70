// Tables of what a camera saw: known points with their pixels, and rows of four corners.
#include "frames/convention.h"
#include "io/motion/pose_columns.h"
#include "io/pixel_columns.h"
#include "io/text/stamps.h"

#define CORNER_COLUMNS "u0, v0, u1, v1, u2, v2, u3, v3"

// The cells of some columns, row by row. Text is NaN, and so spoils only its own row, unless it
// fills the column. NULL if the status is not BORE_OK.
static double *gather(bore_table *table, const size_t *columns, size_t width, bore_status *status) {
  const size_t count = table->rows.count;
  double *values = bore_arena_take(table->input->arena, count, width * sizeof *values);
  *status = values ? BORE_OK : BORE_NO_MEMORY;
  for (size_t c = 0; *status == BORE_OK && c < width; c++) {
    bore_column *column = &table->rows.columns[columns[c]];
    if (column->text_count == count) *status = bore_column_expect_numbers(column, table->input);
    bore_column_make_real(column, count);
    for (size_t i = 0; i < count; i++) values[i * width + c] = column->cells[i].real;
  }
  return *status == BORE_OK ? values : NULL;
}

bore_status bore_table_sightings(bore_table *table, bore_sighting_list *sightings) {
  const char *const names[] = {"x", "y", "z", BORE_U_NAMES, BORE_V_NAMES};
  size_t columns[5] = {0};
  const double *checked = NULL;
  bore_status status =
      bore_table_columns(table, names, 5, "x, y, z, u, v; a flat target has 0 for each z", columns);
  if (status == BORE_OK) status = bore_table_points(table, columns, &sightings->points);
  if (status == BORE_OK) status = bore_table_reals(table, columns[3], &checked);
  if (status == BORE_OK) status = bore_table_reals(table, columns[4], &checked);
  if (status == BORE_OK) sightings->pixels = gather(table, columns + 3, 2, &status);
  return status;
}

bore_status bore_read_sightings(const char *path, bore_sighting_list *sightings,
                                bore_reason *reason) {
  *sightings = (bore_sighting_list){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  bore_table table;
  if (status == BORE_OK)
    status = bore_read_table(&input, "x y z " BORE_U_NAMES " " BORE_V_NAMES, &table);
  if (status == BORE_OK) status = bore_table_sightings(&table, sightings);
  return bore_input_finish(&input, status, &sightings->storage);
}

typedef struct {
  size_t pixels[8], stamp, id, type;
} corner_columns;

bool bore_find_corner_pixels(const bore_table *table, size_t columns[8]) {
  for (size_t first = 0; first < 2; first++) {
    bore_excerpt spellings[8];
    const char *names[8];
    for (size_t c = 0; c < 8; c++) {
      const size_t corner = first + c / 2;
      snprintf(spellings[c].text, sizeof spellings[c].text, "%c%zu %c%zu", "uv"[c % 2], corner,
               "xy"[c % 2], corner);
      names[c] = spellings[c].text;
    }
    if (bore_table_find_all(table, names, 8, columns)) return true;
  }
  return false;
}

static bore_status find_corner_columns(const bore_table *table, corner_columns *columns) {
  columns->stamp = bore_table_find_stamps(table);
  columns->id = bore_table_find(table, "id tag_id marker_id vehicle_id tag vehicle", 0);
  columns->type = bore_table_find(table, "type", 0);
  if (bore_find_corner_pixels(table, columns->pixels)) return BORE_OK;
  const size_t count = table->numeric_count;
  if (table->headings || count < 8 || count > 10 || count != table->rows.column_count) {
    return bore_table_refuse_header(table, "t, " CORNER_COLUMNS);
  }
  memcpy(columns->pixels, table->numeric + count - 8, sizeof columns->pixels);
  if (count > 8) columns->stamp = table->numeric[0];
  if (count > 9) columns->id = table->numeric[1];
  return BORE_OK;
}

// A part of a pose, such as qx without qw, must not pass for none.
static bore_status expect_whole_pose(const bore_table *table, const bore_pose_columns *columns) {
  size_t part = BORE_NO_COLUMN;
  if (!columns->position.count) part = bore_table_find(table, "x y z px py pz tx ty tz", 0);
  if (part == BORE_NO_COLUMN && !columns->convention.form) {
    part = bore_table_find(table, "qx qy qz qw", 0);
  }
  if (part == BORE_NO_COLUMN) return BORE_OK;
  return bore_refuse(table->input, table->header_line,
                     "the column %s lacks its fellows; the camera's attitude is qx, qy, qz, qw, "
                     "and its position x, y, z",
                     table->headings[part].name.text);
}

// Only a quaternion is the camera's attitude: a yaw beside the corners may as well be the target's.
static bore_status read_camera_poses(bore_table *table, bore_arena *kept,
                                     bore_corner_list *corners) {
  bore_pose_columns columns;
  bore_pose_row *rows = NULL;
  bore_status status = bore_find_named_pose(table, &columns);
  if (columns.is_roll_pitch_yaw) columns.convention.form = BORE_ROTATION_UNNAMED;
  if (status == BORE_OK) status = expect_whole_pose(table, &columns);
  if (status == BORE_OK) status = bore_read_pose_rows(table, &columns, false, &rows);
  if (status != BORE_OK) return status;
  const size_t count = table->rows.count;
  bore_quat *rotations = columns.convention.form ? BORE_NEW(kept, bore_quat, count) : NULL;
  bore_vec3 *positions = columns.position.count ? BORE_NEW(kept, bore_vec3, count) : NULL;
  for (size_t i = 0; i < count; i++) {
    if (rotations) rotations[i] = bore_quat_of_row(&rows[i], columns.convention.form);
    if (positions) positions[i] = rows[i].position;
  }
  corners->camera_rotations = rotations;
  corners->camera_positions_m = positions;
  return BORE_OK;
}

static bore_status read_labels(const bore_table *table, const corner_columns *columns,
                               bore_corner_list *corners) {
  corners->lines = bore_table_lines(table);
  if (columns->id != BORE_NO_COLUMN) corners->ids = bore_table_texts(table, columns->id);
  if (columns->type != BORE_NO_COLUMN) corners->types = bore_table_texts(table, columns->type);
  if (columns->stamp == BORE_NO_COLUMN) return BORE_OK;
  return bore_table_stamps(table, columns->stamp, &corners->stamps_ns);
}

// The text and its cells take several times as much memory as the list, which goes to `kept`.
static bore_status read_corners(bore_input *input, bore_arena *kept, bore_corner_list *corners) {
  bore_table table;
  corner_columns columns = {0};
  bore_status status =
      bore_read_table(input, "t id type u0 v0 u1 v1 u2 v2 u3 v3 x1 y1 x2 y2 x3 y3", &table);
  if (status == BORE_OK) status = find_corner_columns(&table, &columns);
  if (status != BORE_OK) return status;
  input->arena = kept;
  status = read_labels(&table, &columns, corners);
  if (status != BORE_OK) return status;
  bore_table_drop_text(&table);
  corners->count = table.rows.count;
  corners->pixels = gather(&table, columns.pixels, 8, &status);
  input->arena = &input->storage->file;
  if (status == BORE_OK) status = read_camera_poses(&table, kept, corners);
  return kept->exhausted ? BORE_NO_MEMORY : status;
}

bore_status bore_read_corners(const char *path, bore_corner_list *corners, bore_reason *reason) {
  *corners = (bore_corner_list){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) {
    input.arena = &input.storage->file;
    status = read_corners(&input, &input.storage->arena, corners);
    bore_arena_free(&input.storage->file);
  }
  return bore_input_finish(&input, status, &corners->storage);
}

bore_status bore_write_sightings(const char *path, const bore_vec3 *points_m,
                                 const bore_vec2 *pixels, size_t count, bore_reason *reason) {
  const bore_table_column columns[] = {{"x", &points_m->x, .stride = sizeof *points_m},
                                       {"y", &points_m->y, .stride = sizeof *points_m},
                                       {"z", &points_m->z, .stride = sizeof *points_m},
                                       {"u", &pixels->x, .stride = sizeof *pixels},
                                       {"v", &pixels->y, .stride = sizeof *pixels}};
  return bore_write_table(path, columns, 5, count, reason);
}
