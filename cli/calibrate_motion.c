#include <string.h>

#include "mounts.h"
#include "progress.h"

static cli_mount_settings settings = CLI_MOUNT_SETTINGS;

static const cli_option option_table[] = {
    {"scale", "B has no scale of its own, as a single camera's odometry has none",
     .flag = &settings.options.scale},
    {"invert-a", "A holds sensor_from_world", .flag = &settings.inverts[0]},
    {"invert-b", "B holds sensor_from_world", .flag = &settings.inverts[1]},
    CLI_CONVENTION_OPTION("a-convention", "A", settings.conventions[0]),
    CLI_CONVENTION_OPTION("b-convention", "B", settings.conventions[1]),
    {"parent", "A's name in the rig (default: its file's)", "NAME", .text = &settings.parent},
    {"sensor", "B's name in the rig (default: its file's)", "NAME", .text = &settings.sensor},
    CLI_MOUNT_OPTIONS(settings),
    {0},
};

static void write_stem(const char *path, char name[BORE_NAME_BYTES]) {
  const char *slash = strrchr(path, '/');
  snprintf(name, BORE_NAME_BYTES, "%s", slash ? slash + 1 : path);
  char *dot = strrchr(name, '.');
  if (dot && dot != name) *dot = 0;
}

static bore_status choose_names(cli_call *call) {
  static char stems[2][BORE_NAME_BYTES];
  write_stem(call->operands[0], stems[0]);
  write_stem(call->operands[1], stems[1]);
  if (!settings.parent) settings.parent = stems[0];
  if (!settings.sensor) settings.sensor = stems[1];
  if (!settings.outputs.output || strcmp(settings.parent, settings.sensor) != 0) return BORE_OK;
  return cli_wrong_usage(
      call, "both sensors would be called \"%s\"; name them with --parent and --sensor",
      settings.parent);
}

static bore_status run(cli_call *call) {
  cli_mount_run mount = {0};
  bore_status status = choose_names(call);
  if (status == BORE_OK) status = cli_mount_begin(call, &settings, 2, &mount);
  if (status == BORE_OK) {
    cli_progress("fitting the mount");
    cli_timer_start(call);
    status = bore_calibrate_motion(&mount.sides[0], &mount.sides[1], &mount.options, &mount.result);
    cli_timer_stop(call);
    status = cli_mount_finish(call, &settings, &bore_motion_mount_description, status, &mount);
  }
  cli_mount_end(&mount);
  return status;
}

const cli_command cli_calibrate_motion = {
    .name = "calibrate motion",
    .purpose = "find the mount between two sensors from their trajectories",
    .operands = "A B",
    .description =
        "Finds a_from_b and the offset in t_A = t_B + offset, for two sensors on one\n"
        "rigid body. Each file holds a sensor's poses in a world of its own, and may\n"
        "drift. The sensors need no common view, and no common clock.\n" CLI_CONVENTION_HELP,
    .examples =
        "  boresight calibrate motion lidar.txt camera.txt -o rig.yaml\n"
        "  boresight calibrate motion wheels.csv mono.txt --scale --measured z=0.42\n",
    .min_operands = 2,
    .max_operands = 2,
    .options = option_table,
    .run = run,
};
