#include "io/motion/pose_columns.h"

#include "base/sizes.h"
#include "cloud/points.h"
#include "frames/convention.h"
#include "io/text/stamps.h"

#define ROBOTS "ur, kuka, fanuc, abb-euler, yaskawa, rotvec, or the likes of euler-ZYX,deg"

static const bore_quantity position = {
    "- t tvec p pos *position *translation p_RS_R tcp camera cam", "x y z", BORE_LENGTH};
static const bore_quantity quaternion = {"q quat *quaternion *orientation *rotation rot ori q_RS r",
                                         "x y z w", BORE_UNITLESS};
static const bore_quantity roll_pitch_yaw = {"- gimbal", "roll pitch yaw", BORE_ANGLE};
static const bore_quantity pitch_yaw = {"- gimbal", "pitch yaw", BORE_ANGLE};
static const bore_quantity turns_about_axes = {"r rot e *rotation", "x y z", BORE_ANGLE};
static const bore_quantity rotation_vector = {"rvec rotvec", "x y z", BORE_ANGLE};
static const bore_quantity fanuc_angles = {"-", "w p r", BORE_ANGLE};

static bore_status take_angle_unit(const bore_table *table, const bore_column_set *angles,
                                   bore_pose_columns *columns) {
  const bore_status status = bore_expect_clear_axes(table, angles);
  for (size_t k = 1; status == BORE_OK && k < angles->count; k++) {
    if (angles->si[k] == angles->si[0]) continue;
    return bore_refuse(table->input, table->header_line,
                       "the angles are not in one unit; give each the same, as in yaw_deg");
  }
  if (angles->si[0] > 0) columns->convention.unit_rad = angles->si[0];
  return status;
}

// The columns keep the file's order where a convention describes it, so that its rivals do too.
static void take_quaternion(const bore_column_set *parts, bore_pose_columns *columns) {
  const bool w_is_first = parts->columns[3] < parts->columns[0];
  columns->convention.form = w_is_first ? BORE_ROTATION_WXYZ : BORE_ROTATION_XYZW;
  for (size_t k = 0; k < 4; k++) columns->rotation[(k + w_is_first) % 4] = parts->columns[k];
}

static bore_status take_roll_pitch_yaw(const bore_table *table, const bore_column_set *angles,
                                       bore_pose_columns *columns) {
  const size_t roll = angles->count == 3 ? angles->columns[0] : BORE_NO_COLUMN;
  const size_t pitch = angles->columns[angles->count - 2], yaw = angles->columns[angles->count - 1];
  const bool yaw_is_first = yaw < roll;
  columns->rotation[0] = yaw_is_first ? yaw : roll;
  columns->rotation[1] = pitch;
  columns->rotation[2] = yaw_is_first ? roll : yaw;
  columns->is_roll_pitch_yaw = true;
  columns->convention.form = BORE_ROTATION_EULER;
  bore_euler_order_from_name(yaw_is_first ? "ZYX" : "xyz", &columns->convention.euler, NULL);
  return take_angle_unit(table, angles, columns);
}

// Some exports name the quaternion qx, qy, qz, w.
static bool find_quaternion(const bore_table *table, bore_column_set *parts) {
  static const bore_quantity bare_w = {"-", "qx qy qz w", BORE_UNITLESS},
                             bare = {"-", "x y z w", BORE_UNITLESS};
  return bore_table_find_axes(table, &quaternion, parts) ||
         bore_table_find_axes(table, &bare_w, parts) ||
         (table->numeric_count <= 5 && bore_table_find_axes(table, &bare, parts));
}

bore_status bore_find_named_pose(const bore_table *table, bore_pose_columns *columns) {
  *columns = (bore_pose_columns){.stamp = bore_table_find_stamps(table)};
  bore_table_find_axes(table, &position, &columns->position);
  bore_column_set parts;
  if (find_quaternion(table, &parts)) {
    take_quaternion(&parts, columns);
    if (parts.columns[0] == columns->position.columns[0]) columns->position.count = 0;
    return bore_expect_clear_axes(table, &parts);
  }
  if (bore_table_find_axes(table, &roll_pitch_yaw, &parts) ||
      bore_table_find_axes(table, &pitch_yaw, &parts)) {
    return take_roll_pitch_yaw(table, &parts, columns);
  }
  if (bore_table_find_axes(table, &rotation_vector, &parts)) {
    columns->convention.form = BORE_ROTATION_VECTOR;
    memcpy(columns->rotation, parts.columns, 3 * sizeof *parts.columns);
    return take_angle_unit(table, &parts, columns);
  }
  return BORE_OK;
}

static void take_matrix(const size_t *places, size_t count, bore_pose_columns *columns) {
  columns->convention.form = BORE_ROTATION_MATRIX;
  columns->position.count = 3;
  for (size_t r = 0; r < 3; r++) {
    memcpy(&columns->rotation[3 * r], &places[4 * r], 3 * sizeof *places);
    columns->position.columns[r] = places[4 * r + 3];
  }
  columns->has_last_row = count == 16;
  if (count == 16) memcpy(columns->last_row, places + 12, sizeof columns->last_row);
}

