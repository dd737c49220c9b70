#include <boresight/pictures.h>

#include "board/pattern.h"
#include "command.h"
#include "describe/summary.h"
#include "json.h"

static const char *output;

static const cli_option option_table[] = {
    {"output", "the drawing", "FILE.svg", 'o', .output = &output},
    {0},
};

static void show_board(cli_call *call, const bore_board *board) {
  const bore_rectangle paper = bore_board_paper(board);
  const double width_m = paper.high_m.x - paper.low_m.x, height_m = paper.high_m.y - paper.low_m.y;
  const size_t corners = bore_board_corner_count(board);
  const bore_reason text = bore_board_text(board);
  bore_summary_line(call->summary, "board", "%s, with %zu corners", text.text, corners);
  bore_summary_line(call->summary, "wrote", "%s: %.0f by %.0f mm with its margin", output,
                    1e3 * width_m, 1e3 * height_m);
  bore_summary_line(call->summary, "next",
                    "print it at 100%%, glue it to something flat, and measure its squares");
  json_object_update_new(
      call->json, json_pack("{ss so sf sf}", "board", text.text, "corners", cli_json_count(corners),
                            "width_m", width_m, "height_m", height_m));
}

static bore_status run(cli_call *call) {
  if (!output) return cli_wrong_usage(call, "name the drawing, with -o FILE.svg");
  bore_board_data data;
  bore_status status = bore_read_board(call->operands[0], &data, &call->reason);
  if (status == BORE_OK) status = bore_write_board(output, &data.board, &call->reason);
  if (status == BORE_OK) show_board(call, &data.board);
  bore_storage_destroy(data.storage);
  return status;
}

const cli_command cli_board = {
    .name = "board",
    .purpose = "draw a calibration board to print",
    .operands = "BOARD -o FILE.svg",
    .description =
        "Draws a board at its true size. BOARD is a Kalibr target file, or like these:\n"
        "  chessboard:9x6:25mm                inner corners, and the square\n"
        "  charuco:8x8:25.4mm:19mm:4x4_1000   squares, square, marker and dictionary\n"
        "  aprilgrid:6x6:88mm:0.3             tags, the tag, and the gap as a share of it\n",
    .examples = "  boresight board charuco:10x7:25mm:18mm:5x5_100 -o board.svg\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
