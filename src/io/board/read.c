// A board from its description or its file.
#include <boresight/pictures.h>
#include <math.h>
#include <unistd.h>

#include "base/sizes.h"
#include "cloud/points.h"
#include "io/board/description.h"
#include "io/text/plain.h"
#include "io/text/table.h"

static bore_status refuse_row(const bore_table *table, size_t row, const char *fault) {
  return bore_refuse(table->input, bore_table_line(table, row),
                     "%s; give each point once, with an id from 0 to %d", fault,
                     BORE_MAX_BOARD_CORNERS - 1);
}

static bore_status place_points(const bore_table *table, const double *ids, bore_points points,
                                bore_board *board) {
  size_t count = 0;
  for (size_t i = 0; i < points.count; i++) {
    if (!(ids[i] >= 0 && ids[i] < BORE_MAX_BOARD_CORNERS) || ids[i] != floor(ids[i])) {
      return refuse_row(table, i, "the id cannot be used");
    }
    count = bore_max_size(count, (size_t)ids[i] + 1);
  }
  bore_vec3 *by_id = BORE_NEW(table->input->arena, bore_vec3, count);
  if (!by_id) return BORE_NO_MEMORY;
  for (size_t id = 0; id < count; id++) by_id[id] = (bore_vec3){NAN, NAN, NAN};
  for (size_t i = 0; i < points.count; i++) {
    bore_vec3 *point = &by_id[(size_t)ids[i]];
    if (!isnan(point->x)) return refuse_row(table, i, "the id occurs twice");
    *point = bore_point_at(&points, i);
    if (!isfinite(point->x + point->y + point->z)) {
      return refuse_row(table, i, "a coordinate is missing");
    }
  }
  *board = (bore_board){.kind = BORE_BOARD_POINTS, .points_m = by_id, .point_count = count};
  return BORE_OK;
}

static bore_status read_points(const bore_input *input, bore_board *board) {
  const char *const names[] = {"id corner point", "x", "y", "z"};
  bore_table table;
  size_t columns[4] = {0};
  const double *ids = NULL;
  bore_points points = {0};
  bore_status status = bore_read_table(input, "id x y z", &table);
  if (status == BORE_OK) {
    status =
        bore_table_columns(&table, names, 4, "id, x, y, z; a flat board has 0 for each z", columns);
  }
  if (status == BORE_OK) status = bore_table_reals(&table, columns[0], &ids);
  if (status == BORE_OK) status = bore_table_points(&table, columns + 1, &points);
  return status == BORE_OK ? place_points(&table, ids, points, board) : status;
}

static bool is_path(const char *text) {
  return access(text, F_OK) == 0 || (!strchr(text, ':') && strpbrk(text, "./"));
}

static bool is_document(const bore_input *input) {
  return bore_path_ends_with(input->path, ".yaml") || bore_path_ends_with(input->path, ".yml") ||
         bore_path_ends_with(input->path, ".json") || strstr(input->bytes, "target_type");
}

bore_status bore_read_board(const char *text, bore_board_data *data, bore_reason *reason) {
  *data = (bore_board_data){0};
  if (reason) reason->text[0] = '\0';
  if (!is_path(text)) return bore_parse_board(text, &data->board, reason);
  bore_input input;
  bore_reason fault;
  bore_status status = bore_load_text(&input, text, reason);
  if (status == BORE_OK)
    status = is_document(&input) ? bore_read_kalibr_target(&input, &data->board)
                                 : read_points(&input, &data->board);
  if (status == BORE_OK && bore_board_check(&data->board, &fault) != BORE_OK) {
    status = bore_refuse(&input, 0, "%s", fault.text);
  }
  return bore_input_finish(&input, status, data->board.points_m ? &data->storage : NULL);
}
