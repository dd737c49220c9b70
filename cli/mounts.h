// What `calibrate hand-eye` and `calibrate motion` share: their options, and what they do with a
// mount.
#ifndef CLI_MOUNTS_H
#define CLI_MOUNTS_H

#include <boresight/report.h>
#include <math.h>

#include "cameras.h"
#include "motion.h"
#include "outputs.h"

typedef struct {
  bore_mount_options options;
  const char *conventions[2], *measured;
  bool inverts[2];
  bool may_only_turn;  // The first side may lack positions.
  const char *rig, *parent, *sensor;
  cli_outputs outputs;
} cli_mount_settings;

// The rows of a table of options that fill in `settings`, which start with no known offset.
// clang-format off
#define CLI_MOUNT_SETTINGS {.options.time_offset_s = NAN}
#define CLI_MOUNT_OPTIONS(settings)                                                                \
  {"time-offset", "a known t_first = t_second + offset, in seconds (default: found)", "S",         \
   .number = &(settings).options.time_offset_s},                                                   \
  {"max-offset", "the offset to find is smaller than this, in seconds (default: any)", "S",        \
   .positive = &(settings).options.max_offset_s},                                                  \
  {"measured", "coordinates that the motion cannot show, in metres, such as z=0.35,sigma=0.002",   \
   "LIST", .text = &(settings).measured},                                                          \
  {"rig", "the rig to add the mount to", "FILE", .input = &(settings).rig},                        \
  {"output", "write rig.yaml, joints in rig.urdf, or static transforms in tf.sh", \
   "FILE", 'o', .output = &(settings).outputs.output},                                             \
  {"report", "write a page with plots", "FILE.html", .output = &(settings).outputs.report},        \
  {"truth", "show the error against this mount", "FILE", .input = &(settings).outputs.truth}
// clang-format on

// One run. Start from all zeros, and end with cli_mount_end().
typedef struct {
  bore_mount_options options;
  bore_motion_data files[2];
  bore_mount_poses sides[2];
  bore_rig rig;
  bore_mount_result result;
} cli_mount_run;

// Reads the options' files, and the first `count` operands as poses.
bore_status cli_mount_begin(cli_call *call, cli_mount_settings *settings, size_t count,
                            cli_mount_run *run);

// For the residuals of a second side that was not read as poses.
bore_status cli_mount_make_room(cli_call *call, size_t second_count, cli_mount_run *run);

// Shows the result, and writes what was asked for. Returns the command's status.
bore_status cli_mount_finish(cli_call *call, const cli_mount_settings *settings,
                             const bore_description *description, bore_status status,
                             cli_mount_run *run);

void cli_mount_end(cli_mount_run *run);

#endif
