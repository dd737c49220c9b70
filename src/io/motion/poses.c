// Trajectories and lists of poses.
#include "frames/convention.h"
#include "io/motion/order.h"
#include "io/motion/pose_columns.h"
#include "io/motion/tables.h"
#include "math/vec3.h"

typedef struct {
  bore_pose_columns columns;
  bore_pose_row *rows;
  size_t count;
  size_t lines_each;  // Of the table, for one pose.
} written_poses;

static bool is_last_row_of_matrix(const bore_table *table, size_t row, const size_t columns[4]) {
  double difference = 0;
  for (size_t k = 0; k < 4; k++)
    difference += fabs(bore_table_cell(table, row, columns[k]) - (k == 3));
  return difference < 1e-6;
}

// Matrices of 4 rows of 4, one below the other.
static bool is_stack(const bore_table *table) {
  if (table->headings || table->numeric_count != 4 || table->rows.count < 4) return false;
  for (size_t row = 3; row < table->rows.count; row += 4) {
    if (!is_last_row_of_matrix(table, row, table->numeric)) return false;
  }
  return true;
}

static bore_status read_stack(bore_table *table, bore_pose_convention named,
                              written_poses *written) {
  if (table->rows.count % 4 != 0) {
    return bore_refuse(table->input, 0, "its last matrix has only %zu of 4 rows; copy it again",
                       table->rows.count % 4);
  }
  *written =
      (written_poses){.columns = {.stamp = BORE_NO_COLUMN,
                                  .position.count = 3,
                                  .convention = {BORE_ROTATION_MATRIX, .unit_m = named.unit_m}},
                      .rows = BORE_NEW(table->input->arena, bore_pose_row, table->rows.count / 4),
                      .count = table->rows.count / 4,
                      .lines_each = 4};
  const double *m = NULL;
  size_t count = 0;
  const bore_status status = written->rows ? bore_table_flatten(table, &m, &count) : BORE_NO_MEMORY;
  for (size_t i = 0; status == BORE_OK && i < written->count; i++, m += 16) {
    written->rows[i] = (bore_pose_row){{m[3], m[7], m[11]},
                                       {m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]}};
  }
  return status;
}

static bore_status read_rows(bore_table *table, bore_pose_convention named,
                             written_poses *written) {
  if (is_stack(table)) return read_stack(table, named, written);
  *written = (written_poses){.count = table->rows.count, .lines_each = 1};
  bore_pose_columns *columns = &written->columns;
  bore_status status = bore_find_pose_columns(table, named, columns);
  if (status == BORE_OK) status = bore_read_pose_rows(table, columns, true, &written->rows);
  return status == BORE_OK ? bore_expect_radians(table, columns, written->rows) : status;
}

// A tracker that has lost its target writes NaN, nothing, or zeros.
static bool is_missing(const bore_pose_row *row, size_t width) {
  double sum = 0;
  for (size_t k = 0; k < width; k++) sum += fabs(row->rotation[k]);
  return !isfinite(sum) || !bore_is_finite(row->position) || (width > 3 && sum == 0);
}

static bore_status convert_row(const bore_table *table, const written_poses *written, size_t i,
                               bore_pose *pose) {
  const bore_pose_columns *columns = &written->columns;
  if (columns->has_last_row && !is_last_row_of_matrix(table, i, columns->last_row)) {
    return bore_refuse(table->input, bore_table_line(table, i),
                       "the matrix's last row is not 0 0 0 1; write it by rows, or add a header "
                       "that names the columns");
  }
  bore_reason cause;
  if (bore_pose_from_row(&written->rows[i], columns->convention, pose, &cause) == BORE_OK)
    return BORE_OK;
  return bore_refuse(table->input, bore_table_line(table, i * written->lines_each), "%s",
                     cause.text);
}

// In a cloud, an intensity of zero and a normal look like a quaternion. No turn at all does not.
static bool may_be_normal(const bore_pose_row *row, bore_rotation_form form) {
  return form == BORE_ROTATION_XYZW && row->rotation[0] == 0 && row->rotation[1] != 0;
}

