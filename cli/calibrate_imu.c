#include <boresight/report.h>
#include <stdlib.h>

#include "advice.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "json.h"
#include "motion.h"
#include "pictures.h"
#include "progress.h"

static cli_camera_choice choice;
static cli_outputs outputs;
static const char *board_text, *corners, *stamps, *convention, *imu_name;
static bool inverts;

static const cli_option option_table[] = {
    {"board", "the target that the cameras saw", "BOARD", .text = &board_text},
    {"corners", "its corners, as detect writes them, in place of folders", "FILE",
     .input = &corners},
    {"stamps", "rows image,t (default: the images are named in nanoseconds)", "FILE",
     .input = &stamps},
    {"camera", "the lens, or the lenses by name or in order", "FILE", .input = &choice.camera},
    {"rig", "in place of --camera: a rig to add to, and the IMU's noise", "FILE",
     .input = &choice.rig},
    {"sensor", "which of the file's cameras it is, or a name for the poses' frame", "NAME",
     .text = &choice.sensor},
    {"imu", "the IMU's name in the rig (default: imu, or the rig's only one)", "NAME",
     .text = &imu_name},
    CLI_CONVENTION_OPTION("convention", "POSES", convention),
    {"invert-poses", "POSES holds sensor_from_world", .flag = &inverts},
    {"output", "write the rig", "FILE", 'o', .output = &outputs.output},
    {"report", "write a page with plots", "FILE.html", .output = &outputs.report},
    {"truth", "show the error against this imu_from_sensor", "FILE", .input = &outputs.truth},
    {0},
};

typedef struct {
  bore_motion_data imu, poses;
  bore_rig rig;
  bore_board_data board;
  bore_view_list views;
  int64_t *stamps_ns;

  size_t count;
  bore_imu_sensor sensors[BORE_MAX_IMU_SENSORS];
  char names[BORE_MAX_IMU_SENSORS][BORE_NAME_BYTES];
  bore_imu_calibration results[BORE_MAX_IMU_SENSORS];
} job;

static bore_status read_poses(cli_call *call, job *self) {
  if (call->operand_count != 2 || corners || stamps || choice.camera) {
    return cli_wrong_usage(call,
                           "give IMU and POSES, or else name the cameras' target with --board");
  }
  bore_status status = cli_read_rig(call, choice.rig, &self->rig);
  if (status == BORE_OK)
    status = cli_read_trajectory(call, call->operands[1], convention, &self->poses);
  if (status != BORE_OK) return status;
  if (!self->poses.has_positions) {
    return bore_fail(&call->reason, BORE_BAD_INPUT,
                     "%s has rotations but no positions; give whole poses, or use sync offset",
                     call->operands[1]);
  }
  bore_pose *poses = (bore_pose *)self->poses.trajectory.poses;
  for (size_t i = 0; inverts && i < self->poses.trajectory.count; i++)
    poses[i] = bore_pose_inverse(poses[i]);
  self->sensors[self->count++].trajectory = self->poses.trajectory;
  snprintf(self->names[0], BORE_NAME_BYTES, "%s", choice.sensor ? choice.sensor : "sensor");
  return BORE_OK;
}

static bore_status read_views(cli_call *call, job *self) {
  if (corners) return bore_read_views(corners, &self->views, &call->reason);
  bore_detect_files_result found;
  cli_call folders = *call;
  folders.operands++;
  folders.operand_count--;
  const bore_status status = cli_detect_operands(&folders, &self->board.board, false, &found);
  self->views = found.views;
  call->reason = folders.reason;
  call->compute_s = folders.compute_s;
  return status;
}

// Whether each folder or topic names a camera of its own in the rig.
static bool are_named(const job *self) {
  const bore_view_camera *cameras = self->views.cameras;
  for (size_t i = 0; i < self->views.camera_count; i++) {
    const bore_sensor *named = cli_camera_named_in(&self->rig, cameras[i].name);
    if (!named || i == BORE_MAX_IMU_SENSORS) return false;
    for (size_t other = 0; other < i; other++) {
      if (named == cli_camera_named_in(&self->rig, cameras[other].name)) return false;
    }
  }
  return true;
}

static bore_status choose_camera(cli_call *call, const job *self, size_t index,
                                 const bore_sensor **camera) {
  const size_t count = self->views.camera_count;
  *camera = cli_camera_named_in(&self->rig, self->views.cameras[index].name);
  if (!choice.sensor && are_named(self)) return BORE_OK;
  if (count == 1) return cli_choose_camera(call, &choice, &self->rig, camera);
  *camera = bore_rig_camera_at(&self->rig, index);
  if (count <= BORE_MAX_IMU_SENSORS && bore_rig_camera_at(&self->rig, count - 1) &&
      !bore_rig_camera_at(&self->rig, count)) {
    return BORE_OK;
  }
  return bore_fail(&call->reason, BORE_BAD_INPUT,
                   "the views are of %zu cameras; give a file with just as many lenses, in their "
                   "order, and at most %d",
                   count, BORE_MAX_IMU_SENSORS);
}

