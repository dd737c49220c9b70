#include "cloud/visibility.h"

#include "math/vec3.h"

// The image has a border of one empty pixel, so that every pixel in use has eight neighbours.
static size_t pixel_of(const bore_visibility *visibility, bore_vec3 ray) {
  const double scale = 1 / (fabs(ray.x) + fabs(ray.y) + fabs(ray.z) + 1e-30);
  const double x = scale * ray.x, y = scale * ray.y;
  const double u = ray.z >= 0 ? x : copysign(1 - fabs(y), x);
  const double v = ray.z >= 0 ? y : copysign(1 - fabs(x), y);
  const double half = 0.5 * (double)visibility->side, reach = half - 1.001;
  return (size_t)(int)(half + reach * v) * visibility->side + (size_t)(int)(half + reach * u);
}

typedef struct {
  const bore_tree *tree;
  const bore_visibility *visibility;
  uint32_t *pixels;
  float *ranges;
} projection;

static void project(void *context, bore_chunk points) {
  const projection *job = context;
  for (size_t i = points.begin; i < points.end; i++) {
    const bore_vec3 ray =
        bore_subtract(bore_block_at(job->tree->leaves, i), job->visibility->viewpoint);
    job->pixels[i] = (uint32_t)pixel_of(job->visibility, ray);
    job->ranges[i] = (float)bore_norm(ray);
  }
}

bool bore_visibility_build(bore_work *work, const bore_tree *tree, bore_vec3 viewpoint,
                           double pixel_rad, bore_visibility *visibility) {
  enum { POINTS_PER_TASK = 8192 };
  const size_t side = (size_t)(sqrt(4 * M_PI) / pixel_rad) + 3;
  *visibility = (bore_visibility){viewpoint, side, BORE_NEW(work->arena, float, side *side)};
  const bore_arena_mark scratch = work->arena->top;
  projection job = {tree, visibility, BORE_NEW(work->arena, uint32_t, tree->count), NULL};
  job.ranges = BORE_NEW(work->arena, float, tree->count);
  if (!bore_work_continues(work)) return false;
  bore_parallel_for(work->pool, tree->count, POINTS_PER_TASK, project, &job);

  for (size_t i = 0; i < side * side; i++) visibility->ranges[i] = INFINITY;
  for (size_t i = 0; i < tree->count; i++) {
    float *nearest = visibility->ranges + job.pixels[i];
    *nearest = job.ranges[i] < *nearest ? job.ranges[i] : *nearest;
  }
  bore_arena_rewind(work->arena, scratch);
  return true;
}

double bore_clearance(const bore_visibility *visibility, bore_vec3 point) {
  const bore_vec3 ray = bore_subtract(point, visibility->viewpoint);
  const float *centre = visibility->ranges + pixel_of(visibility, ray);
  if (*centre == INFINITY) return NAN;
  float nearest = *centre;
  for (ptrdiff_t row = -1; row <= 1; row++) {
    for (ptrdiff_t column = -1; column <= 1; column++) {
      const float range = centre[row * (ptrdiff_t)visibility->side + column];
      nearest = range < nearest ? range : nearest;
    }
  }
  return nearest - bore_norm(ray);
}
