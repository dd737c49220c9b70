#include <boresight/pictures.h>
#include <boresight/report.h>
#include <stdlib.h>
#include <string.h>

#include "advice.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "io/file.h"
#include "json.h"
#include "progress.h"

static cli_camera_choice choice;
static cli_outputs outputs;
static const char *init_path, *board_text, *pairs_path, *lidar_name;

static const cli_option option_table[] = {
    CLI_CAMERA_OPTIONS(choice),
    CLI_RIG_OPTION(choice),
    {"init", "a camera_from_lidar within 3 degrees (default: the rig's mount)", "FILE",
     .input = &init_path},
    {"board", "both sensors see this board, so no guess is needed", "BOARD", .input = &board_text},
    {"pairs", "rows of x,y,z,u,v, picked in a scan and an image; no guess is needed", "FILE",
     .input = &pairs_path},
    {"lidar", "its name in the rig (default: the only one, or lidar)", "NAME", .text = &lidar_name},
    {"output", "write rig.yaml or rig.urdf, or the transform alone to .txt or .json", "FILE", 'o',
     .output = &outputs.output},
    {"report", "write a page with the scan on the image, before and after", "FILE.html",
     .output = &outputs.report},
    {"truth", "show the error against this camera_from_lidar", "FILE", .input = &outputs.truth},
    {0},
};

enum { MOST_SCENES = BORE_MAX_LIDAR_SCENES };

// Starts as all zeros.
typedef struct {
  bore_rig rig;
  bore_sensor camera;  // A copy, as the rig's own moves when it grows.
  char lidar[BORE_NAME_BYTES];
  bore_pose guess;
  bore_board_data board;
  bore_sighting_list pairs;
  bore_lidar_scene scenes[MOST_SCENES];
  bore_storage *storages[2 * MOST_SCENES];
  bool used[MOST_SCENES];
  bore_lidar_result result;
  bore_lidar_call about;
} session;

static bore_status choose_lidar(cli_call *call, session *run) {
  const char *name = lidar_name;
  for (size_t i = 0; i < run->rig.count && !lidar_name; i++) {
    if (run->rig.sensors[i].kind != BORE_SENSOR_LIDAR) continue;
    if (name) return cli_wrong_usage(call, "the rig has several LiDARs; choose one with --lidar");
    name = run->rig.sensors[i].name;
  }
  if (!name) name = "lidar";
  snprintf(run->lidar, sizeof run->lidar, "%s", name);
  return bore_rig_add(&run->rig, lidar_name ? lidar_name : run->lidar, BORE_SENSOR_LIDAR,
                      &call->reason);
}

static bore_status read_guess(cli_call *call, session *run) {
  run->about.guess = &run->guess;
  if (init_path) return bore_read_transform(init_path, &run->guess, &call->reason);
  if (bore_rig_transform(&run->rig, run->camera.name, run->lidar, &run->guess, NULL, NULL) ==
      BORE_OK)
    return BORE_OK;
  run->about.guess = NULL;
  if (board_text || pairs_path) return BORE_OK;
  return cli_wrong_usage(call,
                         "give a rough camera_from_lidar with --init FILE, or use --board or "
                         "--pairs, which need none");
}

// Each cloud is followed by its image, or else all the clouds by all the images.
static const char *path_of(const cli_call *call, size_t scene, bool is_image) {
  const size_t count = call->operand_count / 2;
  const bool is_grouped = count > 1 && !bore_is_image_path(call->operands[1]) &&
                          bore_is_image_path(call->operands[2 * count - 2]);
  return call->operands[is_grouped ? scene + count * is_image : 2 * scene + is_image];
}

static bore_status read_scene(cli_call *call, session *run, size_t index) {
  bore_lidar_scene *scene = &run->scenes[index];
  bore_cloud_data cloud;
  bore_status status = cli_read_cloud(call, path_of(call, index, false), &cloud);
  if (status != BORE_OK) return status;
  status = bore_cloud_data_intensity(&cloud, &scene->intensity, &call->reason);
  run->storages[2 * index] = cloud.storage;
  scene->points = cloud.cloud.points;
  bore_image_data image;
  if (status == BORE_OK)
    status =
        bore_read_image(path_of(call, index, true), BORE_READ_AS_STORED, &image, &call->reason);
  if (status != BORE_OK) return status;
  run->storages[2 * index + 1] = image.storage;
  scene->image = image.image;
  return BORE_OK;
}

static bore_status read_inputs(cli_call *call, session *run) {
  const bore_sensor *camera;
  bore_status status = cli_read_chosen_rig(call, &choice, &run->rig);
  if (status == BORE_OK) status = cli_choose_camera(call, &choice, &run->rig, &camera);
  if (status != BORE_OK) return status;
  run->camera = *camera;
  run->about = (bore_lidar_call){.names = {run->lidar, run->camera.name},
                                 .camera = &run->camera.camera,
                                 .scenes = run->scenes,
                                 .scene_count = call->operand_count / 2,
                                 .result = &run->result};
  status = choose_lidar(call, run);
  if (status == BORE_OK) status = read_guess(call, run);
  if (status == BORE_OK) status = cli_outputs_prepare(call, &outputs);
  if (status == BORE_OK && board_text)
    status = bore_read_board(board_text, &run->board, &call->reason);
  if (status == BORE_OK && pairs_path)
    status = bore_read_sightings(pairs_path, &run->pairs, &call->reason);
  run->about.points_m = run->pairs.points;
  run->about.pixels = (const bore_vec2 *)run->pairs.pixels;
  for (size_t i = 0; i < run->about.scene_count && status == BORE_OK; i++)
    status = read_scene(call, run, i);
  return status;
}

