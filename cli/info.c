#include "kinds.h"
#include "motion.h"

static cli_file_options options;

static const cli_option option_table[] = {
    CLI_CONVENTION_OPTION("convention", "FILE", options.convention),
    {"topic", "the topic to take from a recording, as RECORDING:/topic does", "T",
     .text = &options.topic},
    {0},
};

static bore_status run(cli_call *call) {
  const cli_kind *kind = NULL;
  const bore_status status = cli_kind_of(call, option_table, &options, &kind);
  return status == BORE_OK ? kind->info(call, &options) : status;
}

const cli_command cli_info = {
    .name = "info",
    .purpose = "say what a file holds",
    .operands = "FILE",
    .description =
        "Describes a point cloud: its size, its extent and its other fields. Reads PLY,\n"
        "PCD, LAS, KITTI and nuScenes .bin, PTS, and tables such as XYZ and CSV.\n"
        "Of an image, it gives the size and the kind of pixels.\n"
        "Lists the lenses, mounts and clocks of a rig.yaml, or of a file of OpenCV, ROS,\n"
        "Kalibr, EuRoC, KITTI, COLMAP, Basalt or mrcal.\n"
        "Lists the topics of a recording: MCAP, a ROS 1 or ROS 2 bag, or a EuRoC folder.\n"
        "Any command takes RECORDING:/topic in place of a file.\n"
        "Describes motion: TUM, KITTI and EuRoC trajectories, robots' lists of poses, and\n"
        "an IMU's samples.\n" CLI_CONVENTION_HELP,
    .examples =
        "  boresight info scan.pcd\n"
        "  boresight info run.mcap\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = option_table,
    .run = run,
};
