// `undistort` for a table of pixels.
#include <boresight/pictures.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "progress.h"
#include "undistort.h"

// A table names a camera, or counts the rig's from 0. CLI_BY_ROW if it is neither of the pair.
static size_t view_of_row(const cli_view_set *views, const char *camera) {
  char *end;
  const size_t index = strtoul(camera, &end, 10);
  const bore_sensor *sensor = bore_rig_find(&views->rig, camera);
  if (!sensor && end > camera && !*end) sensor = bore_rig_camera_at(&views->rig, index);
  return cli_view_of(views, sensor);
}

static bore_status move_rows(const cli_view_set *views, const bore_compute *compute,
                             bore_pixel_table *table, cli_file_job *job) {
  const char *const *cameras = table->cameras;
  const bool is_by_row = cameras && (job->view == CLI_BY_ROW || views->is_by_name);
  bore_status status = BORE_OK;
  for (size_t first = 0, end = 0; status == BORE_OK && first < table->count; first = end) {
    while (end < table->count && (!cameras || strcmp(cameras[end], cameras[first]) == 0)) end++;
    const size_t view = is_by_row ? view_of_row(views, cameras[first]) : job->view;
    if (view == CLI_BY_ROW) {
      return bore_fail(
          &job->reason, BORE_BAD_INPUT,
          "%s: row %zu is not marked as %s's or %s's; add a column camera, or --sensor",
          job->paths->input, first + 1, views->sensors[0]->name, views->sensors[1]->name);
    }
    if (!is_by_row && end < table->count) {
      return bore_fail(
          &job->reason, BORE_BAD_INPUT,
          "%s has the pixels of several cameras; split it, or give it alone with --rig",
          job->paths->input);
    }
    bore_vec2 *pixels = table->pixels + first * table->per_row;
    bore_rectification timed;
    status = cli_view_for(views, view, job, &timed);
    if (status != BORE_OK) break;
    status = bore_rectify_points(&timed, pixels, (end - first) * table->per_row, compute, pixels,
                                 &job->reason);
  }
  return status;
}

bore_status cli_undistort_table(const cli_view_set *views, const bore_compute *compute,
                                cli_file_job *job) {
  if (bore_is_image_path(job->paths->output)) {
    return bore_fail(&job->reason, BORE_BAD_INPUT, "%s is not named as an image; give -o a .csv",
                     job->paths->input);
  }
  bore_pixel_table table;
  bore_status status = bore_read_pixel_table(job->paths->input, &table, &job->reason);
  if (status != BORE_OK) return status;
  const double start_s = cli_elapsed_s();
  status = move_rows(views, compute, &table, job);
  job->compute_s = cli_elapsed_s() - start_s;
  job->points = table.count * table.per_row;
  for (size_t i = 0; i < job->points; i++) job->invalid += isnan(table.pixels[i].x) != 0;
  if (status == BORE_OK) status = bore_write_pixel_table(job->paths->output, &table, &job->reason);
  bore_storage_destroy(table.storage);
  return status;
}
