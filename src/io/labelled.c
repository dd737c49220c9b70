#include "io/labelled.h"

#include <stdlib.h>

#include "base/platform.h"
#include "base/sizes.h"
#include "base/status.h"
#include "io/text/number.h"
#include "io/text/stamps.h"

size_t bore_table_find_moments(const bore_table *table) {
  const size_t column = bore_table_find(table, "image frame", 0);
  return column == BORE_NO_COLUMN ? bore_table_find_stamps(table) : column;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
  for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3;  // FNV-1a.
  return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15;
}

// NULL if out of memory.
static const char *const *joined_stamps(const bore_table *table, size_t column) {
  const int64_t *stamps_ns = NULL;
  const char **texts = BORE_NEW(table->input->arena, const char *, table->rows.count);
  char *next = bore_arena_take(table->input->arena, table->rows.count, BORE_NUMBER_BYTES);
  if (!texts || !next || bore_table_stamps(table, column, &stamps_ns) != BORE_OK) return NULL;
  for (size_t i = 0; i < table->rows.count; i++, next += BORE_NUMBER_BYTES) {
    *bore_print_whole(next, false, (uint64_t)stamps_ns[i]) = '\0';
    texts[i] = next;
  }
  return texts;
}

const int64_t *bore_table_groups(const bore_table *table, size_t column, size_t moment,
                                 bore_labels *labels, size_t *count) {
  bore_arena *arena = table->input->arena;
  const size_t rows = table->rows.count, slot_count = 2 * rows + 1;
  const bool has_moments = moment != BORE_NO_COLUMN;
  const char *const *names = bore_table_texts(table, column);
  const bool is_split = has_moments && bore_stamps_are_split(table, moment);
  const char *const *moments = names;
  if (has_moments) moments = (is_split ? joined_stamps : bore_table_texts)(table, moment);
  int64_t *groups = BORE_NEW(arena, int64_t, rows);
  size_t *slots = BORE_NEW_ZEROS(arena, size_t, slot_count);  // One more than a group's first row.
  *labels = (bore_labels){.names = BORE_NEW(arena, const char *, rows)};
  if (has_moments) {
    labels->moments = BORE_NEW(arena, const char *, rows);
    labels->moment_heading =
        is_split ? "t_ns" : bore_span_copy(table->headings[moment].text, arena);
  }
  if (arena->exhausted) return NULL;
  *count = 0;
  for (size_t i = 0; i < rows; i++) {
    size_t slot = hash_text(hash_text(1, names[i]), moments[i]) % slot_count;
    while (slots[slot] && (strcmp(names[slots[slot] - 1], names[i]) != 0 ||
                           strcmp(moments[slots[slot] - 1], moments[i]) != 0)) {
      slot = (slot + 1) % slot_count;
    }
    groups[i] = slots[slot] ? groups[slots[slot] - 1] : (int64_t)*count;
    if (slots[slot]) continue;
    slots[slot] = i + 1;
    if (has_moments) labels->moments[*count] = moments[i];
    labels->names[(*count)++] = names[i];
  }
  bore_abandon(slots, slot_count * sizeof *slots);
  bore_abandon(names, rows * sizeof *names);
  return groups;
}

// -1 if there is none.
static int64_t camera_named(const bore_rig *rig, const char *text) {
  const bore_sensor *camera;
  for (int64_t c = 0; (camera = bore_rig_camera_at(rig, (size_t)c)); c++) {
    if (strcmp(camera->name, text) == 0) return c;
  }
  size_t number = 0;
  const bool is_counted = bore_cell_count(bore_span_of(text), &number);
  return is_counted && bore_rig_camera_at(rig, number) ? (int64_t)number : -1;
}

bore_status bore_table_cameras(const bore_table *table, size_t column, const bore_rig *rig,
                               const int64_t **cameras) {
  const char *const *texts = bore_table_texts(table, column);
  int64_t *indices = BORE_NEW(table->input->arena, int64_t, table->rows.count);
  if (!texts || !indices) return BORE_NO_MEMORY;
  for (size_t i = 0; i < table->rows.count; i++) {
    indices[i] = camera_named(rig, texts[i]);
    if (indices[i] >= 0) continue;
    return bore_refuse(table->input, bore_table_line(table, i),
                       "the rig has no camera '%.40s'; give its name, or count its %zu cameras "
                       "from 0",
                       texts[i], bore_rig_camera_count(rig));
  }
  *cameras = indices;
  return BORE_OK;
}

bool bore_note_rejected(bore_labelled_row *row, const char *name) {
  const size_t length = row->rejected ? strlen(row->rejected) : 0, more = strlen(name) + 2;
  char *longer = realloc(row->rejected, length + more);
  if (!longer) return false;
  snprintf(longer + length, more, "%s%s", length ? " " : "", name);
  row->rejected = longer;
  return true;
}

static bore_status write_rows(const char *path, const bore_labels *labels,
                              const bore_labelled_row *rows, size_t count, bool are_points,
                              bore_reason *reason) {
  const bore_position *first = &rows->estimate;
  bore_table_column columns[] = {
      {labels->moment_heading, .texts = labels->moments},
      {are_points ? "point" : "object", .texts = labels->names},
      {"x", .numbers = &first->position_m.x},
      {"y", .numbers = &first->position_m.y},
      {"z", .numbers = &first->position_m.z},
      {"cov_xx", .numbers = &first->covariance.m[0][0]},
      {"cov_xy", .numbers = &first->covariance.m[0][1]},
      {"cov_xz", .numbers = &first->covariance.m[0][2]},
      {"cov_yy", .numbers = &first->covariance.m[1][1]},
      {"cov_yz", .numbers = &first->covariance.m[1][2]},
      {"cov_zz", .numbers = &first->covariance.m[2][2]},
      {"status", .texts = &rows->status},
      {are_points ? "views" : "sensors", .wholes = &rows->used},
      {"rmse_px", .numbers = are_points ? &rows->rmse_px : NULL},
      {"rejected", .texts = (const char *const *)&rows->rejected},
  };
  for (size_t c = 2; c < BORE_COUNT_OF(columns); c++) columns[c].stride = sizeof *rows;
  return bore_write_table(path, columns, BORE_COUNT_OF(columns), count, reason);
}

bore_status bore_write_labelled(const char *path, const bore_labels *labels,
                                bore_labelled_row *rows, size_t count, bool are_points,
                                bool is_complete, bore_reason *reason) {
  char none[] = "";
  for (size_t i = 0; rows && i < count; i++) {
    if (!rows[i].rejected) rows[i].rejected = none;
  }
  const bore_status status =
      rows && is_complete
          ? write_rows(path, labels, rows, count, are_points, reason)
          : bore_fail(reason, BORE_NO_MEMORY, "out of memory while writing %s", path);
  for (size_t i = 0; rows && i < count; i++) {
    if (rows[i].rejected != none) free(rows[i].rejected);
  }
  free(rows);
  return status;
}
