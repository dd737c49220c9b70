// The options --camera, --rig and --sensor, and reading and writing their files.
#ifndef CLI_CAMERAS_H
#define CLI_CAMERAS_H

#include <boresight/io.h>
#include <boresight/pictures.h>
#include <boresight/recording.h>

#include "command.h"

typedef struct {
  const char *camera, *rig;  // Paths, or NULL.
  const char *sensor;        // A camera's name, or NULL.
} cli_camera_choice;

// The rows of a table of options that fill in `choice`. The last is for commands that use mounts.
// clang-format off
#define CLI_CAMERA_OPTIONS(choice)                                                                \
  {"camera", "the lens: a rig.yaml, or a file of OpenCV, ROS, Kalibr and others", "FILE",         \
   .input = &(choice).camera},                                                                    \
  {"sensor", "which camera to use, if the file has several", "NAME", .text = &(choice).sensor}
#define CLI_RIG_OPTION(choice) \
  {"rig", "in place of --camera: the lenses with their mounts", "FILE", .input = &(choice).rig}
// clang-format on

// Also says what was not read. A NULL path gives an empty rig. End with bore_rig_free().
bore_status cli_read_rig(cli_call *call, const char *path, bore_rig *rig);

// Reads the one of --camera and --rig that was given. On failure the rig is empty.
bore_status cli_read_chosen_rig(cli_call *call, const cli_camera_choice *choice, bore_rig *rig);

// The camera that --sensor names, or the only one.
bore_status cli_choose_camera(cli_call *call, const cli_camera_choice *choice, const bore_rig *rig,
                              const bore_sensor **camera);

// The camera that has this RECORDING:/topic, or whose name is a part of the path, as cam1 is of
// mav0/cam1/data; or NULL.
const bore_sensor *cli_camera_named_in(const bore_rig *rig, const char *path);

// Refuses images of another size than their lens's, where both are known.
bore_status cli_check_image_size(cli_call *call, const bore_view_camera *seen,
                                 const bore_camera *lens);

// Copies the file at `path` aside if writing `rig` there would lose any of it. NULL stands for a
// file that is no rig. An export may replace other programs' files.
bore_status cli_keep_older_rig(cli_call *call, const char *path, const bore_rig *rig,
                               bool is_export);

// Keeps the older one, and writes rig.yaml and a line in the summary.
bore_status cli_write_rig(cli_call *call, const char *path, const bore_rig *rig);

// The same in the format that the extension names, after the source was mounted on the target.
bore_status cli_export_mount(cli_call *call, const char *path, const bore_rig *rig,
                             bore_frame_names names);

// model, fx, fy, cx, cy, skew, distortion, width, height and valid_angle_rad, as a new reference.
json_t *cli_json_lens(const bore_camera *camera);

void cli_summarize_matrix(FILE *text, const char *label, const bore_camera *camera);

#endif
