#include <boresight/detect.h>
#include <boresight/pictures.h>
#include <boresight/sim_board.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/status.h"
#include "describe/summary.h"
#include "json.h"
#include "progress.h"
#include "simulation.h"

enum { MOST_VIEWS = 1000 };

static const char *board_text = "chessboard:9x6:25mm";
static uint64_t views = 12;

static const cli_option option_table[] = {
    CLI_SIMULATION_OPTIONS,
    {"board", "what the pictures show (default: chessboard:9x6:25mm)", "BOARD",
     .input = &board_text},
    {"views", "pictures for each camera (default: 12)", "N", .whole = &views},
    {0},
};

static const char *const sides[] = {"left", "right"};

static cli_path picture_path(const char *side, unsigned view) {
  cli_path path;
  snprintf(path.text, sizeof path.text, "%s/sim-%s/%03u.png", cli_simulation.folder, side, view);
  return path;
}

// Pictures of an earlier run would pass for a part of this one.
static bore_status prepare_folder(cli_call *call, const char *side, cli_path *folder) {
  snprintf(folder->text, sizeof folder->text, "%s/sim-%s", cli_simulation.folder, side);
  json_object_set_new(call->json, side, cli_json_text(folder->text));
  if (mkdir(folder->text, 0777) != 0 && errno != EEXIST) {
    return bore_fail(&call->reason, BORE_FILE_ERROR, "cannot make the folder %s: %s", folder->text,
                     strerror(errno));
  }
  struct stat about;
  if (stat(picture_path(side, (unsigned)views).text, &about) != 0) return BORE_OK;
  return cli_wrong_usage(call, "%s has more pictures already; write to another folder",
                         folder->text);
}

static bore_status write_pictures(cli_call *call, const bore_stereo_pair *pair,
                                  const bore_board *board, size_t side) {
  const bore_camera *camera = &pair->cameras[side];
  uint8_t *pixels = malloc(camera->width * camera->height);
  if (!pixels) return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  const bore_image image = bore_image_packed(pixels, camera->width, camera->height, 1, 8);
  bore_status status = BORE_OK;
  for (unsigned view = 0; status == BORE_OK && view < views; view++) {
    const cli_path path = picture_path(sides[side], view);
    cli_progress("drawing %s", path.text);
    bore_pose pose = bore_sim_board_pose(pair, board, view, cli_simulation.seed);
    if (side == 1) pose = bore_pose_compose(pair->second_from_first, pose);
    const uint64_t seed = (cli_simulation.seed * MOST_VIEWS + view) * 2 + side;
    cli_timer_start(call);
    status =
        bore_sim_picture(camera, board, pose, bore_sim_exposure(), seed, pixels, &call->reason);
    cli_timer_stop(call);
    if (status == BORE_OK) status = bore_write_image(path.text, &image, &call->reason);
  }
  free(pixels);
  return status;
}

static bore_status write_truth(cli_call *call, const bore_stereo_pair *pair) {
  const cli_path path = cli_simulation_path(call, "truth", "yaml");
  bore_rig rig = {0};
  bore_status status =
      bore_rig_set_camera(&rig, "sim-left", &pair->cameras[0], NULL, &call->reason);
  if (status == BORE_OK)
    status = bore_rig_set_camera(&rig, "sim-right", &pair->cameras[1], NULL, &call->reason);
  if (status == BORE_OK) {
    status = bore_rig_set_mount(&rig, "sim-left", "sim-right",
                                bore_pose_inverse(pair->second_from_first), NULL, &call->reason);
  }
  if (status == BORE_OK) status = bore_write_rig(path.text, &rig, &call->reason);
  bore_rig_free(&rig);
  if (status != BORE_OK) return status;
  json_object_set_new(call->json, "right_from_left", cli_json_pose(pair->second_from_first));
  bore_summary_line(call->summary, "wrote", "%s: the true rig", path.text);
  return BORE_OK;
}

static bore_status simulate(cli_call *call, const bore_board *board) {
  const bore_stereo_pair pair = bore_sim_stereo_pair(board, cli_simulation.seed);
  cli_path folders[2];
  bore_status status = cli_simulation_begin(call);
  for (size_t i = 0; status == BORE_OK && i < 2; i++)
    status = prepare_folder(call, sides[i], &folders[i]);
  for (size_t i = 0; status == BORE_OK && i < 2; i++)
    status = write_pictures(call, &pair, board, i);
  if (status == BORE_OK) status = write_truth(call, &pair);
  if (status != BORE_OK) return status;
  const bore_reason text = bore_board_text(board);
  json_object_set_new(call->json, "board", cli_json_text(text.text));
  bore_summary_line(call->summary, "next", "boresight calibrate cameras %s %s --board %s",
                    folders[0].text, folders[1].text, text.text);
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  if (views < 1 || views > MOST_VIEWS)
    return cli_wrong_usage(call, "--views lies between 1 and %d", MOST_VIEWS);
  bore_board_data data;
  bore_status status = bore_read_board(board_text, &data, &call->reason);
  if (status == BORE_OK) status = bore_detect_check_board(&data.board, &call->reason);
  if (status == BORE_OK) status = simulate(call, &data.board);
  bore_storage_destroy(data.storage);
  return status;
}

const cli_command cli_simulate_cameras = {
    .name = "simulate cameras",
    .purpose = "make a stereo pair's pictures of a board, with truth",
    .operands = "-o DIR",
    .description =
        "Writes the folders sim-left and sim-right, and the rig sim-truth.yaml, to DIR.\n",
    .examples = "  boresight simulate cameras -o demo --board aprilgrid:6x6:30mm:0.3\n",
    .options = option_table,
    .run = run,
};
