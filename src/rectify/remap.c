#include "rectify/remap.h"

#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/work.h"

enum { GRAIN_ROWS = 32 };

struct bore_remap {
  bore_rectification view;
  size_t runs_per_row;  // 0 if none are kept.
  bore_remap_run runs[];
};

typedef struct {
  const bore_remap *remap;
  bore_simd simd;
  bore_image image;
  char *pixels;  // NULL while the remap is being made.
} remap_job;

// Traces the rows, samples them, or does both, as the job asks.
static void work_on_rows(void *context, bore_chunk chunk) {
  const remap_job *job = context;
  const bore_remap *remap = job->remap;
  const size_t width = remap->view.ideal.width;
  const size_t pixel_bytes = job->image.channels * job->image.bits / 8;
  for (size_t row = chunk.begin; row < chunk.end; row++) {
    for (size_t first = 0; first < width; first += BORE_STRETCH_PIXELS) {
      const bore_stretch stretch = {row, first, bore_min_size(BORE_STRETCH_PIXELS, width - first)};
      bore_remap_run passing[BORE_STRETCH_RUNS], *runs = passing;
      if (remap->runs_per_row) {
        runs = (bore_remap_run *)remap->runs + row * remap->runs_per_row + first / BORE_RUN_PIXELS;
      }
      if (runs == passing || !job->pixels) {
        BORE_KERNEL(job->simd, bore_trace_stretch)(&remap->view, stretch, runs);
      }
      if (!job->pixels) continue;
      char *pixels = job->pixels + (row * width + first) * pixel_bytes;
      BORE_KERNEL(job->simd, bore_sample_stretch)(&job->image, runs, stretch.count, pixels);
    }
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

static bore_status allocate(const bore_rectification *view, size_t width, size_t height,
                            bool keeps_runs, bore_remap **remap, bore_reason *reason) {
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

  const size_t runs_per_row = keeps_runs ? bore_divide_up(ideal->width, BORE_RUN_PIXELS) : 0;
  *remap = malloc(sizeof **remap + runs_per_row * ideal->height * sizeof(bore_remap_run));
  if (!*remap) return bore_fail(reason, BORE_NO_MEMORY, "there is no memory for the remap");
  **remap = (bore_remap){.view = sized, .runs_per_row = runs_per_row};
  return BORE_OK;
}

bore_status bore_remap_create_for_one(const bore_rectification *view, size_t width, size_t height,
                                      bore_remap **remap, bore_reason *reason) {
  return allocate(view, width, height, false, remap, reason);
}

bore_status bore_remap_create(const bore_rectification *view, size_t width, size_t height,
                              const bore_compute *compute, bore_remap **remap,
                              bore_reason *reason) {
  bore_work work;
  bore_status status = allocate(view, width, height, true, remap, reason);
  if (!*remap) return status;
  status = bore_work_begin(&work, compute, reason);
  if (status == BORE_OK) {
    remap_job job = {.remap = *remap, .simd = work.simd};
    bore_work_loop(&work, job.remap->view.ideal.height, GRAIN_ROWS, work_on_rows, &job);
    status = bore_work_end(&work, BORE_OK, reason);
  }
  if (status != BORE_OK) {
    free(*remap);
    *remap = NULL;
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
    bore_work_loop(&work, remap->view.ideal.height, GRAIN_ROWS, work_on_rows, &job);
  }
  return bore_work_end(&work, BORE_OK, reason);
}
