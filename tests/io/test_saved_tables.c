// Each kind of table, saved in random mixtures of the ways that people and programs have, must read
// as the plain one does.
#include <boresight/boresight.h>
#include <ctype.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cloud/points.h"
#include "io/check/matches.h"
#include "support/check.h"

enum { ROWS = 6, MOST_COLUMNS = 20, MOST_VALUES = 256 };

static char path[] = "表 格-XXXXXX";
static bore_reason reason;
static bore_sensor cameras[] = {{.name = "left", .kind = BORE_SENSOR_CAMERA},
                                {.name = "right", .kind = BORE_SENSOR_CAMERA}};
static const bore_rig rig = {cameras, 2};

// What a reader gave.
typedef struct {
  double values[MOST_VALUES];
  size_t count;
} digest;

static void add(digest *to, const void *doubles, size_t bytes) {
  assert_true(to->count + bytes / sizeof(double) <= MOST_VALUES);
  memcpy(to->values + to->count, doubles, bytes);
  to->count += bytes / sizeof(double);
}

#define ADD(value) add(to, &(value), sizeof(value))

static void add_whole(digest *to, int64_t whole) {
  const int64_t high = whole >> 31, low = whole & INT32_MAX;
  add(to, (double[]){(double)high, (double)low}, 2 * sizeof(double));
}

static void add_text(digest *to, const char *text) {
  add_whole(to, text[0] + 256 * (int64_t)strlen(text));
}

static void add_point(digest *to, bore_points points, size_t index) {
  const bore_vec3 point = bore_point_at(&points, index);
  ADD(point);
}

// Defines NAME(), which makes a call that fills `read`, and runs statements for each `i`.
#define READER(name, type, call, count, statements) \
  static bool name(digest *to) {                    \
    type read = {0};                                \
    if ((call) != BORE_OK) return false;            \
    for (size_t i = 0; i < (count); i++) {          \
      statements;                                   \
    }                                               \
    bore_storage_destroy(read.storage);             \
    return true;                                    \
  }

#define OBSERVATIONS(name, kind)                                                                \
  READER(name, bore_observation_list, bore_read_observations(path, kind, NULL, &read, &reason), \
         read.count, add_whole(to, read.observations[i].stamp_ns);                              \
         ADD(read.observations[i].value); ADD(read.observations[i].landmark_m))

// clang-format off
READER(cloud, bore_cloud_data, bore_read_cloud(path, &read, &reason), read.cloud.points.count,
       add_point(to, read.cloud.points, i))
READER(matches, bore_match_list, bore_read_matches(path, &read, &reason), read.source.count,
       add_point(to, read.source, i); add_point(to, read.target, i); ADD(read.weights[i]))
READER(sightings, bore_sighting_list, bore_read_sightings(path, &read, &reason), read.points.count,
       add_point(to, read.points, i); ADD(read.pixels[2 * i]); ADD(read.pixels[2 * i + 1]))
READER(corners, bore_corner_list, bore_read_corners(path, &read, &reason), read.count,
       add_whole(to, read.stamps_ns[i]); add_text(to, read.ids[i]); ADD(read.camera_rotations[i]);
       add(to, read.pixels + 8 * i, 8 * sizeof(double)))
READER(pixels, bore_pixel_table, bore_read_pixel_table(path, &read, &reason), read.count,
       ADD(read.pixels[i]))
READER(poses, bore_motion_data, bore_read_motion(path, NULL, &read, &reason), read.trajectory.count,
       add_whole(to, read.trajectory.stamps_ns[i]); ADD(read.trajectory.poses[i]))
READER(imu, bore_motion_data, bore_read_motion(path, NULL, &read, &reason), read.imu.count,
       add_whole(to, read.imu.stamps_ns[i]); ADD(read.imu.gyro_rad_s[i]);
       ADD(read.imu.accel_m_s2[i]))
READER(stamp_pairs, bore_stamp_pair_list, bore_read_stamp_pairs(path, &read, &reason), read.count,
       add_whole(to, read.pairs[i].sensor_ns); add_whole(to, read.pairs[i].host_ns))
READER(board, bore_board_data, bore_read_board(path, &read, &reason), read.board.point_count,
       ADD(read.board.points_m[i]))
READER(views, bore_view_list, bore_read_views(path, &read, &reason), read.count,
       add_text(to, read.views[i].name); add_whole(to, read.views[i].ids[0]);
       add_text(to, read.cameras[read.views[i].camera].name); ADD(read.views[i].pixels[0]))
READER(point_views, bore_view_table, bore_read_point_views(path, &rig, &read, &reason),
       read.views.count, add_text(to, read.labels.names[i]); ADD(read.views.pixels[2 * i + i % 2]))
READER(camera_matches, bore_match_frames, bore_read_match_frames(path, &rig, &read, &reason),
       read.count, add_whole(to, read.frames[i].stamp_ns); ADD(read.frames[i].matches[0]))
READER(estimates, bore_estimate_table, bore_read_estimates(path, &read, &reason), read.rows.count,
       add_text(to, read.labels.names[i]); ADD(read.rows.estimates[i]))
