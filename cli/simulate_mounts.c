// `simulate hand-eye` and `simulate motion`.
#include <boresight/pictures.h>
#include <boresight/sim_mount.h>
#include <math.h>

#include "base/status.h"
#include "describe/summary.h"
#include "json.h"
#include "simulation.h"

enum { MOST_POSES = 200000 };

static bore_mount_scene scene = {.noise = 1};
static uint64_t poses;
static int path, mounting;

static const char *path_name(int index) {
  return bore_path_kind_name((bore_path_kind)index);
}

static const char *mounting_name(int index) {
  return bore_mounting_name((bore_mounting)index);
}

// clang-format off
#define SCENE_OPTIONS                                                                              \
  CLI_SIMULATION_OPTIONS,                                                                          \
  {"path", "all but the first leave directions free (default: free)", .choice = &path,             \
   .choice_name = path_name},                                                                      \
  {"poses", "how many (default: 30, or 1800 for a stream)", "N", .whole = &poses},                 \
  {"noise", "times the usual noise (default: 1)", "FACTOR", .not_negative = &scene.noise},         \
  {"outliers", "the share of wrong poses (default: 0)", "SHARE",                                   \
   .not_negative = &scene.wrong_share},                                                            \
  {"time-offset", "between two streams, in seconds (default: 0)", "S",                             \
   .number = &scene.time_offset_s}
// clang-format on

static const cli_option hand_eye_options[] = {
    SCENE_OPTIONS,
    {"mount", "where the camera is (default: hand)", .choice = &mounting,
     .choice_name = mounting_name},
    {"streams", "stamped streams at 100 and 30 Hz, and not paired rows", .flag = &scene.as_streams},
    {0},
};

static const cli_option motion_options[] = {
    SCENE_OPTIONS,
    {"scale", "B's unit of length, in metres (default: 1)", "M", .positive = &scene.scale},
    {0},
};

static bore_status begin(cli_call *call) {
  scene.count = poses ? poses : scene.as_streams ? 1800 : 30;
  scene.path = (bore_path_kind)path;
  scene.seed = cli_simulation.seed;
  if (scene.count < 3 || scene.count > MOST_POSES) {
    return cli_wrong_usage(call, "--poses lies between 3 and %d", MOST_POSES);
  }
  if (scene.wrong_share > 1) return cli_wrong_usage(call, "--outliers is a share between 0 and 1");
  if (scene.noise > 1000) return cli_wrong_usage(call, "--noise is at most 1000");
  if (fabs(scene.time_offset_s) > 1e9) return cli_wrong_usage(call, "--time-offset is at most 1e9");
  if (scene.time_offset_s != 0 && !scene.as_streams) {
    return cli_wrong_usage(call, "paired rows have no clocks; add --streams");
  }
  return cli_simulation_begin(call);
}

typedef struct {
  cli_path sides[2], truth;
} written_files;

static bore_status write_poses(cli_call *call, const bore_mount_recording *recording,
                               const char *const names[3], written_files *files) {
  const bore_trajectory sides[2] = {recording->first.trajectory, recording->second.trajectory};
  for (int side = 0; side < 2; side++) {
    const bore_motion_data data = {.trajectory = sides[side], .has_positions = true};
    files->sides[side] = cli_simulation_path(call, names[side], "txt");
    const bore_status status =
        bore_write_motion(files->sides[side].text, NULL, &data, NULL, &call->reason);
    if (status != BORE_OK) return status;
    bore_summary_line(call->summary, "wrote", "%s: %zu poses", files->sides[side].text,
                      sides[side].count);
  }
  json_object_set_new(call->json, "time_offset_s", cli_json_number(scene.time_offset_s));
  return cli_simulation_truth(call, names[2], recording->parent_from_sensor, &files->truth);
}

static bore_status write_corners(cli_call *call, const bore_mount_recording *recording) {
  const cli_path corners = cli_simulation_path(call, "corners", "csv");
  const cli_path lens = cli_simulation_path(call, "lens", "yaml");
  const bore_board *board = &recording->board;
  const bore_phrase name = bore_phrase_from("chessboard:%zux%zu:%gmm", board->columns, board->rows,
                                            1e3 * board->square_m);
  json_object_set_new(call->json, "board", json_string(name.text));
  bore_camera camera = recording->camera;
  bore_status status = cli_simulation_camera(call, lens.text, &camera);
  if (status != BORE_OK) return status;
  status = bore_write_views(corners.text, recording->views, scene.count, &call->reason);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "wrote", "%s, for --board %s --camera %s", corners.text,
                    name.text, lens.text);
  return BORE_OK;
}

static bore_status run_hand_eye(cli_call *call) {
  bore_status status = begin(call);
  if (status != BORE_OK) return status;
  bore_mount_recording recording;
  cli_timer_start(call);
  status = bore_sim_hand_eye(scene, (bore_mounting)mounting, &recording);
  cli_timer_stop(call);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "out of memory; lower --poses");
  const char *const names[] = {
      "hand", "camera", mounting == BORE_MOUNT_HAND ? "hand_from_camera" : "base_from_camera"};
  written_files files;
  status = write_poses(call, &recording, names, &files);
  if (status == BORE_OK && !scene.as_streams) status = write_corners(call, &recording);
  bore_mount_recording_free(&recording);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next",
                    "boresight calibrate hand-eye %s %s --mount %s --truth %s", files.sides[0].text,
                    files.sides[1].text, mounting_name(mounting), files.truth.text);
  return BORE_OK;
}

static bore_status run_motion(cli_call *call) {
  scene.as_streams = true;
  bore_status status = begin(call);
  if (status != BORE_OK) return status;
  bore_mount_recording recording;
  cli_timer_start(call);
  status = bore_sim_motion(scene, &recording);
  cli_timer_stop(call);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "out of memory; lower --poses");
  written_files files;
  status = write_poses(call, &recording, (const char *const[]){"a", "b", "a_from_b"}, &files);
  bore_mount_recording_free(&recording);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next", "boresight calibrate motion %s %s%s --truth %s",
                    files.sides[0].text, files.sides[1].text, scene.scale > 0 ? " --scale" : "",
                    files.truth.text);
  return BORE_OK;
}

const cli_command cli_simulate_hand_eye = {
    .name = "simulate hand-eye",
    .purpose = "make the poses of an arm and its camera, with truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-hand.txt, sim-camera.txt and sim-truth.txt, for calibrate hand-eye.\n"
        "Paired rows also get the corners that the camera saw, and its lens.\n",
    .examples =
        "  boresight simulate hand-eye -o demo --outliers 0.1\n"
        "  boresight simulate hand-eye -o demo --mount fixed --streams --time-offset 0.02\n",
    .options = hand_eye_options,
    .run = run_hand_eye,
};

const cli_command cli_simulate_motion = {
    .name = "simulate motion",
    .purpose = "make two drifting trajectories of one body, with truth",
    .operands = "-o DIR",
    .description = "Writes sim-a.txt, sim-b.txt and sim-truth.txt, for calibrate motion.\n",
    .examples =
        "  boresight simulate motion -o demo --time-offset 120.5\n"
        "  boresight simulate motion -o demo --path ground --scale 2.5\n",
    .options = motion_options,
    .run = run_motion,
};
