// Poses, odometry, ranges and landmarks, as observations.
#include <boresight/observations.h>
#include <boresight/recording.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "io/pixel_columns.h"
#include "io/text/stamps.h"
#include "math/turn.h"

#define SPEED_NAMES "vx v_x v speed velocity *linear_x"
#define TURN_NAMES "wz w_z w omega yaw_rate *angular_z"
#define RANGE_NAMES "range distance r d"
#define KNOWN_NAMES "t time stamp timestamp x y z u v vx vy vz wz speed range distance"

// A column, and where it goes in an observation.
typedef struct {
  const char *names;
  bore_dimension dimension;
  size_t offset;
  bool is_needed;
} field;

#define AT(member) offsetof(bore_observation, member)
// clang-format off
#define LANDMARK(needed) {"x", BORE_LENGTH, AT(landmark_m.x), needed}, \
  {"y", BORE_LENGTH, AT(landmark_m.y), needed}, {"z", BORE_LENGTH, AT(landmark_m.z), needed}
// clang-format on

// With no header, the needed fields follow the stamp in this order.
static const struct {
  const char *header;
  bore_observation blank;
  field fields[8];
} layouts[BORE_OBSERVATION_KINDS] = {
    [BORE_OBSERVED_ODOMETRY] = {"t, vx and perhaps vy, vz, wz",
                                {BORE_OBSERVED_ODOMETRY, .value = {0, 0, 0, NAN}},
                                {{SPEED_NAMES, BORE_SPEED, AT(value[0]), true},
                                 {"vy v_y *linear_y", BORE_SPEED, AT(value[1]), false},
                                 {"vz v_z *linear_z", BORE_SPEED, AT(value[2]), false},
                                 {TURN_NAMES, BORE_TURN_RATE, AT(value[3]), false}}},
    [BORE_OBSERVED_RANGE] = {"t, range and perhaps a beacon's x, y, z",
                             {.kind = BORE_OBSERVED_RANGE},
                             {{RANGE_NAMES, BORE_LENGTH, AT(value[0]), true},
                              LANDMARK(false),
                              {"nx", BORE_UNITLESS, AT(normal.x), false},
                              {"ny", BORE_UNITLESS, AT(normal.y), false},
                              {"nz", BORE_UNITLESS, AT(normal.z), false}}},
    [BORE_OBSERVED_PIXEL] = {"t, x, y, z, u, v",
                             {.kind = BORE_OBSERVED_PIXEL},
                             {LANDMARK(true),
                              {BORE_U_NAMES, BORE_PIXELS, AT(value[0]), true},
                              {BORE_V_NAMES, BORE_PIXELS, AT(value[1]), true},
                              {"depth", BORE_LENGTH, AT(value[2]), false}}},
};

static bore_status read_field(bore_table *table, size_t column, const field *into,
                              bore_observation_list *list) {
  const double *values = NULL;
  const bore_status status = bore_table_si(table, column, into->dimension, &values);
  for (size_t i = 0; status == BORE_OK && i < list->count; i++) {
    memcpy((char *)&list->observations[i] + into->offset, &values[i], sizeof *values);
  }
  return status;
}

static bore_status read_fields(bore_table *table, bore_observation_kind kind,
                               bore_observation_list *list) {
  size_t place = 1;
  bore_status status = BORE_OK;
  for (const field *one = layouts[kind].fields; status == BORE_OK && one->names; one++) {
    size_t column = bore_table_find(table, one->names, 0);
    if (!table->headings && one->is_needed && place++ < table->numeric_count)
      column = table->numeric[place - 1];
    if (column != BORE_NO_COLUMN) status = read_field(table, column, one, list);
    if (column == BORE_NO_COLUMN && one->is_needed && table->headings)
      status = bore_table_refuse_header(table, layouts[kind].header);
  }
  if (status != BORE_OK || table->headings || place == table->numeric_count) return status;
  return bore_table_refuse_header(table, layouts[kind].header);
}

static bool is_same_source(const bore_observation *a, const bore_observation *b) {
  return strcmp(a->sensor ? a->sensor : "", b->sensor ? b->sensor : "") == 0 &&
         bore_distance(a->landmark_m, b->landmark_m) == 0;
}

// Whether a sensor's clock starts over at a row that has two before it and one after. That is not
// so if one stamp is stray, or if the rows of another sensor or landmark begin there.
static bool jumps_back(const bore_observation *rows, size_t row) {
  enum { MOST_LOOKS = 1000 };
  const double most_late_s = 1;
  if (bore_seconds_between(rows[row].stamp_ns, rows[row - 1].stamp_ns) <= most_late_s ||
      rows[row + 1].stamp_ns >= rows[row - 2].stamp_ns)
    return false;
  for (size_t back = 1; back <= row && back <= MOST_LOOKS; back++) {
    if (is_same_source(rows + row, rows + row - back))
      return rows[row - back].stamp_ns > rows[row].stamp_ns;
  }
  return false;
}

static bore_status expect_one_clock(const bore_table *table, const bore_observation_list *list) {
  const bore_observation *rows = list->observations;
  for (size_t i = 2; i + 1 < list->count; i++) {
    if (!jumps_back(rows, i)) continue;
    return bore_refuse(
        table->input, bore_table_line(table, i),
        "the stamps jump back by %.6g s; split the file there, or correct them with sync stamps",
        bore_seconds_between(rows[i].stamp_ns, rows[i - 1].stamp_ns));
  }
  return BORE_OK;
}

