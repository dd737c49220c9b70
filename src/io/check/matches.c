#include "io/check/matches.h"

#include <stdlib.h>

#include "io/labelled.h"
#include "io/text/stamps.h"

#define U_A "u_a ua u0"
#define V_A "v_a va v0"
#define U_B "u_b ub u1"
#define V_B "v_b vb v1"

typedef struct {
  size_t instant;  // Counts the changes of the stamp.
  size_t cameras[2], row;
} row_key;

static int compare_keys(const void *first, const void *second) {
  const row_key *a = first, *b = second;
  if (a->instant != b->instant) return a->instant < b->instant ? -1 : 1;
  for (int side = 0; side < 2; side++) {
    if (a->cameras[side] != b->cameras[side]) return a->cameras[side] < b->cameras[side] ? -1 : 1;
  }
  return (a->row > b->row) - (a->row < b->row);
}

static bool starts_frame(const row_key *keys, size_t i) {
  return i == 0 || keys[i].instant != keys[i - 1].instant ||
         keys[i].cameras[0] != keys[i - 1].cameras[0] ||
         keys[i].cameras[1] != keys[i - 1].cameras[1];
}

static bore_status read_cameras(const bore_table *table, const bore_rig *rig, size_t side,
                                row_key *keys) {
  const size_t column = bore_table_find(table, side ? "camera_b" : "camera_a", 0);
  if (column == BORE_NO_COLUMN && (!bore_rig_camera_at(rig, 1) || bore_rig_camera_at(rig, 2))) {
    return bore_table_refuse_header(table,
                                    "camera_a, camera_b, unless the rig has just two cameras");
  }
  const int64_t *cameras = NULL;
  const bore_status status =
      column == BORE_NO_COLUMN ? BORE_OK : bore_table_cameras(table, column, rig, &cameras);
  for (size_t row = 0; status == BORE_OK && row < table->rows.count; row++) {
    const bore_sensor *camera = bore_rig_camera_at(rig, cameras ? (size_t)cameras[row] : side);
    keys[row].cameras[side] = (size_t)(camera - rig->sensors);
    if (side == 0 || keys[row].cameras[0] != keys[row].cameras[1]) continue;
    return bore_refuse(table->input, bore_table_line(table, row),
                       "%s is matched with itself; give two of the rig's cameras", camera->name);
  }
  return status;
}

static bore_status read_numbers(bore_table *table, const int64_t **stamps_ns,
                                const double *pixels[4]) {
  static const char *const names[] = {U_A, V_A, U_B, V_B};
  static const char wanted[] = "t, camera_a, u_a, v_a, camera_b, u_b, v_b";
  const size_t stamps = bore_table_find_stamps(table);
  if (stamps == BORE_NO_COLUMN) return bore_table_refuse_header(table, wanted);
  bore_status status = bore_table_stamps(table, stamps, stamps_ns);
  for (int k = 0; status == BORE_OK && k < 4; k++) {
    const size_t column = bore_table_find(table, names[k], 0);
    if (column == BORE_NO_COLUMN) return bore_table_refuse_header(table, wanted);
    status = bore_table_reals(table, column, pixels + k);
  }
  return status;
}

static bore_status read_frames(const bore_input *input, const bore_rig *rig,
                               bore_match_frames *read) {
  bore_table table;
  const int64_t *stamps_ns = NULL;
  const double *pixels[4] = {0};
  bore_status status =
      bore_read_table(input, "t camera_a camera_b " U_A " " V_A " " U_B " " V_B, &table);
  if (status == BORE_OK) status = read_numbers(&table, &stamps_ns, pixels);
  if (status != BORE_OK || !stamps_ns || !pixels[3]) return status;
  const size_t count = table.rows.count;
  row_key *keys = BORE_NEW_ZEROS(input->arena, row_key, count);
  if (!keys) return BORE_NO_MEMORY;
  for (size_t side = 0; status == BORE_OK && side < 2; side++)
    status = read_cameras(&table, rig, side, keys);
  if (status != BORE_OK) return status;
  for (size_t row = 1; row < count; row++) {
    keys[row].row = row;
    keys[row].instant = keys[row - 1].instant + (stamps_ns[row] != stamps_ns[row - 1]);
  }
  qsort(keys, count, sizeof *keys, compare_keys);

  size_t frame_count = 0;
  for (size_t i = 0; i < count; i++) frame_count += starts_frame(keys, i);
  bore_pixel_match *matches = BORE_NEW(input->arena, bore_pixel_match, count);
  bore_check_sample *frames = BORE_NEW(input->arena, bore_check_sample, frame_count);
  if (!matches || !frames) return BORE_NO_MEMORY;
  for (size_t i = 0; i < count; i++) {
    const size_t row = keys[i].row;
    matches[i] =
        (bore_pixel_match){{pixels[0][row], pixels[1][row]}, {pixels[2][row], pixels[3][row]}};
    if (starts_frame(keys, i)) {
      frames[read->count++] =
          (bore_check_sample){BORE_SAMPLE_MATCHES, keys[i].cameras[0], stamps_ns[row],
                              .other_sensor = keys[i].cameras[1], .matches = matches + i};
    }
    frames[read->count - 1].match_count++;
  }
  read->frames = frames;
  return BORE_OK;
}

bore_status bore_read_match_frames(const char *path, const bore_rig *rig, bore_match_frames *frames,
                                   bore_reason *reason) {
  *frames = (bore_match_frames){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_frames(&input, rig, frames);
  return bore_input_finish(&input, status, &frames->storage);
}
