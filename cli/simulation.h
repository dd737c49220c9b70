// What the scenarios share. Each is a command of its own, such as "simulate register", in a file
// simulate_NAME.c, so that it has its own options and help.
#ifndef CLI_SIMULATION_H
#define CLI_SIMULATION_H

#include <boresight/camera.h>
#include <limits.h>

#include "command.h"

typedef struct {
  const char *folder;
  uint64_t seed;
} cli_simulation_options;

extern cli_simulation_options cli_simulation;

// The choices of --motion, by bore_turning_kind.
extern const char *const cli_turning_names[];

// The first rows of a scenario's table of options.
// clang-format off
#define CLI_SIMULATION_OPTIONS                                                                 \
  {"output", "the folder to write to; it is made if need be", "DIR", 'o',                      \
   .text = &cli_simulation.folder},                                                            \
  {"seed", "chooses the truth and the noise (default: 1)", "N", .whole = &cli_simulation.seed}
// clang-format on

// Makes the folder. Call it after checking the other options.
bore_status cli_simulation_begin(cli_call *call);

typedef struct {
  char text[PATH_MAX + 64];
} cli_path;

// DIR/sim-ROLE.EXTENSION, which it also lists in the JSON under ROLE. The prefix keeps real data in
// the same folder safe.
cli_path cli_simulation_path(cli_call *call, const char *role, const char *extension);

// Prepares a lens, and writes it as a rig of one camera.
bore_status cli_simulation_camera(cli_call *call, const char *path, bore_camera *camera);

// Writes sim-truth.txt, and adds the transform to the JSON under its name.
bore_status cli_simulation_truth(cli_call *call, const char *name, bore_pose truth, cli_path *path);

#endif