bool bore_table_holds_poses(bore_table *table) {
  bore_pose_columns named;
  if (bore_find_named_pose(table, &named) != BORE_OK || named.convention.form) return true;
  written_poses written = {0};
  if (read_rows(table, (bore_pose_convention){0}, &written) != BORE_OK) return false;
  size_t sound = 0;
  for (size_t i = 0; i < written.count; i++) {
    const bore_pose_row *row = &written.rows[i];
    bore_pose pose;
    sound += bore_pose_from_row(row, written.columns.convention, &pose, NULL) == BORE_OK &&
             !may_be_normal(row, written.columns.convention.form);
  }
  return written.columns.position.count > 0 && 2 * sound > written.count;
}

static bore_status keep_in_order(const bore_table *table, const written_poses *written,
                                 const bool *missing, bore_motion_data *data) {
  bore_row_order order;
  const bore_status status = bore_order_rows(table, written->columns.stamp, missing, &order);
  if (status != BORE_OK) return status;
  data->trajectory.stamps_ns = order.stamps_ns;
  data->trajectory.count = order.count;
  data->trajectory.max_gap_ns = bore_usual_gap_ns(order.stamps_ns, order.count);
  data->reordered = order.reordered;
  if (order.count == written->count && order.reordered == 0) return BORE_OK;

  bore_pose *poses = BORE_NEW(table->input->arena, bore_pose, order.count);
  bore_pose_row *rows = BORE_NEW(table->input->arena, bore_pose_row, order.count);
  if (!poses || !rows) return BORE_NO_MEMORY;
  for (size_t i = 0; i < order.count; i++) {
    poses[i] = data->trajectory.poses[order.rows[i]];
    rows[i] = written->rows[order.rows[i]];
  }
  data->trajectory.poses = poses;
  data->rows = rows;
  return BORE_OK;
}

// An export of /tf has the transforms of all frames, one after another.
static bore_status expect_one_frame(const bore_table *table) {
  const size_t column = bore_table_find(table, "*child_frame_id child_frame child", 0);
  if (column == BORE_NO_COLUMN) return BORE_OK;
  const char *const *frames = bore_table_texts(table, column);
  if (!frames) return BORE_NO_MEMORY;
  const char *first = "";
  for (size_t i = 0; i < table->rows.count; i++) {
    if (!first[0]) first = frames[i];
    if (!frames[i][0] || strcmp(frames[i], first) == 0) continue;
    return bore_refuse(table->input, bore_table_line(table, i),
                       "it mixes the poses of several frames, such as '%.40s' and '%.40s'; keep "
                       "only the rows of one child frame",
                       first, frames[i]);
  }
  return BORE_OK;
}

bore_status bore_poses_from_table(bore_table *table, bore_pose_convention named,
                                  bore_motion_data *data) {
  static const bore_pose no_pose = {{{{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}}},
                                    {NAN, NAN, NAN}};
  written_poses written = {0};
  bore_status status = expect_one_frame(table);
  if (status == BORE_OK) status = read_rows(table, named, &written);
  if (status != BORE_OK) return status;
  bore_pose *poses = BORE_NEW(table->input->arena, bore_pose, written.count);
  bool *missing = BORE_NEW(table->input->arena, bool, written.count);
  if (!poses || !missing) return BORE_NO_MEMORY;
  const size_t width = bore_rotation_width(written.columns.convention.form);
  for (size_t i = 0; status == BORE_OK && i < written.count; i++) {
    missing[i] = is_missing(&written.rows[i], width);
    data->missing += missing[i];
    if (missing[i]) {
      poses[i] = no_pose;
    } else {
      status = convert_row(table, &written, i, &poses[i]);
    }
  }
  if (status != BORE_OK) return status;
  if (data->missing == written.count) {
    return bore_refuse(table->input, 0,
                       "in every row a value is missing or not finite; fill it in");
  }
  data->trajectory = (bore_trajectory){.poses = poses, .count = written.count};
  data->has_positions = written.columns.position.count > 0;
  data->rows = written.rows;
  data->convention = written.columns.convention;
  if (written.columns.stamp == BORE_NO_COLUMN) return BORE_OK;
  return keep_in_order(table, &written, missing, data);
}
