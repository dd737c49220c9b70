// Tables of the corners that cameras saw of a board.
#include "io/board/views.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "io/text/table.h"

#define CAMERA_NAMES "camera cam camera_id cam_id"
#define ID_NAMES "id corner corner_id point point_id"
#define U_NAMES "u x"
#define V_NAMES "v y"

// Moves past a run of digits, and returns it without its leading zeros.
static bore_span take_digits(const char **text) {
  while (**text == '0') ++*text;
  const char *start = *text;
  while (bore_is_digit(**text)) ++*text;
  return (bore_span){start, *text};
}

int bore_compare_naturally(const char *a, const char *b) {
  for (;;) {
    if (!bore_is_digit(*a) || !bore_is_digit(*b)) {
      if (*a != *b || !*a) return (unsigned char)*a - (unsigned char)*b;
      a++;
      b++;
      continue;
    }
    const bore_span first = take_digits(&a), second = take_digits(&b);
    const size_t length = bore_span_length(first);
    if (length != bore_span_length(second)) return length < bore_span_length(second) ? -1 : 1;
    const int order = memcmp(first.start, second.start, length);
    if (order != 0) return order;
  }
}

// Names that differ only in their zeros stay apart: "1.5" and "1.05" are two stamps.
static int compare_names(const void *a, const void *b) {
  const char *first = *(const char *const *)a, *second = *(const char *const *)b;
  const int order = bore_compare_naturally(first, second);
  return order ? order : strcmp(first, second);
}

size_t *bore_rank_names(const char *const *names, size_t count, bore_arena *arena,
                        size_t *rank_count) {
  size_t *ranks = BORE_NEW(arena, size_t, count);
  const char **sorted = BORE_NEW(arena, const char *, count);
  if (!ranks || !sorted) return NULL;
  size_t runs = 0;
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || strcmp(names[i], names[i - 1]) != 0) sorted[runs++] = names[i];
  }
  qsort(sorted, runs, sizeof *sorted, compare_names);
  *rank_count = 0;
  for (size_t i = 0; i < runs; i++) {
    if (i == 0 || strcmp(sorted[i], sorted[i - 1]) != 0) sorted[(*rank_count)++] = sorted[i];
  }
  for (size_t i = 0; i < count; i++) {
    const char **found = bsearch(&names[i], sorted, *rank_count, sizeof *sorted, compare_names);
    ranks[i] = (size_t)(found - sorted);
  }
  return ranks;
}

void bore_instant_add(bore_instant *instant, size_t camera, const char *name, bool is_of_topic) {
  const size_t unix_digits = 19, digits = strspn(name, "0123456789");
  const bool is_stamp = is_of_topic ? digits > 0 : digits == unix_digits;
  instant->cameras |= is_stamp ? (uint64_t)1 << camera % 64 : UINT64_MAX;
  if (is_stamp) instant->stamp_ns = strtoll(name, NULL, 10);
}

size_t bore_join_near_instants(bore_instant *instants, size_t count) {
  const double same_instant_s = 1e-3;
  bore_instant group = {.cameras = UINT64_MAX};
  size_t groups = 0;
  for (bore_instant *next = instants; next < instants + count; next++) {
    const double apart_s = fabs(bore_seconds_between(group.stamp_ns, next->stamp_ns));
    if ((group.cameras & next->cameras) || apart_s > same_instant_s) {
      group = (bore_instant){.stamp_ns = next->stamp_ns, .joined = groups++};
    }
    group.cameras |= next->cameras;
    next->joined = group.joined;
  }
  return groups;
}

enum { CAMERA, IMAGE, ID, U, V, COLUMN_COUNT };

static bore_status find_columns(const bore_table *table, size_t columns[COLUMN_COUNT]) {
  const char *const names[] = {CAMERA_NAMES, BORE_IMAGE_NAMES, ID_NAMES, U_NAMES, V_NAMES};
  columns[CAMERA] = bore_table_find(table, CAMERA_NAMES, 0);
  const size_t first = table->headings ? IMAGE : CAMERA;  // A header need name no camera.
  return bore_table_columns(table, names + first, COLUMN_COUNT - first, "camera, image, id, u, v",
                            columns + first);
}

typedef struct {
  size_t camera, instant, id, row;
} corner_key;

static int compare_keys(const void *a, const void *b) {
  const corner_key *first = a, *second = b;
  if (first->camera != second->camera) return first->camera < second->camera ? -1 : 1;
  if (first->instant != second->instant) return first->instant < second->instant ? -1 : 1;
  if (first->id != second->id) return first->id < second->id ? -1 : 1;
  return first->row < second->row ? -1 : 1;
}

