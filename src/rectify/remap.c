#include "rectify/remap.h"

#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/work.h"

enum { GRAIN_ROWS = 32 };

struct bore_remap {
  bore_rectification view;
  size_t runs_per_row;
  bore_remap_run runs[];
};

typedef struct {
  const bore_remap *remap;
  bore_simd simd;
  bore_image image;
  char *pixels;
} remap_job;

static bore_remap_run *row_of(const bore_remap *remap, size_t row) {
  return (bore_remap_run *)remap->runs + row * remap->runs_per_row;
}

static void trace_rows(void *context, bore_chunk chunk) {
  const remap_job *job = context;
  for (size_t row = chunk.begin; row < chunk.end; row++) {
    BORE_KERNEL(job->simd, bore_trace_row)(&job->remap->view, row, row_of(job->remap, row));
  }
}

static bore_status check_size(const bore_camera *camera, size_t width, size_t height,
                              bore_reason *reason) {
  if (camera->width && (camera->width != width || camera->height != height)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the image is %zux%zu, but the lens is for %zux%zu; use the camera's own "
                     "images, not scaled, cropped or turned",
                     width, height, camera->width, camera->height);
  }
  if (bore_min_size(width, height) >= 2 && bore_max_size(width, height) <= BORE_MAX_IMAGE_SIDE &&
      width * height <= BORE_MAX_IMAGE_PIXELS) {
    return BORE_OK;
  }
  return bore_fail(reason, BORE_BAD_INPUT,
                   "an image of %zux%zu cannot be remapped; its sides take 2 to %d pixels, and it "
                   "may have %d in all",
                   width, height, BORE_MAX_IMAGE_SIDE, BORE_MAX_IMAGE_PIXELS);
}

static bore_status set_size(bore_camera *camera, size_t width, size_t height, bore_reason *reason) {
  bore_status status = bore_camera_check(camera, reason);
  if (status == BORE_OK) status = check_size(camera, width, height, reason);
  camera->width = width;
  camera->height = height;
  return status;
}

bore_status bore_remap_create(const bore_rectification *view, size_t width, size_t height,
                              const bore_compute *compute, bore_remap **remap,
                              bore_reason *reason) {
  *remap = NULL;
  bore_rectification sized = *view;
  bore_camera *ideal = &sized.ideal;
  bore_status status = set_size(&sized.source, width, height, reason);
  if (status == BORE_OK) {
    status = ideal->width ? set_size(ideal, ideal->width, ideal->height, reason)
                          : set_size(ideal, width, height, reason);
  }
  if (status != BORE_OK) return status;
  if (ideal->distortion_count || ideal->skew != 0) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the ideal camera has distortion or skew; make it a plain pinhole");
  }

  const size_t runs_per_row = bore_divide_up(ideal->width, BORE_RUN_PIXELS);
  bore_remap *made = malloc(sizeof *made + runs_per_row * ideal->height * sizeof *made->runs);
  if (!made) return bore_fail(reason, BORE_NO_MEMORY, "there is no memory for the remap");
  *made = (bore_remap){.view = sized, .runs_per_row = runs_per_row};
  bore_work work;
  status = bore_work_begin(&work, compute, reason);
  if (status == BORE_OK) {
    remap_job job = {.remap = made, .simd = work.simd};
    bore_work_loop(&work, ideal->height, GRAIN_ROWS, trace_rows, &job);
    status = bore_work_end(&work, BORE_OK, reason);
  }
  if (status == BORE_OK) {
    *remap = made;
  } else {
    free(made);
  }
  return status;
}

void bore_remap_destroy(bore_remap *remap) {
  free(remap);
}

bore_image bore_remap_output(const bore_remap *remap, const bore_image *image, const void *pixels) {
  return bore_image_packed(pixels, remap->view.ideal.width, remap->view.ideal.height,
                           image->channels, image->bits);
}

static void sample_rows(void *context, bore_chunk chunk) {
  const remap_job *job = context;
  const size_t row_bytes = (size_t)bore_remap_output(job->remap, &job->image, NULL).row_stride;
  for (size_t row = chunk.begin; row < chunk.end; row++) {
    BORE_KERNEL(job->simd, bore_sample_row)
    (&job->image, row_of(job->remap, row), job->remap->view.ideal.width,
     job->pixels + row * row_bytes);
  }
}

// The kernel counts bytes forward from the first pixel, in 31 bits. Its data is NULL without
// memory.
static bore_image within_reach(const bore_image *image, bore_arena *arena) {
  if (image->row_stride > 0 && (size_t)image->row_stride <= (1UL << 31) / image->height) {
    return *image;
  }
  bore_image copy =
      bore_image_packed(NULL, image->width, image->height, image->channels, image->bits);
  char *pixels = bore_arena_take(arena, copy.height, (size_t)copy.row_stride);
  for (ptrdiff_t row = 0; pixels && row < (ptrdiff_t)copy.height; row++) {
    memcpy(pixels + row * copy.row_stride, (const char *)image->data + row * image->row_stride,
           (size_t)copy.row_stride);
  }
  copy.data = pixels;
  return copy;
}

bore_status bore_remap_apply(const bore_remap *remap, const bore_image *image,
                             const bore_compute *compute, void *pixels, bore_reason *reason) {
  bore_work work;
  bore_status status = bore_image_check(image, reason);
  if (status == BORE_OK) {
    status = check_size(&remap->view.source, image->width, image->height, reason);
  }
  if (status == BORE_OK) status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  remap_job job = {remap, work.simd, within_reach(image, work.arena), pixels};
  if (job.image.data) {
    bore_work_loop(&work, remap->view.ideal.height, GRAIN_ROWS, sample_rows, &job);
  }
  return bore_work_end(&work, BORE_OK, reason);
}
