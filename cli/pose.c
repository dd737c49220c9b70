#include <boresight/multiview_io.h>
#include <boresight/plates.h>
#include <boresight/report.h>
#include <stdlib.h>

#include "advice.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "outputs.h"
#include "progress.h"
#include "shutter.h"
#include "skips.h"

static bore_pose_options options;
static bore_tag_size tag;
static cli_camera_choice choice;
static cli_outputs outputs;
static cli_turning turning;
static bore_rig rig;

static const cli_option option_table[] = {
    CLI_CAMERA_OPTIONS(choice),
    CLI_RIG_OPTION(choice),
    {"tag-size", "the rows are corners of a tag with this side, in metres", "M",
     .positive = &tag.width_m},
    {"tag-height", "its height, if it is not square", "M", .positive = &tag.height_m},
    {"threshold", "pixels further off are wrong (default: from the data)", "PX",
     .positive = &options.threshold_px},
    {"noise", "the deviation of a pixel's coordinates (default: from the data)", "PX",
     .positive = &options.noise_px},
    CLI_SHUTTER_OPTIONS(turning),
    {"output", "write the transform or, for tags, a table of poses", "FILE", 'o',
     .output = &outputs.output},
    {"report", "write a page with plots", "FILE.html", .output = &outputs.report},
    {"truth", "show the error against this camera_from_object", "FILE", .input = &outputs.truth},
    {0},
};

static bore_frame_names names_of(const cli_call *call) {
  return (bore_frame_names){call->operands[0], choice.sensor ? choice.sensor : choice.camera};
}

// The library's reasons do not know the file.
static bore_status conclude(cli_call *call, bore_status status, const bore_reason *reason) {
  if (status == BORE_BAD_INPUT) {
    return bore_fail(&call->reason, status, "%s: %s", call->operands[0], reason->text);
  }
  if (status == BORE_OK && options.lens_covariance && options.lens_covariance->m[0][0] == 0) {
    bore_summary_line(
        call->summary, "lens",
        "taken as exact where the pixels allow; one from calibrate cameras states its error");
  }
  cli_advise(call, &outputs, status,
             tag.width_m > 0 ? "save it with -o poses.csv" : "save it with -o pose.txt");
  call->reason = *reason;
  return status;
}

static bore_status write_pose(cli_call *call, const bore_pose_result *result, bore_status status) {
  if (status == BORE_INCONSISTENT || !result->inliers) return BORE_OK;
  if (outputs.truth)
    cli_show_error(call, &outputs, result->camera_from_object, &result->uncertainty);
  if (!outputs.output) return BORE_OK;
  bore_summary_line(call->summary, "wrote", "%s: camera_from_object", outputs.output);
  return bore_write_transform(outputs.output, "camera_from_object", result->camera_from_object,
                              &call->reason);
}

static bore_status solve_points(cli_call *call, const bore_sighting_list *list,
                                const bore_camera *camera) {
  bore_pose_result result;
  bore_pose_call about = {names_of(call), list->points, (const bore_vec2 *)list->pixels,
                          camera,         &result,      BORE_OK};
  cli_timer_start(call);
  about.status = bore_solve_pose(about.points_m, about.pixels, camera, &options, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_pose_description, &result, about.status, about.names);
  bore_status written =
      outputs.report ? bore_report_pose(outputs.report, &about, &call->reason) : BORE_OK;
  if (written == BORE_OK) written = write_pose(call, &result, about.status);
  return written == BORE_OK ? conclude(call, about.status, &result.reason) : written;
}

// Changes the reader's pixels in place.
static bore_status undo_shutter(cli_call *call, const bore_sensor *sensor, const int64_t *stamp_ns,
                                const double *pixels, size_t count) {
  bore_shutter shutter;
  const bore_status status =
      cli_shutter_at(&turning, &rig, sensor, stamp_ns, &shutter, &call->reason);
  if (status == BORE_OK && shutter.line_delay_s != 0) {
    bore_shutter_correct(&sensor->camera, shutter, (const bore_vec2 *)pixels, count,
                         (bore_vec2 *)pixels);
  }
  return status;
}

