#include <boresight/recording.h>
#include <stdlib.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "describe/summary.h"
#include "io/folder.h"
#include "mounts.h"
#include "pictures.h"
#include "progress.h"

static cli_mount_settings settings = CLI_MOUNT_SETTINGS;
static int mounting = -1;
static const char *board_text, *lens_path;

static const char *mounting_name(int index) {
  return bore_mounting_name((bore_mounting)index);
}

static const cli_option option_table[] = {
    {"mount", "whether the camera is on the hand or stands still", .choice = &mounting,
     .choice_name = mounting_name},
    {"invert-hand", "HAND holds hand_from_base", .flag = &settings.inverts[0]},
    {"invert-camera", "CAMERA holds target_from_camera", .flag = &settings.inverts[1]},
    CLI_CONVENTION_OPTION("hand-convention", "HAND", settings.conventions[0]),
    CLI_CONVENTION_OPTION("camera-convention", "CAMERA", settings.conventions[1]),
    {"board", "CAMERA is a folder of images of this board, or a table of its corners", "BOARD",
     .input = &board_text},
    {"camera", "the lens, if it is not in the rig", "FILE", .input = &lens_path},
    {"scale", "also fit the size of the target", .flag = &settings.options.scale},
    {"parent", "the name in the rig of what holds the camera (default: hand, gimbal or base)",
     "NAME", .text = &settings.parent},
    {"sensor", "the camera's name in the rig (default: the only one, or camera)", "NAME",
     .text = &settings.sensor},
    CLI_MOUNT_OPTIONS(settings),
    {0},
};

static const bore_description *description(void) {
  return mounting == BORE_MOUNT_HAND ? &bore_eye_in_hand_description : &bore_fixed_eye_description;
}

// With no rig to start from, the file of the lens is the start.
static bore_status add_lens(cli_call *call, bore_rig *rig) {
  if (!settings.rig) return cli_read_rig(call, lens_path, rig);
  bore_rig lenses;
  bore_status status = cli_read_rig(call, lens_path, &lenses);
  if (status != BORE_OK) return status;
  const bool has_several = bore_rig_camera_at(&lenses, 1) != NULL;
  const cli_camera_choice choice = {lens_path, .sensor = has_several ? settings.sensor : NULL};
  const bore_sensor *lens;
  status = cli_choose_camera(call, &choice, &lenses, &lens);
  if (status == BORE_OK) {
    static char name[BORE_NAME_BYTES];
    if (!settings.sensor) settings.sensor = memcpy(name, lens->name, sizeof name);
    status = bore_rig_set_camera(rig, settings.sensor, &lens->camera, &lens->intrinsics_covariance,
                                 &call->reason);
  }
  bore_rig_free(&lenses);
  return status;
}

// Names the two ends of the mount. Without a board the camera needs no lens.
static bore_status choose_names(cli_call *call, bore_rig *rig) {
  static char name[BORE_NAME_BYTES];  // A sensor's own moves when the rig grows.
  if (!settings.parent) settings.parent = mounting == BORE_MOUNT_HAND ? "hand" : "base";
  bore_status status = lens_path ? add_lens(call, rig) : BORE_OK;
  if (status != BORE_OK) return status;
  if (board_text && !lens_path && !settings.rig) {
    return cli_wrong_usage(call,
                           "a board needs the lens; give it with --camera FILE, which calibrate "
                           "cameras can make from the same pictures");
  }
  if (!board_text && (settings.sensor || !bore_rig_camera_at(rig, 0))) {
    if (!settings.sensor) settings.sensor = "camera";
    return BORE_OK;
  }
  const bore_sensor *named = cli_camera_named_in(rig, call->operands[1]);
  const cli_camera_choice choice = {lens_path, settings.rig,
                                    named && !settings.sensor ? named->name : settings.sensor};
  const bore_sensor *camera;
  status = cli_choose_camera(call, &choice, rig, &camera);
  if (status == BORE_OK) settings.sensor = memcpy(name, camera->name, sizeof name);
  return status;
}

static bore_status read_views(cli_call *call, const bore_board *board, bore_view_list *list) {
  const char *path = call->operands[1];
  if (!bore_is_folder(path) && !bore_is_recording(path)) {
    return bore_read_views(path, list, &call->reason);
  }
  bore_detect_files_result found = {0};
  const bore_status status = cli_detect_paths(call, &path, 1, board, false, &found);
  *list = found.views;
  return status;
}

// Among several, the camera that has the sensor's name, or its place in the rig.
static size_t camera_index(const bore_view_list *list, const bore_rig *rig) {
  if (list->camera_count == 1) return 0;
  for (size_t i = 0; i < list->camera_count; i++) {
    if (strcmp(list->cameras[i].name, settings.sensor) == 0) return i;
  }
  if (!bore_rig_camera_at(rig, list->camera_count - 1)) return list->camera_count;
  size_t index = 0;
  while (strcmp(bore_rig_camera_at(rig, index)->name, settings.sensor) != 0) index++;
  return index;
}

static bore_status check_views(cli_call *call, const bore_view_list *list, size_t index,
                               const bore_camera *lens) {
  if (index >= list->camera_count) {
    return bore_fail(&call->reason, BORE_BAD_INPUT,
                     "%s has the corners of %zu cameras, and none is \"%s\"; keep only that one's",
                     call->operands[1], list->camera_count, settings.sensor);
  }
  return cli_check_image_size(call, &list->cameras[index], lens);
}

