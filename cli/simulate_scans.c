#include <boresight/io.h>
#include <boresight/sim.h>

#include "base/status.h"
#include "clouds.h"
#include "describe/summary.h"
#include "progress.h"
#include "simulation.h"

enum { MOST_POINTS = 100000000 };

static uint64_t points = 30000;
static double noise_m = 0.01, wrong_share = 0.3;
static int scene, sensor;

static const char *const scene_names[] = {
    [BORE_SCENE_ROOM] = "room",     [BORE_SCENE_STREET] = "street",
    [BORE_SCENE_PLANE] = "plane",   [BORE_SCENE_CORRIDOR] = "corridor",
    [BORE_SCENE_TUNNEL] = "tunnel", NULL};
static const char *const sensor_names[] = {
    [BORE_SCANNER_LIDAR] = "lidar", [BORE_SCANNER_DEPTH_CAMERA] = "depth", NULL};

// Scans take all but the first.
static const cli_option option_table[] = {
    {"outliers", "the share of wrong pairs (default: 0.3)", "SHARE", .not_negative = &wrong_share},
    CLI_SIMULATION_OPTIONS,
    {"scene", "the last three leave directions free (default: room)", .choice = &scene,
     .choices = scene_names},
    {"sensor", "a spinning LiDAR or a depth camera (default: lidar)", .choice = &sensor,
     .choices = sensor_names},
    {"points", "rays for each scan (default: 30000)", "N", .whole = &points},
    {"noise", "the deviation of each measurement, in metres (default: 0.01)", "M",
     .not_negative = &noise_m},
    {0},
};

static bore_status write_cloud(cli_call *call, const char *path, bore_cloud cloud) {
  bore_write_cloud_result result;
  return cli_write_cloud(call, path, NULL, &(bore_cloud_data){.cloud = cloud}, &result);
}

static bore_status write_pair(cli_call *call, bool is_paired, const bore_scan_pair *pair) {
  const cli_path source = cli_simulation_path(call, "source", is_paired ? "csv" : "pcd");
  const cli_path target = cli_simulation_path(call, "target", is_paired ? "csv" : "pcd");
  cli_path truth;
  bore_status status = write_cloud(call, source.text, pair->source);
  if (status == BORE_OK) status = write_cloud(call, target.text, pair->target);
  if (status != BORE_OK) return status;
  status = cli_simulation_truth(call, "target_from_source", pair->target_from_source, &truth);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next", "boresight %s %s %s --truth %s",
                    is_paired ? "align" : "register", source.text, target.text, truth.text);
  return BORE_OK;
}

static bore_status simulate(cli_call *call, bool is_paired) {
  if (points < 10 || points > MOST_POINTS) {
    return cli_wrong_usage(call, "--points lies between 10 and %d", MOST_POINTS);
  }
  if (wrong_share > 1) return cli_wrong_usage(call, "--outliers is a share between 0 and 1");
  bore_status status = cli_simulation_begin(call);
  if (status != BORE_OK) return status;

  const uint64_t seed = cli_simulation.seed;
  const bore_scene place = {(bore_scene_kind)scene, seed};
  const bore_scanner scanner = {(bore_scanner_kind)sensor, points, noise_m};
  bore_scan_pair pair;
  cli_progress("casting rays");
  cli_timer_start(call);
  status = is_paired ? bore_sim_matches(place, scanner, wrong_share, seed, &pair)
                     : bore_sim_scan_pair(place, scanner, seed, &pair);
  cli_timer_stop(call);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "out of memory; lower --points");
  status = write_pair(call, is_paired, &pair);
  bore_scan_pair_free(&pair);
  return status;
}

static bore_status simulate_scans(cli_call *call) {
  return simulate(call, false);
}

static bore_status simulate_matches(cli_call *call) {
  return simulate(call, true);
}

const cli_command cli_simulate_register = {
    .name = "simulate register",
    .purpose = "make two scans, with truth",
    .operands = "-o DIR",
    .description = "Writes sim-source.pcd, sim-target.pcd and sim-truth.txt to DIR.\n",
    .examples = "  boresight simulate register -o demo --scene street\n",
    .options = option_table + 1,
    .run = simulate_scans,
};

const cli_command cli_simulate_align = {
    .name = "simulate align",
    .purpose = "make two lists of paired points, with truth",
    .operands = "-o DIR",
    .description = "Writes sim-source.csv, sim-target.csv and sim-truth.txt to DIR.\n",
    .examples = "  boresight simulate align -o demo --points 1000 --outliers 0.9 --seed 7\n",
    .options = option_table,
    .run = simulate_matches,
};