static bore_status run_on_points(cli_call *call, const bore_sensor *sensor) {
  bore_sighting_list list;
  bore_status status = bore_read_sightings(call->operands[0], &list, &call->reason);
  bore_corner_list corners;
  if (status == BORE_BAD_INPUT && bore_read_corners(call->operands[0], &corners, NULL) == BORE_OK) {
    bore_reason_append(&call->reason, ". For rows of four corners, give --tag-size");
    bore_storage_destroy(corners.storage);
  }
  if (status == BORE_OK) status = undo_shutter(call, sensor, NULL, list.pixels, list.points.count);
  if (status == BORE_OK) status = solve_points(call, &list, &sensor->camera);
  bore_storage_destroy(list.storage);
  return status;
}

// Rows that name no camera of the rig are left for the solver to refuse.
static bore_status undo_shutters(cli_call *call, const bore_rig_sightings *sightings) {
  const bore_sensor *cameras[BORE_MAX_SENSORS];
  size_t count = 0;
  while (count < BORE_MAX_SENSORS && (cameras[count] = bore_rig_camera_at(&rig, count))) count++;
  bore_status status = cli_read_turning(call, &turning, cameras, count);
  for (size_t i = 0; status == BORE_OK && turning.imu && i < sightings->points_m.count; i++) {
    const size_t camera = (size_t)sightings->camera_of_row[i];
    if (camera < count)
      status = undo_shutter(call, cameras[camera], NULL, &sightings->pixels[i].x, 1);
  }
  return status;
}

static bore_status run_on_rig(cli_call *call) {
  bore_rig_sightings sightings;
  bore_storage *storage = NULL;
  bore_status status =
      bore_read_rig_sightings(call->operands[0], &rig, &sightings, &storage, &call->reason);
  if (status == BORE_OK) status = undo_shutters(call, &sightings);
  if (status != BORE_OK) {
    bore_storage_destroy(storage);
    return status;
  }
  bore_rig_pose_result result;
  bore_rig_pose_call about = {names_of(call), &rig, &sightings, &result, BORE_OK};
  cli_timer_start(call);
  about.status = bore_solve_rig_pose(&rig, &sightings, &options, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_rig_pose_description, &result, about.status, about.names);
  if (outputs.report) status = bore_report_rig_pose(outputs.report, &about, &call->reason);
  if (status == BORE_OK) status = write_pose(call, &result.pose, about.status);
  bore_storage_destroy(storage);
  return status == BORE_OK ? conclude(call, about.status, &result.pose.reason) : status;
}

typedef struct {
  const bore_tags_call *about;
  const bore_camera *camera;
  bore_pose_result retried;
} inquiry;

// The rows keep no reasons, so a skipped one is solved again.
static const char *why_skipped(void *context, size_t row) {
  inquiry *asked = context;
  if (asked->about->poses[row].status == BORE_OK) return NULL;
  bore_solve_tag(asked->about->corners + 4 * row, asked->camera, tag, options.noise_px,
                 &asked->retried);
  return asked->retried.reason.text;
}

static bore_status solve_tags(cli_call *call, const bore_corner_list *list,
                              const bore_camera *camera, const int64_t *ids, bore_tag_pose *poses) {
  bore_tags_result result;
  bore_tags_call about = {names_of(call), (const bore_vec2 *)list->pixels, poses, &result, BORE_OK};
  cli_timer_start(call);
  const bore_tag_rows rows = {about.corners, list->count, list->stamps_ns ? ids : NULL, tag};
  about.status = bore_solve_tags(&rows, camera, &options, poses, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_tags_description, &result, about.status, about.names);
  if (result.skipped > 0 || about.status == BORE_OK) {
    cli_list_skips(call, (cli_skips){list->count, result.skipped, list->lines}, why_skipped,
                   &(inquiry){&about, .camera = camera});
  }

  bore_status written =
      outputs.report ? bore_report_tags(outputs.report, &about, &call->reason) : BORE_OK;
  if (written == BORE_OK && about.status == BORE_OK && outputs.output) {
    written = bore_write_tag_poses(outputs.output, list, poses, &call->reason);
    bore_summary_line(call->summary, "wrote", "%s: camera_from_tag for each pose", outputs.output);
  }
  return written == BORE_OK ? conclude(call, about.status, &result.reason) : written;
}