typedef struct {
  bore_table table;
  const char *const *images;
  const double *ids, *us, *vs;
  corner_key *keys;
  size_t key_count;
} corner_rows;

// Each row's camera. NULL if out of memory.
static const size_t *count_cameras(const bore_table *table, size_t column, bore_view_list *list) {
  static const bore_view_camera only = {.name = "0"};
  bore_arena *arena = table->input->arena;
  const size_t count = table->rows.count;
  if (column == BORE_NO_COLUMN) {
    list->cameras = &only;
    list->camera_count = 1;
    return BORE_NEW_ZEROS(arena, size_t, count);
  }
  const char *const *names = bore_table_texts(table, column);
  const size_t *ranks = names ? bore_rank_names(names, count, arena, &list->camera_count) : NULL;
  bore_view_camera *cameras = BORE_NEW_ZEROS(arena, bore_view_camera, list->camera_count);
  if (!ranks || !cameras) return NULL;
  for (size_t i = 0; i < count; i++) cameras[ranks[i]].name = names[i];
  list->cameras = cameras;
  return ranks;
}

static bore_status sort_rows(corner_rows *rows, const size_t *columns, bore_view_list *list) {
  const bore_input *input = rows->table.input;
  const size_t count = rows->table.rows.count;
  const size_t *cameras = count_cameras(&rows->table, columns[CAMERA], list);
  rows->images = bore_table_texts(&rows->table, columns[IMAGE]);
  rows->keys = BORE_NEW(input->arena, corner_key, count);
  if (!cameras || !rows->images || !rows->keys) return BORE_NO_MEMORY;
  const size_t *ranks = bore_rank_names(rows->images, count, input->arena, &list->instant_count);
  bore_instant *instants = BORE_NEW_ZEROS(input->arena, bore_instant, list->instant_count);
  if (!ranks || !instants) return BORE_NO_MEMORY;
  for (size_t i = 0; i < count; i++)
    bore_instant_add(instants + ranks[i], cameras[i], rows->images[i], false);
  list->instant_count = bore_join_near_instants(instants, list->instant_count);

  for (size_t i = 0; i < count; i++) {
    if (!isfinite(rows->us[i]) || !isfinite(rows->vs[i])) continue;
    const double id = rows->ids[i];
    if (!(id >= 0 && id < BORE_MAX_BOARD_CORNERS) || id != floor(id)) {
      return bore_refuse(input, bore_table_line(&rows->table, i),
                         "the id must be a whole number from 0 to %d", BORE_MAX_BOARD_CORNERS - 1);
    }
    if (!rows->images[i][0] || !list->cameras[cameras[i]].name[0]) {
      return bore_refuse(input, bore_table_line(&rows->table, i),
                         "the camera or the image is empty; name both on every row");
    }
    rows->keys[rows->key_count++] =
        (corner_key){cameras[i], instants[ranks[i]].joined, (size_t)id, i};
  }
  if (rows->key_count == 0) return bore_refuse(input, 0, "no row has a pixel; detect again");
  qsort(rows->keys, rows->key_count, sizeof *rows->keys, compare_keys);
  return BORE_OK;
}

static bool starts_view(const corner_key *keys, size_t k) {
  return k == 0 || keys[k].camera != keys[k - 1].camera || keys[k].instant != keys[k - 1].instant;
}

static bore_status group_rows(const corner_rows *rows, bore_view_list *list) {
  const bore_input *input = rows->table.input;
  const corner_key *keys = rows->keys;
  size_t view_count = 0;
  for (size_t k = 0; k < rows->key_count; k++) view_count += starts_view(keys, k);
  bore_view *views = BORE_NEW(input->arena, bore_view, view_count);
  uint32_t *ids = BORE_NEW(input->arena, uint32_t, rows->key_count);
  bore_vec2 *pixels = BORE_NEW(input->arena, bore_vec2, rows->key_count);
  if (!views || !ids || !pixels) return BORE_NO_MEMORY;

  for (size_t k = 0; k < rows->key_count; k++) {
    const char *image = rows->images[keys[k].row];
    if (starts_view(keys, k)) {
      views[list->count++] =
          (bore_view){keys[k].camera, keys[k].instant, 0, ids + k, pixels + k, image};
    } else if (keys[k].id == keys[k - 1].id) {
      return bore_refuse(input, bore_table_line(&rows->table, keys[k].row),
                         "image %s has corner %zu already, on line %zu; give each picture its own "
                         "name, and each camera its own number",
                         bore_span_excerpt(bore_span_of(image)).text, keys[k].id,
                         bore_table_line(&rows->table, keys[k - 1].row));
    }
    views[list->count - 1].count++;
    ids[k] = (uint32_t)keys[k].id;
    pixels[k] = (bore_vec2){rows->us[keys[k].row], rows->vs[keys[k].row]};
  }
  list->views = views;
  return BORE_OK;
}

