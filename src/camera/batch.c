// Shares many points among threads.
#include "camera/batch.h"

#include "base/work.h"

enum { GRAIN = 16384 };

typedef struct {
  const bore_camera *camera;
  const void *from;
  void *to;
  bore_simd simd;
} batch;

static void project_chunk(void *context, bore_chunk chunk) {
  const batch *job = context;
  const bore_vec3 *points = job->from;
  bore_vec2 *pixels = job->to;
  BORE_KERNEL(job->simd, bore_project_rows)
  (job->camera, points + chunk.begin, chunk.end - chunk.begin, pixels + chunk.begin);
}

static void unproject_chunk(void *context, bore_chunk chunk) {
  const batch *job = context;
  const bore_vec2 *pixels = job->from;
  bore_vec3 *rays = job->to;
  BORE_KERNEL(job->simd, bore_unproject_rows)
  (job->camera, pixels + chunk.begin, chunk.end - chunk.begin, rays + chunk.begin);
}

static void undistort_chunk(void *context, bore_chunk chunk) {
  const batch *job = context;
  const bore_vec2 *pixels = job->from;
  bore_vec2 *on_plane = job->to;
  BORE_KERNEL(job->simd, bore_undistort_rows)
  (job->camera, pixels + chunk.begin, chunk.end - chunk.begin, on_plane + chunk.begin);
}

static bore_status run(bore_task *task, batch job, size_t count, const bore_compute *compute,
                       bore_reason *reason) {
  bore_work work;
  bore_status status = bore_camera_check(job.camera, reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  job.simd = work.simd;
  bore_work_loop(&work, count, GRAIN, task, &job);
  return bore_work_end(&work, BORE_OK, reason);
}

bore_status bore_camera_project_many(const bore_camera *camera, const bore_vec3 *points,
                                     size_t count, const bore_compute *compute, bore_vec2 *pixels,
                                     bore_reason *reason) {
  const batch job = {.camera = camera, .from = points, .to = pixels};
  return run(project_chunk, job, count, compute, reason);
}

bore_status bore_camera_unproject_many(const bore_camera *camera, const bore_vec2 *pixels,
                                       size_t count, const bore_compute *compute, bore_vec3 *rays,
                                       bore_reason *reason) {
  const batch job = {.camera = camera, .from = pixels, .to = rays};
  return run(unproject_chunk, job, count, compute, reason);
}

bore_status bore_camera_undistort_many(const bore_camera *camera, const bore_vec2 *pixels,
                                       size_t count, const bore_compute *compute,
                                       bore_vec2 *on_plane, bore_reason *reason) {
  const batch job = {.camera = camera, .from = pixels, .to = on_plane};
  return run(undistort_chunk, job, count, compute, reason);
}
