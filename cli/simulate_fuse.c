#include <boresight/observations.h>
#include <boresight/sim_fuse.h>
#include <stdlib.h>

#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "simulation.h"

static double duration_s = 30, outlier_share;

static const cli_option option_table[] = {
    CLI_SIMULATION_OPTIONS,
    {"duration", "of the recording, in seconds (default: 30)", "S", .positive = &duration_s},
    {"outliers", "the share of wrong observations (default: 0)", "SHARE",
     .not_negative = &outlier_share},
    {0},
};

static bore_status write_truth(cli_call *call, const bore_fuse_scene *scene) {
  bore_pose *poses = calloc(scene->imu.count, sizeof *poses);
  if (!poses) return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  for (size_t i = 0; i < scene->imu.count; i++) poses[i] = scene->truth[i].world_from_imu;
  const bore_motion_data data = {{poses, scene->imu.stamps_ns, scene->imu.count, 0},
                                 .has_positions = true};
  const bore_status status = bore_write_motion(cli_simulation_path(call, "truth", "csv").text, NULL,
                                               &data, NULL, &call->reason);
  free(poses);
  return status;
}

static bore_status write_scene(cli_call *call, const bore_fuse_scene *scene) {
  static const char *const ROLES[] = {"imu", "poses", "odometry", "ranges", "landmarks"};
  cli_path paths[5];
  for (size_t i = 0; i < 5; i++) paths[i] = cli_simulation_path(call, ROLES[i], "csv");
  const cli_path rig = cli_simulation_path(call, "rig", "yaml");
  bore_status status = bore_write_motion(
      paths[0].text, NULL, &(bore_motion_data){.imu = scene->imu}, NULL, &call->reason);
  for (size_t kind = BORE_OBSERVED_POSE; status == BORE_OK && kind < 5; kind++) {
    status = bore_write_observations(paths[kind].text, (bore_observation_kind)kind,
                                     scene->observations, scene->count, &call->reason);
  }
  if (status == BORE_OK) status = write_truth(call, scene);
  if (status == BORE_OK) status = cli_write_rig(call, rig.text, &scene->rig);
  if (status != BORE_OK) return status;
  bore_summary_line(
      call->summary, "next",
      "boresight fuse %s --poses %s --odometry %s --ranges %s --landmarks %s --rig %s",
      paths[0].text, paths[1].text, paths[2].text, paths[3].text, paths[4].text, rig.text);
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  bore_fuse_scene scene;
  cli_timer_start(call);
  bore_status status =
      bore_sim_fuse(duration_s, outlier_share, cli_simulation.seed, &scene, &call->reason);
  cli_timer_stop(call);
  call->wrong_usage = status == BORE_BAD_INPUT;
  if (status == BORE_OK) status = cli_simulation_begin(call);
  if (status == BORE_OK) status = write_scene(call, &scene);
  bore_fuse_scene_free(&scene);
  return status;
}

const cli_command cli_simulate_fuse = {
    .name = "simulate fuse",
    .purpose = "make a rig's samples, poses, odometry, ranges and landmarks",
    .operands = "-o DIR",
    .description =
        "Writes sim-imu.csv, sim-poses.csv, sim-odometry.csv, sim-ranges.csv,\n"
        "sim-landmarks.csv and sim-rig.yaml to DIR, and the IMU's path to sim-truth.csv.\n",
    .examples = "  boresight simulate fuse -o demo --duration 10 --outliers 0.05\n",
    .options = option_table,
    .run = run,
};