static bore_status read_views(const bore_input *input, bore_view_list *list) {
  corner_rows rows = {0};
  size_t columns[COLUMN_COUNT] = {0};
  bore_status status = bore_read_table(
      input, CAMERA_NAMES " " BORE_IMAGE_NAMES " " ID_NAMES " " U_NAMES " " V_NAMES, &rows.table);
  if (status == BORE_OK) status = find_columns(&rows.table, columns);
  if (status == BORE_OK) status = bore_table_reals(&rows.table, columns[ID], &rows.ids);
  if (status == BORE_OK) status = bore_table_reals(&rows.table, columns[U], &rows.us);
  if (status == BORE_OK) status = bore_table_reals(&rows.table, columns[V], &rows.vs);
  if (status == BORE_OK) status = sort_rows(&rows, columns, list);
  return status == BORE_OK ? group_rows(&rows, list) : status;
}

static void *copy_of(const void *values, size_t count, size_t size, bore_arena *arena) {
  void *copy = bore_arena_take(arena, count, size);
  return copy ? memcpy(copy, values, count * size) : NULL;
}

// The table takes ten times as much memory as its views, so they move out of its arena.
static bore_status move_views(bore_view_list *list, bore_arena *arena) {
  bore_view *views = copy_of(list->views, list->count, sizeof *views, arena);
  bore_view_camera *cameras = copy_of(list->cameras, list->camera_count, sizeof *cameras, arena);
  if (!views || !cameras) return BORE_NO_MEMORY;
  for (bore_view *view = views; view < views + list->count; view++) {
    view->ids = copy_of(view->ids, view->count, sizeof *view->ids, arena);
    view->pixels = copy_of(view->pixels, view->count, sizeof *view->pixels, arena);
    view->name = bore_span_copy(bore_span_of(view->name), arena);
  }
  for (size_t i = 0; i < list->camera_count; i++)
    cameras[i].name = bore_span_copy(bore_span_of(cameras[i].name), arena);
  list->views = views;
  list->cameras = cameras;
  return arena->exhausted ? BORE_NO_MEMORY : BORE_OK;
}

bore_status bore_read_views(const char *path, bore_view_list *views, bore_reason *reason) {
  *views = (bore_view_list){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) {
    input.arena = &input.storage->file;
    status = read_views(&input, views);
    if (status == BORE_OK) status = move_views(views, &input.storage->arena);
    bore_arena_free(&input.storage->file);
  }
  return bore_input_finish(&input, status, &views->storage);
}

typedef struct {
  double camera, id, u, v;
  const char *image;
} written_row;

static void fill_rows(const bore_view *view, bore_excerpt *number, written_row *rows) {
  snprintf(number->text, sizeof number->text, "%zu", view->instant);
  for (size_t i = 0; i < view->count; i++) {
    rows[i] = (written_row){(double)view->camera, view->ids[i], view->pixels[i].x,
                            view->pixels[i].y, view->name ? view->name : number->text};
  }
}

bore_status bore_write_views(const char *path, const bore_view *views, size_t count,
                             bore_reason *reason) {
  size_t row_count = 0;
  for (size_t v = 0; v < count; v++) row_count += views[v].count;
  bore_arena arena = {0};
  written_row *rows = BORE_NEW(&arena, written_row, row_count + 1);
  bore_excerpt *numbers = BORE_NEW(&arena, bore_excerpt, count);
  bore_status status = BORE_NO_MEMORY;
  if (rows && numbers) {
    for (size_t v = 0, first = 0; v < count; first += views[v++].count) {
      fill_rows(&views[v], &numbers[v], rows + first);
    }
    const bore_table_column columns[] = {
        {"camera", .numbers = &rows->camera, .stride = sizeof *rows},
        {"image", .texts = &rows->image, .stride = sizeof *rows},
        {"id", .numbers = &rows->id, .stride = sizeof *rows},
        {"u", .numbers = &rows->u, .stride = sizeof *rows},
        {"v", .numbers = &rows->v, .stride = sizeof *rows},
    };
    status = bore_write_table(path, columns, COLUMN_COUNT, row_count, reason);
  } else {
    bore_fail(reason, status, "the corners do not fit in memory");
  }
  bore_arena_free(&arena);
  return status;
}
