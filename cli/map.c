#include <boresight/report.h>
#include <stdlib.h>
#include <string.h>

#include "advice.h"
#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "io/text/number.h"
#include "motion.h"
#include "progress.h"

enum { MOST_NOISES = 64 };

static bore_map_options options;
static bore_map_files_options files;
static cli_camera_choice choice;
static cli_outputs outputs;
static const char *poses, *convention, *noise;
static int kind;
static bool as_points;
static double memory_gib = 2;

static const char *kind_name(int index) {
  return bore_map_kind_name((bore_map_kind)index);
}

static const cli_option option_table[] = {
    {"voxel", "the side of a voxel, in metres", "M", .positive = &options.voxel_m},
    {"poses", "world_from_body, by stamps or one for each frame", "FILE", .input = &poses},
    CLI_CONVENTION_OPTION("convention", "--poses", convention),
    {"kind", "what a voxel holds (default: occupancy)", .choice = &kind, .choice_name = kind_name},
    {"max-range", "further returns only clear the space up to here", "M",
     .positive = &options.max_range_m},
    CLI_CAMERA_OPTIONS(choice),
    CLI_RIG_OPTION(choice),
    {"body", "the sensor that --poses follows (default: the rig's root)", "NAME",
     .text = &files.body},
    {"noise", "a sigma, or one for each sensor, as in lidar=0.03,depth=0.002", "SIGMA",
     .text = &noise},
    {"depth-unit", "of 16-bit depths (default: 0.001; TUM's is 0.0002)", "M",
     .positive = &files.depth_unit_m},
    {"disparity", "images hold disparities in this unit, such as 0.0625", "PX",
     .positive = &files.disparity_unit_px},
    {"baseline", "for disparities (default: from the rig's two cameras)", "M",
     .positive = &files.baseline_m},
    {"deskewed", "leave scans as they are, although their points have times",
     .flag = &files.is_deskewed},
    {"keep-all", "fuse a frame however much it contradicts the map", .flag = &options.keeps_all},
    {"memory", "the most that the voxels may take (default: 2)", "GIB", .positive = &memory_gib},
    {"output", "write OctoMap's .bt, a TSDF's mesh as .ply, or a cloud", "FILE", 'o',
     .output = &outputs.output},
    {"points", "write a TSDF's .ply with no faces", .flag = &as_points},
    {"report", "write a page with plots", "FILE.html", .output = &outputs.report},
    {0},
};

static bore_status read_noises(cli_call *call) {
  static bore_sensor_noise noises[MOST_NOISES];
  static char text[MOST_NOISES * BORE_NAME_BYTES];
  snprintf(text, sizeof text, "%s", noise);
  files.noises = noises;
  for (char *rest = text; rest;) {
    char *entry = strsep(&rest, ",");
    char *equals = strchr(entry, '=');
    if (equals) *equals = '\0';
    bore_number sigma;
    const char *end = bore_parse_number(equals ? equals + 1 : entry, false, &sigma);
    if (!end || *end || !(sigma.real > 0) || files.noise_count == MOST_NOISES) {
      return cli_wrong_usage(
          call, "--noise takes a sigma above zero, or the likes of lidar=0.03,depth=0.002");
    }
    noises[files.noise_count++] = (bore_sensor_noise){equals ? entry : NULL, sigma.real};
  }
  return BORE_OK;
}

// A folder's files are inputs too, but only the frames tell which those are.
static bool is_frame(const char *path, const bore_map_files_result *result) {
  char *real = path ? realpath(path, NULL) : NULL;
  bool is_found = false;
  for (size_t i = 0; real && !is_found && i < result->frame_count; i++) {
    char *other = realpath(result->frames[i].name, NULL);
    is_found = other && !strcmp(real, other);
    free(other);
  }
  free(real);
  return is_found;
}

