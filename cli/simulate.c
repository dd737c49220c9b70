#include <boresight/io.h>
#include <boresight/sim.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/sizes.h"
#include "base/status.h"
#include "clouds.h"
#include "describe/summary.h"
#include "json.h"
#include "progress.h"

enum { MOST_POINTS = 100000000 };

static const char *folder;
static uint64_t seed = 1, points = 30000;
static double noise_m = 0.01, wrong_share = 0.3;
static int scene, sensor;

static const char *const scene_names[] = {
    [BORE_SCENE_ROOM] = "room",     [BORE_SCENE_STREET] = "street",
    [BORE_SCENE_PLANE] = "plane",   [BORE_SCENE_CORRIDOR] = "corridor",
    [BORE_SCENE_TUNNEL] = "tunnel", NULL};
static const char *const sensor_names[] = {
    [BORE_SCANNER_LIDAR] = "lidar", [BORE_SCANNER_DEPTH_CAMERA] = "depth", NULL};

static const cli_option option_table[] = {
    {"output", "the folder to write to; it is made if need be", "DIR", 'o', .text = &folder},
    {"seed", "chooses the scene, the poses and the noise (default: 1)", "N", .whole = &seed},
    {"scene", "the last three leave directions free (default: room)", .choice = &scene,
     .choices = scene_names},
    {"sensor", "a spinning LiDAR or a depth camera (default: lidar)", .choice = &sensor,
     .choices = sensor_names},
    {"points", "rays for each scan (default: 30000)", "N", .whole = &points},
    {"noise", "the deviation of each measurement, in metres (default: 0.01)", "M",
     .not_negative = &noise_m},
    {"outliers", "for align, the share of wrong pairs (default: 0.3)", "SHARE",
     .not_negative = &wrong_share},
    {0},
};

static bore_status scans(bore_scene place, bore_scanner scanner, bore_scan_pair *pair) {
  return bore_sim_scan_pair(place, scanner, seed, pair);
}

static bore_status matches(bore_scene place, bore_scanner scanner, bore_scan_pair *pair) {
  return bore_sim_matches(place, scanner, wrong_share, seed, pair);
}

typedef struct {
  const char *command;
  const char *extension;
  bore_status (*make)(bore_scene place, bore_scanner scanner, bore_scan_pair *pair);
} scenario;

static const scenario scenarios[] = {{"register", "pcd", scans}, {"align", "csv", matches}};

typedef struct {
  char text[PATH_MAX + 32];
} file_path;

// Also lists the file in the JSON. The prefix keeps real data in the same folder safe.
static file_path path_for(cli_call *call, const char *role, const char *extension) {
  file_path path;
  snprintf(path.text, sizeof path.text, "%s/sim-%s.%s", folder, role, extension);
  json_object_set_new(call->json, role, cli_json_text(path.text));
  return path;
}

static bore_status write_cloud(cli_call *call, const char *path, bore_cloud cloud) {
  bore_write_cloud_result result;
  return cli_write_cloud(call, path, NULL, &(bore_cloud_data){.cloud = cloud}, &result);
}

static bore_status write_pair(cli_call *call, const scenario *chosen, const bore_scan_pair *pair) {
  if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
    return bore_fail(&call->reason, BORE_FILE_ERROR, "cannot make the folder %s: %s", folder,
                     strerror(errno));
  }
  const file_path source = path_for(call, "source", chosen->extension);
  const file_path target = path_for(call, "target", chosen->extension);
  const file_path truth = path_for(call, "truth", "txt");
  bore_status status = write_cloud(call, source.text, pair->source);
  if (status == BORE_OK) status = write_cloud(call, target.text, pair->target);
  if (status != BORE_OK) return status;
  status = bore_write_transform(truth.text, "target_from_source", pair->target_from_source,
                                &call->reason);
  if (status != BORE_OK) return status;

  json_object_set_new(call->json, "target_from_source", cli_json_pose(pair->target_from_source));
  bore_summary_line(call->summary, "wrote", "%s: the true target_from_source", truth.text);
  bore_summary_line(call->summary, "next", "boresight %s %s %s --truth %s", chosen->command,
                    source.text, target.text, truth.text);
  return BORE_OK;
}

static bore_status simulate(cli_call *call, const scenario *chosen) {
  bore_scan_pair pair;
  cli_progress("casting rays");
  cli_timer_start(call);
  bore_status status =
      chosen->make((bore_scene){(bore_scene_kind)scene, seed},
                   (bore_scanner){(bore_scanner_kind)sensor, points, noise_m}, &pair);
  cli_timer_stop(call);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "out of memory; lower --points");
  status = write_pair(call, chosen, &pair);
  bore_scan_pair_free(&pair);
  return status;
}

static bore_status run(cli_call *call) {
  if (!folder) return cli_wrong_usage(call, "name a folder to write to, with -o DIR");
  if (points < 10 || points > MOST_POINTS) {
    return cli_wrong_usage(call, "--points lies between 10 and %d", MOST_POINTS);
  }
  if (wrong_share > 1) return cli_wrong_usage(call, "--outliers is a share between 0 and 1");
  for (size_t i = 0; i < BORE_COUNT_OF(scenarios); i++) {
    if (strcmp(call->operands[0], scenarios[i].command) == 0) return simulate(call, &scenarios[i]);
  }
  return cli_wrong_usage(call,
                         "there is no scenario \"%s\"; name the command to make input for, "
                         "such as register",
                         call->operands[0]);
}

const cli_command cli_simulate = {
    .name = "simulate",
    .purpose = "make input for a command, with truth",
    .operands = "SCENARIO -o DIR",
    .description =
        "Writes sim-source, sim-target and sim-truth.txt to DIR. SCENARIO is the command\n"
        "that they are for: register gets two scans, and align two lists of paired points.\n",
    .examples =
        "  boresight simulate register -o demo --scene street\n"
        "  boresight simulate align -o demo --points 1000 --outliers 0.9 --seed 7\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
