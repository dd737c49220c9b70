// `undistort` for an image.
#include <boresight/pictures.h>
#include <stdlib.h>

#include "base/status.h"
#include "progress.h"
#include "undistort.h"

// The first image of a camera makes its remap. One that is skewed, or alone, has its own.
static bore_status remap_image(cli_view_set *views, const bore_compute *compute,
                               const bore_image *image, cli_file_job *job) {
  bore_rectification view;
  bore_status status = cli_view_for(views, job->view, job, &view);
  if (status != BORE_OK) return status;
  bore_remap *own = NULL;
  const bool is_for_one = views->has_one_file || cli_view_rolls(views, job->view);
  bore_remap **remap = is_for_one ? &own : &views->remaps[job->view];
  bore_reason cause;
  const double start_s = cli_elapsed_s();
  if (is_for_one) {
    status = bore_remap_create_for_one(&view, image->width, image->height, remap, &cause);
  } else if (!*remap) {
    status = bore_remap_create(&view, image->width, image->height, compute, remap, &cause);
  }
  if (status != BORE_OK)
    return bore_fail(&job->reason, status, "%s: %s", job->paths->input, cause.text);
  bore_image result = bore_remap_output(*remap, image, NULL);
  void *pixels = malloc(result.height * (size_t)result.row_stride);
  result.data = pixels;
  status = pixels ? bore_remap_apply(*remap, image, compute, pixels, &cause)
                  : bore_fail(&cause, BORE_NO_MEMORY, "it does not fit in memory");
  job->compute_s = cli_elapsed_s() - start_s;
  if (status == BORE_OK) {
    status = bore_write_image(job->paths->output, &result, &job->reason);
  } else {
    bore_fail(&job->reason, status, "%s: %s", job->paths->input, cause.text);
  }
  free(pixels);
  bore_remap_destroy(own);
  return status;
}

bore_status cli_undistort_image(cli_view_set *views, const bore_compute *compute,
                                cli_file_job *job) {
  if (job->view == CLI_BY_ROW) {
    return bore_fail(&job->reason, BORE_BAD_INPUT, "%s may be %s's or %s's; name one with --sensor",
                     job->paths->input, views->sensors[0]->name, views->sensors[1]->name);
  }
  bore_image_data data;
  bore_status status =
      job->message ? bore_decode_image(job->message, BORE_READ_AS_STORED, &data, &job->reason)
                   : bore_read_image(job->paths->input, BORE_READ_AS_STORED, &data, &job->reason);
  if (status == BORE_OK) status = remap_image(views, compute, &data.image, job);
  bore_storage_destroy(data.storage);
  return status;
}