static bore_status estimate(const bore_compute *compute, session *run) {
  const bore_lidar_call *about = &run->about;
  if (pairs_path)
    return bore_calibrate_lidar_pairs(about->points_m, about->pixels, about->camera, compute,
                                      &run->result);
  if (board_text) {
    return bore_calibrate_lidar_pictures(run->scenes, about->scene_count, about->camera,
                                         &run->board.board, compute, run->used, &run->result);
  }
  return bore_calibrate_lidar(run->scenes, about->scene_count, about->camera, run->guess, compute,
                              &run->result);
}

static void name_unused_scenes(cli_call *call, const session *run) {
  json_t *unused = json_array();
  for (size_t i = 0; i < run->about.scene_count; i++) {
    if (run->used[i]) continue;
    bore_summary_line(call->summary, "left out",
                      "%s with %s: the board was not found in both, or it moved",
                      path_of(call, i, false), path_of(call, i, true));
    json_array_append_new(unused, cli_json_text(path_of(call, i, false)));
  }
  json_object_set_new(call->json, "left_out", unused);
}

static bore_status write_mount(cli_call *call, session *run) {
  const bore_lidar_result *result = &run->result;
  const char *path = outputs.output;
  if (bore_path_ends_with(path, ".txt") || bore_path_ends_with(path, ".json")) {
    bore_summary_line(call->summary, "wrote", "%s: camera_from_lidar", path);
    return bore_write_transform(path, "camera_from_lidar", result->camera_from_lidar,
                                &call->reason);
  }
  const bore_status status =
      bore_rig_set_mount(&run->rig, run->camera.name, run->lidar, result->camera_from_lidar,
                         &result->uncertainty.covariance, &call->reason);
  return status == BORE_OK ? cli_export_mount(call, path, &run->rig, run->about.names) : status;
}

static bore_status calibrate(cli_call *call, session *run) {
  const bore_lidar_result *result = &run->result;
  cli_progress("fitting the mount");
  cli_timer_start(call);
  const bore_status status = run->about.status = estimate(&call->compute, run);
  cli_timer_stop(call);
  if (status == BORE_BAD_INPUT) {
    return bore_fail(&call->reason, status, "%s: %s",
                     pairs_path ? pairs_path : path_of(call, 0, true), result->reason.text);
  }
  cli_show_result(call, &bore_lidar_description, result, status, run->about.names);
  bore_status written = BORE_OK;
  if (bore_status_has_result(status)) {
    if (board_text) name_unused_scenes(call, run);
    if (outputs.truth && result->points)
      cli_show_error(call, &outputs, result->camera_from_lidar, &result->uncertainty);
    if (outputs.report) written = bore_report_lidar(outputs.report, &run->about, &call->reason);
  }
  if (written == BORE_OK && cli_may_write(call, outputs.output, status))
    written = write_mount(call, run);
  if (written != BORE_OK) return written;
  cli_advise(call, &outputs, status, "save it with -o rig.yaml");
  call->reason = result->reason;
  return status;
}

static bore_status run_command(cli_call *call) {
  if (board_text && pairs_path)
    return cli_wrong_usage(call, "give --board or --pairs, but not both");
  if (call->operand_count % 2 != 0 || (call->operand_count == 0 && !pairs_path)) {
    return cli_wrong_usage(call, "give a cloud and an image for each scene");
  }
  session *run = calloc(1, sizeof *run);
  if (!run) return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  bore_status status = read_inputs(call, run);
  if (status == BORE_OK) status = calibrate(call, run);
  for (size_t i = 0; i < call->operand_count; i++) bore_storage_destroy(run->storages[i]);
  bore_storage_destroy(run->pairs.storage);
  bore_storage_destroy(run->board.storage);
  bore_rig_free(&run->rig);
  free(run);
  return status;
}

const cli_command cli_calibrate_lidar = {
    .name = "calibrate lidar",
    .purpose = "find where a LiDAR is against a camera",
    .operands = "CLOUD IMAGE... --camera FILE",
    .description =
        "Each scene is a scan in the LiDAR's frame and an image, taken while nothing\n"
        "moved. Give them in turn, or all the scans and then all the images.\n"
        "From a rough guess, any scene with edges and paint will do. With --board, show\n"
        "it at three or more tilts. With --pairs, scenes are only for the report.\n",
    .examples =
        "  boresight calibrate lidar road.pcd road.jpg --camera cam.yaml --init guess.txt\n"
        "  boresight calibrate lidar *.pcd *.png --rig rig.yaml --board board.yaml\n"
        "  boresight calibrate lidar --pairs picked.csv --camera cam.yaml -o rig.yaml\n",
    .max_operands = (size_t)2 * MOST_SCENES,
    .options = option_table,
    .run = run_command,
};
