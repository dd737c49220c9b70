#include <boresight/pictures.h>

#include <boresight/sim_lidar.h>
#include <stdlib.h>

#include "base/status.h"
#include "describe/summary.h"
#include "simulation.h"

enum { WIDTH = 1280, HEIGHT = 960, MOST_RINGS = 128, COLUMNS = 1800, BOARDS = 8, PAIRS = 30 };

static const bore_board BOARD = {
    .kind = BORE_BOARD_CHESSBOARD, .columns = 9, .rows = 6, .square_m = 0.08};
static uint64_t rings = 32;

static const cli_option option_table[] = {
    CLI_SIMULATION_OPTIONS,
    {"rings", "the LiDAR's rings, over 30 degrees (default: 32)", "N", .whole = &rings},
    {0},
};

typedef struct {
  bore_camera camera;
  bore_pose camera_from_lidar;

  float xyz[3 * MOST_RINGS * COLUMNS], intensity[MOST_RINGS * COLUMNS];
  uint8_t pixels[WIDTH * HEIGHT];
} studio;

static bore_status write_scene(cli_call *call, studio *set, const bore_board *board, size_t view) {
  bore_lidar_take take = {set->xyz, set->intensity, 0, set->pixels};
  bore_status status = bore_sim_lidar_take(&set->camera, bore_sim_lidar(rings), board, view,
                                           cli_simulation.seed, &take, &call->reason);
  if (status != BORE_OK) return status;
  const bore_phrase name = board ? bore_phrase_from("board%zu", view) : bore_phrase_from("street");
  const bore_field field = {"intensity", BORE_TYPE_FLOAT32, 1, set->intensity, sizeof(float), 0};
  const bore_cloud_data cloud = {.cloud.points = bore_points_from_floats(set->xyz, take.count),
                                 .fields = &field,
                                 .field_count = 1};
  const bore_phrase scan = bore_phrase_from("%s-scan", name.text),
                    picture = bore_phrase_from("%s-image", name.text);
  bore_write_cloud_result written;
  status =
      bore_write_cloud(cli_simulation_path(call, scan.text, "pcd").text, NULL, &cloud, &written);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "%s", written.reason.text);
  const bore_image image = bore_image_packed(set->pixels, WIDTH, HEIGHT, 1, 8);
  return bore_write_image(cli_simulation_path(call, picture.text, "jpg").text, &image,
                          &call->reason);
}

static bore_status write_pairs(cli_call *call, const studio *set, const char *path) {
  bore_vec3 points_m[PAIRS];
  bore_vec2 pixels[PAIRS];
  bore_sim_picked_pairs(&set->camera, set->camera_from_lidar, cli_simulation.seed, PAIRS, points_m,
                        pixels);
  return bore_write_sightings(path, points_m, pixels, PAIRS, &call->reason);
}

static bore_status write_all(cli_call *call, studio *set) {
  const cli_path camera = cli_simulation_path(call, "camera", "yaml");
  const cli_path guess = cli_simulation_path(call, "guess", "txt");
  const cli_path pairs = cli_simulation_path(call, "pairs", "csv");
  cli_path truth;
  set->camera = (bore_camera){.fx = 900,
                              .fy = 900,
                              .cx = 639.5,
                              .cy = 479.5,
                              .distortion = {-0.12, 0.06},
                              .distortion_count = 4,
                              .width = WIDTH,
                              .height = HEIGHT};
  set->camera_from_lidar = bore_sim_lidar_mount(cli_simulation.seed);
  const bore_pose error = {bore_rotation_from_vector((bore_vec3){0.01, -0.01, 0.01}),
                           {0.02, -0.02, 0.02}};
  bore_status status = cli_simulation_camera(call, camera.text, &set->camera);
  if (status == BORE_OK)
    status = cli_simulation_truth(call, "camera_from_lidar", set->camera_from_lidar, &truth);
  if (status == BORE_OK)
    status = bore_write_transform(guess.text, "camera_from_lidar",
                                  bore_pose_compose(error, set->camera_from_lidar), &call->reason);
  if (status == BORE_OK) status = write_pairs(call, set, pairs.text);
  if (status == BORE_OK) status = write_scene(call, set, NULL, 0);
  for (size_t view = 0; view < BOARDS && status == BORE_OK; view++)
    status = write_scene(call, set, &BOARD, view);
  if (status != BORE_OK) return status;

  const char *folder = cli_simulation.folder;
  bore_summary_line(call->summary, "next",
                    "boresight calibrate lidar %s/sim-street-scan.pcd %s/sim-street-image.jpg "
                    "--camera %s --init %s --truth %s",
                    folder, folder, camera.text, guess.text, truth.text);
  bore_summary_line(
      call->summary, "or",
      "boresight calibrate lidar %s/sim-board*.pcd %s/sim-board*.jpg --camera %s --board %s",
      folder, folder, camera.text, bore_board_text(&BOARD).text);
  bore_summary_line(call->summary, "or", "boresight calibrate lidar --pairs %s --camera %s",
                    pairs.text, camera.text);
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  if (rings < 2 || rings > MOST_RINGS)
    return cli_wrong_usage(call, "--rings runs from 2 to %d", MOST_RINGS);
  bore_status status = cli_simulation_begin(call);
  if (status != BORE_OK) return status;
  studio *set = calloc(1, sizeof *set);
  status = set ? write_all(call, set) : bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  free(set);
  return status;
}

const cli_command cli_simulate_lidar = {
    .name = "simulate lidar",
    .purpose = "make scans with images, with truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-camera.yaml and sim-truth.txt, and input for each way to calibrate:\n"
        "a street with a guess that is 1 degree off, a board held at eight tilts in a\n"
        "room, and picked pairs.\n",
    .examples = "  boresight simulate lidar -o demo --rings 16\n",
    .options = option_table,
    .run = run,
};
