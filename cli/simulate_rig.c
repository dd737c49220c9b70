#include <boresight/sim_rig.h>

#include "cameras.h"
#include "describe/summary.h"
#include "progress.h"
#include "simulation.h"

static double duration_s = 60;
static uint64_t cameras = 2, lidars = 1;
static bool lacks_imu, has_poses;
static int turning;

static const cli_option option_table[] = {
    CLI_SIMULATION_OPTIONS,
    {"duration", "of the recording, in seconds (default: 60)", "S", .positive = &duration_s},
    {"motion", "one axis, or none, leaves much undetermined (default: free)", .choice = &turning,
     .choices = cli_turning_names},
    {"cameras", "up to 2; the second has a rolling shutter (default: 2)", "N", .whole = &cameras},
    {"lidars", "up to 2 (default: 1)", "N", .whole = &lidars},
    {"no-imu", "leave the IMU out", .flag = &lacks_imu},
    {"poses", "add the poses of a marker, as from motion capture", .flag = &has_poses},
    {0},
};

static bore_status run(cli_call *call) {
  const bore_rig_scene scene = {duration_s, (bore_turning_kind)turning, cameras, lidars, !lacks_imu,
                                has_poses};
  bore_status status = cli_simulation_begin(call);
  if (status != BORE_OK) return status;
  const cli_path recording = cli_simulation_path(call, "rig", "mcap");
  const cli_path truth_path = cli_simulation_path(call, "rig-truth", "yaml");
  bore_rig truth;
  cli_progress("drawing pictures and scans");
  cli_timer_start(call);
  status = bore_sim_recording(recording.text, &scene, cli_simulation.seed, &call->compute, &truth,
                              &call->reason);
  cli_timer_stop(call);
  if (status == BORE_OK) status = cli_write_rig(call, truth_path.text, &truth);
  bore_rig_free(&truth);
  if (status == BORE_BAD_INPUT) call->wrong_usage = true;
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next", "boresight calibrate rig %s --board %s --truth %s",
                    recording.text, BORE_SIM_RIG_BOARD, truth_path.text);
  return BORE_OK;
}

const cli_command cli_simulate_rig = {
    .name = "simulate rig",
    .purpose = "record a rig of cameras, an IMU and a LiDAR, with truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-rig.mcap and sim-rig-truth.yaml to DIR. The rig is waved by hand before\n"
        "an AprilGrid in a room, and each sensor has a clock of its own. A second of it\n"
        "takes about 6 MB.\n",
    .examples = "  boresight simulate rig -o demo --duration 3\n",
    .options = option_table,
    .run = run,
};
