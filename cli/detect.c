#include "describe/summary.h"
#include "pictures.h"

static const char *board_text, *output;

static const cli_option option_table[] = {
    {"board", "what to look for, such as chessboard:9x6:25mm", "BOARD", .input = &board_text},
    {"output", "write rows of camera,image,id,u,v", "FILE.csv", 'o', .output = &output},
    {0},
};

static bore_status write_corners(cli_call *call, const bore_view_list *views) {
  const bore_status status = bore_write_views(output, views->views, views->count, &call->reason);
  if (status != BORE_OK) return status;
  const bore_view_camera *camera = &views->cameras[views->views[0].camera];
  bore_summary_line(call->summary, "wrote", "%s", output);
  bore_summary_line(call->summary, "next",
                    "boresight calibrate cameras --corners %s --image-size %zux%zu --board %s",
                    output, camera->width, camera->height, board_text);
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  if (!board_text)
    return cli_wrong_usage(call, "say what to look for, as in --board chessboard:9x6:25mm");
  if (output && bore_is_image_path(output)) {
    return cli_wrong_usage(call, "%s is an image's name, but corners are a table; use .csv",
                           output);
  }
  bore_board_data data;
  bore_detect_files_result result = {0};
  bore_status status = bore_read_board(board_text, &data, &call->reason);
  if (status == BORE_OK) status = cli_detect_operands(call, &data.board, true, &result);
  if (status == BORE_OK && output) status = write_corners(call, &result.views);
  bore_storage_destroy(result.views.storage);
  bore_storage_destroy(data.storage);
  return status;
}

const cli_command cli_detect = {
    .name = "detect",
    .purpose = "find a calibration board's corners in images",
    .operands = "IMAGE|DIR... --board BOARD",
    .description =
        "Finds the corners of a chessboard, a ChArUco board or an AprilGrid, also where\n"
        "only a part is in view. Each folder is one camera, and images with the same name\n"
        "are one instant. `boresight board --help` shows how to describe a board.\n",
    .examples =
        "  boresight detect left/ right/ --board chessboard:9x6:25mm -o corners.csv\n"
        "  boresight detect shot.png --board aprilgrid.yaml --json\n",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = option_table,
    .run = run,
};