// Fills in a stamp for each view, if the images are named by theirs. An image for each of the
// hand's rows goes with that row, unless a recording has stamped a whole view for each.
static bool find_stamps(cli_call *call, const bore_trajectory *hand, const bore_view_list *list,
                        int64_t *stamps_ns) {
  const bool is_stream = bore_is_recording(call->operands[1]) && list->count == hand->count;
  const bool are_rows = list->instant_count == hand->count && !is_stream;
  if (!hand->stamps_ns || are_rows || list->count == 0) return false;
  if (bore_read_view_stamps(NULL, list, stamps_ns, NULL) != BORE_OK) return false;
  bore_summary_line(call->summary, "stamps", "the images' names, in nanoseconds, span %.3g s",
                    bore_seconds_between(stamps_ns[0], stamps_ns[list->count - 1]));
  return true;
}

static bore_status fit_views(cli_call *call, const bore_board *board, const bore_view_list *list,
                             cli_mount_run *mount) {
  const bore_sensor *sensor = bore_rig_find(&mount->rig, settings.sensor);
  const bore_camera *lens = &sensor->camera;
  mount->options.lens_covariance = &sensor->intrinsics_covariance;
  const size_t index = camera_index(list, &mount->rig);
  bore_status status = check_views(call, list, index, lens);
  if (status == BORE_OK) status = cli_mount_make_room(call, list->instant_count, mount);
  if (status != BORE_OK) return status;
  bore_view_list own = {list->views, .instant_count = list->instant_count};
  for (size_t i = 0; i < list->count; i++) {
    own.views += list->views[i].camera < index;
    own.count += list->views[i].camera == index;
  }
  bore_view *views = calloc(own.instant_count, sizeof *views);
  int64_t *stamps_ns = calloc(own.instant_count, sizeof *stamps_ns);
  if (views && stamps_ns) {
    for (size_t i = 0; i < own.count; i++) views[own.views[i].instant] = own.views[i];
    const bore_board_views seen =
        find_stamps(call, &mount->sides[0].trajectory, &own, stamps_ns)
            ? (bore_board_views){lens, board, own.views, own.count, stamps_ns}
            : (bore_board_views){lens, board, views, own.instant_count, NULL};
    cli_progress("fitting the mount to %zu views", seen.count);
    cli_timer_start(call);
    status = bore_calibrate_hand_eye_from_views(&mount->sides[0], &seen, (bore_mounting)mounting,
                                                &mount->options, &mount->result);
    cli_timer_stop(call);
    status = cli_mount_finish(call, &settings, description(), status, mount);
  } else {
    status = bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  }
  free(views);
  free(stamps_ns);
  return status;
}

static bore_status calibrate_from_board(cli_call *call, cli_mount_run *mount) {
  bore_board_data board = {0};
  bore_view_list list = {0};
  bore_status status = bore_read_board(board_text, &board, &call->reason);
  if (status == BORE_OK) status = read_views(call, &board.board, &list);
  if (status == BORE_OK) status = fit_views(call, &board.board, &list, mount);
  bore_storage_destroy(list.storage);
  bore_storage_destroy(board.storage);
  return status;
}

static bore_status calibrate_from_poses(cli_call *call, cli_mount_run *mount) {
  cli_progress("fitting the mount");
  cli_timer_start(call);
  const bore_status status = bore_calibrate_hand_eye(
      &mount->sides[0], &mount->sides[1], (bore_mounting)mounting, &mount->options, &mount->result);
  cli_timer_stop(call);
  return cli_mount_finish(call, &settings, description(), status, mount);
}

static bore_status run(cli_call *call) {
  if (mounting < 0) {
    return cli_wrong_usage(call,
                           "give --mount hand if the hand carries the camera, or --mount "
                           "fixed if the camera stands still");
  }
  if (board_text && (settings.inverts[1] || settings.conventions[1])) {
    return cli_wrong_usage(call, "with --board, CAMERA holds no poses to invert or convert");
  }
  if (!board_text && bore_is_folder(call->operands[1]) && !bore_is_recording(call->operands[1])) {
    return cli_wrong_usage(call,
                           "%s is a folder; for pictures, add --board BOARD and --camera FILE",
                           call->operands[1]);
  }
  cli_mount_run mount = {0};
  settings.may_only_turn = true;
  bore_status status = cli_mount_begin(call, &settings, board_text ? 1 : 2, &mount);
  if (!settings.parent && mounting == BORE_MOUNT_HAND && !mount.files[0].has_positions) {
    settings.parent = "gimbal";
  }
  if (status == BORE_OK) status = choose_names(call, &mount.rig);
  if (status == BORE_OK) {
    status = board_text ? calibrate_from_board(call, &mount) : calibrate_from_poses(call, &mount);
  }
  cli_mount_end(&mount);
  return status;
}

const cli_command cli_calibrate_hand_eye = {
    .name = "calibrate hand-eye",
    .purpose = "find where a camera is on a robot's hand, or beside its base",
    .operands = "HAND CAMERA --mount hand|fixed",
    .description =
        "HAND holds each base_from_hand and CAMERA each camera_from_target: a row of each\n"
        "for every stop, or two stamped streams on any clocks. With --board, CAMERA has an\n"
        "image for each row of HAND, or stamped images. A gimbal needs no positions. Wrong\n"
        "poses are left out, and a wrong convention is named.\n" CLI_CONVENTION_HELP,
    .examples =
        "  boresight calibrate hand-eye robot.txt camera.txt --mount hand -o rig.yaml\n"
        "  boresight calibrate hand-eye kr6.csv tag.csv --mount fixed --hand-convention kuka\n"
        "  boresight calibrate hand-eye a.txt img --mount hand --board b.yaml --camera c.yaml\n",
    .min_operands = 2,
    .max_operands = 2,
    .options = option_table,
    .run = run,
};
