#include <boresight/report.h>
#include <math.h>
#include <stdlib.h>

#include "advice.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "motion.h"
#include "progress.h"
#include "skips.h"
#include "track_setup.h"

static bore_track_options options;
static cli_camera_choice lens;
static cli_mount_choice mount;
static const char *output, *report, *attitude_path, *attitude_convention, *plate_sizes;
static int method, frame, type;
static bool anticlockwise, refine_translation;

// Those that are not given stay NaN, or at their largest.
static double ahead_s = NAN, lost_s = NAN, tilt_deg = NAN, yaw_cauchy_px = NAN, yaw_limit_deg = NAN;
static double clock_sigma_s = NAN;
static double jump_m = NAN, translation_cauchy_px = NAN, translation_limit_m = NAN;
static uint64_t window_frames = UINT64_MAX, plate_count = UINT64_MAX;

static const char *method_name(int index) {
  return bore_track_method_name((bore_track_method)index);
}

static const char *type_name(int index) {
  return bore_plate_type_name((bore_plate_type)index);
}

static const char *const frame_names[] = {"world", "camera", NULL};

static const cli_option option_table[] = {
    CLI_CAMERA_OPTIONS(lens),
    CLI_RIG_OPTION(lens),
    {"output", "write one row for each row of CORNERS.csv", "OUT.csv", 'o', .output = &output},
    {"report", "write a page with plots", "FILE.html", .output = &report},
    {"method", "how yaw is found (default: vehicle)", .choice = &method,
     .choice_name = method_name},
    {"frame", "what the plates' tilt is held against (default: world)", .choice = &frame,
     .choices = frame_names},
    {"ahead", "give each estimate for this many seconds after its row", "S",
     .not_negative = &ahead_s},
    {"attitude", "the gimbal's attitudes or poses, with their own stamps", "FILE",
     .input = &attitude_path},
    CLI_CONVENTION_OPTION("attitude-convention", "that file", attitude_convention),
    {"gimbal", "the frame of the rig whose attitude is given", "NAME", .text = &mount.gimbal},
    {"mount", "gimbal_from_camera, or \"forward\" for x forward and z up", "FILE",
     .input = &mount.mount},
    {"clock-sigma", "how far the attitudes may be early or late (default: the rig's, or as seen)",
     "S", .positive = &clock_sigma_s},
    {"type", "of rows that name none (default: small)", .choice = &type, .choice_name = type_name},
    {"plate-size", "between the light bars, by their length (default: 135x55mm, large 225x55mm)",
     "WxH", .text = &plate_sizes},
    {"tilt", "of a robot's plates, reversed on the outpost (default: 15)", "DEG",
     .number = &tilt_deg},
    {"plates", "on each robot (default: 4)", "N", .whole = &plate_count},
    {"anticlockwise", "the corners run anticlockwise in the image", .flag = &anticlockwise},
    {"lost", "forget a target that is unseen for this many seconds (default: 0.5)", "S",
     .positive = &lost_s},
    {"window", "window: frames that share one yaw (default: 5)", "N", .whole = &window_frames},
    {"yaw-cauchy", "window: the scale of the loss (default: 0.05)", "PX",
     .positive = &yaw_cauchy_px},
    {"yaw-limit", "window: to either side of the camera's heading (default: 45)", "DEG",
     .positive = &yaw_limit_deg},
    {"jump", "window: a longer step sideways empties it (default: 0.2)", "M",
     .not_negative = &jump_m},
    {"refine-translation", "window: refit the position too", .flag = &refine_translation},
    {"translation-cauchy", "window: the scale of that fit's loss (default: 2.5)", "PX",
     .positive = &translation_cauchy_px},
    {"translation-limit", "window: how far that fit may go (default: 0.05)", "M",
     .not_negative = &translation_limit_m},
    {0},
};

static void set_if_given(double *option, double value) {
  if (!isnan(value)) *option = value;
}

static bore_status set_options(cli_call *call) {
  options = bore_track_defaults();
  options.method = (bore_track_method)method;
  options.tilt_in_camera = frame == 1;
  options.anticlockwise = anticlockwise;
  set_if_given(&options.ahead_s, ahead_s);
  set_if_given(&options.clock_sigma_s, clock_sigma_s);
  set_if_given(&options.lost_s, lost_s);
  for (bore_plate_type t = 0; t < BORE_PLATE_TYPES; t++) {
    const bool is_outpost = t == BORE_PLATE_OUTPOST;
    set_if_given(&options.shapes[t].tilt_rad, (is_outpost ? -tilt_deg : tilt_deg) * M_PI / 180);
    if (plate_count != UINT64_MAX && !is_outpost) options.shapes[t].count = plate_count;
  }
  bore_window_options *window = &options.window;
  if (window_frames != UINT64_MAX) window->frames = window_frames;
  window->refine_translation = refine_translation;
  set_if_given(&window->yaw_cauchy_px, yaw_cauchy_px);
  set_if_given(&window->yaw_limit_rad, yaw_limit_deg * M_PI / 180);
  set_if_given(&window->jump_m, jump_m);
  set_if_given(&window->translation_cauchy_px, translation_cauchy_px);
  set_if_given(&window->translation_limit_m, translation_limit_m);
  const bore_status status = bore_check_track_options(&options, &call->reason);
  call->wrong_usage = status != BORE_OK;
  return status;
}