static bore_status finish(cli_call *call, const bore_map *map, const bore_map_files_result *result,
                          bore_status status) {
  if (is_frame(outputs.output, result) || is_frame(outputs.report, result)) {
    return cli_wrong_usage(call, "an output is one of the frames; write to another folder");
  }
  cli_warn(call, result->warning.text);
  cli_show_result(call, &bore_map_files_description, result, status, (bore_frame_names){0});
  bore_status written = BORE_OK;
  if (outputs.report) written = bore_report_map(outputs.report, map, result, status, &call->reason);
  if (written == BORE_OK && cli_may_write(call, outputs.output, status)) {
    cli_progress("writing %s", outputs.output);
    written = bore_write_map(outputs.output, map, as_points, &call->reason);
    if (written == BORE_OK) bore_summary_line(call->summary, "wrote", "%s", outputs.output);
  }
  if (written != BORE_OK) return written;
  call->reason = result->reason;
  cli_advise(call, &outputs, status, "save it with -o map.bt or -o map.ply");
  return status;
}

static bore_status build(cli_call *call) {
  options.kind = (bore_map_kind)kind;
  options.max_bytes = (size_t)((memory_gib < 1e6 ? memory_gib : 1e6) * (1 << 30)) + 1;
  files.compute = call->compute;
  files.sensor = choice.sensor;
  files.ignores_mounts = choice.camera != NULL;
  bore_map *map;
  bore_status status = bore_map_create(&options, &map, &call->reason);
  if (status != BORE_OK) return status;
  bore_map_files_result result;
  cli_progress("fusing frames");
  status = bore_map_files(map, (const char *const *)call->operands, call->operand_count, &files,
                          &result);
  call->compute_s = result.compute_s;
  status = finish(call, map, &result, status);
  bore_storage_destroy(result.storage);
  bore_map_destroy(map);
  return status;
}

static bore_status run(cli_call *call) {
  if (options.voxel_m == 0)
    return cli_wrong_usage(call, "give the size of a voxel, as in --voxel 0.05");
  if (files.baseline_m > 0 && files.disparity_unit_px == 0) {
    return cli_wrong_usage(call, "--baseline is for disparities; give their unit with --disparity");
  }
  if (files.body && !choice.rig) return cli_wrong_usage(call, "--body names a sensor of --rig");
  static bore_rig rig;
  static bore_motion_data motion;
  bore_status status = noise ? read_noises(call) : BORE_OK;
  if (status == BORE_OK && outputs.output)
    status = bore_check_map_path(outputs.output, &call->reason);
  if (status == BORE_OK && (choice.camera || choice.rig)) {
    status = cli_read_chosen_rig(call, &choice, &rig);
    files.rig = &rig;
  }
  if (status == BORE_OK && poses) {
    status = cli_read_trajectory(call, poses, convention, &motion);
    files.world_from_body = &motion.trajectory;
  }
  if (status == BORE_OK && poses && !motion.has_positions) {
    status = bore_fail(&call->reason, BORE_BAD_INPUT,
                       "%s holds attitudes alone; a map needs positions too", poses);
  }
  if (status == BORE_OK) status = build(call);
  bore_storage_destroy(motion.storage);
  bore_rig_free(&rig);
  return status;
}

const cli_command cli_map = {
    .name = "map",
    .purpose = "fuse scans and depth images into voxels",
    .operands = "SCAN... --voxel M",
    .description =
        "Fuses clouds, and depth or disparity images, into occupancy or a TSDF. A SCAN is\n"
        "a file, a folder or RECORDING:/topic. With --rig, its sensor is the one that has\n"
        "its topic or its folder's name. A frame that contradicts the map is flagged.\n"
        "--noise is in metres for a scan (default: 0.02) and for a depth of 1 m (0.0015),\n"
        "and in pixels for a disparity (0.25).\n" CLI_CONVENTION_HELP,
    .examples =
        "  boresight map scan.pcd --voxel 0.1 -o map.bt\n"
        "  boresight map depth/ --camera cam.yaml --poses p.txt --voxel 0.02 --kind tsdf\n"
        "  boresight map a.mcap:/points --rig rig.yaml --poses a.mcap:/odom --voxel 0.1\n",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = option_table,
    .run = run,
};