OBSERVATIONS(odometry, BORE_OBSERVED_ODOMETRY)
OBSERVATIONS(ranges, BORE_OBSERVED_RANGE)
OBSERVATIONS(landmarks, BORE_OBSERVED_PIXEL)
// clang-format on

// A column's first letter is its type: a Stamp, a Length, a Velocity, a Rate of turn, an Angle, a
// Number, a Quaternion's part, an Index or a Camera.
static const struct {
  bool (*read)(digest *to);
  const char *columns[MOST_COLUMNS];
} kinds[] = {
    {cloud, {"Lx", "Ly", "Lz"}},
    {matches, {"Lsx", "Lsy", "Lsz", "Ltx", "Lty", "Ltz", "Nweight"}},
    {sightings, {"Lx", "Ly", "Lz", "Nu", "Nv"}},
    {corners,
     {"St", "Iid", "Nu0", "Nv0", "Nu1", "Nv1", "Nu2", "Nv2", "Nu3", "Nv3", "Qqx", "Qqy", "Qqz",
      "Qqw"}},
    {pixels, {"Iid", "Nu", "Nv"}},
    {poses, {"Stimestamp", "Ltx", "Lty", "Ltz", "Qqx", "Qqy", "Qqz", "Qqw"}},
    {poses, {"Stime", "Lx", "Ly", "Lz", "Aroll", "Apitch", "Ayaw"}},
    {imu, {"St", "Rwx", "Rwy", "Rwz", "Nax", "Nay", "Naz"}},
    {stamp_pairs, {"Ssensor", "Shost"}},
    {board, {"Iid", "Lx", "Ly", "Lz"}},
    {views, {"Ccamera", "Iimage", "Iid", "Nu", "Nv"}},
    {point_views, {"Ipoint", "Ccamera", "Nu", "Nv"}},
    {camera_matches, {"St", "Nu_a", "Nv_a", "Nu_b", "Nv_b"}},
    {estimates, {"Iobject", "Csensor", "Lx", "Ly", "Lz", "Lsigma"}},
    {odometry, {"St", "Vvx", "Vvy", "Rwx", "Rwy", "Rwz"}},
    {ranges, {"St", "Lrange", "Lx", "Ly", "Lz"}},
    {landmarks, {"St", "Lx", "Ly", "Lz", "Nu", "Nv"}},
};

// All zeros and NULLs is the plain form.
typedef struct {
  const char *separator, *newline, *title, *header_mark, *unit_format, *encoding;
  bool decimal_comma, quotes, trailing_separator, empty_rows, upper_case, units_row;
  bool exponents, typeset_minus, no_break_spaces, index_column, remarks;
  size_t first_column;  // The columns are turned round by so many.
} style;

#define PICK(...)    \
  ((const char *[]){ \
      __VA_ARGS__})[bore_random_index(random, BORE_COUNT_OF(((const char *[]){__VA_ARGS__})))]

static style random_style(bore_random *random) {
  style how = {.separator = PICK(",", ", ", ";", "\t", " ", " | ")};
  how.newline = PICK("\n", "\r\n", "\r");
  how.title = PICK("", "", "sep=;", "Run 12 of the east hall", "标定 数据", "# Saved 2024-01-31");
  how.header_mark = PICK("", "", "# ", "%");
  how.unit_format = PICK(NULL, "%s [%s]", "%s(%s)", "%s_%s");
  how.encoding = PICK(NULL, NULL, "UTF-8", "UTF-16LE", "UTF-16BE");
  bool *const flags[] = {&how.decimal_comma, &how.quotes,        &how.trailing_separator,
                         &how.empty_rows,    &how.upper_case,    &how.units_row,
                         &how.exponents,     &how.typeset_minus, &how.no_break_spaces,
                         &how.index_column,  &how.remarks};
  for (size_t i = 0; i < BORE_COUNT_OF(flags); i++) *flags[i] = bore_random_index(random, 3) == 0;
  how.first_column = bore_random_index(random, MOST_COLUMNS);
  how.quotes |= how.decimal_comma && how.separator[0] == ',';
  how.units_row &= how.unit_format && how.separator[0] != ' ';
  how.index_column &= strcmp(how.separator, " ") != 0;
  return how;
}

static const char *unit_of(char type, const style *how) {
  const char *types = "SLVRA", *at = strchr(types, type);
  return at && how->unit_format ? (const char *[]){"ms", "mm", "km/h", "°/s", "deg"}[at - types]
                                : "";
}

static double value_of(char type, size_t row, size_t column, const style *how) {
  const double value = sin((double)(1 + 7 * row + 3 * column * (row + 1)));
  const bool has_units = how->unit_format;
  if (type == 'I') return (double)row;
  if (type == 'C') return (double)(row % 2);
  if (type == 'Q') return value < 0 ? -0.5 : 0.5;
  if (type == 'L') return value * (has_units ? 1000 : 1);
  if (type == 'V') return value * (has_units ? 3.6 : 1);
  return type == 'N' ? 100 * value : value / (has_units ? DEGREE : 1);
}

