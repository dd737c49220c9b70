// The scenarios of `triangulate`, with `pose --rig`, and of `combine`.
#include <boresight/io.h>
#include <boresight/sim_pose.h>

#include "base/sizes.h"
#include "describe/summary.h"
#include "json.h"
#include "math/pose.h"
#include "simulation.h"

enum { POINTS = 500, SENSORS = 4, ROWS = POINTS * SENSORS };

static double knock_deg, shared = 0.5;
static bore_vec3 truth_m[POINTS];
static int64_t point_of_row[ROWS], sensor_of_row[ROWS];

#define COLUMN(name, array, member) \
  { name, &(array)->member, .stride = sizeof *(array) }
#define XYZ(array) COLUMN("x", array, x), COLUMN("y", array, y), COLUMN("z", array, z)

// Also numbers the rows.
static bore_status write_truth(cli_call *call, const char *role, const char *label) {
  for (int64_t row = 0; row < ROWS; row++) {
    point_of_row[row] = row / SENSORS;
    sensor_of_row[row] = row % SENSORS;
  }
  const bore_table_column columns[] = {
      {label, .wholes = point_of_row, .stride = SENSORS * sizeof *point_of_row}, XYZ(truth_m)};
  return bore_write_table(cli_simulation_path(call, role, "csv").text, columns, 4, POINTS,
                          &call->reason);
}

static bore_status write_views(cli_call *call, const bore_rig *rig, const char *rig_path) {
  static bore_vec2 pixels[ROWS];
  static bore_vec3 known_m[ROWS];
  const bore_points_setup setup = {0.3, 0.02, cli_simulation.seed % SENSORS,
                                   knock_deg * M_PI / 180};
  bore_sim_points(rig, &setup, cli_simulation.seed, POINTS, truth_m, pixels);
  if (knock_deg > 0) json_object_set_new(call->json, "knocked", cli_json_count(setup.knocked));
  const bore_pose truth = {bore_rotation_from_vector((bore_vec3){0.3, -0.5, 0.2}), {0.1, 0.2, 3}};
  for (size_t row = 0; row < ROWS; row++) {
    known_m[row] = bore_pose_apply(bore_pose_inverse(truth), truth_m[row / SENSORS]);
  }
  const bore_table_column columns[] = {{"point", .wholes = point_of_row},
                                       {"camera", .wholes = sensor_of_row},
                                       COLUMN("u", pixels, x),
                                       COLUMN("v", pixels, y),
                                       XYZ(known_m)};
  const cli_path views = cli_simulation_path(call, "views", "csv");
  const cli_path sightings = cli_simulation_path(call, "sightings", "csv");
  cli_path truth_path;
  bore_status status = write_truth(call, "positions", "point");
  if (status == BORE_OK) status = bore_write_table(views.text, columns, 4, ROWS, &call->reason);
  if (status == BORE_OK)
    status = bore_write_table(sightings.text, columns + 1, 6, ROWS, &call->reason);
  if (status == BORE_OK)
    status = cli_simulation_truth(call, "camera_from_object", truth, &truth_path);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next", "boresight triangulate %s --rig %s -o points.csv",
                    views.text, rig_path);
  bore_summary_line(call->summary, "or", "boresight pose %s --rig %s --truth %s", sightings.text,
                    rig_path, truth_path.text);
  return BORE_OK;
}

static bore_status run_views(cli_call *call) {
  bore_status status = cli_simulation_begin(call);
  if (status != BORE_OK) return status;
  const cli_path path = cli_simulation_path(call, "rig", "yaml");
  bore_rig rig = {0};
  status = bore_sim_rig(SENSORS, &rig, &call->reason);
  if (status == BORE_OK) status = bore_write_rig(path.text, &rig, &call->reason);
  if (status == BORE_OK) status = write_views(call, &rig, path.text);
  bore_rig_free(&rig);
  return status;
}

const cli_command cli_simulate_triangulate = {
    .name = "simulate triangulate",
    .purpose = "make the views that four cameras have of some points, with truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-rig.yaml; sim-views.csv with its points in sim-positions.csv; and for\n"
        "pose --rig, sim-sightings.csv with its pose in sim-truth.txt.\n",
    .examples = "  boresight simulate triangulate -o demo --knock 1\n",
    .options = (const cli_option[]){CLI_SIMULATION_OPTIONS,
                                    {"knock",
                                     "turn one camera, which the seed chooses, by so many degrees",
                                     "DEG", .not_negative = &knock_deg},
                                    {0}},
    .run = run_views,
};

static bore_status run_estimates(cli_call *call) {
  static bore_position all[ROWS];
  if (shared > 1) return cli_wrong_usage(call, "--shared is a share, between 0 and 1");
  bore_status status = cli_simulation_begin(call);
  if (status != BORE_OK) return status;
  for (size_t i = 0; i < POINTS; i++) {
    truth_m[i] =
        bore_sim_estimates(shared, cli_simulation.seed * POINTS + i, SENSORS, all + SENSORS * i);
  }
  for (size_t row = 0; row < ROWS; row += 25) all[row].position_m.x += 0.5;
  const bore_table_column columns[] = {{"object", .wholes = point_of_row},
                                       {"sensor", .wholes = sensor_of_row},
                                       COLUMN("x", all, position_m.x),
                                       COLUMN("y", all, position_m.y),
                                       COLUMN("z", all, position_m.z),
                                       COLUMN("cov_xx", all, covariance.m[0][0]),
                                       COLUMN("cov_xy", all, covariance.m[0][1]),
                                       COLUMN("cov_xz", all, covariance.m[0][2]),
                                       COLUMN("cov_yy", all, covariance.m[1][1]),
                                       COLUMN("cov_yz", all, covariance.m[1][2]),
                                       COLUMN("cov_zz", all, covariance.m[2][2])};
  const cli_path path = cli_simulation_path(call, "estimates", "csv");
  status = write_truth(call, "objects", "object");
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next", "boresight combine %s -o objects.csv", path.text);
  return bore_write_table(path.text, columns, BORE_COUNT_OF(columns), ROWS, &call->reason);
}

const cli_command cli_simulate_combine = {
    .name = "simulate combine",
    .purpose = "make four sensors' estimates of some objects, with truth",
    .operands = "-o DIR",
    .description = "Writes sim-estimates.csv, of which one in 25 is wrong, and sim-objects.csv.\n",
    .examples = "  boresight simulate combine -o demo --shared 0\n",
    .options =
        (const cli_option[]){
            CLI_SIMULATION_OPTIONS,
            {"shared", "the share of the errors' variance that is common (default: 0.5)", "SHARE",
             .not_negative = &shared},
            {0}},
    .run = run_estimates,
};
