#include <boresight/io.h>
#include <boresight/pictures.h>
#include <boresight/sim.h>

#include "base/status.h"
#include "describe/summary.h"
#include "json.h"
#include "simulation.h"

enum { LONGEST_S = 36000, LONGEST_WITH_CAMERA_S = 1000 };

static double duration_s, line_delay_s;
static bool gives_poses;
static int turning;

static const cli_option moving_options[] = {
    CLI_SIMULATION_OPTIONS,
    {"duration", "of the recording, in seconds (default: 30)", "S", .positive = &duration_s},
    {"motion", "one axis, or none, leaves directions free (default: free)", .choice = &turning,
     .choices = cli_turning_names},
    {"poses", "write poses, and no corners", .flag = &gives_poses},
    {"line-delay", "of a rolling shutter, in seconds (default: 0)", "S",
     .not_negative = &line_delay_s},
    {0},
};

static const cli_option still_options[] = {
    CLI_SIMULATION_OPTIONS,
    {"duration", "of the recording, in seconds (default: 3600)", "S", .positive = &duration_s},
    {0},
};

static bore_status write_motion(cli_call *call, const char *role, bore_motion_data data,
                                cli_path *path) {
  *path = cli_simulation_path(call, role, "csv");
  return bore_write_motion(path->text, NULL, &data, NULL, &call->reason);
}

static bore_status write_poses(cli_call *call, const bore_imu_sensor *sensor, const cli_path *imu,
                               const cli_path *truth) {
  cli_path poses;
  const bore_status status = write_motion(
      call, "poses", (bore_motion_data){sensor->trajectory, .has_positions = true}, &poses);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "next", "boresight calibrate imu %s %s --truth %s", imu->text,
                    poses.text, truth->text);
  return BORE_OK;
}

static bore_status write_views(cli_call *call, const bore_imu_sensor *sensor, const cli_path *imu,
                               const cli_path *truth) {
  const cli_path corners = cli_simulation_path(call, "corners", "csv");
  const cli_path stamps = cli_simulation_path(call, "stamps", "csv");
  const cli_path camera = cli_simulation_path(call, "camera", "yaml");
  const bore_table_column columns[] = {{"image", .wholes = (const int64_t *)&sensor->views->instant,
                                        .stride = sizeof *sensor->views},
                                       {"t_ns", .wholes = sensor->view_stamps_ns}};
  bore_reason *reason = &call->reason;
  bore_camera lens = *sensor->camera;
  bore_status status = bore_write_views(corners.text, sensor->views, sensor->view_count, reason);
  if (status == BORE_OK)
    status = bore_write_table(stamps.text, columns, 2, sensor->view_count, reason);
  if (status == BORE_OK) status = cli_simulation_camera(call, camera.text, &lens);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "wrote", "%s: a rig of 1", camera.text);
  bore_summary_line(call->summary, "next",
                    "boresight calibrate imu %s --corners %s --stamps %s --board "
                    "aprilgrid:6x6:88mm:0.3 --camera %s --truth %s",
                    imu->text, corners.text, stamps.text, camera.text, truth->text);
  return BORE_OK;
}

static bore_status write_moving(cli_call *call, const bore_inertial_run *run, const cli_path *imu) {
  cli_path truth;
  const bore_status status =
      cli_simulation_truth(call, "imu_from_sensor", run->imu_from_sensor[0], &truth);
  if (status != BORE_OK) return status;
  json_object_set_new(call->json, "time_offset_s", cli_json_number(run->time_offset_s[0]));
  bore_summary_line(call->summary, "truth", "t_imu = t_sensor %+.6f s", run->time_offset_s[0]);
  return (gives_poses ? write_poses : write_views)(call, run->sensors, imu, &truth);
}

static void tell_of_noise(cli_call *call, bore_imu_noise noise, const cli_path *imu) {
  bore_summary_line(call->summary, "truth", "densities of %g and %g, and random walks of %g and %g",
                    noise.gyroscope_noise_density, noise.accelerometer_noise_density,
                    noise.gyroscope_random_walk, noise.accelerometer_random_walk);
  bore_summary_line(call->summary, "next", "boresight calibrate imu-noise %s", imu->text);
}

static bore_status simulate(cli_call *call, bore_inertial_setup setup) {
  const int longest_s = setup.sensors && !gives_poses ? LONGEST_WITH_CAMERA_S : LONGEST_S;
  if (duration_s > 0) setup.duration_s = duration_s;
  if (setup.duration_s < 1 || setup.duration_s > longest_s)
    return cli_wrong_usage(call, "--duration lies between 1 and %d", longest_s);
  if (line_delay_s > 2e-4) return cli_wrong_usage(call, "--line-delay is in seconds, such as 3e-5");
  bore_status status = cli_simulation_begin(call);
  if (status != BORE_OK) return status;
  bore_inertial_run run;
  cli_timer_start(call);
  status = bore_sim_inertial(&setup, cli_simulation.seed, &run);
  cli_timer_stop(call);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "out of memory; lower --duration");
  cli_path imu;
  status = write_motion(call, "imu", (bore_motion_data){.imu = run.imu}, &imu);
  if (status == BORE_OK && setup.sensors > 0) status = write_moving(call, &run, &imu);
  if (status == BORE_OK && setup.sensors == 0) tell_of_noise(call, setup.noise, &imu);
  bore_inertial_run_free(&run);
  return status;
}

static bore_status simulate_moving(cli_call *call) {
  bore_inertial_setup setup = bore_inertial_setup_defaults();
  setup.turning = (bore_turning_kind)turning;
  setup.gives_poses = gives_poses;
  setup.line_delay_s = line_delay_s;
  return simulate(call, setup);
}

static bore_status simulate_still(cli_call *call) {
  return simulate(call, (bore_inertial_setup){BORE_TURNING_NONE, 3600, 50,
                                              .noise = bore_inertial_setup_defaults().noise});
}

const cli_command cli_simulate_imu = {
    .name = "simulate imu",
    .purpose = "make an IMU's samples with corners or poses, and truth",
    .operands = "-o DIR",
    .description =
        "Writes sim-imu.csv and sim-truth.txt to DIR, with sim-corners.csv, sim-stamps.csv\n"
        "and sim-camera.yaml, or with sim-poses.csv.\n",
    .examples = "  boresight simulate imu -o demo --duration 10 --line-delay 3e-5\n",
    .options = moving_options,
    .run = simulate_moving,
};

const cli_command cli_simulate_imu_noise = {
    .name = "simulate imu-noise",
    .purpose = "make the samples of an IMU that stands still",
    .operands = "-o DIR",
    .description = "Writes sim-imu.csv to DIR.\n",
    .examples = "  boresight simulate imu-noise -o demo --duration 600\n",
    .options = still_options,
    .run = simulate_still,
};
