#include <boresight/report.h>
#include <ctype.h>
#include <stdlib.h>

#include "advice.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "json.h"
#include "math/pose.h"
#include "pictures.h"
#include "progress.h"

static bore_calibrate_cameras_options options;
static const char *board_text, *corners, *image_sizes, *rig_path, *output, *report, *truth_path;
static cli_paths lens_paths;
static int model;

static const char *model_name(int index) {
  return bore_model_name((bore_model)index);
}

static const cli_option option_table[] = {
    {"board", "what the pictures show, such as chessboard:9x6:25mm", "BOARD", .input = &board_text},
    {"corners", "in place of the folders: rows of camera,image,id,u,v", "FILE", .input = &corners},
    {"image-size", "for --corners: one size, or one for each camera with commas", "WxH",
     .text = &image_sizes},
    {"model", "the lens (default: the plainest of those that predict best)", .choice = &model,
     .choice_name = model_name},
    {"skew", "also fit the skew of the pixel grid", .flag = &options.skew},
    {"exact-board", "trust the board's description, and never fit its shape",
     .flag = &options.exact_board},
    {"camera", "hold these lenses fixed, in order; repeat it for several files", "FILE",
     .inputs = &lens_paths},
    {"rig", "add to this rig; cameras that it names keep their lenses", "FILE", .input = &rig_path},
    {"refit", "fit the rig's lenses anew", .flag = &options.refit},
    {"output", "write the rig", "rig.yaml", 'o', .output = &output},
    {"report", "write a page with plots and advice", "FILE.html", .output = &report},
    {"truth", "show the errors against this rig", "FILE", .input = &truth_path},
    {0},
};

// All that the command reads.
typedef struct {
  bore_board_data board;
  bore_rig rig, truth;
  bore_detect_files_result found;  // Only its views, if they come from a file.
  bore_camera lenses[BORE_MAX_CALIBRATED_CAMERAS];
  bore_intrinsics_covariance lens_covariances[BORE_MAX_CALIBRATED_CAMERAS];
  size_t lens_count;
  bore_camera_setup setups[BORE_MAX_CALIBRATED_CAMERAS];
} inputs;

static bore_status check_usage(cli_call *call) {
  if (!board_text)
    return cli_wrong_usage(call, "say what the pictures show, as in --board chessboard:9x6:25mm");
  if (!corners == !call->operand_count) {
    return cli_wrong_usage(call,
                           "give a folder of pictures for each camera, or else --corners FILE");
  }
  if (image_sizes && !corners)
    return cli_wrong_usage(call, "--image-size is for --corners; pictures have their own");
  if (corners && !image_sizes && !rig_path && lens_paths.count == 0) {
    return cli_wrong_usage(call, "--corners needs the pictures' size, as in --image-size 640x480");
  }
  if (options.refit && !rig_path) return cli_wrong_usage(call, "--refit needs a --rig");
  return BORE_OK;
}

static bore_status read_lenses(cli_call *call, inputs *in) {
  bore_status status = BORE_OK;
  for (size_t i = 0; status == BORE_OK && i < lens_paths.count; i++) {
    bore_rig file;
    status = cli_read_rig(call, lens_paths.paths[i], &file);
    for (size_t k = 0; bore_rig_camera_at(&file, k) && in->lens_count < BORE_MAX_CALIBRATED_CAMERAS;
         k++) {
      in->lens_covariances[in->lens_count] = bore_rig_camera_at(&file, k)->intrinsics_covariance;
      in->lenses[in->lens_count++] = bore_rig_camera_at(&file, k)->camera;
    }
    bore_rig_free(&file);
  }
  return status;
}

// Reads WxH, and returns what follows; NULL if that is not there.
static const char *read_size(const char *text, bore_camera_setup *setup) {
  char *end = NULL;
  if (!isdigit((unsigned char)*text)) return NULL;
  setup->width = strtoul(text, &end, 10);
  if (tolower((unsigned char)*end) != 'x' || !isdigit((unsigned char)end[1])) return NULL;
  setup->height = strtoul(end + 1, &end, 10);
  return end;
}

static bore_status read_sizes(cli_call *call, bore_camera_setup *setups, size_t count) {
  const char *rest = read_size(image_sizes, setups);
  const bool is_shared = rest && !*rest;
  for (size_t c = 1; rest && c < count; c++) {
    if (is_shared) {
      read_size(image_sizes, setups + c);
    } else {
      rest = *rest == ',' ? read_size(rest + 1, setups + c) : NULL;
    }
  }
  if (rest && !*rest) return BORE_OK;
  return cli_wrong_usage(
      call,
      "--image-size takes one size such as 640x480, or one for each of the %zu cameras, not \"%s\"",
      count, image_sizes);
}

static bore_status set_up_cameras(cli_call *call, inputs *in) {
  const bore_view_list *views = &in->found.views;
  if (views->camera_count > BORE_MAX_CALIBRATED_CAMERAS) {
    return bore_fail(&call->reason, BORE_BAD_INPUT,
                     "there are %zu cameras; give up to %d at a time", views->camera_count,
                     BORE_MAX_CALIBRATED_CAMERAS);
  }
  if (lens_paths.count > 0 && in->lens_count != views->camera_count) {
    return cli_wrong_usage(
        call, "--camera gives %zu lenses for %zu cameras; to hold only some, name them in a --rig",
        in->lens_count, views->camera_count);
  }
  for (size_t c = 0; c < views->camera_count; c++) {
    const bore_view_camera *camera = views->cameras + c;
    in->setups[c] =
        (bore_camera_setup){camera->name, camera->width, camera->height,
                            lens_paths.count > 0 ? in->lenses + c : NULL, in->lens_covariances + c};
  }
  return image_sizes ? read_sizes(call, in->setups, views->camera_count) : BORE_OK;
}