static bore_status read_cameras(cli_call *call, job *self) {
  if (!corners == (call->operand_count == 1)) {
    return cli_wrong_usage(
        call, "with --board, give either --corners FILE or a folder of images for each camera");
  }
  bore_status status = bore_read_board(board_text, &self->board, &call->reason);
  if (status == BORE_OK) status = cli_read_chosen_rig(call, &choice, &self->rig);
  if (status == BORE_OK) status = read_views(call, self);
  if (status != BORE_OK) return status;
  self->stamps_ns = calloc(self->views.count + 1, sizeof *self->stamps_ns);
  if (!self->stamps_ns) return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  status = bore_read_view_stamps(stamps, &self->views, self->stamps_ns, &call->reason);

  for (size_t view = 0; status == BORE_OK && self->count < self->views.camera_count;
       self->count++) {
    const bore_sensor *camera;
    status = choose_camera(call, self, self->count, &camera);
    if (status == BORE_OK)
      status = cli_check_image_size(call, self->views.cameras + self->count, &camera->camera);
    if (status != BORE_OK) break;
    bore_imu_sensor *sensor = self->sensors + self->count;
    *sensor = (bore_imu_sensor){&camera->camera, &self->board.board, self->views.views + view,
                                .view_stamps_ns = self->stamps_ns + view,
                                .lens_covariance = &camera->intrinsics_covariance};
    for (; view < self->views.count && self->views.views[view].camera == self->count; view++)
      sensor->view_count++;
    snprintf(self->names[self->count], BORE_NAME_BYTES, "%s", camera->name);
  }
  return status;
}

static bore_status write_rig(cli_call *call, job *self, const char *imu) {
  bore_status status = BORE_OK;
  for (size_t i = 0; status == BORE_OK && i < self->count; i++) {
    status = bore_rig_store_imu_calibration(&self->rig, imu, self->names[i], self->results + i,
                                            i == 0, &call->reason);
  }
  bore_rig_note_topic(&self->rig, imu, call->operands[0]);
  return status == BORE_OK ? cli_write_rig(call, outputs.output, &self->rig) : status;
}

// The first sensor's keys also stand at the top of the JSON.
static void show_results(cli_call *call, const job *self, bore_status status) {
  json_t *list = json_array();
  for (size_t i = 0; bore_status_has_result(status) && i < self->count; i++) {
    const bore_frame_names names = {self->names[i], call->operands[0]};
    bore_imu_calibration_description.summarize(self->results + i, status, names, call->summary);
    json_t *entry = cli_json_result(&bore_imu_calibration_description, self->results + i);
    if (i == 0) json_object_update(call->json, entry);
    json_object_set_new(entry, "name", cli_json_text(self->names[i]));
    json_array_append_new(list, entry);
  }
  json_object_set_new(call->json, "sensors", list);
}

static bore_status calibrate(cli_call *call, job *self) {
  const cli_imu_choice imu = cli_choose_imu(&self->rig, imu_name);
  const bore_imu_calibration_options options = {imu.noise, .compute = call->compute};
  cli_progress("fitting the motion");
  cli_timer_start(call);
  const bore_status status =
      bore_calibrate_imu(&self->imu.imu, self->sensors, self->count, &options, self->results);
  cli_timer_stop(call);
  show_results(call, self, status);

  bore_status written = BORE_OK;
  if (outputs.report) {
    const char *names[BORE_MAX_IMU_SENSORS];
    for (size_t i = 0; i < self->count; i++) names[i] = self->names[i];
    const bore_imu_calibration_call about = {call->operands[0], names, self->results, self->count,
                                             status};
    written = bore_report_imu_calibration(outputs.report, &about, &call->reason);
  }
  if (outputs.truth && self->results->measurements > 0) {
    cli_show_error(call, &outputs, self->results->imu_from_sensor, &self->results->uncertainty);
  }
  if (written == BORE_OK && cli_may_write(call, outputs.output, status))
    written = write_rig(call, self, imu.name);
  if (written != BORE_OK) return written;
  cli_advise(call, &outputs, status, "save it with -o rig.yaml");
  call->reason = self->results->reason;
  return status;
}

static bore_status run(cli_call *call) {
  static job self;
  bore_status status = cli_outputs_prepare(call, &outputs);
  if (status == BORE_OK) status = cli_read_imu(call, call->operands[0], &self.imu);
  if (status == BORE_OK) status = board_text ? read_cameras(call, &self) : read_poses(call, &self);
  if (status == BORE_OK) status = calibrate(call, &self);
  bore_storage_destroy(self.imu.storage);
  bore_storage_destroy(self.poses.storage);
  bore_storage_destroy(self.board.storage);
  bore_storage_destroy(self.views.storage);
  bore_rig_free(&self.rig);
  free(self.stamps_ns);
  return status;
}

const cli_command cli_calibrate_imu = {
    .name = "calibrate imu",
    .purpose = "find the mount and clock of cameras or poses against an IMU",
    .operands = "IMU [POSES | DIR...]",
    .description =
        "Finds imu_from_sensor and the offset in t_imu = t_sensor + offset, with no guess.\n"
        "The sensor is any stream of poses, or cameras that saw a fixed board. It also\n"
        "finds the biases, gravity and a rolling shutter's line delay. Turn the rig briskly\n"
        "about each axis, and move it along each, for half a minute or more.\n" CLI_CONVENTION_HELP,
    .examples =
        "  boresight calibrate imu imu.csv mocap.csv -o rig.yaml\n"
        "  boresight calibrate imu imu.csv cam0 cam1 --board april.yaml --rig rig.yaml\n"
        "  boresight calibrate imu i.csv --corners c.csv --stamps t.csv --board b.yaml --rig r\n",
    .min_operands = 1,
    .max_operands = 1 + BORE_MAX_IMU_SENSORS,
    .options = option_table,
    .run = run,
};