static bore_status run_on_tags(cli_call *call, const bore_sensor *sensor) {
  if (tag.height_m == 0) tag.height_m = tag.width_m;
  bore_corner_list list;
  bore_status status = bore_read_corners(call->operands[0], &list, &call->reason);
  if (status != BORE_OK) return status;
  bore_tag_pose *poses = calloc(list.count + 1, sizeof *poses);
  int64_t *ids = calloc(list.count + 1, sizeof *ids);
  for (size_t i = 0; ids && list.ids && i < list.count; i++) ids[i] = bore_id_number(list.ids[i]);
  if (!poses || !ids) status = bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  for (size_t i = 0; status == BORE_OK && i < list.count; i++) {
    status = undo_shutter(call, sensor, list.stamps_ns ? list.stamps_ns + i : NULL,
                          list.pixels + 8 * i, 4);
  }
  if (status == BORE_OK) status = solve_tags(call, &list, &sensor->camera, ids, poses);
  free(ids);
  free(poses);
  bore_storage_destroy(list.storage);
  return status;
}

static bore_status run_with(cli_call *call, bool has_tags) {
  options.compute = call->compute;
  cli_progress("reading %s", call->operands[0]);
  if (choice.rig && !choice.sensor && !has_tags && bore_rig_camera_at(&rig, 1)) {
    return run_on_rig(call);
  }
  const bore_sensor *sensor;
  bore_status status = cli_choose_camera(call, &choice, &rig, &sensor);
  if (status == BORE_OK) status = cli_read_turning(call, &turning, &sensor, 1);
  if (status != BORE_OK) return status;
  options.lens_covariance = &sensor->intrinsics_covariance;
  choice.sensor = choice.rig ? sensor->name : choice.sensor;
  return has_tags ? run_on_tags(call, sensor) : run_on_points(call, sensor);
}

static bore_status run(cli_call *call) {
  const bool has_tags = tag.width_m > 0;
  if (!has_tags && tag.height_m > 0) return cli_wrong_usage(call, "--tag-height needs --tag-size");
  if (has_tags && (options.threshold_px > 0 || outputs.truth)) {
    return cli_wrong_usage(call, "--threshold and --truth are for points, and not for tags");
  }
  bore_status status = cli_read_chosen_rig(call, &choice, &rig);
  if (status == BORE_OK) status = cli_outputs_prepare(call, &outputs);
  if (status == BORE_OK) status = run_with(call, has_tags);
  bore_storage_destroy(turning.samples.storage);
  bore_rig_free(&rig);
  return status;
}

const cli_command cli_pose = {
    .name = "pose",
    .purpose = "find where a camera is against known points, or against tags",
    .operands = "POINTS.csv | CORNERS.csv",
    .description =
        "POINTS.csv has rows of x,y,z,u,v: a point in metres and its pixel. They give one\n"
        "camera_from_object, and wrong rows are found and left out.\n"
        "With --rig and a column camera, all cameras give one pose: that of camera 0.\n"
        "With --tag-size, each row of CORNERS.csv gives a pose. It has u0,v0 to u3,v3 for\n"
        "the bottom left, top left, top right and bottom right, and perhaps t and id.\n",
    .examples =
        "  boresight pose points.csv --camera camera.yaml\n"
        "  boresight pose corners.csv --camera camera.yaml --tag-size 0.16 -o poses.csv\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
