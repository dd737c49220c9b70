// Tables of pixels, which are written again with all their other columns.
#include "io/pixel_columns.h"
#include "io/text/table.h"

enum { MOST_PAIRS = 4 };

struct bore_pixel_layout {
  bore_table_column *columns;
  size_t count;
};

static bore_status find_columns(const bore_table *table, size_t columns[2 * MOST_PAIRS],
                                size_t *per_row) {
  *per_row = bore_find_corner_pixels(table, columns) ? MOST_PAIRS : 1;
  if (*per_row == MOST_PAIRS) return BORE_OK;
  const bool has_z = bore_table_find(table, "z", 0) != BORE_NO_COLUMN;
  const char *const names[] = {has_z ? BORE_U_NAMES : BORE_U_NAMES " x",
                               has_z ? BORE_V_NAMES : BORE_V_NAMES " y"};
  return bore_table_columns(table, names, 2, "u, v; or u0, v0 to u3, v3 for four corners", columns);
}

static bore_status lay_out(const bore_table *table, const size_t *pixel_columns,
                           bore_pixel_table *pixels) {
  bore_arena *arena = table->input->arena;
  const size_t count = table->rows.column_count;
  struct bore_pixel_layout *layout = BORE_NEW(arena, struct bore_pixel_layout, 1);
  bore_table_column *columns = BORE_NEW_ZEROS(arena, bore_table_column, count);
  if (!layout || !columns) return BORE_NO_MEMORY;
  for (size_t k = 0; k < 2 * pixels->per_row; k++) {
    columns[pixel_columns[k]] = (bore_table_column){.name = k ? "v" : "u",
                                                    .numbers = (const double *)pixels->pixels + k,
                                                    .stride = pixels->per_row * sizeof(bore_vec2)};
  }
  for (size_t c = 0; c < count; c++) {
    if (!columns[c].numbers)
      columns[c] = (bore_table_column){"label", .texts = bore_table_texts(table, c)};
    if (table->headings) columns[c].name = bore_span_copy(table->headings[c].text, arena);
  }
  const size_t camera = bore_table_find(table, "camera cam camera_id", 0);
  if (camera != BORE_NO_COLUMN) pixels->cameras = columns[camera].texts;
  *layout = (struct bore_pixel_layout){columns, count};
  pixels->layout = layout;
  return arena->exhausted ? BORE_NO_MEMORY : BORE_OK;
}

static bore_status read_pixels(const bore_input *input, bore_pixel_table *pixels) {
  bore_table table;
  size_t columns[2 * MOST_PAIRS] = {0};
  bore_status status = bore_read_table(
      input, "x y u0 v0 u1 v1 u2 v2 u3 v3 x1 y1 " BORE_U_NAMES " " BORE_V_NAMES, &table);
  if (status == BORE_OK) status = find_columns(&table, columns, &pixels->per_row);
  if (status != BORE_OK) return status;
  const size_t width = 2 * pixels->per_row;
  double *values = bore_arena_take(input->arena, table.rows.count, width * sizeof *values);
  if (!values) return BORE_NO_MEMORY;
  for (size_t k = 0; k < width; k++) {
    const double *cells;
    status = bore_table_reals(&table, columns[k], &cells);
    if (status != BORE_OK) return status;
    for (size_t i = 0; i < table.rows.count; i++) values[i * width + k] = cells[i];
  }
  pixels->pixels = (bore_vec2 *)values;
  pixels->count = table.rows.count;
  return lay_out(&table, columns, pixels);
}

bore_status bore_read_pixel_table(const char *path, bore_pixel_table *table, bore_reason *reason) {
  *table = (bore_pixel_table){0};
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_pixels(&input, table);
  return bore_input_finish(&input, status, &table->storage);
}

bore_status bore_write_pixel_table(const char *path, const bore_pixel_table *table,
                                   bore_reason *reason) {
  return bore_write_table(path, table->layout->columns, table->layout->count, table->count, reason);
}
