#include <boresight/pictures.h>
#include <boresight/sim_map.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "io/file.h"
#include "simulation.h"

enum { FRAMES = 12, WIDTH = 160, HEIGHT = 120, RAYS = 16000 };

static const cli_option option_table[] = {CLI_SIMULATION_OPTIONS, {0}};

// DIR/sim-frames/SENSOR/INDEX.EXTENSION, whose folders it makes.
static bore_status name_frame(cli_call *call, const char *sensor, size_t index,
                              const char *extension, cli_path *path) {
  const char *parts[] = {"sim-frames", sensor};
  size_t length = (size_t)snprintf(path->text, PATH_MAX, "%s", cli_simulation.folder);
  for (int i = 0; i < 2; i++) {
    length += (size_t)snprintf(path->text + length, 16, "/%s", parts[i]);
    if (mkdir(path->text, 0777) != 0 && errno != EEXIST) {
      return bore_system_failure(&call->reason, "create", path->text);
    }
  }
  snprintf(path->text + length, 16, "/%zu.%s", index, extension);
  return BORE_OK;
}

static bore_status write_frames(cli_call *call, const bore_rig *rig, size_t index, bore_pose base) {
  static double xyz[3 * RAYS];
  static uint16_t depths_mm[WIDTH * HEIGHT];
  const bore_scene scene = {BORE_SCENE_ROOM, cli_simulation.seed};
  const uint64_t seed = cli_simulation.seed * FRAMES + index;
  const bore_sensor *lidar = bore_rig_find(rig, "lidar"), *depth = bore_rig_find(rig, "depth");
  const size_t count = bore_sim_scan(scene, (bore_scanner){BORE_SCANNER_LIDAR, RAYS, 0.02},
                                     bore_pose_compose(base, lidar->parent_from_sensor), seed, xyz);
  if (bore_sim_depths(scene, &depth->camera, bore_pose_compose(base, depth->parent_from_sensor),
                      0.0015, 0.01, seed, depths_mm) != BORE_OK) {
    return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  }
  cli_path path;
  const bore_image image = bore_image_packed(depths_mm, WIDTH, HEIGHT, 1, 16);
  bore_status status = name_frame(call, "depth", index, "png", &path);
  if (status == BORE_OK) status = bore_write_image(path.text, &image, &call->reason);
  if (status == BORE_OK) status = name_frame(call, "lidar", index, "pcd", &path);
  if (status != BORE_OK) return status;
  bore_write_cloud_result written;
  const bore_cloud_data scan = {.cloud.points = bore_points_from_doubles(xyz, count)};
  status = bore_write_cloud(path.text, NULL, &scan, &written);
  call->reason = written.reason;
  return status;
}

// Spots on the true surface: the same scans with no noise, in the world's frame.
static bore_status write_truth(cli_call *call, const bore_rig *rig, const bore_pose *poses) {
  static bore_vec3 points[FRAMES * RAYS];
  const bore_scene scene = {BORE_SCENE_ROOM, cli_simulation.seed};
  size_t count = 0;
  for (size_t i = 0; i < FRAMES; i++) {
    const bore_pose pose =
        bore_pose_compose(poses[i], bore_rig_find(rig, "lidar")->parent_from_sensor);
    const bore_scanner exact = {BORE_SCANNER_LIDAR, RAYS, 0};
    const size_t end = count + bore_sim_scan(scene, exact, pose, 0, (double *)(points + count));
    for (; count < end; count++) points[count] = bore_pose_apply(pose, points[count]);
  }
  const bore_cloud_data truth = {.cloud.points = bore_points_from_doubles((double *)points, count)};
  bore_write_cloud_result written;
  const bore_status status =
      bore_write_cloud(cli_simulation_path(call, "truth", "ply").text, NULL, &truth, &written);
  call->reason = written.reason;
  return status;
}

static bore_status write_all(cli_call *call, const bore_rig *rig) {
  bore_pose poses[FRAMES];
  int64_t stamps_ns[FRAMES];
  bore_status status = BORE_OK;
  for (size_t i = 0; i < FRAMES && status == BORE_OK; i++) {
    poses[i] = bore_sim_round((double)i / FRAMES);
    stamps_ns[i] = (int64_t)i * 1000000000;
    status = write_frames(call, rig, i, poses[i]);
  }
  const cli_path rig_path = cli_simulation_path(call, "rig", "yaml");
  const cli_path poses_path = cli_simulation_path(call, "poses", "txt");
  const bore_motion_data motion = {{poses, stamps_ns, FRAMES, 0}, .has_positions = true};
  if (status == BORE_OK) status = write_truth(call, rig, poses);
  if (status == BORE_OK)
    status = bore_write_motion(poses_path.text, NULL, &motion, NULL, &call->reason);
  if (status == BORE_OK) status = cli_write_rig(call, rig_path.text, rig);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next",
                    "boresight map %s/sim-frames/* --rig %s --poses %s --voxel 0.05",
                    cli_simulation.folder, rig_path.text, poses_path.text);
  return BORE_OK;
}

static bore_status run(cli_call *call) {
  bore_rig rig = {0};
  bore_status status = cli_simulation_begin(call);
  if (status == BORE_OK) status = bore_sim_map_rig(WIDTH, &rig, &call->reason);
  if (status == BORE_OK) status = write_all(call, &rig);
  bore_rig_free(&rig);
  return status;
}

const cli_command cli_simulate_map = {
    .name = "simulate map",
    .purpose = "make scans and depth images of a room, with truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-frames/lidar, sim-frames/depth, sim-rig.yaml, sim-poses.txt and\n"
        "sim-truth.ply, which has points on the true surface, to DIR.\n",
    .examples = "  boresight simulate map -o demo\n",
    .options = option_table,
    .run = run,
};