static bore_status read_rows(bore_table *table, bore_observation_kind kind,
                             bore_observation_list *list) {
  const size_t stamp =
      table->headings || !table->numeric_count ? bore_table_find_stamps(table) : table->numeric[0];
  if (stamp == BORE_NO_COLUMN) return bore_refuse(table->input, 0, "it has no column t of stamps");
  size_t axes = 0;
  for (size_t i = 0; i < 3; i++)
    axes += bore_table_find(table, (const char *[]){"x", "y", "z"}[i], 0) != BORE_NO_COLUMN;
  const bool is_floor = kind == BORE_OBSERVED_RANGE && table->numeric_count == 2;
  if (kind == BORE_OBSERVED_RANGE && table->headings && !is_floor && axes < 3)
    return bore_table_refuse_header(table, "t, range, x, y, z; for a floor, only t, range");

  const size_t sensor = bore_table_find(table, "sensor camera", 0);
  const char *const *names = sensor == BORE_NO_COLUMN ? NULL : bore_table_texts(table, sensor);
  const int64_t *stamps_ns = NULL;
  list->count = table->rows.count;
  list->observations = BORE_NEW(table->input->arena, bore_observation, list->count);
  bore_status status = bore_table_stamps(table, stamp, &stamps_ns);
  if (table->input->arena->exhausted) return BORE_NO_MEMORY;
  for (size_t i = 0; status == BORE_OK && i < list->count; i++) {
    bore_observation *seen = &list->observations[i];
    *seen = layouts[kind].blank;
    seen->stamp_ns = stamps_ns[i];
    seen->sensor = names && names[i][0] ? names[i] : NULL;
    seen->normal.z = is_floor;
  }
  if (status == BORE_OK) status = read_fields(table, kind, list);
  if (status == BORE_OK) status = expect_one_clock(table, list);
  for (size_t i = 0; status == BORE_OK && kind == BORE_OBSERVED_PIXEL && i < list->count; i++) {
    if (list->observations[i].value[2] > 0) list->observations[i].kind = BORE_OBSERVED_DEPTH;
  }
  return status;
}

// The mean motion from one pose to the next, which holds halfway between them.
static bore_observation step_between(const bore_trajectory *poses, size_t i) {
  const bore_pose a = poses->poses[i], b = poses->poses[i + 1];
  const double step_s = bore_seconds_between(poses->stamps_ns[i], poses->stamps_ns[i + 1]);
  const bore_mat3 to_own = bore_mat3_transpose(bore_pose_between(a, b, 0.5).rotation);
  const bore_vec3 moved = bore_mat3_apply(to_own, bore_subtract(b.translation, a.translation));
  bore_observation seen = {BORE_OBSERVED_ODOMETRY,
                           .stamp_ns = bore_stamp_after(poses->stamps_ns[i], step_s / 2)};
  bore_vec3_to(bore_scale(1 / step_s, moved), seen.value);
  seen.value[3] = bore_turn_between(a.rotation, b.rotation).z / step_s;
  return seen;
}

static bore_status read_poses(const char *path, bore_observation_kind kind, const char *convention,
                              bore_observation_list *list, bore_reason *reason) {
  bore_motion_data data;
  bore_status status = bore_read_trajectory(path, convention, &data, reason);
  if (status != BORE_OK) return status;
  const bore_trajectory *poses = &data.trajectory;
  bore_input input = {path, .storage = data.storage, &data.storage->arena, reason};
  list->observations = BORE_NEW_ZEROS(input.arena, bore_observation, poses->count);
  if (!list->observations) status = BORE_NO_MEMORY;
  if (!poses->stamps_ns || !data.has_positions) {
    status =
        bore_refuse(&input, 0, "it lacks stamps or positions; give t, x, y, z, qx, qy, qz, qw");
    return bore_input_finish(&input, status, NULL);
  }
  if (data.missing > 0)
    bore_add_warning(&data.storage->warning, "%zu rows of %s lack values", data.missing, path);
  const int64_t gap_ns = status == BORE_OK ? bore_usual_gap_ns(poses->stamps_ns, poses->count) : 0;
  for (size_t i = 0; status == BORE_OK && i < poses->count; i++) {
    if (kind == BORE_OBSERVED_POSE) {
      list->observations[i].stamp_ns = poses->stamps_ns[i];
      bore_observation_set_pose(&list->observations[list->count++], poses->poses[i]);
    } else if (i > 0 &&
               bore_ns_between(poses->stamps_ns[i - 1], poses->stamps_ns[i]) <= (double)gap_ns) {
      list->observations[list->count++] = step_between(poses, i - 1);
    }
  }
  return bore_input_finish(&input, status, &list->storage);
}

bore_status bore_read_observations(const char *path, bore_observation_kind kind,
                                   const char *convention, bore_observation_list *list,
                                   bore_reason *reason) {
  *list = (bore_observation_list){0};
  const bool is_odometry = kind == BORE_OBSERVED_ODOMETRY;
  if (kind == BORE_OBSERVED_POSE ||
      (is_odometry && (bore_is_recording(path) || bore_is_motion_file(path))))
    return read_poses(path, kind, convention, list, reason);
  if (kind == BORE_OBSERVED_DEPTH) kind = BORE_OBSERVED_PIXEL;
  bore_input input = {path, .reason = reason};
  if (!bore_observation_kind_name(kind) || !layouts[kind].header || bore_is_recording(path))
    return bore_refuse(&input, 0, "ranges and landmarks come from tables, and samples as an IMU's");
  bore_table table;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = bore_read_table(&input, KNOWN_NAMES, &table);
  if (status == BORE_OK) status = read_rows(&table, kind, list);
  if (status != BORE_OK) *list = (bore_observation_list){0};
  return bore_input_finish(&input, status, &list->storage);
}