static bore_status read_plates(cli_call *call, const bore_rig *rig, const bore_sensor *camera,
                               bore_plate_list *plates) {
  bore_motion_data gimbal = {0};
  bore_plate_source source = {(bore_plate_type)type, attitude_path ? &gimbal : NULL, 0};
  mount.has_own_file = attitude_path;
  mount.uses_parent = lens.rig;
  bore_status status = cli_find_mount(call, mount, rig, camera, &options, &source.time_offset_s);
  if (status == BORE_OK && attitude_path) {
    status = cli_read_trajectory(call, attitude_path, attitude_convention, &gimbal);
  }
  if (status == BORE_OK)
    status = bore_read_plates(call->operands[0], &source, plates, &call->reason);
  bore_storage_destroy(gimbal.storage);
  if (status != BORE_OK || !plate_sizes) return status;
  return cli_set_plate_sizes(call, plate_sizes, &plates->table, &options);
}

static const char *why_skipped(void *rows, size_t row) {
  return ((const bore_track_row *)rows)[row].skipped;
}

static bore_status write_rows(cli_call *call, const bore_plate_list *plates,
                              const bore_track_row *rows, bore_status status) {
  if (!plates->table.world_from_gimbal) {
    bore_summary_line(call->summary, "world",
                      "the camera's, with x forward and z up, as no attitude is given");
  }
  const double presumed_rad = sqrt(bore_track_mount_covariance(&options).m[5][5]);
  if (presumed_rad > 0 && options.mount_covariance.m[5][5] == 0) {
    bore_summary_line(call->summary, "mount",
                      "presumed good to %s; calibrate hand-eye to narrow the sigmas",
                      bore_phrase_angle(presumed_rad).text);
  }
  if (!output) return BORE_OK;
  const bore_status written =
      bore_write_track(output, &plates->table, plates->ids, rows, &call->reason);
  if (written != BORE_OK) return written;
  const bore_phrase when =
      bore_phrase_from(", %s after each stamp", bore_phrase_time(options.ahead_s).text);
  bore_summary_line(call->summary, "wrote", "%s: world_from_plate%s%s", output,
                    options.ahead_s > 0 ? when.text : "",
                    status == BORE_OK ? "" : ", for diagnosis only");
  return BORE_OK;
}

static bore_status track(cli_call *call, const bore_camera *camera, const bore_plate_list *plates,
                         bore_track_row *rows) {
  const char *path = call->operands[0];
  bore_track_result result;
  cli_progress("tracking %zu plates", plates->table.count);
  cli_timer_start(call);
  const bore_status status =
      bore_track(camera, &plates->table, &options, &call->compute, rows, &result);
  cli_timer_stop(call);
  cli_show_result(call, &bore_track_description, &result, status,
                  (bore_frame_names){path, "the world"});
  bore_status written = BORE_OK;
  if (bore_status_has_result(status)) {
    cli_list_skips(call, (cli_skips){result.rows, result.skipped, plates->table.lines}, why_skipped,
                   rows);
    written = write_rows(call, plates, rows, status);
  }
  if (written == BORE_OK && report) {
    const bore_track_call about = {path, camera, &plates->table, &options, rows, &result, status};
    written = bore_report_track(report, &about, &call->reason);
  }
  if (written != BORE_OK) return written;
  cli_advise(call, &(cli_outputs){.output = output, .report = report}, status,
             "save it with -o plates.csv");
  if (status == BORE_OK) return BORE_OK;
  return bore_fail(&call->reason, status, "%s: %s", path, result.reason.text);
}

static bore_status run(cli_call *call) {
  bore_rig rig = {0};
  const bore_sensor *camera = NULL;
  bore_plate_list plates = {0};
  bore_status status = set_options(call);
  if (status == BORE_OK) status = cli_read_chosen_rig(call, &lens, &rig);
  if (status == BORE_OK) status = cli_choose_camera(call, &lens, &rig, &camera);
  if (status == BORE_OK) status = read_plates(call, &rig, camera, &plates);
  if (status == BORE_OK) {
    bore_track_row *rows = calloc(plates.table.count, sizeof *rows);
    status = rows ? track(call, &camera->camera, &plates, rows)
                  : bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
    free(rows);
  }
  bore_storage_destroy(plates.storage);
  bore_rig_free(&rig);
  return status;
}

const cli_command cli_track = {
    .name = "track",
    .purpose = "follow armor plates and their vehicles, from four corners each",
    .operands = "CORNERS.csv --camera FILE",
    .description =
        "Gives each detected plate a steady pose, from its own frame and earlier ones.\n"
        "Rows are t,u0,v0,...,u3,v3: the light bars' ends, clockwise. They may also have\n"
        "a type, the vehicle's id, and world_from_camera as qx,qy,qz,qw and x,y,z.\n"
        "The world's z is up. Yaw is the azimuth of the plate's inward normal.\n",
    .examples =
        "  boresight track corners.csv --camera camera.yaml -o plates.csv --ahead 0.2\n"
        "  boresight track corners.csv --rig rig.yaml --attitude gimbal.csv -o plates.csv\n"
        "  boresight track corners.csv --camera camera.yaml --method window --report r.html\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