static bore_status refuse_count(const bore_table *table, bore_pose_convention named) {
  const size_t count = table->numeric_count;
  if (named.form) {
    return bore_refuse(table->input, 0,
                       "its rows have %zu numbers, but a pose as %s has %zu, perhaps after a "
                       "stamp; name another convention, or add a header",
                       count, bore_name_of_convention(named).text,
                       3 + bore_rotation_width(named.form));
  }
  if (count == 6) {
    return bore_refuse(table->input, 0,
                       "its rows have 6 numbers, and three angles can follow many conventions; "
                       "name this one: " ROBOTS);
  }
  return bore_refuse(table->input, 0,
                     "its rows have %zu numbers, but a pose is x y z qx qy qz qw or a matrix of 12 "
                     "or 16, perhaps after a stamp; add a header that names the columns",
                     count);
}

static bore_status find_by_count(const bore_table *table, bore_pose_convention named,
                                 bore_pose_columns *columns) {
  const size_t count = table->numeric_count;
  const bool fits_matrix = count == 12 || count == 13 || count == 16 || count == 17;
  if (fits_matrix && (!named.form || named.form == BORE_ROTATION_MATRIX)) {
    if (count % 2) columns->stamp = table->numeric[0];
    take_matrix(table->numeric + count % 2, count - count % 2, columns);
    return BORE_OK;
  }
  columns->convention.form = named.form ? named.form : BORE_ROTATION_XYZW;
  const size_t width = bore_rotation_width(columns->convention.form);
  if (width == 9 || count < width || count == width + 2 || count > width + 4) {
    return refuse_count(table, named);
  }
  const size_t *place = table->numeric;
  if ((count - width) % 3 == 1) columns->stamp = *place++;
  for (; count >= width + 3 && columns->position.count < 3; columns->position.count++) {
    columns->position.columns[columns->position.count] = *place++;
  }
  memcpy(columns->rotation, place, width * sizeof *place);
  return BORE_OK;
}

// Three columns that are named for the axes x, y and z, in that order.
static bool find_turns(const bore_table *table, bore_column_set *turns) {
  return bore_table_find_axes(table, &turns_about_axes, turns) ||
         bore_table_find_axes(table, &fanuc_angles, turns) ||
         bore_table_find_axes(table, &roll_pitch_yaw, turns);
}

// A header such as rx, ry, rz does not tell the convention, but it says which column is which.
static void match_axes(const bore_table *table, bore_pose_columns *columns) {
  const bore_pose_convention *convention = &columns->convention;
  const bore_axis *axes = convention->euler.axes;
  bore_column_set turns;
  if (convention->form != BORE_ROTATION_EULER || axes[0] == axes[2] || !find_turns(table, &turns)) {
    return;
  }
  for (size_t k = 0; k < 3; k++) columns->rotation[k] = turns.columns[axes[k]];
}

// Robots' makers count the parts, as in A, B, C, or name the axes. Failing both, the rotation
// follows the position, which only the count of the columns can tell if its names are not known.
static bool find_makers_columns(const bore_table *table, bore_pose_columns *columns, size_t width,
                                bore_column_set *parts) {
  static const bore_quantity lettered = {"-", "a b c", BORE_ANGLE};
  static const bore_quantity from_0 = {"q", "0 1 2 3", BORE_UNITLESS},
                             from_1 = {"q", "1 2 3 4", BORE_UNITLESS};
  if (width == 4 && (bore_table_find_axes(table, &from_0, parts) ||
                     bore_table_find_axes(table, &from_1, parts))) {
    return true;
  }
  if (width == 3 && bore_table_find_axes(table, &lettered, parts)) return true;
  if (width == 3 && find_turns(table, parts)) return true;
  const size_t stamps = columns->stamp == table->numeric[0], values = table->numeric_count - stamps;
  if (!columns->position.count && values == width + 3) {
    memcpy(columns->position.columns, table->numeric + stamps, 3 * sizeof *table->numeric);
    columns->position.count = 3;
  }
  if (!columns->position.count && values != width) return false;
  const size_t first =
      columns->position.count ? columns->position.columns[2] + 1 : table->numeric[stamps];
  if (width > 4 || first + width > table->rows.column_count) return false;
  *parts = (bore_column_set){.count = width, .dimension = BORE_ANGLE};
  for (size_t k = 0; k < width; k++) {
    parts->columns[k] = first + k;
    parts->si[k] = bore_unit_size(table->headings[first + k].unit.text, BORE_ANGLE);
  }
  return true;
}

