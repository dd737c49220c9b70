#include <boresight/io.h>
#include <boresight/sim_pose.h>

#include "describe/summary.h"
#include "simulation.h"

enum { POINTS = 200, TAGS = 100 };

static const double TAG_SIZE_M = 0.16;
static double wrong_share = 0.3;

static const cli_option option_table[] = {
    CLI_SIMULATION_OPTIONS,
    {"outliers", "the share of points with a wrong pixel (default: 0.3)", "SHARE",
     .not_negative = &wrong_share},
    {0},
};

static bore_status write_camera(cli_call *call, const char *path, bore_camera *camera) {
  *camera = (bore_camera){.fx = 1200,
                          .fy = 1200,
                          .cx = 639.5,
                          .cy = 511.5,
                          .distortion = {-0.12, 0.06},
                          .distortion_count = 4,
                          .width = 1280,
                          .height = 1024};
  return cli_simulation_camera(call, path, camera);
}

static bore_status write_points(cli_call *call, const bore_camera *camera,
                                const char *camera_path) {
  const bore_view_setup setup = {{1.2, 1.2, 1.2}, 4, 0.5, 0.5, wrong_share};
  bore_vec3 points_m[POINTS];
  bore_vec2 pixels[POINTS];
  const bore_pose truth =
      bore_sim_view(camera, &setup, cli_simulation.seed, POINTS, points_m, pixels);
  const cli_path path = cli_simulation_path(call, "points", "csv");
  cli_path truth_path;
  bore_status status = bore_write_sightings(path.text, points_m, pixels, POINTS, &call->reason);
  if (status == BORE_OK)
    status = cli_simulation_truth(call, "camera_from_object", truth, &truth_path);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next", "boresight pose %s --camera %s --truth %s", path.text,
                    camera_path, truth_path.text);
  return BORE_OK;
}

// A time in seconds, and then `width` - 1 numbers.
static bore_status write_rows(cli_call *call, const char *path, const char *const *names,
                              size_t width, const double *rows) {
  bore_table_column columns[9];
  for (size_t c = 0; c < width; c++) {
    columns[c] = (bore_table_column){names[c], rows + c, .stride = width * sizeof *rows};
  }
  return bore_write_table(path, columns, width, TAGS, &call->reason);
}

static bore_status write_tags(cli_call *call, const bore_camera *camera, const char *camera_path) {
  struct {
    double time_s;
    bore_vec2 corners[4];
  } seen[TAGS];
  struct {
    double time_s;
    bore_vec3 position_m;
    bore_quat rotation;
  } truth[TAGS];
  for (size_t i = 0; i < TAGS; i++) {
    const bore_view_setup setup = {
        {TAG_SIZE_M, TAG_SIZE_M, 0}, 0.8 + 0.05 * (double)i, 0.6, 0.2, 0};
    const bore_pose pose =
        bore_sim_tag(camera, &setup, cli_simulation.seed * TAGS + i, seen[i].corners);
    seen[i].time_s = truth[i].time_s = (double)i / 10;
    truth[i].position_m = pose.translation;
    truth[i].rotation = bore_rotation_to_quat(pose.rotation);
  }
  const char *const corner_names[] = {"t", "u0", "v0", "u1", "v1", "u2", "v2", "u3", "v3"};
  const char *const pose_names[] = {"t", "x", "y", "z", "qx", "qy", "qz", "qw"};
  const cli_path path = cli_simulation_path(call, "corners", "csv");
  const cli_path truth_path = cli_simulation_path(call, "tags", "csv");
  bore_summary_line(call->summary, "or", "boresight pose %s --camera %s --tag-size %g -o poses.csv",
                    path.text, camera_path, TAG_SIZE_M);
  const bore_status status = write_rows(call, path.text, corner_names, 9, (const double *)seen);
  return status == BORE_OK ? write_rows(call, truth_path.text, pose_names, 8, (const double *)truth)
                           : status;
}

static bore_status run(cli_call *call) {
  if (wrong_share > 1) return cli_wrong_usage(call, "--outliers is a share, between 0 and 1");
  bore_status status = cli_simulation_begin(call);
  if (status != BORE_OK) return status;
  const cli_path camera_path = cli_simulation_path(call, "camera", "yaml");
  bore_camera camera;
  status = write_camera(call, camera_path.text, &camera);
  if (status == BORE_OK) status = write_points(call, &camera, camera_path.text);
  return status == BORE_OK ? write_tags(call, &camera, camera_path.text) : status;
}

const cli_command cli_simulate_pose = {
    .name = "simulate pose",
    .purpose = "make points and tags with their pixels, with truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-camera.yaml; sim-points.csv with its pose in sim-truth.txt; and\n"
        "sim-corners.csv, of 0.16 m tags, with their poses in sim-tags.csv.\n",
    .examples = "  boresight simulate pose -o demo --outliers 0.5\n",
    .options = option_table,
    .run = run,
};
