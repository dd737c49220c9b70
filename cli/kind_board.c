// `info` for Kalibr's target files.
#include <boresight/pictures.h>

#include "describe/summary.h"
#include "json.h"
#include "kinds.h"

static bool holds(const char *path, const cli_file_options *options) {
  (void)options;
  return bore_is_target_file(path);
}

static bore_status info(cli_call *call, const cli_file_options *options) {
  (void)options;
  bore_board_data data;
  const bore_status status = bore_read_board(call->operands[0], &data, &call->reason);
  if (status != BORE_OK) return status;
  const bore_board *board = &data.board;
  const size_t corners = bore_board_corner_count(board);
  const bore_reason text = bore_board_text(board);
  bore_summary_line(call->summary, "board", "%s, with %zu corners", text.text, corners);
  json_object_update_new(
      call->json, json_pack("{ss ss so so so sf sf}", "kind", "board", "board", text.text,
                            "corners", cli_json_count(corners), "columns",
                            cli_json_count(board->columns), "rows", cli_json_count(board->rows),
                            "square_m", board->square_m, "marker_m", board->marker_m));
  bore_storage_destroy(data.storage);
  return BORE_OK;
}

const cli_kind cli_board_kind = {"a board", "", holds, .info = info};
