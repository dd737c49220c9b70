#include <boresight/plates.h>
#include <boresight/sim.h>

#include "base/sizes.h"
#include "base/status.h"
#include "describe/summary.h"
#include "json.h"
#include "simulation.h"

static int drive, type;
static uint64_t vehicles = 1;
static bore_plate_scene scene = {.range_m = 3, .duration_s = 4, .noise_px = 0.4};

static const char *drive_name(int index) {
  return bore_drive_name((bore_drive)index);
}

static const char *type_name(int index) {
  return bore_plate_type_name((bore_plate_type)index);
}

static const cli_option option_table[] = {
    CLI_SIMULATION_OPTIONS,
    {"motion", "of each vehicle (default: spin)", .choice = &drive, .choice_name = drive_name},
    {"type", "of its plates; an outpost always turns (default: small)", .choice = &type,
     .choice_name = type_name},
    {"vehicles", "side by side (default: 1)", "N", .whole = &vehicles},
    {"range", "in metres (default: 3)", "M", .positive = &scene.range_m},
    {"duration", "at 100 frames a second (default: 4)", "S", .positive = &scene.duration_s},
    {"noise", "the deviation of each corner (default: 0.4)", "PX", .not_negative = &scene.noise_px},
    {"sway", "how far the camera moves to each side, in metres", "M",
     .not_negative = &scene.camera_sway_m},
    {"missed", "the share of plates that are not detected", "SHARE",
     .not_negative = &scene.missed_share},
    {"false", "the share of frames with a false detection", "SHARE",
     .not_negative = &scene.false_share},
    {0},
};

static bore_status write_truth(const char *path, const bore_plate_run *run, bore_reason *reason) {
  const bore_plate_truth *truth = run->truth;
  const bore_vec3 *position = &truth->world_from_plate.translation;
  bore_table_column columns[] = {
      {"t", .stamps_ns = run->table.stamps_ns},
      {"x", .numbers = &position->x},
      {"y", .numbers = &position->y},
      {"z", .numbers = &position->z},
      {"yaw", .numbers = &truth->yaw_rad},
      {"cx", .numbers = &truth->centre_m.x},
      {"cy", .numbers = &truth->centre_m.y},
      {"cz", .numbers = &truth->centre_m.z},
      {"yaw_rate", .numbers = &truth->yaw_rate_rad_s},
      {"plate", .numbers = &truth->plate},
      {"view", .numbers = &truth->view_rad},
  };
  for (size_t c = 1; c < BORE_COUNT_OF(columns); c++) columns[c].stride = sizeof *truth;
  return bore_write_table(path, columns, BORE_COUNT_OF(columns), run->table.count, reason);
}

static bore_status write_run(cli_call *call, const bore_plate_run *run) {
  bore_status status = cli_simulation_begin(call);
  if (status != BORE_OK) return status;
  const cli_path corners = cli_simulation_path(call, "corners", "csv");
  const cli_path camera = cli_simulation_path(call, "camera", "yaml");
  const cli_path truth = cli_simulation_path(call, "truth", "csv");
  bore_camera lens = run->camera;
  status = cli_simulation_camera(call, camera.text, &lens);
  if (status == BORE_OK) status = bore_write_plates(corners.text, &run->table, &call->reason);
  if (status == BORE_OK) status = write_truth(truth.text, run, &call->reason);
  if (status != BORE_OK) return status;
  json_object_set_new(call->json, "rows", cli_json_count(run->table.count));
  bore_summary_line(call->summary, "wrote", "%s: the truth of %zu detections", truth.text,
                    run->table.count);
  bore_summary_line(call->summary, "next", "boresight track %s --camera %s", corners.text,
                    camera.text);
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  scene.drive = (bore_drive)drive;
  scene.type = (bore_plate_type)type;
  scene.vehicles = vehicles;
  bore_plate_run made;
  cli_timer_start(call);
  bore_status status = bore_sim_plates(&scene, cli_simulation.seed, &made, &call->reason);
  cli_timer_stop(call);
  call->wrong_usage = status == BORE_BAD_INPUT;
  if (status == BORE_OK) status = write_run(call, &made);
  bore_plate_run_free(&made);
  return status;
}

const cli_command cli_simulate_track = {
    .name = "simulate track",
    .purpose = "make armor plates' corners, with truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-corners.csv, sim-camera.yaml and sim-truth.csv, which has a row for\n"
        "each detection. Vehicles lean, plates hang askew and the gimbal drifts a little.\n",
    .examples =
        "  boresight simulate track -o demo\n"
        "  boresight simulate track -o demo --motion dodge --vehicles 3 --false 0.1\n",
    .options = option_table,
    .run = run,
};
