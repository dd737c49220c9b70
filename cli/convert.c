#include "base/status.h"
#include "kinds.h"
#include "motion.h"

static cli_file_options options;

static const cli_option option_table[] = {
    {"to", "the format to write (default: by the extension, and binary)", "FORMAT",
     .text = &options.format},
    {"voxel", "keep one point for each cube of this side, in metres", "M",
     .positive = &options.voxel_m},
    {"transform", "move points or poses by this out_from_in: 4 rows of 4, or a command's JSON",
     "FILE", .input = &options.transform_path},
    CLI_CONVENTION_OPTION("convention", "IN", options.convention),
    {"stamps", "a stamp for each pose, such as KITTI's times.txt", "FILE",
     .input = &options.stamps_path},
    {"sensor", "the one camera to write, or for kalibr an IMU", "NAME", .text = &options.sensor},
    {"topic", "the topic to take from a recording, as RECORDING:/topic does", "T",
     .text = &options.topic},
    {0},
};

static bore_status run(cli_call *call) {
  const cli_kind *kind = NULL;
  const bore_status status = cli_kind_of(call, option_table, &options, &kind);
  if (status != BORE_OK) return status;
  if (kind->convert) return kind->convert(call, &options);
  return bore_fail(&call->reason, BORE_BAD_INPUT,
                   "%s holds %s, which convert does not write; see convert --help",
                   call->operands[0], kind->noun);
}

const cli_command cli_convert = {
    .name = "convert",
    .purpose = "write a file in another format",
    .operands = "IN OUT",
    .description =
        "A cloud keeps its precision and its other fields, such as intensity, colour,\n"
        "ring and time; whatever the new format cannot hold is listed. It is moved first,\n"
        "and then thinned. Formats: ply, ply-ascii, pcd, pcd-ascii, pcd-compressed, las,\n"
        "nuscenes, kitti, csv, pts, xyz.\n"
        "Cameras and rigs are written as rig, ros, opencv, kalibr or colmap, and their\n"
        "mounts as urdf or tf. A lens that the format lacks is refitted, and the error\n"
        "is given in pixels.\n"
        "A recording's topic converts as a file of its content does. If OUT is a folder\n"
        "or has no extension, it gets every image or cloud, named by its stamp.\n"
        "Poses, an IMU's samples and rigs are also written as mcap, for ROS 2.\n"
        "Poses are written as tum, csv, kitti or euroc; an IMU's samples as csv or "
        "euroc.\n" CLI_CONVENTION_HELP,
    .examples =
        "  boresight convert scan.bin scan.pcd\n"
        "  boresight convert survey.las small.ply --voxel 0.1 --transform pose.txt\n"
        "  boresight convert rig.yaml left.yaml --to ros --sensor left\n"
        "  boresight convert run.mcap images/ --topic /cam0/image_raw\n"
        "  boresight convert robot.txt poses.csv --convention kuka\n",
    .min_operands = 2,
    .max_operands = 2,
    .last_operand_is_output = true,
    .options = option_table,
    .run = run,
};
