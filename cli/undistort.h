// What the parts of `undistort` share: the cameras, and the work on one file.
#ifndef CLI_UNDISTORT_H
#define CLI_UNDISTORT_H

#include <boresight/recording.h>
#include <boresight/rectify.h>

#include "batch.h"
#include "shutter.h"

enum { CLI_BY_ROW = 2 };  // In place of a view: each row of a table names its camera.

// One camera, or the two of a pair.
typedef struct {
  bore_rig rig;
  size_t count;
  const bore_sensor *sensors[2];
  bore_stereo ideal;
  size_t chosen;    // The view of all the inputs, or CLI_BY_ROW if that is not fixed.
  bool is_by_name;  // Each input's path names its camera.
  bool has_one_file;
  const cli_turning *turning;
  bore_remap *remaps[2];
} cli_view_set;

typedef struct {
  const cli_batch_file *paths;
  const bore_message *message;  // While its topic is being read.
  size_t view;
  bool is_done;
  bore_status status;
  bore_reason reason;
  size_t points, invalid;
  double compute_s;
} cli_file_job;

// CLI_BY_ROW if the sensor is neither of the pair.
static inline size_t cli_view_of(const cli_view_set *views, const bore_sensor *sensor) {
  return sensor == views->sensors[0] ? 0 : sensor == views->sensors[1] ? 1 : CLI_BY_ROW;
}

// Whether each image of a view is skewed otherwise.
static inline bool cli_view_rolls(const cli_view_set *views, size_t view) {
  return views->turning->imu && views->sensors[view]->line_delay_s != 0;
}

// A view, with its shutter at the time of a file.
bore_status cli_view_for(const cli_view_set *views, size_t view, cli_file_job *job,
                         bore_rectification *timed);

bore_status cli_undistort_table(const cli_view_set *views, const bore_compute *compute,
                                cli_file_job *job);
bore_status cli_undistort_image(cli_view_set *views, const bore_compute *compute,
                                cli_file_job *job);

#endif