static bore_status find_as_named(const bore_table *table, bore_pose_convention named,
                                 bore_pose_columns *columns) {
  const size_t width = bore_rotation_width(named.form);
  bore_column_set parts;
  if (!find_makers_columns(table, columns, width, &parts)) {
    return bore_table_refuse_header(table, "x, y, z, followed by the rotation's parts");
  }
  memcpy(columns->rotation, parts.columns, width * sizeof *parts.columns);
  for (size_t k = 0; k < width; k++) {
    if (parts.columns[k] == columns->stamp) columns->stamp = BORE_NO_COLUMN;  // As in O, A, T.
  }
  columns->convention.form = named.form;
  return width == 3 ? take_angle_unit(table, &parts, columns) : BORE_OK;
}

static bore_status find_by_header(const bore_table *table, bore_pose_convention named,
                                  bore_pose_columns *columns) {
  const bore_status status = bore_find_named_pose(table, columns);
  if (status != BORE_OK || columns->convention.form) return status;
  const size_t values = table->numeric_count - (columns->stamp == table->numeric[0]);
  if ((values == 12 || values == 16) && (!named.form || named.form == BORE_ROTATION_MATRIX)) {
    return find_by_count(table, named, columns);
  }
  if (named.form) return find_as_named(table, named, columns);
  return bore_table_refuse_header(
      table, "x y z qx qy qz qw, or name the convention of the three angles: " ROBOTS);
}

static bore_status apply_named(const bore_table *table, bore_pose_convention named,
                               bore_pose_columns *columns) {
  bore_pose_convention *convention = &columns->convention;
  const bool header_has_length =
      table->headings && columns->position.count &&
      bore_unit_size(table->headings[columns->position.columns[0]].unit.text, BORE_LENGTH) > 0;
  convention->unit_m = header_has_length ? 1 : named.unit_m;
  if (convention->unit_rad == 0) convention->unit_rad = named.unit_rad;
  if (!named.form) return BORE_OK;
  if (bore_rotation_width(named.form) != bore_rotation_width(convention->form)) {
    return bore_refuse(table->input, table->header_line,
                       "the header gives the rotation as %s, not as %s; name only the units",
                       bore_name_of_convention(*convention).text,
                       bore_name_of_convention(named).text);
  }
  convention->form = named.form;
  convention->euler = named.euler;
  match_axes(table, columns);
  return BORE_OK;
}

bore_status bore_find_pose_columns(const bore_table *table, bore_pose_convention named,
                                   bore_pose_columns *columns) {
  *columns = (bore_pose_columns){.stamp = bore_table_find_stamps(table)};
  const bore_status status = table->headings ? find_by_header(table, named, columns)
                                             : find_by_count(table, named, columns);
  return status == BORE_OK ? apply_named(table, named, columns) : status;
}

static bore_status read_column(bore_table *table, size_t column, bool is_strict,
                               const double **values) {
  const bool is_all_text = table->rows.columns[column].text_count == table->rows.count;
  if (is_strict || is_all_text) return bore_table_reals(table, column, values);
  bore_column_make_real(&table->rows.columns[column], table->rows.count);
  *values = &table->rows.columns[column].cells->real;
  return BORE_OK;
}

bore_status bore_read_pose_rows(bore_table *table, const bore_pose_columns *columns, bool is_strict,
                                bore_pose_row **rows) {
  const size_t count = table->rows.count;
  const double *values[9] = {0};
  bore_points points = {0};
  bore_status status = BORE_OK;
  for (size_t k = 0; status == BORE_OK && k < bore_rotation_width(columns->convention.form); k++) {
    if (columns->rotation[k] == BORE_NO_COLUMN) continue;
    status = read_column(table, columns->rotation[k], is_strict, &values[k]);
  }
  if (status == BORE_OK && columns->position.count > 0) {
    status = bore_table_points(table, columns->position.columns, &points);
  }
  if (status != BORE_OK) return status;
  bore_pose_row *written = *rows = BORE_NEW(table->input->arena, bore_pose_row, count);
  if (!written) return BORE_NO_MEMORY;
  for (size_t i = 0; i < count; i++) {
    written[i].position = points.data ? bore_point_at(&points, i) : (bore_vec3){0};
    for (size_t k = 0; k < BORE_COUNT_OF(values); k++)
      written[i].rotation[k] = values[k] ? values[k][i] : 0;
  }
  return BORE_OK;
}

bore_status bore_expect_radians(const bore_table *table, const bore_pose_columns *columns,
                                const bore_pose_row *rows) {
  if (columns->convention.unit_rad > 0 || bore_rotation_width(columns->convention.form) != 3) {
    return BORE_OK;
  }
  for (size_t i = 0; i < table->rows.count; i++) {
    for (size_t k = 0; k < 3; k++) {
      const double limit = columns->is_roll_pitch_yaw && k == 1 ? 1.58 : 6.29;
      if (!(fabs(rows[i].rotation[k]) > limit)) continue;
      return bore_refuse(table->input, bore_table_line(table, i),
                         "an angle of %g may be in degrees; name the unit, deg or rad, in the "
                         "header, as in yaw_deg, or in the convention",
                         rows[i].rotation[k]);
    }
  }
  return BORE_OK;
}
