// The target files of Kalibr, and Basalt's with the same keys.
#include <math.h>

#include "io/board/description.h"
#include "io/text/plain.h"
#include "io/tree/tree.h"

static size_t need_count(bore_document *document, const bore_node *root, const char *name) {
  const double count = bore_node_need_number(document, root, name);
  if (count >= 0 && count <= 1e6 && count == floor(count)) return (size_t)count;
  bore_document_refuse(document, bore_node_find(root, name), "%s must be a whole number", name);
  return 0;
}

static void read_aprilgrid(bore_document *document, const bore_node *root, bore_board *board) {
  board->markers = BORE_MARKERS_36H11;
  board->columns = need_count(document, root, "tagCols");
  board->rows = need_count(document, root, "tagRows");
  board->marker_m = bore_node_need_number(document, root, "tagSize");
  board->square_m = board->marker_m * bore_node_need_number(document, root, "tagSpacing");
  if (bore_node_find(root, "codeOffset"))
    board->first_marker = need_count(document, root, "codeOffset");
}

static void read_chessboard(bore_document *document, const bore_node *root, bore_board *board) {
  board->columns = need_count(document, root, "targetCols");
  board->rows = need_count(document, root, "targetRows");
  board->square_m = bore_node_need_number(document, root, "rowSpacingMeters");
  if (bore_node_need_number(document, root, "colSpacingMeters") != board->square_m) {
    bore_document_refuse(document, bore_node_find(root, "colSpacingMeters"),
                         "the squares are not square; detect with either size, and calibrate the "
                         "corners with a table id, x, y, z");
  }
}

bore_status bore_read_kalibr_target(const bore_input *input, bore_board *board) {
  bore_document document = {input, BORE_OK};
  const bore_node *root = bore_parse_document(&document);
  if (!root) return document.status;
  const bore_node *type = bore_node_find(root, "target_type");
  const char *name =
      !type && bore_node_find(root, "tagCols") ? "aprilgrid" : bore_node_text(&document, type);
  if (!bore_board_kind_named(bore_span_of(name), &board->kind) ||
      board->kind == BORE_BOARD_CHARUCO) {
    bore_document_refuse(&document, type,
                         "a Kalibr target's target_type must be aprilgrid or checkerboard");
  } else if (board->kind == BORE_BOARD_APRILGRID) {
    read_aprilgrid(&document, root, board);
  } else {
    read_chessboard(&document, root, board);
  }
  return document.status;
}

bool bore_is_target_file(const char *path) {
  if (!bore_path_ends_with(path, ".yaml") && !bore_path_ends_with(path, ".yml")) return false;
  bore_input input;
  const bool found = bore_peek_text(&input, path) == BORE_OK && strstr(input.bytes, "target_type");
  bore_input_finish(&input, BORE_OK, NULL);
  return found;
}