static void spell_value(char text[64], char type, size_t row, size_t column, const style *how) {
  const double value = value_of(type, row, column, how);
  const char *sign = value >= 0 ? "" : how->typeset_minus ? "\u2212" : "-";
  if (type == 'S') {
    snprintf(text, 64, how->unit_format ? "180000000%zu250.000001" : "180000000%zu.250000001", row);
  } else {
    snprintf(text, 64, how->exponents ? "%s%.18e" : "%s%.17g", sign, fabs(value));
  }
  char *point = strchr(text, '.');
  if (point && how->decimal_comma) *point = ',';
}

enum { HEADER, UNITS, FIRST_ROW };

static void spell_cell(char text[64], const char *column, size_t index, size_t line,
                       const style *how) {
  const char *unit = unit_of(column[0], how);
  if (line >= FIRST_ROW) {
    spell_value(text, column[0], line - FIRST_ROW, index, how);
  } else if (unit[0] && line == HEADER && !how->units_row) {
    snprintf(text, 64, how->unit_format, column + 1, unit);
  } else {
    snprintf(text, 64, "%s", line == HEADER ? column + 1 : unit);
  }
  for (char *at = text; how->upper_case && *at; at++) *at = (char)toupper((unsigned char)*at);
}

static void write_line(FILE *file, const char *const *columns, size_t line, const style *how) {
  size_t count = 0;
  while (columns[count]) count++;
  if (line == HEADER) fputs(how->header_mark, file);
  if (how->index_column && line >= FIRST_ROW) fprintf(file, "%zu", line);
  if (how->index_column) fputs(how->separator, file);
  for (size_t c = 0; c < count; c++) {
    const size_t index = (c + how->first_column) % count;
    char text[64];
    spell_cell(text, columns[index], index, line, how);
    fprintf(file, how->quotes ? "%s\"%s%s\"" : "%s%s%s", c ? how->separator : "", text,
            how->no_break_spaces ? "\u00A0" : "");
  }
  if (how->remarks) fprintf(file, "%s%s", how->separator, line == HEADER ? "备注" : "好");
  fprintf(file, "%s%s", how->trailing_separator ? how->separator : "", how->newline);
  if (how->empty_rows) fprintf(file, "%s%s", line % 2 ? how->separator : "", how->newline);
}

// Returns the text, which the caller frees.
static char *save(const char *const *columns, const style *how) {
  char *text = NULL;
  size_t size = 0;
  FILE *file = open_memstream(&text, &size);
  assert_non_null(file);
  fprintf(file, "%s%s%s", how->encoding ? "\uFEFF" : "", how->title, how->newline);
  for (size_t line = HEADER; line < FIRST_ROW + ROWS; line++) {
    if (line != UNITS || how->units_row) write_line(file, columns, line, how);
  }
  assert_int_equal(fclose(file), 0);

  char bytes[1 << 14], *from = text, *end = bytes;
  size_t room = sizeof bytes;
  iconv_t converter = iconv_open(how->encoding ? how->encoding : "UTF-8", "UTF-8");
  assert_int_equal(iconv(converter, &from, &size, &end, &room), 0);
  iconv_close(converter);
  file = fopen(path, "wbe");
  assert_non_null(file);
  fwrite(bytes, 1, (size_t)(end - bytes), file);
  assert_int_equal(fclose(file), 0);
  return text;
}

static bool has_two_units(const char *const *columns) {
  size_t count = 0;
  for (; *columns; columns++) count += strchr("SLVRA", **columns) != NULL;
  return count >= 2;
}

static void every_saved_form_reads_as_the_plain_one(void **state) {
  const style plain = {.separator = ",", .newline = "\n", .title = "", .header_mark = ""};
  bore_random random = {1};
  for (size_t k = 0; k < BORE_COUNT_OF(kinds); k++) {
    digest expected = {0};
    free(save(kinds[k].columns, &plain));
    if (!kinds[k].read(&expected)) fail_msg("%s", reason.text);
    assert_true(expected.count >= 2 * ROWS);
    for (size_t trial = 0; trial < trials(100); trial++) {
      style how = random_style(&random);
      how.units_row &= has_two_units(kinds[k].columns);
      char *text = save(kinds[k].columns, &how);
      digest found = {0};
      bool is_same = kinds[k].read(&found) && found.count == expected.count;
      for (size_t i = 0; is_same && i < found.count; i++) {
        const double a = found.values[i], b = expected.values[i];
        is_same = fabs(a - b) < 1e-12 || (isnan(a) && isnan(b));
      }
      if (!is_same) fail_msg("%s\n%s", reason.text, text);
      free(text);
    }
  }
}

static int make_file(void **state) {
  return close(mkstemp(path));
}

static int remove_file(void **state) {
  return unlink(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_saved_form_reads_as_the_plain_one)};
  return cmocka_run_group_tests(tests, make_file, remove_file);
}
