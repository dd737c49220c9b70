// The samples of an IMU, or of a gyro alone.
#include "io/motion/order.h"
#include "io/motion/pose_columns.h"
#include "io/motion/tables.h"
#include "io/text/stamps.h"
#include "math/vec3.h"

static const bore_quantity gyro = {"w g gyr gyro gyroscope omega rate *angular_velocity w_RS_S",
                                   "x y z", BORE_TURN_RATE};
static const bore_quantity accel = {"a acc accel accelerometer *acceleration a_RS_S", "x y z",
                                    BORE_ACCELERATION};

typedef struct {
  size_t stamp;
  bore_column_set gyro, accel;
} imu_columns;

static double size_at(const bore_table *table, size_t row, const size_t *columns) {
  return bore_norm((bore_vec3){bore_table_cell(table, row, columns[0]),
                               bore_table_cell(table, row, columns[1]),
                               bore_table_cell(table, row, columns[2])});
}

// Whether three columns are mostly about this long. It stops once the majority is known.
static bool is_about(const bore_table *table, const size_t *columns, double size) {
  const size_t half = table->rows.count / 2;
  size_t count = 0;
  for (size_t i = 0; count <= half && count + table->rows.count - i > half; i++) {
    count += fabs(size_at(table, i, columns) - size) < 0.3 * size;
  }
  return count > half;
}

static bool shows_gravity(const bore_table *table, const size_t *columns) {
  return is_about(table, columns, bore_unit_size("g", BORE_ACCELERATION));
}

// With the gyro's last column they look like a quaternion, but their length wavers as none does.
static bool shows_gravity_in_g(const bore_table *table) {
  size_t wavering = 0;
  for (size_t i = 0; i < table->rows.count; i++) {
    const double first = bore_table_cell(table, i, table->numeric[3]);
    wavering += fabs(hypot(first, size_at(table, i, table->numeric + 4)) - 1) > 0.02;
  }
  return 10 * wavering > table->rows.count && is_about(table, table->numeric + 4, 1);
}

// An IMU's own estimate of its attitude may stand beside its samples. A position may not.
bool bore_table_holds_imu(const bore_table *table, bool expects_motion) {
  if (table->headings) {
    bore_column_set axes;
    bore_pose_columns pose;
    bore_find_named_pose(table, &pose);
    const bool is_odometry = !expects_motion && bore_table_find(table, "vx", 0) != BORE_NO_COLUMN;
    return !is_odometry && bore_table_find_axes(table, &gyro, &axes) && pose.position.count == 0;
  }
  const size_t count = table->numeric_count;
  if (count == 6 && bore_table_find_stamps(table) != BORE_NO_COLUMN) {
    return shows_gravity(table, table->numeric) || shows_gravity(table, table->numeric + 3);
  }
  if ((count != 4 && count != 7) || !bore_table_ascends(table)) return false;
  if (count == 4) return expects_motion;
  return shows_gravity(table, table->numeric + 4) || shows_gravity(table, table->numeric + 1) ||
         (expects_motion && shows_gravity_in_g(table));
}

static bore_column_set three_from(const size_t *columns) {
  return (bore_column_set){.count = 3, .columns = {columns[0], columns[1], columns[2]}};
}

static bore_status find_columns(const bore_table *table, imu_columns *columns) {
  *columns = (imu_columns){.stamp = bore_table_find_stamps(table)};
  const bool has_dates = columns->stamp != BORE_NO_COLUMN;
  const size_t count = table->numeric_count + has_dates;
  if (!table->headings && (count == 4 || count == 7)) {
    const size_t *first = table->numeric + !has_dates, *second = first + 3;
    const bool accel_is_first =
        count == 7 && shows_gravity(table, first) && !shows_gravity(table, second);
    if (!has_dates) columns->stamp = table->numeric[0];
    columns->gyro = three_from(accel_is_first ? second : first);
    if (count == 7) columns->accel = three_from(accel_is_first ? first : second);
    return BORE_OK;
  }
  if (!bore_table_find_axes(table, &gyro, &columns->gyro) || columns->stamp == BORE_NO_COLUMN) {
    return bore_table_refuse_header(table, "t, wx, wy, wz and perhaps ax, ay, az");
  }
  bore_table_find_axes(table, &accel, &columns->accel);
  const bore_status status = bore_expect_clear_axes(table, &columns->gyro);
  return status == BORE_OK ? bore_expect_clear_axes(table, &columns->accel) : status;
}

// With no unit, an accelerometer whose readings are about 1 long is in g.
static bore_status expect_not_in_g(const bore_table *table, const bore_column_set *axes) {
  if (axes->count == 0 || axes->si[0] > 0 || !is_about(table, axes->columns, 1)) return BORE_OK;
  return bore_refuse(table->input, table->header_line,
                     "the accelerations are about 1 long, so they may be in g; name the unit in a "
                     "header, as in ax [g] or ax [m/s^2]");
}

static bore_status mark_missing(bore_table *table, const bore_column_set *axes, bool *missing) {
  for (size_t k = 0; k < axes->count; k++) {
    const double *values = NULL;
    const bore_status status = bore_table_reals(table, axes->columns[k], &values);
    if (status != BORE_OK) return status;
    for (size_t i = 0; i < table->rows.count; i++) missing[i] |= !isfinite(values[i]);
  }
  return BORE_OK;
}

static const bore_vec3 *gather(const bore_table *table, const bore_column_set *axes,
                               const bore_row_order *order) {
  bore_vec3 *vectors = axes->count ? BORE_NEW(table->input->arena, bore_vec3, order->count) : NULL;
  for (size_t i = 0; vectors && i < order->count; i++) {
    double values[3];
    for (size_t k = 0; k < 3; k++) {
      const double unit = axes->si[k] > 0 ? axes->si[k] : 1;
      values[k] = unit * bore_table_cell(table, order->rows[i], axes->columns[k]);
    }
    vectors[i] = bore_vec3_from(values);
  }
  return vectors;
}

bore_status bore_imu_from_table(bore_table *table, bore_motion_data *data) {
  imu_columns columns;
  bore_row_order order;
  bool *missing = BORE_NEW_ZEROS(table->input->arena, bool, table->rows.count);
  bore_status status = missing ? find_columns(table, &columns) : BORE_NO_MEMORY;
  if (status == BORE_OK) status = mark_missing(table, &columns.gyro, missing);
  if (status == BORE_OK) status = mark_missing(table, &columns.accel, missing);
  if (status == BORE_OK) status = expect_not_in_g(table, &columns.accel);
  if (status == BORE_OK) status = bore_order_rows(table, columns.stamp, missing, &order);
  if (status != BORE_OK) return status;
  if (order.count == 0) {
    return bore_refuse(table->input, 0, "no row has all its values; export the samples again");
  }
  data->imu = (bore_imu_samples){order.stamps_ns, gather(table, &columns.gyro, &order),
                                 gather(table, &columns.accel, &order), order.count};
  data->missing = table->rows.count - order.count;
  data->reordered = order.reordered;
  return table->input->arena->exhausted ? BORE_NO_MEMORY : BORE_OK;
}