// The small files come first, so that a bad one is refused before the search.
static bore_status read_inputs(cli_call *call, inputs *in) {
  bore_status status = bore_read_board(board_text, &in->board, &call->reason);
  if (status == BORE_OK) status = cli_read_rig(call, rig_path, &in->rig);
  if (status == BORE_OK) status = cli_read_rig(call, truth_path, &in->truth);
  if (status == BORE_OK) status = read_lenses(call, in);
  if (status != BORE_OK) return status;
  status = corners ? bore_read_views(corners, &in->found.views, &call->reason)
                   : cli_detect_operands(call, &in->board.board, false, &in->found);
  return status == BORE_OK ? set_up_cameras(call, in) : status;
}

// The truth's cameras are taken in their order.
static void show_errors(cli_call *call, const bore_rig *truth,
                        const bore_calibrate_cameras_result *result) {
  for (size_t c = 0; c < result->camera_count && bore_rig_camera_at(truth, c); c++) {
    const bore_sensor *sensor = bore_rig_camera_at(truth, c);
    const bore_calibrated_camera *camera = result->cameras + c;
    const bore_camera *found = &camera->camera, *real = &sensor->camera;
    bore_reason line = {""};
    bore_reason_append(&line, "%s: fx %+.2f, fy %+.2f, cx %+.2f, cy %+.2f px", camera->name,
                       found->fx - real->fx, found->fy - real->fy, found->cx - real->cx,
                       found->cy - real->cy);
    bore_pose mount;
    if (c > 0 && bore_rig_transform(truth, sensor->name, bore_rig_camera_at(truth, 0)->name, &mount,
                                    NULL, NULL) == BORE_OK) {
      const bore_pose error =
          bore_pose_compose(bore_pose_inverse(mount), camera->camera_from_first);
      bore_reason_append(
          &line, "; mount %s and %s", bore_phrase_length(bore_norm(error.translation)).text,
          bore_phrase_angle(bore_norm(bore_rotation_to_vector(error.rotation))).text);
    }
    bore_summary_line(call->summary, "true error", "%s", line.text);
  }
}

static bore_status write_outputs(cli_call *call, inputs *in,
                                 const bore_calibrate_cameras_result *result, bore_status verdict) {
  bore_status status =
      report ? bore_report_cameras(report, result, verdict, &call->reason) : BORE_OK;
  if (status == BORE_OK && cli_may_write(call, output, verdict)) {
    status = bore_rig_store_cameras(&in->rig, result, &call->reason);
    for (size_t c = 0; c < result->camera_count; c++) {
      bore_rig_note_topic(&in->rig, result->cameras[c].name, in->setups[c].name);
    }
    if (status == BORE_OK) status = cli_write_rig(call, output, &in->rig);
  }
  if (status != BORE_OK) return status;
  cli_advise(call, &(cli_outputs){.output = output, .report = report}, verdict,
             "save it with -o rig.yaml");
  if (output && verdict == BORE_OK) {
    bore_summary_line(call->summary, "export", "boresight convert %s camchain.yaml --to kalibr",
                      output);
  }
  return BORE_OK;
}

static bore_status calibrate(cli_call *call, inputs *in) {
  const bore_view_list *views = &in->found.views;
  const bore_camera_views seen = {&in->board.board, in->setups, views->camera_count, views->views,
                                  views->count};
  options.model = (bore_model)model;
  options.rig = &in->rig;
  options.compute = call->compute;
  bore_calibrate_cameras_result result;
  cli_progress("fitting %zu views", views->count);
  cli_timer_start(call);
  const bore_status verdict = bore_calibrate_cameras(&seen, &options, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_calibrate_cameras_description, &result, verdict,
                  (bore_frame_names){0});
  bore_status written = BORE_OK;
  if (bore_status_has_result(verdict)) {
    show_errors(call, &in->truth, &result);
    written = write_outputs(call, in, &result, verdict);
  }
  if (written == BORE_OK) call->reason = result.reason;
  bore_calibrate_cameras_release(&result);
  return written == BORE_OK ? verdict : written;
}

static bore_status run(cli_call *call) {
  static inputs in;  // It outgrows the first stack, and a stack that cannot grow gives no message.
  bore_status status = check_usage(call);
  if (status == BORE_OK) status = read_inputs(call, &in);
  if (status == BORE_OK) status = calibrate(call, &in);
  bore_storage_destroy(in.board.storage);
  bore_storage_destroy(in.found.views.storage);
  bore_rig_free(&in.rig);
  bore_rig_free(&in.truth);
  return status;
}

const cli_command cli_calibrate_cameras = {
    .name = "calibrate cameras",
    .purpose = "find lenses and mounts from pictures of a board",
    .operands = "DIR... --board BOARD",
    .description =
        "Fits the lenses and mounts of one or more cameras, and says how sure it is. It\n"
        "needs no guess. Each folder is one camera. Pictures taken together have the same\n"
        "name, or differ as left01 and right01 do.\n",
    .examples =
        "  boresight calibrate cameras pictures/ --board chessboard:9x6:25mm -o rig.yaml\n"
        "  boresight calibrate cameras left/ right/ --board april.yaml --report a.html\n"
        "  boresight calibrate cameras --corners c.csv --image-size 640x480 --board b.csv\n",
    .max_operands = SIZE_MAX,
    .options = option_table,
    .run = run,
};
