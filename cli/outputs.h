// What `register` and `align` do with the transform that they found.
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include <boresight/solve.h>

#include "clouds.h"

typedef struct {
  const char *output, *report, *truth;  // Paths, or NULL.
  bore_pose true_pose;
} cli_outputs;

// The rows of a table of options that fill in `outputs`.
// clang-format off
#define CLI_OUTPUT_OPTIONS(outputs)                                                              \
  {"output", "write the transform (.txt, .csv, .json), or the moved source (.pcd, .las, ...)",   \
   "FILE", 'o', .output = &(outputs).output},                                                    \
  {"report", "write a page with plots", "FILE.html", .output = &(outputs).report},               \
  {"truth", "show the error against this target_from_source", "FILE", .input = &(outputs).truth}
// clang-format on

// Reads what the outputs need, so that a bad file is refused before the work.
bore_status cli_outputs_prepare(cli_call *call, cli_outputs *outputs);

// Shows the error against the truth: at the data, like the uncertainty that it is compared with.
void cli_show_error(cli_call *call, const cli_outputs *outputs, bore_pose found,
                    const bore_pose_uncertainty *uncertainty);

typedef struct {
  bore_status status;
  const bore_reason *reason;
  bore_pose target_from_source;
  double scale;  // Applied before the transform.
  const bore_pose_uncertainty *uncertainty;
  bore_cloud_data *source;
  bool is_paired;  // Then (0, 0, 0) is a point like any other, and no mark for a missing return.
  const bore_cloud_data *target;  // Or NULL. A LAS output takes its coordinate system.
} cli_estimate;

// Compares with the truth, writes the output and ends the summary. Returns the command's status.
bore_status cli_outputs_finish(cli_call *call, const cli_outputs *outputs,
                               const cli_estimate *estimate);

// Ends a command whose output is a table with a status in each row, and returns `status`. A
// refusal of the input is about the file at `input`.
bore_status cli_finish_table(cli_call *call, const cli_outputs *outputs, const char *input,
                             bore_status status, const bore_reason *reason);

#endif
